//! Process 1 of the sandbox.
//!
//! It keeps two capabilities, and is not dumpable, so the command can neither trace it nor look into it.

use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Command, exit};
use std::sync::Arc;
use std::{panic, thread};

use rustix::process::{self as kernel, DumpableBehavior, Pid, Signal, WaitOptions};
use rustix::thread::CapabilitySet;

use super::connect::Gate;
use super::{NEWER_KERNEL, filter, network, privileges, root, sys, watch};
use crate::error::Step;
use crate::plan::{self, Plan, Report};
use crate::{SandboxError, channel, process};

pub(super) fn run(channel: &UnixStream) -> Result<u8, SandboxError> {
    kernel::set_parent_process_death_signal(Some(Signal::KILL)).to("tie itself to its caller")?;
    kernel::set_dumpable_behavior(DumpableBehavior::NotDumpable).to("protect its first process")?;
    let plan = Arc::new(Plan::receive(channel).to("read its plan")?);

    root::build(&plan.layout)?;
    kernel::chdir(&plan.folder).to(format_args!("enter {}", plan.folder.display()))?;
    let doors = network::open(&plan)?;
    channel::send(channel, &Report::Listening)
        .and_then(|()| doors.send(channel))
        .to("hand over its sockets")?;
    drop(doors);
    let gate = Gate::new(&plan.layout)?;

    let (command, connects) = start(&plan, channel)?;
    privileges::keep_only(CapabilitySet::SYS_ADMIN | CapabilitySet::SYS_PTRACE)
        .to("drop its capabilities")?;
    thread::spawn(move || gate.keep(connects));
    let (watched, reports) = (Arc::clone(&plan), channel.try_clone().to("keep its channel")?);
    thread::spawn(move || {
        let error = watch::guards(&watched.layout);
        finish(&watched);
        exit(plan::fail(&reports, error).into());
    });
    let lifeline = channel.try_clone().to("keep its channel")?;
    thread::spawn(move || {
        process::await_hang_up(&lifeline);
        sys::kill_all_others();
    });

    let status = process::supervise(command, channel);
    watch::stop();
    finish(&plan);
    Ok(status)
}

/// Capabilities and filters belong to a thread, so one is confined, starts the command, and ends.
fn start(plan: &Plan, channel: &UnixStream) -> Result<(Pid, OwnedFd), SandboxError> {
    let confined = || {
        privileges::drop_for_good().to("drop its capabilities")?;
        let connects =
            filter::install().needs("seccomp cannot pass calls to a supervisor", NEWER_KERNEL)?;
        let mut command = Command::new(&plan.program);
        command.args(&plan.arguments).env_clear().envs(plan.variables.iter().cloned());
        Ok((process::start(command, channel)?, connects))
    };
    thread::scope(|scope| scope.spawn(confined).join())
        .unwrap_or_else(|cause| panic::resume_unwind(cause))
}

/// The last look at the shared folders comes when nothing is left that could change them.
fn finish(plan: &Plan) {
    sys::kill_all_others();
    while kernel::wait(WaitOptions::empty()).is_ok() {}
    watch::remove_forbidden(&plan.layout);
}

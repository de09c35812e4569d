//! Runs a planned sandbox on this process's terminal and signals.

use std::io::{self, Read, Write};
use std::thread::{Scope, ScopedJoinHandle};
use std::{env, panic};

use tacita_boundary::{Channel, Launch, Relay};
use tacita_sandbox::Monitor;

use super::{ENTRY, Stopped};
use crate::Failure;
use crate::client::Lifeline;

pub(super) fn run<'s>(
    monitor: &'s Monitor,
    lifeline: &'s Lifeline,
    scope: &'s Scope<'s, '_>,
) -> Result<i32, Stopped> {
    let launch = Launch::program(monitor.arguments(ENTRY)?).supervisor();
    let launch = env::vars_os().fold(launch, |launch, (name, _)| launch.without_variable(name));
    let attending = scope.spawn(|| monitor.attend(|doors| lifeline.hand_over(&doors)));
    // Without its daemon the command has no network and never will, so whatever started it should start it again.
    let receipting = scope.spawn(|| lifeline.await_receipt().inspect_err(|_| monitor.end()));

    let ran = tacita_boundary::run(launch, &Unchanged);
    monitor.end();
    let outcome = joined(attending).map_err(Stopped::from).and_then(|()| Ok(ran?));
    lifeline.report_end(outcome.as_ref().map_or_else(|stopped| stopped.status, |exit| *exit));
    joined(receipting).map_err(|Failure { kind, message, next_step }| {
        Failure::new(kind, format!("the wrap ended without its receipt: {message}"), next_step)
    })?;
    outcome
}

fn joined<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
}

/// The command has no value to print, and can often watch its own output, where a scrubber would answer its guesses.
struct Unchanged;

impl Relay for Unchanged {
    fn relay(
        &self,
        _: Channel,
        from: &mut (dyn Read + Send),
        to: &mut dyn Write,
    ) -> io::Result<()> {
        io::copy(from, to).map(drop)
    }
}

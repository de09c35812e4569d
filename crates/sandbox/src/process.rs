//! Starting the command and standing in for it: descriptors, signals and its exit status.
//!
//! The command leads a process group of its own, so that a shell inside can do job control. Signals that the caller
//! sends arrive at the supervising process, which has them all blocked and passes each on once.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::fd::{FromRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{mem, ptr};

use rustix::fs::{FileType, fstat};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{
    Pid, Signal, WaitOptions, WaitStatus, getpid, kill_process_group, setpgid, wait,
};
use rustix::stdio::stdin;
use rustix::termios::tcsetpgrp;
use tacita_platform::signal;

use crate::plan::Report;
use crate::{SandboxError, channel};

/// Takes the inherited channel, and closes all else that was inherited.
pub(crate) fn adopt(channel: RawFd) -> io::Result<UnixStream> {
    // SAFETY: this runs first in a new process, so nothing owns a descriptor above standard error, and the one that is
    // taken has been seen to be open.
    unsafe {
        close_fds::close_open_fds(3, &[channel]);
        if channel < 3 || libc::fcntl(channel, libc::F_GETFD) < 0 {
            return Err(ErrorKind::InvalidInput.into());
        }
        Ok(UnixStream::from_raw_fd(channel))
    }
}

/// From here on signals wait for [`supervise`]. Threads and children inherit that.
pub(crate) fn hold_signals() {
    set_mask(signal::taken().chain([Signal::TTOU]));
    // SAFETY: the default action installs no code. Were SIGCHLD ignored, exit statuses would be lost.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
}

/// Starts `command` in the foreground of the terminal, if there is one, with no descriptor but the standard three.
pub(crate) fn start(mut command: Command, channel: &UnixStream) -> Result<Pid, SandboxError> {
    let program = command.get_program().display().to_string();
    let refused = |cause: io::Error| match cause.kind() {
        ErrorKind::NotFound => SandboxError::NotFound(program.clone()),
        _ => SandboxError::NotExecutable { program: program.clone(), cause: cause.to_string() },
    };
    if fstat(stdin()).is_ok_and(|it| FileType::from_raw_mode(it.st_mode) == FileType::Directory) {
        let reason = "it is a folder, from which every other could be reached".to_owned();
        return Err(SandboxError::Unshareable { path: "standard input".to_owned(), reason });
    }
    fcntl_setfd(channel, FdFlags::CLOEXEC).map_err(|cause| refused(cause.into()))?;
    let terminal = File::open("/dev/tty").ok();
    let in_child = move || {
        setpgid(None, None)?;
        if let Some(terminal) = &terminal {
            tcsetpgrp(terminal, getpid())?;
        }
        set_mask([]);
        Ok(())
    };
    // SAFETY: between fork and exec the closure makes system calls only. It takes no lock and allocates nothing.
    unsafe { command.pre_exec(in_child) };
    Ok(Pid::from_child(&command.spawn().map_err(refused)?))
}

/// Passes on signals and reaps orphans until `command` ends, and returns its status as a shell gives it.
pub(crate) fn supervise(command: Pid, channel: &UnixStream) -> u8 {
    loop {
        match next_signal() {
            Signal::CHILD => {}
            // Not SIGTSTP itself: the caller stops whether or not the command agrees to.
            Signal::TSTP => _ = kill_process_group(command, Signal::STOP),
            signal => _ = kill_process_group(command, signal),
        }
        while let Ok(Some((pid, status))) = wait(WaitOptions::NOHANG | WaitOptions::UNTRACED) {
            match exit_status(status) {
                _ if pid != command => {}
                Some(status) => return status,
                None if status.stopping_signal() == Some(libc::SIGTSTP) => {
                    _ = channel::send(channel, &Report::Suspended);
                }
                None => {}
            }
        }
    }
}

/// Returns when the caller has ended, or has asked for the end. It says nothing after the plan.
pub(crate) fn await_hang_up(mut channel: &UnixStream) {
    _ = channel.read_exact(&mut [0]);
}

/// `None` for a process that has only stopped.
pub(crate) fn exit_status(status: WaitStatus) -> Option<u8> {
    let status = status.exit_status().or(status.terminating_signal().map(|signal| 128 + signal))?;
    Some(u8::try_from(status).unwrap_or(u8::MAX))
}

fn next_signal() -> Signal {
    let (awaited, mut number) = (set_of(signal::taken()), 0);
    // SAFETY: both pointers are to live values of the right types.
    unsafe { libc::sigwait(&raw const awaited, &raw mut number) };
    Signal::from_named_raw(number).unwrap_or(Signal::CHILD)
}

fn set_mask(blocked: impl IntoIterator<Item = Signal>) {
    let blocked = set_of(blocked);
    // SAFETY: the set is initialised, and the former mask is not asked for.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &raw const blocked, ptr::null_mut()) };
}

fn set_of(signals: impl IntoIterator<Item = Signal>) -> libc::sigset_t {
    // SAFETY: a set is plain data, and is emptied before it is used.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&raw mut set);
        for signal in signals {
            libc::sigaddset(&raw mut set, signal.as_raw());
        }
        set
    }
}

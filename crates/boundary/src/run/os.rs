//! The calls that have no safe wrapper. All of this crate's unsafe code is here.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{io, mem, ptr};

use rustix::process::{self, Pid};

/// Makes the child lead a new session on `terminal`, with the signals in `ignored` ignored.
pub(super) fn isolate(command: &mut Command, terminal: Option<OwnedFd>, ignored: Vec<c_int>) {
    let parent = process::getpid();
    let in_child = move || {
        process::setsid()?;
        if let Some(terminal) = &terminal {
            process::ioctl_tiocsctty(terminal)?;
        }
        for &signal in &ignored {
            // SAFETY: ignoring a signal installs no code.
            unsafe { libc::signal(signal, libc::SIG_IGN) };
        }
        die_with(parent)
    };
    // SAFETY: between fork and exec the closure makes system calls only. It takes no lock and
    // allocates nothing.
    unsafe { command.pre_exec(in_child) };
}

/// SIGKILL cannot be forwarded, so the kernel is asked to.
#[cfg(target_os = "linux")]
fn die_with(parent: Pid) -> io::Result<()> {
    process::set_parent_process_death_signal(Some(process::Signal::KILL))?;
    if process::getppid() == Some(parent) { Ok(()) } else { Err(rustix::io::Errno::SRCH.into()) }
}

#[cfg(not(target_os = "linux"))]
fn die_with(_parent: Pid) -> io::Result<()> {
    Ok(())
}

pub(super) fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Stops this process as an unhandled SIGTSTP does, and returns when it is continued.
///
/// SIGSTOP would need no unsafe code, but it also stops a process that no shell will ever continue.
pub(super) fn suspend() {
    // SAFETY: all zeros is the default action, and the handler that it displaces is put back.
    unsafe {
        let default: libc::sigaction = mem::zeroed();
        let mut handler = default;
        if libc::sigaction(libc::SIGTSTP, &raw const default, &raw mut handler) == 0 {
            libc::raise(libc::SIGTSTP);
            libc::sigaction(libc::SIGTSTP, &raw const handler, ptr::null_mut());
        }
    }
}

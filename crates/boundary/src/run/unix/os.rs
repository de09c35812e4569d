//! The calls that have no safe wrapper. All of this crate's unsafe code is here.
#![allow(unsafe_code)]

use std::ffi::{c_char, c_int};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::atomic::AtomicPtr;
use std::{io, mem, ptr};

use rustix::process::{self, Pid};

use crate::run::Variables;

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

/// Starts `command` with just these variables. `Command::envs` would copy each several times.
///
/// A command whose variables were left alone passes on, and takes `PATH` from, what `environ`
/// names when it executes the program.
pub(super) fn spawn(mut command: Command, environment: &[Variables]) -> io::Result<Child> {
    let entries = environment.iter().flat_map(Variables::entries).map(|entry| entry.as_ptr());
    // Laid out as plain pointers are, which a closure could not take to another thread.
    let mut table: Vec<_> =
        entries.chain([ptr::null()]).map(|entry| AtomicPtr::new(entry.cast_mut())).collect();
    let in_child = move || {
        // SAFETY: the child has one thread. The table ends in a null pointer, and its strings
        // outlive `command`, which ends with this function.
        unsafe { *environ() = table.as_mut_ptr().cast() };
        Ok(())
    };
    // SAFETY: between fork and exec the closure stores one pointer.
    unsafe { command.pre_exec(in_child) };
    command.spawn()
}

#[cfg(target_vendor = "apple")]
fn environ() -> *mut *mut *mut c_char {
    // SAFETY: the call only returns an address.
    unsafe { libc::_NSGetEnviron() }
}

#[cfg(not(target_vendor = "apple"))]
fn environ() -> *mut *mut *mut c_char {
    unsafe extern "C" {
        #[link_name = "environ"]
        static mut ENVIRON: *mut *mut c_char;
    }
    &raw mut ENVIRON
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

//! Decides which Unix sockets the command reaches.
//!
//! A socket with a path belongs to no network namespace, and a read-only mount does not stop a connection. So one that
//! lies in the working folder, or appears there later, would be a way out. The filter therefore hands each `connect`
//! to the init, which makes the call itself, from its own copies of the socket and the address. Letting the command's
//! call go on after a check would let another of its threads swap them meanwhile.

use std::ffi::OsStr;
use std::fs;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;
use std::thread;

use libc::{sa_family_t, seccomp_notif, sockaddr_storage};
use rustix::fs::{Mode, OFlags, fstat, open};
use rustix::io::{Errno, Result};
use rustix::net::SocketAddrUnix;
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, getpid, pidfd_getfd, pidfd_open};
use rustix::thread::CapabilitySet;

use super::{NEWER_KERNEL, privileges, sys};
use crate::SandboxError;
use crate::error::Step;
use crate::plan::{Entry, Kind};

/// The sockets within reach.
pub(super) struct Gate {
    /// The sandbox's own file systems, where only it can have made one.
    devices: Vec<u64>,
    /// Those that were shared by name, as device and inode.
    sockets: Vec<(u64, u64)>,
}

impl Gate {
    pub(super) fn new(layout: &[Entry]) -> std::result::Result<Self, SandboxError> {
        pidfd_open(getpid(), PidfdFlags::empty())
            .and_then(|own| pidfd_getfd(&own, own.as_raw_fd(), PidfdGetfdFlags::empty()))
            .needs("a process's sockets cannot be borrowed with pidfd_getfd", NEWER_KERNEL)?;
        let mut gate = Self { devices: Vec::new(), sockets: Vec::new() };
        for Entry { path, kind } in layout {
            match (kind, fs::metadata(path)) {
                (Kind::Private, Ok(found)) => gate.devices.push(found.dev()),
                (Kind::Shared { .. }, Ok(found)) if found.file_type().is_socket() => {
                    gate.sockets.push((found.dev(), found.ino()));
                }
                _ => {}
            }
        }
        Ok(gate)
    }

    /// Answers the filter's calls. If this ever returns, every further `connect` fails.
    pub(super) fn keep(&self, calls: OwnedFd) -> Result<()> {
        // A call must not succeed by a right that the command lacks.
        privileges::keep_only(CapabilitySet::SYS_PTRACE)?;
        let calls = &calls;
        thread::scope(|scope| {
            while let Some(call) = sys::next_call(calls)? {
                // A connection may take long, so each has a thread.
                let answer = move || sys::answer_call(calls, call.id, self.connect(calls, &call));
                if thread::Builder::new().spawn_scoped(scope, answer).is_err() {
                    sys::answer_call(calls, call.id, Err(Errno::AGAIN));
                }
            }
            Ok(())
        })
    }

    fn connect(&self, calls: &OwnedFd, call: &seccomp_notif) -> Result<()> {
        let [descriptor, pointer, length, ..] = call.data.args;
        let mut address = [0; size_of::<sockaddr_storage>()];
        let address = address.get_mut(..length as u32 as usize).ok_or(Errno::INVAL)?;
        sys::read_memory(call.pid, pointer, address)?;
        let process = pidfd_open(process_of(call.pid).ok_or(Errno::SRCH)?, PidfdFlags::empty())?;
        // Only while the call waits does its number still name the same thread.
        sys::is_waiting(calls, call.id)?;
        let socket = pidfd_getfd(process, descriptor as i32, PidfdGetfdFlags::empty())?;

        // Any other address means something within the socket's network namespace.
        let Some(path) = path_in(address) else { return sys::connect(&socket, address) };
        let path = Path::new(&format!("/proc/{}/cwd", call.pid)).join(path);
        let target = open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let found = fstat(&target)?;
        if !self.devices.contains(&found.st_dev)
            && !self.sockets.contains(&(found.st_dev, found.st_ino))
        {
            return Err(Errno::ACCESS);
        }
        // By descriptor, so that it is the very file that was judged.
        rustix::net::connect(
            socket,
            &SocketAddrUnix::new(format!("/proc/self/fd/{}", target.as_raw_fd()))?,
        )
    }
}

/// The path in a Unix socket's address, unless it is an abstract one.
fn path_in(address: &[u8]) -> Option<&OsStr> {
    let name = address.strip_prefix(&(libc::AF_UNIX as sa_family_t).to_ne_bytes())?;
    name.split(|&byte| byte == 0).next().filter(|path| !path.is_empty()).map(OsStr::from_bytes)
}

fn process_of(thread: u32) -> Option<Pid> {
    let status = fs::read(format!("/proc/{thread}/status")).ok()?;
    let number =
        status.split(|&byte| byte == b'\n').find_map(|line| line.strip_prefix(b"Tgid:"))?;
    Pid::from_raw(str::from_utf8(number).ok()?.trim().parse().ok()?)
}

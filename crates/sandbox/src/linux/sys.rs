//! The Linux calls that have no safe wrapper.
#![allow(unsafe_code)]

use std::net::Ipv4Addr;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::{io, mem};

use libc::{c_long, seccomp_notif, sock_filter};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, Result, retry_on_intr};
use rustix::process::getpid;
use rustix::thread::UnshareFlags;

pub(super) fn unshare(namespace: UnshareFlags) -> Result<()> {
    // SAFETY: the danger lies in unsharing the table of descriptors, which is left out.
    unsafe { rustix::thread::unshare_unsafe(namespace - UnshareFlags::FILES) }
}

/// Does nothing but in the first process of a PID namespace, where it means that namespace.
pub(super) fn kill_all_others() {
    if getpid().is_init() {
        // SAFETY: sending a signal touches no memory.
        unsafe { libc::kill(-1, libc::SIGKILL) };
    }
}

/// Sets `MOUNT_ATTR_*` flags on a mount and all below it.
pub(super) fn restrict_tree(tree: &OwnedFd, flags: u64) -> Result<()> {
    let change = libc::mount_attr { attr_set: flags, attr_clr: 0, propagation: 0, userns_fd: 0 };
    let (scope, size) = (libc::AT_EMPTY_PATH | libc::AT_RECURSIVE, size_of_val(&change));
    // SAFETY: the path is terminated, and the size is that of the structure.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            tree.as_raw_fd(),
            c"".as_ptr(),
            scope,
            &raw const change,
            size,
        )
    };
    checked(result).map(drop)
}

pub(super) fn raise_interface(socket: &OwnedFd, name: &str) -> Result<()> {
    let mut request = interface(name);
    request.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
    // SAFETY: this request reads one `ifreq`.
    checked(unsafe { libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &raw const request) })
        .map(drop)
}

pub(super) fn set_address(socket: &OwnedFd, name: &str, address: Ipv4Addr) -> Result<()> {
    let mut request = interface(name);
    // After the family come two bytes of port, and then the address.
    let mut sa_data = [0; 14];
    sa_data[2..6].copy_from_slice(&address.octets().map(|byte| byte as libc::c_char));
    request.ifr_ifru.ifru_addr = libc::sockaddr { sa_family: libc::AF_INET as _, sa_data };
    // SAFETY: this request reads one `ifreq`.
    checked(unsafe { libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFADDR as _, &raw const request) })
        .map(drop)
}

fn interface(name: &str) -> libc::ifreq {
    // SAFETY: the structure is plain data.
    let mut request: libc::ifreq = unsafe { mem::zeroed() };
    for (slot, byte) in request.ifr_name[..libc::IFNAMSIZ - 1].iter_mut().zip(name.bytes()) {
        *slot = byte as libc::c_char;
    }
    request
}

/// Returns the descriptor on which the filter's calls arrive.
pub(super) fn install_filter(program: &[sock_filter]) -> io::Result<OwnedFd> {
    let len = u16::try_from(program.len()).map_err(|_| Errno::INVAL)?;
    let program = libc::sock_fprog { len, filter: program.as_ptr().cast_mut() };
    let install = |flags: libc::c_ulong| {
        let flags = flags | libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        // SAFETY: the kernel copies `len` instructions, and writes none.
        checked(unsafe {
            libc::syscall(
                libc::SYS_seccomp,
                libc::SECCOMP_SET_MODE_FILTER,
                flags,
                &raw const program,
            )
        })
    };
    // Since Linux 5.19 a signal need not make a call start over that is already being made for it.
    let descriptor =
        install(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| install(0))?;
    // SAFETY: the call has just made this descriptor.
    Ok(unsafe { OwnedFd::from_raw_fd(descriptor as i32) })
}

/// `None` once no process is left under the filter.
pub(super) fn next_call(calls: &OwnedFd) -> Result<Option<seccomp_notif>> {
    loop {
        let mut watched = [PollFd::new(calls, PollFlags::IN)];
        retry_on_intr(|| poll(&mut watched, None))?;
        if watched[0].revents().contains(PollFlags::HUP) {
            return Ok(None);
        }
        // SAFETY: the structure is plain data, and the kernel wants it zeroed.
        let mut call: seccomp_notif = unsafe { mem::zeroed() };
        // SAFETY: this request fills in one `seccomp_notif`.
        match checked(unsafe {
            libc::ioctl(calls.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call)
        }) {
            Err(Errno::NOENT | Errno::INTR) => {} // its thread was interrupted, or this one
            received => return received.map(|_| Some(call)),
        }
    }
}

pub(super) fn is_waiting(calls: &OwnedFd, id: u64) -> Result<()> {
    // SAFETY: this request reads one `u64`.
    checked(unsafe {
        libc::ioctl(calls.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &raw const id)
    })
    .map(drop)
}

pub(super) fn answer_call(calls: &OwnedFd, id: u64, outcome: Result<()>) {
    let error = outcome.map_or_else(|errno| -errno.raw_os_error(), |()| 0);
    let answer = libc::seccomp_notif_resp { id, val: 0, error, flags: 0 };
    // SAFETY: this request reads one `seccomp_notif_resp`. It fails only if nobody waits any more.
    let send = || {
        checked(unsafe {
            libc::ioctl(calls.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw const answer)
        })
    };
    _ = retry_on_intr(send);
}

/// Fills `bytes` from another process's memory.
pub(super) fn read_memory(thread: u32, address: u64, bytes: &mut [u8]) -> Result<()> {
    let local = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: bytes.len() };
    let remote = libc::iovec { iov_base: address as *mut _, iov_len: bytes.len() };
    // SAFETY: only `bytes` is written. The other pointer is not followed in this process.
    let count = unsafe {
        libc::process_vm_readv(thread as i32, &raw const local, 1, &raw const remote, 1, 0)
    };
    if checked(count as c_long)? as usize == bytes.len() { Ok(()) } else { Err(Errno::FAULT) }
}

/// Connects to an address of any family, given as its bytes.
pub(super) fn connect(socket: &OwnedFd, address: &[u8]) -> Result<()> {
    // SAFETY: the kernel copies that many bytes, and asks for no alignment.
    checked(unsafe {
        libc::connect(socket.as_raw_fd(), address.as_ptr().cast(), address.len() as _)
    })
    .map(drop)
}

fn checked(result: impl Into<c_long>) -> Result<c_long> {
    match result.into() {
        -1 => Err(Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::IO)),
        value => Ok(value),
    }
}

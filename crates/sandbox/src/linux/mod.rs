//! The sandbox on Linux.
//!
//! ```text
//! caller ── founder ── init ── command
//!           makes the   process 1 of the new namespaces: builds the
//!           namespaces  mounts, then supervises the command
//! ```
//!
//! Founder and init are both the caller's binary, started afresh. Each dies with its parent, and the kernel kills every
//! process in a PID namespace when its first one ends.

mod connect;
mod filter;
mod init;
mod mounts;
mod network;
mod privileges;
mod root;
mod sys;
mod watch;

use std::net::SocketAddrV4;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use rustix::io::retry_on_intr;
use rustix::process::{WaitOptions, getegid, geteuid, getpid, wait};
use rustix::thread::UnshareFlags;

use crate::error::{REFUSED, Step};
use crate::{SandboxError, View, process};

const SITE: &str = "/.tacita";
pub(crate) const FIXED_SITE: Option<&str> = Some(SITE);
pub(crate) const HAS_OWN_NETWORK: bool = true;

const TEMPORARY: [&str; 2] = ["/tmp", "/var/tmp"];
const USUAL_PROXY_PORT: u16 = 3128;

const ALLOW_NAMESPACES: &str = "Allow user namespaces: see the sysctls user.max_user_namespaces and \
    kernel.unprivileged_userns_clone; on Ubuntu give `tacita` an AppArmor profile with `userns`; in a container, allow \
    `unshare` and leave /proc unmasked.";
const NEWER_KERNEL: &str = "Use Linux 5.12 or later, outside any filter that forbids this call.";

/// Where the sandbox keeps its own files.
pub(crate) struct Site;

impl Site {
    #[expect(clippy::unnecessary_wraps, reason = "other systems have to make a folder")]
    pub(crate) fn new(view: &mut View) -> Result<Self, SandboxError> {
        TEMPORARY
            .iter()
            .chain(&[SITE, "/dev/shm"])
            .for_each(|path| view.make_private(path.as_ref()));
        Ok(Self)
    }

    pub(crate) fn path(&self) -> &Path {
        SITE.as_ref()
    }

    pub(crate) fn home(&self, view: &View) -> PathBuf {
        view.user_home().to_owned()
    }

    pub(crate) fn temporary(&self, view: &View) -> PathBuf {
        TEMPORARY.into_iter().find(|path| !view.is_shared(path.as_ref())).unwrap_or(SITE).into()
    }

    pub(crate) fn free_port(taken: &[SocketAddrV4]) -> io::Result<u16> {
        let is_free = |port: &u16| taken.iter().all(|address| address.port() != *port);
        Ok((USUAL_PROXY_PORT..u16::MAX).find(is_free).ok_or(io::ErrorKind::AddrInUse)?)
    }
}

/// The running program, even if an upgrade has replaced its file.
#[expect(clippy::unnecessary_wraps, reason = "other systems have to ask")]
pub(crate) fn own_program() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

pub(crate) fn enter(channel: &UnixStream) -> Result<u8, SandboxError> {
    if getpid().is_init() { init::run(channel) } else { found() }
}

fn found() -> Result<u8, SandboxError> {
    let (user, group) = (geteuid().as_raw(), getegid().as_raw());
    for (namespace, name) in [
        (UnshareFlags::NEWUSER, "user"),
        (UnshareFlags::NEWNS, "mount"),
        (UnshareFlags::NEWPID, "PID"),
        (UnshareFlags::NEWIPC, "IPC"),
        (UnshareFlags::NEWNET, "network"),
    ] {
        sys::unshare(namespace)
            .needs(&format!("{name} namespaces are not available"), ALLOW_NAMESPACES)?;
    }
    for (file, text) in [
        ("self/setgroups", "deny".to_owned()),
        ("self/uid_map", format!("{user} {user} 1")),
        ("self/gid_map", format!("{group} {group} 1")),
        // In a mount namespace of its own, the command could remove a file that a mount covers in this one.
        ("sys/user/max_user_namespaces", "0".to_owned()),
    ] {
        let feature = format!("a user namespace may not write /proc/{file}");
        fs::write(format!("/proc/{file}"), text).needs(&feature, ALLOW_NAMESPACES)?;
    }
    privileges::keep_for_init().needs("a user namespace gets no capabilities", ALLOW_NAMESPACES)?;

    // The init is in this process group, and so gets each signal itself.
    process::hold_signals();
    let program = own_program().to("find its own program")?;
    Command::new(program).args(env::args_os().skip(1)).spawn().to("start its first process")?;
    let ended = retry_on_intr(|| wait(WaitOptions::empty())).to("wait for its first process")?;
    Ok(ended.and_then(|(_, status)| process::exit_status(status)).unwrap_or(REFUSED))
}

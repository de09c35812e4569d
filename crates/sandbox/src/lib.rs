//! Runs a command where it can reach its folder, a few sockets, and nothing else.
//!
//! A [`View`] says which files the command sees, and a [`Sandbox`] which ports. The caller then starts its own binary
//! again, and that process calls [`enter`], which builds the sandbox and runs the command in it. The sockets that
//! listen inside come back to the caller as [`Doors`]: whoever accepts on them is the command's whole network.
//!
//! The crate knows nothing of secrets or of the daemon.

#![cfg(unix)]

mod channel;
mod error;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(test, not(target_os = "linux")))]
mod macos;
mod plan;
mod process;
mod sandbox;
mod tunnel;
mod view;

use std::os::fd::RawFd;

pub use self::channel::Doors;
pub use self::error::SandboxError;
#[cfg(target_os = "linux")]
use self::linux as platform;
#[cfg(not(target_os = "linux"))]
use self::macos as platform;
pub use self::sandbox::{Command, Monitor, Sandbox, socket_inside};
pub use self::tunnel::Tunnel;
pub use self::view::View;

/// The body of the process that [`Monitor::arguments`] starts. It returns the status to exit with.
///
/// Call it first thing: it closes every descriptor but `channel` and the standard three, and needs a single thread.
pub fn enter(channel: RawFd) -> u8 {
    let Ok(channel) = process::adopt(channel) else { return error::REFUSED };
    platform::enter(&channel).unwrap_or_else(|error| plan::fail(&channel, error))
}

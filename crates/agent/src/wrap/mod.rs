//! `tacita wrap`: a command in a sandbox, with placeholders for secrets and the daemon as its only network.
//!
//! This process stays outside. It asks the daemon what the command may see, has the sandbox built, passes the sockets
//! that listen in it to the daemon, and relays the terminal.

#[cfg(unix)]
mod files;
#[cfg(unix)]
mod hermes;
#[cfg(unix)]
mod host;
#[cfg(unix)]
mod start;
#[cfg(unix)]
mod supervise;
#[cfg(unix)]
mod variables;
#[cfg(windows)]
mod windows;

use std::ffi::OsString;
use std::path::PathBuf;

use tacita_boundary::RunError;
#[cfg(unix)]
pub use tacita_sandbox::{enter, socket_inside};

#[cfg(windows)]
pub(crate) use self::windows::no_sandbox;
#[cfg(windows)]
pub use self::windows::{enter, socket_inside};
use crate::Failure;

/// The hidden subcommand that must call [`enter`] with its one argument.
pub const ENTRY: &str = "wrap-init";

/// Where keychains and the usual Tacita home lie, below the user's home.
pub(crate) const KEY_FOLDERS: [&str; 7] = [
    ".local/share/keyrings",
    ".local/share/kwalletd",
    ".local/share/tacita",
    "AppData/Local/Microsoft/Credentials",
    "AppData/Local/tacita",
    "Library/Application Support/tacita",
    "Library/Keychains",
];

/// A command, and how far its sandbox is opened.
pub struct Wrap {
    /// The program.
    pub program: OsString,
    /// Its arguments.
    pub arguments: Vec<OsString>,
    /// Hosts that it reaches through the broker, with no secret.
    pub allowed_hosts: Vec<String>,
    /// Files, folders and sockets that it can use besides its working folder.
    pub allowed_paths: Vec<PathBuf>,
    /// Each `HOST:PORT` that it reaches by plain TCP.
    pub allowed_tcp: Vec<String>,
    /// Secrets whose real values it gets.
    pub passed: Vec<String>,
}

/// Whoever started the wrap.
pub trait Person {
    /// Tells them something, as a sentence.
    fn note(&self, text: &str);
    /// Asks whether `program` may use secrets that were stored with `--ask`. A no is the error.
    fn approve(&self, secrets: &[String], program: &str) -> Result<(), Failure>;
}

/// Why a command did not run to its own end.
pub struct Stopped {
    /// The cause and the remedy.
    pub failure: Failure,
    /// The status to exit with, which is 127 or 126 where a shell's would be.
    pub status: i32,
}

impl From<Failure> for Stopped {
    fn from(failure: Failure) -> Self {
        Self { status: failure.kind.exit_status().into(), failure }
    }
}

impl From<RunError> for Stopped {
    fn from(error: RunError) -> Self {
        Self { status: error.exit_status(), failure: error.into() }
    }
}

//! What the caller tells the process that builds the sandbox, and what that process reports.

use std::ffi::OsString;
use std::io;
use std::net::SocketAddrV4;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{SandboxError, channel};

#[derive(Serialize, Deserialize)]
pub(crate) struct Plan {
    pub(crate) program: OsString,
    pub(crate) arguments: Vec<OsString>,
    pub(crate) variables: Vec<(OsString, OsString)>,
    #[serde(with = "any_path")]
    pub(crate) folder: PathBuf,
    /// A folder comes before all that lies in it.
    pub(crate) layout: Vec<Entry>,
    #[serde(with = "any_path")]
    pub(crate) socket: PathBuf,
    pub(crate) proxy: SocketAddrV4,
    pub(crate) ports: Vec<SocketAddrV4>,
}

/// What the command finds at one path, and below it until another entry says otherwise.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    #[serde(with = "any_path")]
    pub(crate) path: PathBuf,
    pub(crate) kind: Kind,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Kind {
    /// The real file or folder, to read.
    Shown,
    /// The real one, to change. `pins` are the folders and links in it that cannot be renamed or removed.
    Shared { pins: Vec<OsString> },
    /// A new, empty folder that ends with the sandbox.
    Private,
    /// A symbolic link to this target.
    Link(OsString),
    /// A read-only file that only the sandbox has.
    Made(#[serde(skip)] Vec<u8>),
    /// The real one, read-only within a shared folder.
    Protected,
    /// Empty and read-only, over the real one.
    Hidden,
    /// Read-only with these bytes, over the real file.
    Replaced(#[serde(skip)] Vec<u8>),
    /// A file that does not exist, and is removed if it appears.
    Forbidden,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Report {
    /// The [`Doors`](crate::Doors) follow.
    Listening,
    /// The command has stopped, as after Ctrl-Z.
    Suspended,
    Failed(SandboxError),
}

impl Plan {
    /// The contents of files follow the JSON as they are.
    pub(crate) fn send(mut self, socket: &UnixStream) -> io::Result<()> {
        channel::send(socket, &self)?;
        self.contents().try_for_each(|bytes| channel::send_bytes(socket, bytes))
    }

    pub(crate) fn receive(socket: &UnixStream) -> io::Result<Self> {
        let mut plan: Self = channel::receive(socket)?;
        for bytes in plan.contents() {
            *bytes = channel::receive_bytes(socket)?;
        }
        Ok(plan)
    }

    fn contents(&mut self) -> impl Iterator<Item = &mut Vec<u8>> {
        self.layout.iter_mut().filter_map(|entry| match &mut entry.kind {
            Kind::Made(bytes) | Kind::Replaced(bytes) => Some(bytes),
            _ => None,
        })
    }
}

/// Leaves the printing to the caller, and returns the status to exit with.
pub(crate) fn fail(socket: &UnixStream, error: SandboxError) -> u8 {
    let status = error.exit_status();
    // If the caller is gone, nobody is left to tell.
    _ = channel::send(socket, &Report::Failed(error));
    status
}

/// Serde takes a `PathBuf` only if it is UTF-8, and an `OsString` always.
mod any_path {
    use std::ffi::OsString;
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(super) fn serialize<S: Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
        path.as_os_str().serialize(to)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<PathBuf, D::Error> {
        OsString::deserialize(from).map(PathBuf::from)
    }
}

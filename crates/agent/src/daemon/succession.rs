//! How a newer binary takes over without anyone typing a passphrase.
//!
//! The daemon replaces its own program, so a service manager sees one process throughout. The successor gets the
//! device's identity on standard input, and the home's lock as standard output, which is thus never released. It never
//! gets the passphrase, or the key that opens the owner's seed.

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard};

use serde::{Deserialize, Serialize};
use tacita_platform::{Status, process};

use super::address::Lock;

use crate::lock::locked;

/// One binary of Tacita.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Build {
    /// Its release.
    pub version: String,
    /// When its file was put in place, in seconds and nanoseconds. This orders builds of one release.
    installed: (i64, i64),
}

impl Build {
    /// The running binary, and where it lies.
    pub(crate) fn own() -> io::Result<(Self, PathBuf)> {
        let path = env::current_exe()?;
        let installed = installed(&path)?;
        Ok((Self { version: env!("CARGO_PKG_VERSION").to_owned(), installed }, path))
    }

    pub(crate) fn is_newer_than(&self, other: &Self) -> bool {
        let rank = |build: &Self| (semver::Version::parse(&build.version).ok(), build.installed);
        rank(self) > rank(other)
    }
}

/// The time of the last change, which unlike that of the content cannot be carried over from an archive.
fn installed(path: &Path) -> io::Result<(i64, i64)> {
    Status::at(path).map(|file| file.changed)
}

/// Knows of a binary that should take over.
pub(super) struct Succession(Mutex<Known>);

struct Known {
    path: PathBuf,
    installed: (i64, i64),
    heir: Option<PathBuf>,
}

impl Succession {
    pub(super) fn new(build: &Build, path: PathBuf) -> Self {
        Self(Mutex::new(Known { path, installed: build.installed, heir: None }))
    }

    /// A client says that it is newer.
    pub(super) fn offer(&self, binary: PathBuf) {
        self.known().heir = Some(binary);
    }

    /// The binary that was offered, or that replaced this one on disk, if it starts.
    pub(super) fn take_heir(&self) -> Option<PathBuf> {
        let mut known = self.known();
        if let Ok(now) = installed(&known.path)
            && std::mem::replace(&mut known.installed, now) != now
        {
            known.heir = Some(known.path.clone());
        }
        known.heir.take().filter(|binary| process::CAN_BE_REPLACED && starts(binary))
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        locked(&self.0)
    }
}

/// A download that is cut short, or built for another system, must not end a working daemon.
fn starts(binary: &Path) -> bool {
    let asked = Command::new(binary).arg("--version").stdin(Stdio::null()).output();
    asked.is_ok_and(|answer| answer.status.success() && answer.stdout.starts_with(b"tacita "))
}

/// Becomes `binary`. It returns only if that fails.
pub(super) fn become_heir(binary: &Path, handover: &[u8], lock: Lock) -> io::Error {
    let piped =
        io::pipe().and_then(|(reader, mut writer)| writer.write_all(handover).and(Ok(reader)));
    match piped {
        Ok(handover) => {
            let mut heir = Command::new(binary);
            heir.args(["daemon", "serve", "--successor"]).stdin(handover).stdout(lock.into_file());
            process::replace(&mut heir)
        }
        Err(error) => error,
    }
}

//! Where a home's daemon listens, and the lock that makes it the only one.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use tacita_platform::{Status, file, folder, socket};
use tacita_store::Home;

use crate::Failure;

/// Below the shortest limit on a socket's path, which is 104 bytes on macOS.
const MAX_SOCKET_PATH: usize = 100;

/// The socket lies in the home, or in a private folder elsewhere when the home's path is too long for one.
pub(crate) fn socket_path(home: &Home) -> Result<PathBuf, Failure> {
    let real = home.path().canonicalize().map_err(|error| Failure::io("find the home", &error))?;
    let inside = real.join("daemon.sock");
    if inside.as_os_str().len() <= MAX_SOCKET_PATH && inside.to_str().is_some() {
        return Ok(inside);
    }
    let folder = socket::short_folder();
    private_folder(&folder).map_err(|error| {
        let message = format!("cannot use {} for the daemon's socket: {error}", folder.display());
        Failure::denied(message, "Remove that folder, or choose a home with a shorter path.")
    })?;
    let name = blake3::Hash::from(blake3::derive_key(
        "tacita 1 socket name",
        real.as_os_str().as_encoded_bytes(),
    ))
    .to_hex();
    Ok(folder.join(&name[..32]))
}

fn private_folder(path: &Path) -> io::Result<()> {
    folder::create_private(path)?;
    if folder::is_own(path)? {
        return Ok(());
    }
    Err(io::Error::other("it is not private to this user"))
}

/// Proof of being a home's only daemon. The kernel releases it however the process ends.
pub(crate) struct Lock(File);

impl Lock {
    /// `None` while another process has it.
    pub(crate) fn try_take(home: &Home) -> Result<Option<Self>, Failure> {
        let path = home.path().join("daemon.lock");
        let failed = |error| {
            Failure::denied(
                format!("cannot lock {}: {error}", path.display()),
                "Check that the home is yours and writable.",
            )
        };
        let file = file::open_or_create_private(&path).map_err(failed)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(failed(error)),
        }
    }

    /// The lock that a predecessor left as this process's standard output.
    pub(super) fn inherited() -> io::Result<Self> {
        let file = file::standard_output()?;
        file.try_lock()?;
        Ok(Self(file))
    }

    pub(super) fn into_file(self) -> File {
        self.0
    }
}

/// Remembers which file a path named, to notice when it is removed or replaced.
pub(crate) struct Anchor {
    path: PathBuf,
    identity: Option<(u64, u64)>,
}

impl Anchor {
    pub(crate) fn at(path: PathBuf) -> Self {
        Self { identity: identity(&path), path }
    }

    pub(crate) fn holds(&self) -> bool {
        identity(&self.path) == self.identity
    }
}

fn identity(path: &Path) -> Option<(u64, u64)> {
    Status::at(path).ok().map(|found| found.identity)
}

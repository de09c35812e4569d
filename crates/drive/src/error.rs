//! What can go wrong, and what to do about it.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use tacita_blobs::BlobError;
use tacita_store::{Class, StoreError};

use crate::DrivePath;
use crate::path::{LONGEST_NAME, LONGEST_PATH};

pub(crate) type Result<T, E = DriveError> = std::result::Result<T, E>;

/// A failure of the drive or the mirror.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum DriveError {
    #[error("{text:?} cannot be a path in the drive: {reason}")]
    BadPath { text: OsString, reason: &'static str },
    #[error("a name in the drive may have {LONGEST_NAME} bytes, and a path {LONGEST_PATH}")]
    LongPath,
    #[error("the drive has nothing at {0}")]
    NotFound(DrivePath),
    #[error("no removed file is at {0}")]
    NothingRemoved(DrivePath),
    #[error("that id does not name one version of {0}")]
    NoVersion(DrivePath),
    #[error("several names are shown as {0} once their secrets are masked")]
    MaskedAlike(DrivePath),
    #[error("the drive has a file at {0} already")]
    Taken(DrivePath),
    #[error("{0} is a folder in the drive")]
    IsFolder(DrivePath),
    #[error("{0} is no folder within the drive")]
    NoFolder(DrivePath),
    #[error("that is, holds or lies in the shared folder {0}")]
    Overlaps(DrivePath),
    #[error("the shared folder {0} can only be read")]
    ReadOnly(DrivePath),
    #[error("{0} cannot be moved into itself")]
    IntoItself(DrivePath),
    #[error("{path} was changed on several devices at once, and has the versions {}", versions.join(", "))]
    Unsettled { path: DrivePath, versions: Vec<String> },
    #[error("{} exists already", .0.display())]
    Exists(PathBuf),
    #[error("this disk takes {} for another file that was just fetched", .0.display())]
    Collides(PathBuf),
    #[error("{} changed while it was read", .0.display())]
    Changed(PathBuf),
    #[error("{} is refused: {reason}", path.display())]
    Refused { path: PathBuf, reason: &'static str },
    #[error("{} is refused: it is a link", .0.display())]
    Link(PathBuf),
    #[error("cannot {doing} {}: {cause}", path.display())]
    Io { doing: &'static str, path: PathBuf, cause: io::Error },
    #[error("cannot fetch {path}: {cause}")]
    Unreadable { path: DrivePath, cause: BlobError },
    #[error("{} has neither MEMORY.md nor USER.md", .0.display())]
    NoMemory(PathBuf),
    #[error("{} is a link, which the mirror does not follow", .0.display())]
    LinkedMemory(PathBuf),
    #[error("{} is held by another program", .0.display())]
    Locked(PathBuf),
    #[error("there is no such restore point")]
    NoPoint,
    #[error("several restore points fit: {}", .0.join(", "))]
    SeveralPoints(Vec<String>),
    #[error("{path} is no restore point: {reason}")]
    NotAPoint { path: DrivePath, reason: String },
    #[error("the drive holds something that a newer Tacita saved")]
    Newer,
    #[error(transparent)]
    Blob(#[from] BlobError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl DriveError {
    /// The remedy.
    pub fn next_step(&self) -> String {
        match self {
            Self::BadPath { .. } | Self::LongPath => "Give it another name in the drive.",
            Self::NotFound(_) => "List the drive, and copy the name from there: letter case and Unicode form count.",
            Self::NothingRemoved(_) => "To go back to an earlier version, pass `--version ID`.",
            Self::MaskedAlike(_) => "Rename one of them with `tacita drive mv`.",
            Self::NoVersion(_) => "`tacita drive versions PATH` shows the ids.",
            Self::Taken(_) | Self::IntoItself(_) => "Choose another path.",
            Self::IsFolder(_) => "Name a file in it.",
            Self::NoFolder(_) => "Name a folder that holds a file. `tacita drive list` shows them.",
            Self::Overlaps(_) => "Choose another path. `tacita share list` shows the shared folders.",
            Self::ReadOnly(_) => "Save it elsewhere, or ask the folder's owner for a share with `--write`.",
            Self::Unsettled { .. } => {
                "Name the version that you mean. The owner settles it by removing or moving all \
                 but one, or by saving a new one."
            }
            Self::Exists(_) => "Fetch to another place, or pass `--overwrite`.",
            Self::Collides(_) => "Fetch it alone, under another name.",
            Self::Changed(_) => "Save it again when it is at rest.",
            Self::Refused { .. } => "Choose something else, and try no other way to this.",
            Self::Link(_) => "Name the real file or folder. Only a snapshot keeps links.",
            Self::Io { cause, .. } if is_full(cause) => "Free some space, then try again.",
            Self::Io { .. } => "Check the path and its permissions.",
            Self::NoMemory(_) => "If Hermes lives elsewhere, set HERMES_HOME.",
            Self::LinkedMemory(_) => {
                "The owner can name the real folder: `tacita config set memory_folder DIR --for AGENT`."
            }
            Self::Locked(_) => "Try again when Hermes has finished writing.",
            Self::NoPoint => "List the mirror's folder to see the points.",
            Self::NotAPoint { .. } => "Choose another point, or correct this one and save it again.",
            Self::SeveralPoints(_) => "Name one of them.",
            Self::Newer => "Upgrade Tacita.",
            Self::Blob(cause) | Self::Unreadable { cause, .. } => return cause.next_step(),
            Self::Store(cause) => return cause.next_step(),
        }
        .to_owned()
    }

    /// The family of the failure.
    pub fn class(&self) -> Class {
        match self {
            Self::Unsettled { .. } | Self::Collides(_) | Self::Changed(_) => Class::Damaged,
            Self::Refused { .. } | Self::Link(_) | Self::Locked(_) | Self::ReadOnly(_) => {
                Class::Unavailable
            }
            Self::Io { cause, .. } if is_full(cause) => Class::Unavailable,
            Self::Blob(cause) | Self::Unreadable { cause, .. } => cause.class(),
            Self::Store(cause) => cause.class(),
            _ => Class::Invalid,
        }
    }

    /// `doing` completes "cannot … PATH".
    pub(crate) fn io<E: Into<io::Error>>(doing: &'static str, path: &Path) -> impl Fn(E) -> Self {
        move |cause| Self::Io { doing, path: path.to_owned(), cause: cause.into() }
    }

    pub(crate) fn refused(path: &Path, reason: &'static str) -> Self {
        Self::Refused { path: path.to_owned(), reason }
    }
}

fn is_full(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
}

//! What ends a piece of work, and what only leaves one entry out of it.

use std::io;
use std::path::{Path, PathBuf};

use tacita_blobs::BlobError;
use tacita_store::{Class, StoreError};

pub(crate) type Result<T, E = SnapshotError> = std::result::Result<T, E>;

/// Why the whole of what was asked was not done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// The home failed.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// Content could not be stored or read.
    #[error(transparent)]
    Blobs(#[from] BlobError),
    /// There is nothing to be the latest.
    #[error("there are no snapshots yet")]
    NoSnapshots,
    /// No id starts so.
    #[error("there is no snapshot {0}")]
    Unknown(String),
    /// Several ids start so.
    #[error("more than one snapshot starts with {0}")]
    Ambiguous(String),
    /// A path to restore is not in the snapshot.
    #[error("the snapshot does not hold {}", .0.display())]
    NotInSnapshot(PathBuf),
    /// An exclude is not a glob.
    #[error("the pattern {pattern:?} cannot be used: {reason}")]
    BadPattern {
        /// As given.
        pattern: String,
        /// What is wrong with it.
        reason: String,
    },
    /// A source or a destination is part of the home.
    #[error("{} is in Tacita's own home", .0.display())]
    InHome(PathBuf),
    /// Not one entry could be read.
    #[error("cannot read {}: {}", .0.path.display(), .0.cause)]
    NothingRead(Problem),
    /// The folder to restore into cannot be made or opened.
    #[error("cannot restore into {}: {}", .0.display(), .1)]
    NoDestination(PathBuf, io::Error),
    /// It failed while it was written to.
    #[error("cannot restore into {}: {source}", path.display())]
    Destination {
        /// The folder.
        path: PathBuf,
        /// The system's answer.
        source: io::Error,
    },
    /// An authentic record or listing is not what this release writes.
    #[error("a snapshot's {0} is malformed")]
    Malformed(&'static str),
    /// A later release wrote it.
    #[error("a snapshot has format version {0}, and this release reads version 1")]
    Newer(u8),
}

impl SnapshotError {
    /// What a caller can do about it.
    pub fn class(&self) -> Class {
        match self {
            Self::Store(error) => error.class(),
            Self::Blobs(error) => error.class(),
            Self::Malformed(_) => Class::Damaged,
            Self::Destination { .. } => Class::Unavailable,
            _ => Class::Invalid,
        }
    }

    /// The line printed under the message.
    pub fn next_step(&self) -> String {
        match self {
            Self::Store(error) => return error.next_step(),
            Self::Blobs(error) => return error.next_step(),
            Self::NoSnapshots => {
                "`tacita snapshot create PATH` makes one, and `tacita sync` fetches other devices'."
            }
            Self::Unknown(_) | Self::Ambiguous(_) => "`tacita snapshot list` shows the ids.",
            Self::NotInSnapshot(_) => "`tacita snapshot files ID` shows what it holds.",
            Self::BadPattern { .. } => {
                "Use a glob, such as '*.log', 'target/' or '/docs/**/*.pdf'."
            }
            Self::InHome(_) => "Name another folder. A remote is what keeps a copy of the home.",
            Self::NothingRead(_) => {
                "Nothing was stored. Check the path and its permissions. If it is gone for good, \
                 `tacita snapshot untrack PATH` stops looking for it."
            }
            Self::NoDestination(..) => "Name a folder that you can write to.",
            Self::Destination { .. } => {
                "Do not rely on what is there. Check the folder and its disk, then restore again \
                 with --overwrite."
            }
            Self::Malformed(_) => "Run `tacita check`, and use another snapshot meanwhile.",
            Self::Newer(_) => "Install a newer Tacita.",
        }
        .to_owned()
    }

    pub(crate) fn destination(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Destination { path: path.to_owned(), source }
    }
}

/// One entry that was not stored, compared or restored as it should be. The rest went on.
#[derive(Debug)]
pub struct Problem {
    /// Where it is, or would be, on the disk.
    pub path: PathBuf,
    /// What is wrong.
    pub cause: Cause,
}

/// What is wrong with one entry.
#[derive(Debug, thiserror::Error)]
pub enum Cause {
    /// The system's answer.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is stored as it was last read.
    #[error("it kept changing while it was read, so its copy may mix two states")]
    Changing,
    /// Something has its name, and may not be overwritten.
    #[error("it exists, and was left as it is")]
    Exists,
    /// The disk takes another name for this one.
    #[error("its name collides with another's; this disk may ignore case or Unicode form")]
    Collides,
    /// It has its content.
    #[error("it was restored without some of its attributes: {0}")]
    Attributes(io::Error),
    /// Its content is missing or damaged.
    #[error("its data cannot be read: {0}")]
    Data(Box<SnapshotError>),
    /// A page of the listing is, so the entries on it cannot even be named.
    #[error("some entries in it are lost with their part of the listing: {0}")]
    Listing(Box<SnapshotError>),
}

#[cfg(not(target_family = "wasm"))]
impl From<tacita_platform::at::Errno> for Cause {
    fn from(errno: tacita_platform::at::Errno) -> Self {
        Self::Io(errno.into())
    }
}

impl Cause {
    /// The line printed under the messages.
    pub fn next_step(&self) -> String {
        match self {
            Self::Io(error) if error.kind() == io::ErrorKind::StorageFull => {
                "Free some space, then try again."
            }
            Self::Io(error) if error.kind() == io::ErrorKind::NotFound => {
                "If it is gone for good, `tacita snapshot untrack PATH` stops looking for it."
            }
            Self::Io(_) => "Mend that and try again, or leave it out.",
            Self::Changing => {
                "Stop what writes to it and try again, or leave it out with --exclude."
            }
            Self::Exists => "Restore into an empty folder, or pass --overwrite.",
            Self::Collides => "Restore it into another folder, with --path.",
            Self::Attributes(_) => "For an exact copy, restore to a disk that can hold them.",
            Self::Data(error) | Self::Listing(error) => return error.next_step(),
        }
        .to_owned()
    }

    pub(crate) fn at(self, path: PathBuf) -> Problem {
        Problem { path, cause: self }
    }
}

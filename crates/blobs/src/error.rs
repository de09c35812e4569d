use std::io;
use std::path::Path;

use tacita_pack::{PackError, PackId};
use tacita_store::{Class, StoreError};

pub(crate) type Result<T, E = BlobError> = std::result::Result<T, E>;

/// Why content could not be stored, read or pruned.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BlobError {
    /// The bytes to store could not be read. The writer is still usable.
    #[error("could not read the data: {0}")]
    Source(io::Error),
    /// The bytes that were read could not be written out.
    #[error("could not write the data: {0}")]
    Sink(io::Error),
    /// This home has no good copy of something.
    #[error("{}", describe_loss(*pack))]
    Lost {
        /// The pack that should have held it, where that is known.
        pack: Option<PackId>,
    },
    /// Authentic bytes are not what they should be.
    #[error("a stored {0} is malformed")]
    Malformed(&'static str),
    /// [`Roots`](crate::Roots) could not understand a record or a tree, for this reason.
    #[error("{0}")]
    Roots(String),
    /// Content is too long to be held in memory.
    #[error("the content is over the limit of {limit} bytes")]
    TooLarge {
        /// The most that the caller takes.
        limit: usize,
    },
    /// A later release wrote to the space.
    #[error("{0} is newer than this release reads")]
    Newer(String),
    /// Compressed data did not decode to what went in.
    #[error("compressed data did not decode to its original")]
    CompressorFault,
    /// The writer failed before, in this way.
    #[error("{cause}")]
    Abandoned {
        /// That failure's message.
        cause: String,
        /// Its remedy.
        next_step: String,
        /// Its class.
        class: Class,
    },
    /// The home could not be used, or the work was cancelled.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl BlobError {
    /// What a caller can do about it.
    pub fn class(&self) -> Class {
        match self {
            Self::Source(_) | Self::Sink(_) | Self::CompressorFault => Class::Unavailable,
            Self::Lost { .. } | Self::Malformed(_) | Self::Roots(_) => Class::Damaged,
            Self::TooLarge { .. } | Self::Newer(_) => Class::Invalid,
            Self::Abandoned { class, .. } => *class,
            Self::Store(error) => error.class(),
        }
    }

    /// The line printed under the message.
    pub fn next_step(&self) -> String {
        match self {
            Self::Source(_) => "Check the file and its disk, then try again.",
            Self::Sink(_) => "Check the destination and its free space, then try again.",
            Self::Lost { .. } => "`tacita check --repair` mends it from a remote that has a copy.",
            Self::Malformed(_) => "Use another snapshot or version, and report this as a bug.",
            Self::Roots(_) => "Nothing was deleted. Run `tacita check`, with the newest Tacita.",
            Self::TooLarge { .. } => "Fetch it into a file instead.",
            Self::Newer(_) => "Install a newer Tacita.",
            Self::CompressorFault => {
                "Nothing was stored. Try again; if it recurs, test this machine's memory and \
                 report it as a bug."
            }
            Self::Abandoned { next_step, .. } => next_step,
            Self::Store(error) => return error.next_step(),
        }
        .to_owned()
    }

    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| match source.kind() {
            io::ErrorKind::StorageFull => StoreError::DiskFull.into(),
            _ => StoreError::Io { action, path: path.to_owned(), source }.into(),
        }
    }
}

impl From<PackError> for BlobError {
    fn from(error: PackError) -> Self {
        match error {
            PackError::Damaged => Self::Lost { pack: None },
            PackError::Newer(version) => Self::Newer(format!("a pack of format version {version}")),
            PackError::CompressorFault => Self::CompressorFault,
            PackError::Seal(error) => StoreError::Refused(error).into(),
        }
    }
}

fn describe_loss(pack: Option<PackId>) -> String {
    match pack {
        Some(pack) => format!("pack {pack} is missing or damaged"),
        None => "the pack that holds the data is missing or damaged".to_owned(),
    }
}

use std::io;

use tacita_store::{Class, StoreError};

pub(crate) type Result<T, E = AuditError> = std::result::Result<T, E>;

/// Why receipts could not be written, read or believed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AuditError {
    /// The store failed, or found damage.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// An authentic record is not a receipt that this release knows.
    #[error("entry {0} is of a kind unknown to this release")]
    UnknownEntry(u64),
    /// The file has no trace of being an export.
    #[error("the file is not an audit export")]
    NotAnExport,
    /// The export is not what its device signed.
    #[error("the export does not verify at line {line}: {cause}")]
    Altered {
        /// The first line, from 1, at which that shows.
        line: u64,
        /// What is wrong there.
        cause: String,
    },
    /// The export could not be read.
    #[error("could not read the export: {0}")]
    Read(io::Error),
    /// The export could not be written.
    #[error("could not write the export: {0}")]
    Write(io::Error),
}

impl AuditError {
    /// What a caller can do about it.
    pub fn class(&self) -> Class {
        match self {
            Self::Store(error) => error.class(),
            Self::Altered { .. } => Class::Damaged,
            Self::UnknownEntry(_) | Self::NotAnExport | Self::Read(_) => Class::Invalid,
            Self::Write(_) => Class::Unavailable,
        }
    }

    /// The line printed under the message.
    pub fn next_step(&self) -> String {
        match self {
            Self::Store(error) => return error.next_step(),
            Self::UnknownEntry(_) => "Install a newer Tacita.",
            Self::NotAnExport => "Give a file made by `tacita audit export --out FILE`.",
            Self::Altered { .. } => {
                "Do not rely on this file. Check the owner's fingerprint, and ask for a new export."
            }
            Self::Read(_) => "Check the file's path and permissions.",
            Self::Write(_) => "Check the destination and its free space, then export again.",
        }
        .to_owned()
    }
}

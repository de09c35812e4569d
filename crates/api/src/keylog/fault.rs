//! The ways in which a key log can be caught out.

use std::fmt;

use tacita_core::Fingerprint;

use super::KeyEntry;

/// Where a checkpoint came from that the server's log must extend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The server showed it to this device earlier.
    Remembered,
    /// The server showed it to another member.
    Witnessed,
    /// It was published elsewhere.
    Published,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Remembered => "the checkpoint that this device saw before",
            Self::Witnessed => "the checkpoint that another member was shown",
            Self::Published => "the published checkpoint",
        })
    }
}

/// What is wrong with a server's key log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe each")]
pub enum LogFault {
    #[error(
        "its key log was rolled back, as by restoring an older backup: it has {size} entries, and \
         {than} has {known}"
    )]
    RolledBack { than: Source, known: u64, size: u64 },
    #[error("its key log of {size} entries is not consistent with {with}, of {known}")]
    Split { with: Source, known: u64, size: u64 },
    #[error("its key log's checkpoint is not signed with the server's key")]
    Unsigned,
    #[error("the published checkpoint is not signed with this server's key")]
    PublishedByOther,
    #[error("its key log's entries do not match its checkpoint")]
    Unproven,
    #[error("its key log lacks {0}, which the server accepted")]
    Omitted(KeyEntry),
    #[error("its key log has {0} under this account, but it shows no such record of the owner's")]
    Unknown(KeyEntry),
    #[error("the server's key log shows that the key {0:.16} was revoked")]
    Revoked(Fingerprint),
}

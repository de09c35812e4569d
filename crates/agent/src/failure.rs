//! The one shape in which errors reach a person or a model, and the one table of exit statuses.

use std::{fmt, io};

use serde::{Deserialize, Serialize};
use tacita_audit::AuditError;
use tacita_blobs::BlobError;
use tacita_boundary::{RunError, ShellError};
use tacita_scrub::Scrubber;
use tacita_snapshot::SnapshotError;
use tacita_store::{Class, StoreError};
use tacita_sync::SyncError;
use tacita_vault::VaultError;
use tacita_vault::import::ImportError;

/// What went wrong and what to do next. It holds names and never values.
#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    /// Decides the exit status.
    pub kind: Kind,
    /// The cause.
    pub message: String,
    /// The remedy.
    pub next_step: String,
}

/// The families of failure that scripts can tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The answer is no: damage, a failed verification, refused content.
    No,
    /// Wrong usage or unreadable input.
    Usage,
    /// Locked, not allowed or unreachable.
    Denied,
    /// `tacita init` has not run.
    NoHome,
}

impl Kind {
    /// The process's exit status.
    pub fn exit_status(self) -> u8 {
        match self {
            Self::No => 1,
            Self::Usage => 2,
            Self::Denied | Self::NoHome => 3,
        }
    }
}

impl Failure {
    /// A failure of the given kind.
    pub fn new(kind: Kind, message: impl fmt::Display, next_step: impl Into<String>) -> Self {
        Self { kind, message: message.to_string(), next_step: next_step.into() }
    }

    /// See [`Kind::No`].
    pub fn no(message: impl fmt::Display, next_step: impl Into<String>) -> Self {
        Self::new(Kind::No, message, next_step)
    }

    /// See [`Kind::Usage`].
    pub fn usage(message: impl fmt::Display, next_step: impl Into<String>) -> Self {
        Self::new(Kind::Usage, message, next_step)
    }

    /// See [`Kind::Denied`].
    pub fn denied(message: impl fmt::Display, next_step: impl Into<String>) -> Self {
        Self::new(Kind::Denied, message, next_step)
    }

    /// For what the sandbox of `tacita wrap` does not allow.
    pub fn inside_wrap() -> Self {
        Self::denied(
            "that cannot be done from inside `tacita wrap`",
            "The owner can do it outside.",
        )
    }

    pub(crate) fn scrubbed(&self, scrubber: &Scrubber) -> Self {
        Self::new(
            self.kind,
            scrubber.scrub_text(&self.message),
            scrubber.scrub_text(&self.next_step),
        )
    }

    /// An input or output error. `doing` completes "cannot …".
    pub fn io(doing: impl fmt::Display, error: &io::Error) -> Self {
        use io::ErrorKind::{
            AlreadyExists, IsADirectory, NotFound, PermissionDenied, QuotaExceeded, StorageFull,
        };
        let (kind, next_step) = match error.kind() {
            NotFound => (Kind::Usage, "Check the path."),
            IsADirectory => (Kind::Usage, "Name a file, not a folder."),
            AlreadyExists => (Kind::Usage, "Name a file that does not exist yet."),
            PermissionDenied => (Kind::Usage, "Check its owner and permissions."),
            StorageFull | QuotaExceeded => (Kind::Denied, "Free some space, then try again."),
            _ => (Kind::Usage, "Mend that, then try again."),
        };
        Self::new(kind, format!("cannot {doing}: {error}"), next_step)
    }
}

impl From<Class> for Kind {
    fn from(class: Class) -> Self {
        match class {
            Class::Damaged => Self::No,
            Class::Invalid => Self::Usage,
            Class::Locked | Class::Unavailable => Self::Denied,
            Class::NoHome => Self::NoHome,
        }
    }
}

macro_rules! from_classed {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::new(error.class().into(), &error, error.next_step())
            }
        }
    )*};
}

from_classed!(AuditError, BlobError, SnapshotError, StoreError, SyncError);

impl From<VaultError> for Failure {
    fn from(error: VaultError) -> Self {
        match error {
            VaultError::Store(error) => error.into(),
            VaultError::ReadOnly(_) | VaultError::Reserved(_) | VaultError::NotOwn(_) => {
                Self::denied(&error, error.next_step())
            }
            error => Self::usage(&error, error.next_step()),
        }
    }
}

impl From<ImportError> for Failure {
    fn from(error: ImportError) -> Self {
        Self::usage(&error, error.next_step())
    }
}

impl From<ShellError> for Failure {
    fn from(error: ShellError) -> Self {
        Self::usage(&error, error.next_step())
    }
}

impl From<RunError> for Failure {
    fn from(error: RunError) -> Self {
        let kind = if error.exit_status() == 3 { Kind::Denied } else { Kind::Usage };
        Self::new(kind, &error, error.next_step())
    }
}

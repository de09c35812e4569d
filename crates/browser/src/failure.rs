//! The one shape in which errors reach the page.

use std::{fmt, io};

use serde::Serialize;
use tacita_audit::AuditError;
use tacita_blobs::BlobError;
use tacita_drive::DriveError;
use tacita_memory::MemoryError;
use tacita_recovery::RecoveryError;
use tacita_snapshot::SnapshotError;
use tacita_store::{Class, FormatError, StoreError};
use tacita_sync::joining::JoinError;
use tacita_sync::{Code, ObjectError, Obstacle, SyncError, refusal};
use tacita_vault::VaultError;
use wasm_bindgen::JsValue;

pub(crate) type Result<T, E = Failure> = std::result::Result<T, E>;

/// What went wrong and what to do next. It is thrown as JSON.
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    pub(crate) kind: Kind,
    pub(crate) message: String,
    pub(crate) next_step: String,
}

/// As in `web/src/backend/failure.ts`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    No,
    Usage,
    Denied,
    Unreachable,
    Quota,
    UsedLink,
    NeedsDaemon,
}

impl Failure {
    pub(crate) fn new(kind: Kind, message: impl ToString, next_step: impl Into<String>) -> Self {
        Self { kind, message: message.to_string(), next_step: next_step.into() }
    }

    pub(crate) fn usage(message: impl ToString, next_step: impl Into<String>) -> Self {
        Self::new(Kind::Usage, message, next_step)
    }

    pub(crate) fn denied(message: impl ToString, next_step: impl Into<String>) -> Self {
        Self::new(Kind::Denied, message, next_step)
    }

    /// Passes through the reading or writing of packs, to come out as it went in.
    pub(crate) fn through_blobs(self) -> BlobError {
        BlobError::Sink(io::Error::other(self))
    }

    fn of_class(class: Class, message: impl ToString, next_step: String) -> Self {
        let kind = match class {
            Class::Damaged => Kind::No,
            Class::Invalid => Kind::Usage,
            Class::Locked | Class::Unavailable | Class::NoHome => Kind::Denied,
        };
        Self::new(kind, message, next_step)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        serde_json::to_string(&failure).expect("it holds only text").into()
    }
}

impl From<ObjectError> for Failure {
    fn from(error: ObjectError) -> Self {
        match error.obstacle {
            Obstacle::Passing => Self::new(
                Kind::Unreachable,
                "the server cannot be reached",
                "Check the connection, then try again.",
            ),
            Obstacle::Full => Self::new(
                Kind::Quota,
                "the account's quota is used up",
                "Ask the server's operator for more, or free some with `tacita snapshot prune`.",
            ),
            _ if refusal(&error) == Some(Code::Revoked) => {
                Self::denied("this browser was revoked", "Lock it, erase its keys, and join anew.")
            }
            _ => Self::denied(error.clone(), SyncError::Unreadable(error).next_step()),
        }
    }
}

impl From<SyncError> for Failure {
    fn from(error: SyncError) -> Self {
        match error {
            SyncError::Unusable { error, .. } | SyncError::Unreadable(error) => error.into(),
            SyncError::Join(
                error @ (JoinError::Expired | JoinError::Used | JoinError::Unknown),
            ) => Self::new(Kind::UsedLink, &error, error.next_step()),
            SyncError::Blob(error) => error.into(),
            SyncError::Store(error) => error.into(),
            _ => Self::of_class(error.class(), &error, error.next_step()),
        }
    }
}

impl From<BlobError> for Failure {
    fn from(error: BlobError) -> Self {
        if let BlobError::Sink(cause) = &error
            && let Some(failure) = cause.get_ref().and_then(|it| it.downcast_ref::<Self>())
        {
            return failure.clone();
        }
        Self::of_class(error.class(), &error, error.next_step())
    }
}

impl From<DriveError> for Failure {
    fn from(error: DriveError) -> Self {
        match error {
            DriveError::Blob(cause) | DriveError::Unreadable { cause, .. } => cause.into(),
            _ => Self::of_class(error.class(), &error, error.next_step()),
        }
    }
}

impl From<SnapshotError> for Failure {
    fn from(error: SnapshotError) -> Self {
        match error {
            SnapshotError::Blobs(cause) => cause.into(),
            _ => Self::of_class(error.class(), &error, error.next_step()),
        }
    }
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        Self::of_class(error.class(), &error, error.next_step())
    }
}

impl From<FormatError> for Failure {
    fn from(error: FormatError) -> Self {
        StoreError::from(error).into()
    }
}

impl From<rusqlite::Error> for Failure {
    fn from(error: rusqlite::Error) -> Self {
        StoreError::from(error).into()
    }
}

impl From<AuditError> for Failure {
    fn from(error: AuditError) -> Self {
        Self::of_class(error.class(), &error, error.next_step())
    }
}

impl From<MemoryError> for Failure {
    fn from(error: MemoryError) -> Self {
        let class = if error.is_refusal() { Class::Damaged } else { error.class() };
        Self::of_class(class, &error, error.next_step())
    }
}

impl From<VaultError> for Failure {
    fn from(error: VaultError) -> Self {
        match error {
            VaultError::Store(error) => error.into(),
            _ => Self::usage(&error, error.next_step()),
        }
    }
}

impl From<RecoveryError> for Failure {
    fn from(error: RecoveryError) -> Self {
        Self::usage(&error, error.next_step())
    }
}

impl From<JoinError> for Failure {
    fn from(error: JoinError) -> Self {
        SyncError::from(error).into()
    }
}

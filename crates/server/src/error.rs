//! What goes wrong in the server itself, and what it tells a client.

use axum::Json;
use axum::response::{IntoResponse, Response};
use tacita_api::signature::SignatureError;
use tacita_api::{Code, Refusal};
use tacita_core::Denied;
use tacita_objects::ObjectError;

use crate::admin::LEAST_NOTICE_DAYS;

/// A fault that the operator must see to. It holds nothing of any account's.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServerError {
    /// The database could not be reached, or refused a statement.
    #[error("the database failed: {0}")]
    Database(String),
    /// A later release has migrated the database.
    #[error("the database has schema version {0}, which is newer than this release reads")]
    NewerSchema(u64),
    /// The database holds something that no server wrote.
    #[error("the database holds a damaged {0}")]
    Damaged(&'static str),
    /// The folder or bucket failed.
    #[error("the object store failed: {0}")]
    Objects(#[from] ObjectError),
    /// An upload could not be kept while it arrived.
    #[error("cannot keep an upload in the spool folder: {0}")]
    Spool(std::io::Error),
    /// A key could not be made or used.
    #[error(transparent)]
    Keys(#[from] tacita_core::Error),
    /// No account's fingerprint starts with what was given, or several do.
    #[error("that names no account, or more than one")]
    NoAccount,
    /// No open invitation has the id.
    #[error("there is no such open invitation")]
    NoInvitation,
    /// An account would be deleted before its owner could hear of it.
    #[error("an ended account must be kept for at least {LEAST_NOTICE_DAYS} days")]
    ShortNotice,
}

impl ServerError {
    /// The line printed under the message.
    pub fn next_step(&self) -> String {
        match self {
            Self::Database(cause) if cause.contains("TLS") => {
                "Check the host's name, and name a private authority's certificate in SSL_CERT_FILE."
            }
            Self::Database(_) => "Check that the database runs, has room, and lets this user in.",
            Self::NewerSchema(_) => "Upgrade Tacita, or restore a backup from before the upgrade.",
            Self::Damaged(_) => "Restore the database from a backup.",
            Self::Objects(_) => "Check the folder, or the bucket and its credentials.",
            Self::Spool(_) => "Check that the data folder can be written, and has room.",
            Self::Keys(_) => "Try again.",
            Self::NoAccount => "`tacita server admin accounts` lists them.",
            Self::NoInvitation => "`tacita server admin invitations` lists them.",
            Self::ShortNotice => "Pass a longer time to --keep.",
        }
        .to_owned()
    }
}

/// Why a request was not done.
#[derive(Debug)]
pub(crate) enum Failure {
    Refused(Code),
    Fault(ServerError),
}

pub(crate) type Outcome<T> = Result<T, Failure>;

impl From<Code> for Failure {
    fn from(code: Code) -> Self {
        Self::Refused(code)
    }
}

impl From<ServerError> for Failure {
    fn from(error: ServerError) -> Self {
        Self::Fault(error)
    }
}

impl From<ObjectError> for Failure {
    fn from(error: ObjectError) -> Self {
        Self::Fault(error.into())
    }
}

impl From<Denied> for Failure {
    fn from(denied: Denied) -> Self {
        Self::Refused(match denied {
            Denied::Revoked => Code::Revoked,
            Denied::Paused { .. } => Code::Paused,
            Denied::Lapsed { .. } => Code::Lapsed,
            Denied::NotGranted => Code::Forbidden,
        })
    }
}

impl From<SignatureError> for Failure {
    /// What is found only once a member's keys are at hand looks the same as having no such member.
    fn from(error: SignatureError) -> Self {
        use SignatureError::{Invalid, Malformed, OneSignature, OtherAddress, OtherServer};
        Self::Refused(match error {
            SignatureError::Unsigned | OneSignature | Malformed => Code::Unsigned,
            SignatureError::Stale { .. } => Code::Stale,
            SignatureError::WrongDigest => Code::WrongDigest,
            OtherServer | OtherAddress | Invalid => Code::NotRecognised,
        })
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        refuse(match self {
            Self::Refused(code) => code,
            Self::Fault(error) => {
                tracing::error!(%error, "a request failed");
                Code::Unavailable
            }
        })
    }
}

/// The answer for `code`. Its extensions hold the code, for logs and metrics.
pub fn refuse(code: Code) -> Response {
    (code.status(), axum::Extension(code), Json(Refusal::from(code))).into_response()
}

/// Refuses with `code` unless `holds`.
pub(crate) fn require(holds: bool, code: Code) -> Outcome<()> {
    if holds { Ok(()) } else { Err(code.into()) }
}

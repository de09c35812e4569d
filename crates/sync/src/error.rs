use serde::{Deserialize, Serialize};
use tacita_api::Code;
use tacita_api::address::BadUrl;
use tacita_api::client::Rebuff;
use tacita_api::keylog::LogFault;
use tacita_blobs::BlobError;
#[cfg(not(target_family = "wasm"))]
use tacita_net::NetError;
use tacita_store::{Class, StoreError};

use crate::{Fault, ObjectError, Obstacle};

pub(crate) type Result<T, E = SyncError> = std::result::Result<T, E>;

/// Why a remote was not set up, or is not in step.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe each")]
pub enum SyncError {
    #[error("a remote's name has 1 to {0} letters, digits, dots, dashes or underscores")]
    BadName(usize),
    #[error("that is no remote's address: {0}")]
    BadAddress(&'static str),
    #[error("S3 needs credentials, and none were given")]
    NoCredentials,
    #[error("there is no remote named {0}")]
    UnknownRemote(String),
    #[error("the remote {0} already exists, at another address")]
    NameTaken(String),
    #[error("that address is already the remote {0}")]
    AddressTaken(String),
    #[error("a remote cannot lie inside the home, nor the home inside a remote")]
    OverlapsHome,
    #[error("the remote {0} belongs to another owner")]
    OtherOwner(String),
    #[error("cannot use the remote {remote}: {error}")]
    Unusable { remote: String, error: ObjectError },
    #[error("cannot read the remote: {0}")]
    Unreadable(ObjectError),
    #[error("the remote {remote} {fault}{}", and_more(*others))]
    Faulty { remote: String, fault: Fault, others: usize },
    #[error(transparent)]
    KeyLog(#[from] LogFault),
    #[error("the published checkpoint was not compared: {0}")]
    Unpublished(String),
    #[error("the remote {0} holds none of this device's receipts")]
    NoAnchor(String),
    #[error("this device's receipts do not match their anchor on the remote {remote}: {cause}")]
    OffAnchor { remote: String, cause: String },
    #[error(
        "this machine's lease ended on {}, so it {}",
        ended.strftime("%Y-%m-%d at %H:%M UTC"),
        if *reads { "receives, but sends nothing" } else { "neither receives nor sends" }
    )]
    LeaseOver { ended: jiff::Timestamp, reads: bool },
    #[error(transparent)]
    Join(#[from] crate::joining::JoinError),
    #[error("{0} is newer than this release reads")]
    Newer(String),
    #[cfg(not(target_family = "wasm"))]
    #[error(transparent)]
    Net(#[from] NetError),
    #[error(transparent)]
    Blob(#[from] BlobError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl SyncError {
    /// The failure of a request to `remote`.
    pub fn unusable(remote: &str, error: ObjectError) -> Self {
        Self::Unusable { remote: remote.to_owned(), error }
    }

    /// The code with which a server refused, if one did.
    pub fn code(&self) -> Option<Code> {
        match self.rebuff()? {
            Rebuff::Refused(code) => Some(code),
            _ => None,
        }
    }

    /// What a caller can do about it.
    pub fn class(&self) -> Class {
        match self {
            _ if matches!(self.rebuff(), Some(Rebuff::OtherKey { .. })) => Class::Damaged,
            Self::OtherOwner(_)
            | Self::KeyLog(_)
            | Self::Faulty { .. }
            | Self::NoAnchor(_)
            | Self::OffAnchor { .. } => Class::Damaged,
            Self::Unusable { .. } | Self::Unreadable(_) | Self::Unpublished(_) => {
                Class::Unavailable
            }
            Self::LeaseOver { .. } => Class::Locked,
            Self::Join(error) => error.class(),
            Self::Blob(error) => error.class(),
            Self::Store(error) => error.class(),
            _ => Class::Invalid,
        }
    }

    /// The line printed under the message.
    pub fn next_step(&self) -> String {
        if let Some(rebuff) = self.rebuff() {
            return rebuff.next_step().into();
        }
        match self {
            Self::BadName(_) => "Choose a name such as `usb` or `offsite`.".into(),
            Self::BadAddress(_) => {
                "Give a folder's path, s3://BUCKET/PREFIX, or a server's https:// address.".into()
            }
            Self::NoCredentials => "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and \
                AWS_ENDPOINT_URL unless the server is Amazon's."
                .into(),
            Self::UnknownRemote(_) => "`tacita remote list` shows the names.".into(),
            Self::NameTaken(name) => {
                format!("Choose another name, or run `tacita remote rm {name}` first.")
            }
            Self::AddressTaken(_) => "A further copy needs a place of its own.".into(),
            Self::OverlapsHome => "Choose a folder on another disk.".into(),
            Self::OtherOwner(_) => "Nothing was written to it. Choose another folder or prefix. \
                If it is yours, `tacita recovery restore` joins it from an empty home."
                .into(),
            Self::Unusable { remote, error } => match error.obstacle {
                Obstacle::Passing => "Check the network and the server, then try again.".into(),
                Obstacle::Absent => format!(
                    "Mount the drive, or check the address. If it is gone for good, \
                     `tacita check --remote {remote} --repair` makes it anew."
                ),
                Obstacle::Denied => format!(
                    "Check its permissions. `tacita remote add {remote} URL` replaces S3 \
                     credentials with those in the environment."
                ),
                Obstacle::Full => "Free some space there. The next sync goes on from here.".into(),
                Obstacle::Lasting => "Check the disk or the address, and a bucket's region. For a \
                    private certificate authority, set SSL_CERT_FILE and add the remote again."
                    .into(),
            },
            Self::Unreadable(_) => "Check the address. Mount the drive, or check the network and \
                the AWS variables."
                .into(),
            Self::Faulty { remote, fault, .. } => fault.next_step(remote),
            Self::KeyLog(_) => {
                "Nothing was shared. `tacita sync` fetches the revocation, or shows \
                that the server withholds it."
                    .into()
            }
            Self::Unpublished(_) => "Check that place, or name another with `tacita login URL \
                --published-log PLACE`."
                .into(),
            Self::NoAnchor(remote) => format!("Run `tacita sync {remote}`."),
            Self::OffAnchor { remote, .. } => format!(
                "The home was put back to an earlier state, or a copy of it is in use. Once you \
                 know which, `tacita check --remote {remote} --repair` takes the anchored \
                 receipts back and clears this."
            ),
            Self::LeaseOver { .. } => "The owner can run `tacita member renew NAME`. What is \
                written here meanwhile is kept, and sent afterwards."
                .into(),
            Self::Join(error) => error.next_step(),
            Self::Newer(_) => "Install a newer Tacita.".into(),
            #[cfg(not(target_family = "wasm"))]
            Self::Net(error) => error.next_step(),
            Self::Blob(error) => error.next_step(),
            Self::Store(error) => error.next_step(),
        }
    }

    /// Whether a server answered, and only someone's act will change its answer.
    pub(crate) fn is_denial(&self) -> bool {
        matches!(self.rebuff(), Some(it @ (Rebuff::Refused(_) | Rebuff::Clock { .. })) if !it.is_passing())
    }

    /// Names the remote whose key log is at fault. A verdict on one key stays as it is.
    pub(crate) fn of_remote(self, remote: &str) -> Self {
        match self {
            Self::KeyLog(LogFault::Revoked(_)) => self,
            Self::KeyLog(fault) => {
                Self::Faulty { remote: remote.to_owned(), fault: fault.into(), others: 0 }
            }
            other => other,
        }
    }

    fn rebuff(&self) -> Option<Rebuff> {
        match self {
            Self::Unusable { error, .. } | Self::Unreadable(error) => error.detail().copied(),
            _ => None,
        }
    }

    pub(crate) fn is_cancellation(&self) -> bool {
        matches!(
            self,
            Self::Store(StoreError::Cancelled)
                | Self::Blob(BlobError::Store(StoreError::Cancelled))
        )
    }
}

impl From<BadUrl> for SyncError {
    fn from(BadUrl(why): BadUrl) -> Self {
        Self::BadAddress(why)
    }
}

/// An error as it is remembered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trouble {
    /// The cause.
    pub message: String,
    /// The remedy.
    pub next_step: String,
}

impl From<&SyncError> for Trouble {
    fn from(error: &SyncError) -> Self {
        Self { message: error.to_string(), next_step: error.next_step() }
    }
}

fn and_more(others: usize) -> String {
    if others == 0 { String::new() } else { format!(" (and {others} more)") }
}

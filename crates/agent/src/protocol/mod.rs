//! What clients and the daemon say to each other.
//!
//! A request is one JSON frame, and so is its reply. A [`Streamed`] operation first replies that it has begun, then
//! sends frames of bytes, an empty frame, and a last reply that says how it ended. A [`Task`] is answered alike, with a
//! stage of its progress in each frame.
//!
//! The protocol is private, but it only grows: after an upgrade, a running Hermes still has the older plugin loaded.

mod browse;
mod chain;
mod drive;
mod embedding;
pub(crate) mod frame;
mod guide;
mod home;
mod invitations;
mod members;
mod memory;
mod path;
mod recovery;
mod routes;
mod run;
mod secrets;
mod sharing;
mod snapshots;
mod sync;
mod table;
mod wrap;

use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::browse::*;
pub use self::chain::*;
pub use self::drive::*;
pub use self::embedding::*;
pub use self::guide::*;
pub use self::home::*;
pub use self::invitations::*;
pub use self::members::*;
pub use self::memory::*;
pub use self::path::RawPath;
pub use self::recovery::*;
pub use self::routes::*;
pub use self::run::*;
pub use self::secrets::*;
pub use self::sharing::*;
pub use self::snapshots::*;
pub use self::sync::*;
pub(crate) use self::table::Op;
pub use self::wrap::*;
use crate::{AgentName, Failure};

/// Who asks, and from where.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Caller {
    /// `None` for the owner.
    pub agent: Option<AgentName>,
    /// The working folder, which chooses the project.
    #[serde(default)]
    pub folder: PathBuf,
}

impl Caller {
    /// Refuses an agent.
    pub fn require_owner(&self) -> Result<(), Failure> {
        self.agent.as_ref().map_or(Ok(()), |agent| {
            let message = format!("only the owner may do that, and this is the agent {agent}");
            Err(Failure::denied(message, "Ask the owner to do it."))
        })
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Request<O> {
    pub(crate) agent: Option<AgentName>,
    #[serde(default)]
    pub(crate) folder: PathBuf,
    pub(crate) op: O,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reply<T> {
    Ok(T),
    Error(Failure),
}

impl<T> From<Result<T, Failure>> for Reply<T> {
    fn from(result: Result<T, Failure>) -> Self {
        result.map_or_else(Self::Error, Self::Ok)
    }
}

impl<T> From<Reply<T>> for Result<T, Failure> {
    fn from(reply: Reply<T>) -> Self {
        match reply {
            Reply::Ok(answer) => Ok(answer),
            Reply::Error(failure) => Err(failure),
        }
    }
}

/// A request with one reply.
pub trait Call: Serialize {
    /// Its name on the wire.
    const NAME: &'static str;
    /// What the daemon answers.
    type Reply: DeserializeOwned;
}

/// A request for long work.
pub trait Task: Serialize {
    /// Its name on the wire.
    const NAME: &'static str;
    /// What the daemon answers at the end.
    type Reply: DeserializeOwned;
}

/// A request that is answered with a stream of bytes, and then a reply.
pub(crate) trait Streamed: Serialize {
    const NAME: &'static str;
    type Reply: DeserializeOwned;
}

impl Streamed for Scrub {
    const NAME: &'static str = "scrub";
    type Reply = ();
}

impl Streamed for ExportAudit {
    const NAME: &'static str = "export_audit";
    type Reply = Covered;
}

impl Streamed for UploadFile {
    const NAME: &'static str = "upload_file";
    type Reply = tacita_drive::Entry;
}

impl Streamed for ReadFile {
    const NAME: &'static str = "read_file";
    type Reply = ();
}

impl Call for Hello {
    const NAME: &'static str = "hello";
    type Reply = Daemon;
}

impl Call for Offer {
    const NAME: &'static str = "offer";
    type Reply = bool;
}

impl Call for Stop {
    const NAME: &'static str = "stop";
    type Reply = ();
}

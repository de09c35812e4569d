//! What `tacita wrap` says to the daemon, on a connection that lasts as long as the sandbox.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tacita_vault::Value;

use crate::broker::BrokerRequest;
use crate::drive::Sight;

/// Lists the secrets that the broker may use only with the person's approval.
#[derive(Serialize, Deserialize)]
pub struct ListAsking;

/// Begins a wrap. The reply is a [`WrapSetup`], after which the client sends [`WrapNews`].
#[derive(Serialize, Deserialize)]
pub(crate) struct OpenWrap {
    pub(crate) program: String,
    /// The environment of the person who runs it, as names and values.
    pub(crate) inherited: Vec<(Value, Value)>,
    /// Files to treat as if secrets had been imported from them.
    pub(crate) secret_files: Vec<PathBuf>,
    /// Files to cover only if they hold a stored value.
    pub(crate) other_files: Vec<PathBuf>,
    pub(crate) broker: BrokerRequest,
    /// The secrets whose values the command is given, for the receipt.
    pub(crate) passed: Vec<String>,
    /// The flags that open the sandbox further, for the receipt.
    pub(crate) openings: Vec<String>,
    #[serde(default)]
    pub(crate) sight: Sight,
}

/// All that the command is to see in place of secrets.
#[derive(Serialize, Deserialize)]
pub(crate) struct WrapSetup {
    /// Of two with one name, the later holds.
    pub(crate) variables: Vec<(Value, Value)>,
    /// Inherited variables that look like secrets and are not stored, and so stay as they are.
    pub(crate) unstored: Vec<String>,
    pub(crate) covers: Vec<Cover>,
    pub(crate) ca_bundle: String,
    /// The ports of the agent's model routes.
    pub(crate) routes: Vec<u16>,
}

/// A file with placeholders for its secrets.
#[derive(Serialize, Deserialize)]
pub(crate) struct Cover {
    pub(crate) path: PathBuf,
    pub(crate) bytes: Value,
    pub(crate) imported: bool,
    /// How many of the placeholders stand for secrets that are not stored, and so are of no use.
    pub(crate) unstored: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum WrapNews {
    /// The sandbox's listening sockets follow.
    Listening,
    /// With this status. The reply says that the receipt is written.
    Ended(i32),
}

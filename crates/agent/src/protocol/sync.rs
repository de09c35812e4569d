//! Remotes, sync and check.

use serde::{Deserialize, Serialize};
use tacita_sync::{Remote, Repair, Report, ServerStanding, Standing, Trouble};
use tacita_vault::Value;

use crate::Failure;

/// Adds a remote, or replaces its credentials. The reply says why it was not reached, if it was not.
#[derive(Serialize, Deserialize)]
pub struct AddRemote(pub Remote);

/// Makes or joins the owner's account on a server, and adds that as a remote.
#[derive(Serialize, Deserialize)]
pub struct Login {
    /// The server.
    pub remote: Remote,
    /// The operator's code, which a new account needs.
    pub invite: Option<Value>,
}

/// What a login came to.
#[derive(Serialize, Deserialize)]
pub struct LoggedIn {
    /// The owner's fingerprint, by which the operator knows the account.
    pub account: String,
    /// Its limits, and the server's key.
    pub server: ServerStanding,
    /// What the owner should know of those limits.
    pub notices: Vec<String>,
}

/// Forgets a remote. The reply is its address.
#[derive(Serialize, Deserialize)]
pub struct RemoveRemote(pub String);

/// Asks where the remotes stand. None is contacted.
#[derive(Serialize, Deserialize)]
pub struct ListRemotes;

/// The home's copies.
#[derive(Serialize, Deserialize)]
pub struct Replicas {
    /// Each remote.
    pub remotes: Vec<Standing>,
    /// How many are verified and in step.
    pub copies: usize,
    /// How many the owner wants.
    pub copies_wanted: usize,
    /// A time when the home lacked receipts that were anchored.
    pub setback: Option<Trouble>,
}

/// Syncs with one remote, or with all.
#[derive(Default, Serialize, Deserialize)]
pub struct SyncRemotes {
    /// Which one.
    pub name: Option<String>,
}

/// What a sync did.
#[derive(Default, Serialize, Deserialize)]
pub struct Synced {
    /// With each remote.
    pub remotes: Vec<Visited>,
    /// With each share of another owner's. None of them is a copy of this home, so the verdict leaves them out.
    #[serde(default)]
    pub shares: Vec<Visited>,
    /// With the chain, if one is set. The verdict leaves it out too.
    #[serde(default)]
    pub chain: Option<Result<super::ChainSynced, Failure>>,
    /// What the owner should know, though the remotes may be in step.
    pub notices: Vec<String>,
}

impl Synced {
    /// Fails unless every remote is verified and in step.
    pub fn verdict(&self) -> Result<(), Failure> {
        self.remotes.iter().find_map(|remote| remote.error.clone()).map_or(Ok(()), Err)
    }
}

/// What came of syncing or checking one remote.
#[derive(Serialize, Deserialize)]
pub struct Visited {
    /// What was done and found, as far as it got.
    #[serde(flatten)]
    pub report: Report,
    /// Why it is not sound, or was not reached.
    pub error: Option<Failure>,
}

/// Reads and verifies the home, or a remote.
#[derive(Serialize, Deserialize)]
pub struct CheckCopies {
    /// Which remote. A repair with none mends them all.
    pub remote: Option<String>,
    /// What to do about faults.
    pub repair: Repair,
}

/// What a check found.
#[derive(Default, Serialize, Deserialize)]
pub struct CopiesChecked {
    /// In the home, if that was checked.
    pub home: Option<HomeChecked>,
    /// On each remote that was checked.
    pub remotes: Vec<Visited>,
    /// What else the owner should know.
    pub notices: Vec<String>,
}

/// What a check of the home covered and found.
#[derive(Default, Serialize, Deserialize)]
pub struct HomeChecked {
    /// How many records.
    pub records: u64,
    /// How many packs.
    pub packs: u64,
    /// The size of those.
    pub bytes: u64,
    /// Records that a repair took from a remote.
    pub records_mended: u64,
    /// Packs that a repair took from a remote.
    pub packs_mended: u64,
    /// What is still wrong.
    pub errors: Vec<Failure>,
}

/// Verifies the receipts, and holds them to their anchor on this remote.
#[derive(Serialize, Deserialize)]
pub struct VerifyAnchor(pub String);

/// What that covered.
#[derive(Serialize, Deserialize)]
pub struct AnchorVerified {
    /// The receipts in the home.
    pub covered: super::Covered,
    /// How many of this device's the remote vouches for.
    pub anchored: u64,
}

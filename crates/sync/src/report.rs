//! What a visit to a remote did and found.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_api::keylog::{LogFault, Source};

use crate::SyncError;
use crate::error::Result;

/// The outcome of a sync, pull or check that reached its remote.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// The remote's name.
    pub remote: String,
    /// Records that it did not have.
    pub records_sent: u64,
    /// Records, control records among them, that the home did not have.
    pub records_received: u64,
    /// Records that went on in a new log, because a copy of the home wrote in their place.
    pub records_moved: u64,
    /// Bytes written to it.
    pub bytes_sent: u64,
    /// Bytes read from it.
    pub bytes_received: u64,
    /// How many objects it holds.
    pub objects: u64,
    /// When a device last wrote to it, by that device's clock.
    pub newest: Option<Timestamp>,
    /// What is wrong, worst first.
    pub faults: Vec<Fault>,
    /// What was wrong before a repair.
    pub mended: Vec<Fault>,
    /// The first few objects that none of the owner's devices wrote. They are left alone.
    pub foreign: Vec<String>,
    /// How many of those there are.
    pub foreign_count: u64,
}

impl Report {
    /// Fails with the worst fault, if there is one.
    pub fn verdict(&self) -> Result<()> {
        let Some((fault, others)) = self.faults.split_first() else { return Ok(()) };
        let (remote, fault) = (self.remote.clone(), fault.clone());
        Err(SyncError::Faulty { remote, fault, others: others.len() })
    }
}

/// One thing that is wrong with a remote.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fault {
    /// Its family.
    pub kind: FaultKind,
    /// Where, and how.
    pub detail: String,
}

/// The families of [`Fault`], worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    /// It holds nothing of what it held.
    Emptied,
    /// A server's key log has a key that it should not, lacks one, or does not prove what it says.
    LogFalse,
    /// A server's key log is not the one that was published.
    LogUnlikePublished,
    /// A server has shown two key logs, of which neither continues the other.
    LogSplit,
    /// A server's key log is shorter than it was.
    LogRolledBack,
    /// An object is not what its name says, and the home has a good copy.
    Altered,
    /// It holds less of a log than a device has seen there, and the home has the rest.
    WentBack,
    /// An object is gone, and the home has a good copy.
    Lost,
    /// It holds another branch of a log that this home does not write.
    Forked,
    /// Something is altered or gone, and the home has no good copy either.
    Incomplete,
    /// Damage in the home keeps something from being sent or compared.
    HomeDamaged,
}

impl FaultKind {
    /// Whether writing would cover it up. Only a repair then writes to the remote.
    pub(crate) fn stops_writing(self) -> bool {
        self <= Self::Lost
    }
}

impl Fault {
    pub(crate) fn next_step(&self, remote: &str) -> String {
        let repair = format!("tacita check --remote {remote} --repair");
        match self.kind {
            FaultKind::Emptied => format!(
                "If it is a drive, mount it. If it was emptied, `{repair}` fills it again from \
                 this home."
            ),
            FaultKind::LogFalse => "Nothing is sent to it. Tell its operator, and move to another \
                remote. If a device of yours was revoked, sync with one that knows of it."
                .to_owned(),
            FaultKind::LogUnlikePublished => "Nothing is sent to it. Tell its operator, who must \
                publish anew after restoring a backup. `tacita login URL --published-log PLACE` \
                corrects the place."
                .to_owned(),
            FaultKind::LogSplit => format!(
                "Nothing is sent to it. Ask its operator whether it was restored from a backup. Only \
                 if so, `{repair} --accept-loss` accepts its new log and mends it from this home."
            ),
            FaultKind::LogRolledBack => format!(
                "Nothing here was dropped. If its operator restored a backup, `{repair}` accepts \
                 that, and sends again what it lost."
            ),
            FaultKind::Altered | FaultKind::WentBack | FaultKind::Lost => {
                format!("Nothing here was dropped. `{repair}` mends the remote from this home.")
            }
            FaultKind::Forked => format!(
                "Two copies of one home wrote to that log. `{repair} --accept-loss` replaces the \
                 remote's branch with this home's; the copy that wrote it sends its records \
                 again when it next syncs."
            ),
            FaultKind::Incomplete => format!(
                "Run `tacita check --repair` here, which asks the other remotes, or on a device \
                 that has it. If no copy is left, `{repair} --accept-loss` gives records up, and \
                 forgetting and pruning what needs a pack gives that up. If an agent or a guest \
                 did this, first run `tacita member revoke NAME --discard`."
            ),
            FaultKind::HomeDamaged => "Run `tacita check --repair`.".to_owned(),
        }
    }
}

impl From<LogFault> for Fault {
    fn from(fault: LogFault) -> Self {
        let kind = match fault {
            LogFault::PublishedByOther
            | LogFault::RolledBack { than: Source::Published, .. }
            | LogFault::Split { with: Source::Published, .. } => FaultKind::LogUnlikePublished,
            LogFault::RolledBack { than: Source::Remembered, .. } => FaultKind::LogRolledBack,
            LogFault::RolledBack { .. } | LogFault::Split { .. } => FaultKind::LogSplit,
            _ => FaultKind::LogFalse,
        };
        Self { kind, detail: fault.to_string() }
    }
}

/// Completes "the remote NAME …".
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.kind {
            FaultKind::Emptied | FaultKind::WentBack | FaultKind::LogRolledBack => "went backwards",
            FaultKind::LogFalse => "has a false key log",
            FaultKind::LogUnlikePublished => "does not match its published key log",
            FaultKind::LogSplit => "forked, and has shown two key logs",
            FaultKind::Altered => "was altered",
            FaultKind::Lost => "lost an object",
            FaultKind::Forked => "forked",
            FaultKind::Incomplete => "is incomplete",
            FaultKind::HomeDamaged => "is not in step, because this home is damaged",
        };
        write!(f, "{what}: {}", self.detail)
    }
}

//! Requests and replies about the daemon, the home's settings and its receipts.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tacita_audit::{Output, Summary};
use tacita_vault::ProjectName;

use crate::daemon::Build;
use crate::standing::Standing;
use crate::{AgentName, Key};

/// Asks the daemon who it is.
#[derive(Serialize, Deserialize)]
pub struct Hello;

/// A running daemon.
#[derive(Clone, Serialize, Deserialize)]
pub struct Daemon {
    /// Its process.
    pub pid: u32,
    /// Where it listens.
    pub socket: PathBuf,
    /// Its binary.
    #[serde(flatten)]
    pub build: Build,
}

/// Offers a newer binary to take over. The reply says whether that happens now, or once the daemon is idle.
#[derive(Serialize, Deserialize)]
pub(crate) struct Offer(pub(crate) PathBuf);

/// Notes a Hermes home that has the plugin.
#[derive(Serialize, Deserialize)]
pub struct RememberHermes(pub PathBuf);

/// Ends the daemon.
#[derive(Serialize, Deserialize)]
pub struct Stop;

/// Asks how the home stands. No remote is asked, and no content is read.
#[derive(Serialize, Deserialize)]
pub struct GetStatus;

/// How an open home stands.
#[derive(Debug, Serialize, Deserialize)]
pub struct Status {
    /// The status line.
    #[serde(flatten)]
    pub standing: Standing,
    /// The owner's fingerprint, against which exports verify.
    pub owner: String,
    /// This device's name.
    pub device: String,
    /// `keychain`, `passphrase`, `file`, `pkcs11` or `enclave`.
    pub keystore: String,
    /// Whether this device holds the owner's seed.
    pub holds_seed: bool,
    /// How many secrets are stored.
    pub secrets: usize,
    /// How many values were captured.
    pub captured: usize,
    /// How many receipts there are.
    pub receipts: u64,
    /// The project that the caller's folder is linked to.
    pub project: Option<ProjectName>,
}

/// Runs the checks that need the open home.
#[derive(Serialize, Deserialize)]
pub struct Examine;

/// Lists the projects within the caller's reach.
#[derive(Serialize, Deserialize)]
pub struct ListProjects;

/// One project.
#[derive(Serialize, Deserialize)]
pub struct ProjectInfo {
    /// Its name.
    pub name: ProjectName,
    /// How many secrets it has.
    pub secrets: usize,
    /// The folders linked to it.
    pub folders: Vec<PathBuf>,
}

/// Links the caller's folder to a project, or with `None` unlinks it. The reply is the folder.
#[derive(Serialize, Deserialize)]
pub struct LinkProject(pub Option<ProjectName>);

/// Lists the settings that are set.
#[derive(Serialize, Deserialize)]
pub struct ListSettings;

/// One setting; as a request, it changes it.
#[derive(Serialize, Deserialize)]
pub struct Setting {
    /// The agent that it holds for; `None` for all.
    pub agent: Option<AgentName>,
    /// Which setting.
    pub key: Key,
    /// `None` restores the default.
    pub values: Option<Vec<String>>,
}

/// Asks for the newest receipts.
#[derive(Serialize, Deserialize)]
pub struct ShowAudit {
    /// How many at most.
    pub limit: usize,
}

/// Verifies the log of receipts on disk.
#[derive(Serialize, Deserialize)]
pub struct VerifyAudit;

/// What a verification or an export covered.
#[derive(Serialize, Deserialize)]
pub struct Covered {
    /// How many receipts.
    pub entries: u64,
    /// The fingerprint of the owner to whom their signature leads.
    pub owner: String,
}

impl From<Summary> for Covered {
    fn from(Summary { entries, owner }: Summary) -> Self {
        Self { entries, owner: owner.to_string() }
    }
}

/// Looks for the receipt of some bytes.
#[derive(Serialize, Deserialize)]
pub struct CheckOutput(pub Output);

#[derive(Serialize, Deserialize)]
pub(crate) struct ExportAudit;

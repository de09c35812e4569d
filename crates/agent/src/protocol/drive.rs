//! The drive and the memory mirror.

use std::env;

use serde::{Deserialize, Serialize};
use tacita_drive::{DrivePath, Entry, Scope};

use super::RawPath;
use crate::hermes::install::HermesHome;
use crate::{AgentName, Failure};

/// The caller's homes, which the daemon cannot tell from its own environment.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Surroundings {
    pub(crate) user_home: Option<RawPath>,
    pub(crate) hermes_home: Option<RawPath>,
}

impl Surroundings {
    /// Those of this process.
    pub fn here() -> Self {
        let hermes = HermesHome::locate().ok();
        Self {
            user_home: env::home_dir().and_then(|home| RawPath::absolute(home).ok()),
            hermes_home: hermes.and_then(|home| RawPath::absolute(home.path()).ok()),
        }
    }
}

/// A file or a folder in a drive.
#[derive(Serialize, Deserialize)]
pub struct DriveItem {
    /// The agent whose drive it is, if not the caller's own. Only the owner may name another.
    pub holder: Option<AgentName>,
    /// Where in the drive.
    pub path: DrivePath,
    /// The id of one of the file's versions.
    pub version: Option<String>,
}

/// Stores a file, or all in a folder.
#[derive(Serialize, Deserialize)]
pub struct SaveFiles {
    /// What to store.
    pub from: RawPath,
    /// As what.
    pub to: DriveItem,
    /// For an agent, these are closed.
    pub surroundings: Surroundings,
}

/// What [`SaveFiles`] came to.
#[derive(Serialize, Deserialize)]
pub struct FilesSaved {
    /// The files as the drive now has them.
    pub entries: Vec<Entry>,
    /// How many of them were there already.
    pub unchanged: usize,
    /// By how much the home grew.
    pub bytes_added: u64,
    /// Why each of the others was left out.
    pub problems: Vec<Failure>,
}

/// Writes out a file, or all in a folder.
#[derive(Serialize, Deserialize)]
pub struct FetchFiles {
    /// What to write.
    pub from: DriveItem,
    /// Where. A file goes into a folder that is there.
    pub to: RawPath,
    /// Whether files on disk may be replaced.
    pub overwrite: bool,
    /// For an agent, these are closed.
    pub surroundings: Surroundings,
}

/// What [`FetchFiles`] came to.
#[derive(Serialize, Deserialize)]
pub struct FilesFetched {
    /// The file or folder on disk.
    pub to: RawPath,
    /// How many files arrived.
    pub files: u64,
    /// Their length.
    pub bytes: u64,
    /// Why each of the others did not.
    pub problems: Vec<Failure>,
}

/// Lists a folder.
#[derive(Serialize, Deserialize)]
pub struct ListFiles(pub DriveItem, pub Scope);

/// What [`ListFiles`] found.
#[derive(Serialize, Deserialize)]
pub struct Listing {
    /// Folders first, then files.
    pub entries: Vec<Entry>,
    /// The agents who have drives, if the owner listed the top of their own.
    pub agents: Vec<AgentName>,
}

/// Lists a file's versions.
#[derive(Serialize, Deserialize)]
pub struct ListVersions(pub DriveItem);

/// Changes a drive, without storing content.
#[derive(Serialize, Deserialize)]
pub struct ChangeFiles(pub DriveItem, pub FileChange);

/// What [`ChangeFiles`] does.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileChange {
    /// Gives it this path, or moves it into this folder.
    Move(DrivePath),
    /// Takes it out of the listing.
    Remove {
        /// Whether it may be a folder.
        recursive: bool,
    },
    /// Erases it with every version.
    Purge,
    /// Brings back what was removed, or an earlier version.
    Restore,
}

/// What [`ChangeFiles`] came to.
#[derive(Serialize, Deserialize)]
pub struct FilesChanged {
    /// Where it is now, or was.
    pub path: DrivePath,
    /// How many files that concerned.
    pub files: usize,
    /// What is to be settled there, a sentence each.
    pub conflicts: Vec<String>,
}

/// Chooses a memory.
#[derive(Serialize, Deserialize)]
pub struct WhichMemory {
    /// Its agent. By default that is the caller, or for the owner the Hermes in `surroundings`.
    pub holder: Option<AgentName>,
    /// Where the caller's Hermes lives.
    pub surroundings: Surroundings,
}

/// Saves a restore point now.
#[derive(Serialize, Deserialize)]
pub struct MirrorNow(pub WhichMemory);

/// Lists the restore points, oldest first.
#[derive(Serialize, Deserialize)]
pub struct ListPoints(pub WhichMemory);

/// Finds the point with this name, date or id.
#[derive(Serialize, Deserialize)]
pub struct FindPoint(pub WhichMemory, pub String);

/// Puts a point back.
#[derive(Serialize, Deserialize)]
pub struct RestorePoint {
    /// Whose memory.
    pub memory: WhichMemory,
    /// The point's id.
    pub version: String,
    /// The owner has agreed, which a point that this device did not make needs.
    pub approved: bool,
}

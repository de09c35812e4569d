//! Snapshots of the owner's paths, and of Hermes's homes.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
pub use tacita_snapshot::{Difference, Retention};

use super::RawPath;

/// Whose snapshots are meant.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum SnapshotsOf {
    /// Those of paths that the owner named.
    Owner,
    /// Those of Hermes's homes.
    Hermes,
    /// Either kind, as an agent's machine has stored them.
    Agent {
        /// The agent's fingerprint.
        member: [u8; 32],
        /// Whether those of its Hermes are meant.
        hermes: bool,
    },
}

/// A path that `snapshot create` takes by default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrackedPath {
    /// Where it is.
    pub path: RawPath,
    /// The patterns of what to leave out.
    pub excludes: Vec<String>,
    /// How long it must rest after a change before the daemon takes a snapshot. `None` is never.
    pub rest_seconds: Option<u64>,
}

/// Tracks paths, or changes how they are tracked. Answers with all that are.
#[derive(Serialize, Deserialize)]
pub struct TrackPaths(pub Vec<TrackedPath>);

/// Stops tracking paths. Answers with those that remain.
#[derive(Serialize, Deserialize)]
pub struct UntrackPaths(pub Vec<RawPath>);

/// Makes a snapshot.
#[derive(Default, Serialize, Deserialize)]
pub struct CreateSnapshot {
    /// None stands for the tracked ones.
    pub paths: Vec<RawPath>,
    /// Patterns to leave out, besides those of a tracked path.
    pub excludes: Vec<String>,
    /// A note to list it with.
    pub label: Option<String>,
    /// Reads the files that look unchanged too.
    pub reread: bool,
}

/// A snapshot as it is listed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SnapshotInfo {
    /// Its name.
    pub id: String,
    /// When it was begun.
    pub time: Timestamp,
    /// What it is of.
    pub paths: Vec<RawPath>,
    /// The name that each of `paths` is restored under.
    pub names: Vec<RawPath>,
    /// The name of the device that made it.
    pub device: String,
    /// The number of regular files.
    pub files: u64,
    /// Their size.
    pub bytes: u64,
    /// Whether some entries could not be read.
    pub partial: bool,
    /// Whether the daemon made it unasked.
    pub automatic: bool,
    /// Its note.
    pub label: Option<String>,
}

/// A snapshot that is stored.
#[derive(Debug, Serialize, Deserialize)]
pub struct SnapshotMade {
    /// As it is listed.
    #[serde(flatten)]
    pub snapshot: SnapshotInfo,
    /// By how much the home grew.
    pub bytes_added: u64,
    /// What makes it partial.
    pub problems: Vec<EntryProblem>,
}

/// One entry that was not stored, compared or restored as it should be.
#[derive(Debug, Serialize, Deserialize)]
pub struct EntryProblem {
    /// Where it is, or would be.
    pub path: RawPath,
    /// What is wrong.
    pub reason: String,
    /// What the owner can do.
    pub next_step: String,
}

/// Lists snapshots, oldest first.
#[derive(Serialize, Deserialize)]
pub struct ListSnapshots(pub SnapshotsOf);

/// Lists the regular files of the snapshot with this id.
#[derive(Serialize, Deserialize)]
pub struct ListSnapshotFiles(pub SnapshotsOf, pub String);

/// A regular file in a snapshot.
#[derive(Serialize, Deserialize)]
pub struct SnapshotFile {
    /// As a restore would have it.
    pub path: RawPath,
    /// Its size.
    pub bytes: u64,
}

/// Restores a snapshot.
#[derive(Serialize, Deserialize)]
pub struct RestoreSnapshot {
    /// Whose.
    pub of: SnapshotsOf,
    /// An id, its start, or `latest`.
    pub id: String,
    /// The folder that each path comes back in.
    pub to: RawPath,
    /// If not empty, only these.
    pub only: Vec<RawPath>,
    /// Replaces files that are in the way.
    pub overwrite: bool,
}

/// What a restore did.
#[derive(Debug, Serialize, Deserialize)]
pub struct SnapshotRestored {
    /// The snapshot's id.
    pub id: String,
    /// The number of regular files written.
    pub files: u64,
    /// Their size.
    pub bytes: u64,
    /// How many entries lack an owner or an extended attribute that could not be given.
    pub simplified: u64,
    /// What was not restored.
    pub problems: Vec<EntryProblem>,
    /// The snapshot.
    pub snapshot: SnapshotInfo,
}

/// Compares a snapshot with another, or with the disk.
#[derive(Serialize, Deserialize)]
pub struct DiffSnapshots {
    /// Whose.
    pub of: SnapshotsOf,
    /// The earlier side.
    pub from: String,
    /// The later side. `None` is the disk.
    pub to: Option<String>,
    /// Whether changed lines are wanted.
    pub lines: bool,
}

/// What differs, with secrets masked.
#[derive(Serialize, Deserialize)]
pub struct SnapshotDiff {
    /// The earlier side's id.
    pub from: String,
    /// The later side's, unless that is the disk.
    pub to: Option<String>,
    /// In the order of a walk.
    pub changes: Vec<EntryChange>,
    /// How many more changes there are than fit.
    pub omitted: u64,
    /// What could not be read on the disk.
    pub problems: Vec<EntryProblem>,
}

/// One entry that differs.
#[derive(Serialize, Deserialize)]
pub struct EntryChange {
    /// As a restore would have it.
    pub path: RawPath,
    /// How.
    pub change: Difference,
    /// The hunks of a unified diff, for small text files. Empty if only masked values differ.
    pub diff: Option<String>,
}

/// Forgets snapshots, and answers with them.
#[derive(Serialize, Deserialize)]
pub struct ForgetSnapshots {
    /// Whose.
    pub of: SnapshotsOf,
    /// Which.
    pub which: SnapshotChoice,
    /// Only says which they are.
    pub dry_run: bool,
}

/// Some snapshots.
#[derive(Serialize, Deserialize)]
pub enum SnapshotChoice {
    /// Those with these ids.
    Named(Vec<String>),
    /// Those that the rules do not keep.
    Expired(Retention),
}

/// Frees the content that no snapshot and no file of a drive needs.
#[derive(Serialize, Deserialize)]
pub struct PruneContent;

/// What a prune did.
#[derive(Default, Serialize, Deserialize)]
pub struct ContentPruned {
    /// What is gone from the home.
    pub bytes_freed: u64,
    /// What goes once this device and the `awaited` have synced.
    pub bytes_waiting: u64,
    /// The names of other devices.
    pub awaited: Vec<String>,
}

/// When, and with what, a Hermes home is snapshotted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HermesSchedule {
    /// The time between two snapshots.
    pub every_hours: u32,
    /// Whether they include conversations.
    pub conversations: bool,
}

/// Asks for a Hermes home's schedule.
#[derive(Serialize, Deserialize)]
pub struct GetHermesSchedule(pub RawPath);

/// Sets a Hermes home's schedule, or ends it.
#[derive(Serialize, Deserialize)]
pub struct ScheduleHermes(pub RawPath, pub Option<HermesSchedule>);

/// Snapshots a Hermes home now.
#[derive(Serialize, Deserialize)]
pub struct SnapshotHermes {
    /// The home.
    pub home: RawPath,
    /// Includes conversations, even if its schedule does not.
    pub conversations: bool,
}

/// Restores a Hermes home, and schedules its snapshots.
#[derive(Serialize, Deserialize)]
pub struct RestoreHermes {
    /// The home.
    pub home: RawPath,
    /// The snapshot's id.
    pub id: String,
    /// Replaces files that are in the way, after a snapshot of them.
    pub overwrite: bool,
}

/// What restoring a Hermes home did.
#[derive(Serialize, Deserialize)]
pub struct HermesRestored {
    /// As for any snapshot.
    #[serde(flatten)]
    pub restored: SnapshotRestored,
    /// The id of the snapshot of what was there before.
    pub undo: Option<String>,
}

//! Snapshots of file trees.
//!
//! A snapshot is one record that names a listing for each of its paths. A listing is flat: entries
//! in the order of a depth-first walk, cut into pages that are stored like any file. So nothing
//! recurses, two trees compare in one pass, and a small change adds one page. A blob for each
//! folder, the usual design, makes a folder's size and a tree's depth limits.
//!
//! `docs/format.md` has the layout.

mod catalog;
mod copy;
mod create;
mod diff;
mod disk;
mod entry;
mod error;
mod file;
mod listing;
mod pipeline;
mod restore;
mod retention;
mod snapshot;
mod source;
mod watch;

pub use catalog::{HERMES, OWNER, Snapshots, mark};
pub use create::{Created, Plan, Substitute};
pub use diff::{Change, Difference, Texts};
pub use error::{Cause, Problem, SnapshotError};
pub use file::StoredFile;
pub use restore::{Restore, Restored};
pub use retention::Retention;
pub use snapshot::{Root, Snapshot};
pub use source::Source;
pub use watch::Watch;

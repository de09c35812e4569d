//! Snapshots of file trees.
//!
//! A snapshot is one record that names a listing for each of its paths. A listing is flat: entries
//! in the order of a depth-first walk, cut into pages that are stored like any file. So nothing
//! recurses, two trees compare in one pass, and a small change adds one page. A blob for each
//! folder, the usual design, makes a folder's size and a tree's depth limits.
//!
//! `docs/format.md` has the layout.

#![cfg_attr(
    target_family = "wasm",
    allow(dead_code, unused_imports, reason = "a browser leaves out what needs a disk")
)]

mod catalog;
#[cfg(unix)]
mod copy;
#[cfg(unix)]
mod create;
#[cfg(unix)]
mod diff;
#[cfg(unix)]
mod disk;
mod entry;
mod error;
mod file;
mod listing;
#[cfg(unix)]
mod pipeline;
#[cfg(unix)]
mod restore;
mod retention;
mod snapshot;
#[cfg(unix)]
mod source;
#[cfg(unix)]
mod watch;

pub use catalog::{HERMES, OWNER, Snapshots, mark};
#[cfg(unix)]
pub use create::{Created, Plan, Substitute};
#[cfg(unix)]
pub use diff::{Change, Difference, Texts};
pub use error::{Cause, Problem, SnapshotError};
pub use file::StoredFile;
#[cfg(unix)]
pub use restore::{Restore, Restored};
pub use retention::Retention;
pub use snapshot::{Root, Snapshot};
#[cfg(unix)]
pub use source::Source;
#[cfg(unix)]
pub use watch::Watch;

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
#[cfg(not(target_family = "wasm"))]
mod copy;
#[cfg(not(target_family = "wasm"))]
mod create;
#[cfg(not(target_family = "wasm"))]
mod diff;
#[cfg(not(target_family = "wasm"))]
mod disk;
mod entry;
mod error;
mod file;
mod listing;
#[cfg(not(target_family = "wasm"))]
mod pipeline;
#[cfg(not(target_family = "wasm"))]
mod restore;
mod retention;
mod snapshot;
#[cfg(not(target_family = "wasm"))]
mod source;
#[cfg(not(target_family = "wasm"))]
mod watch;

pub use catalog::{HERMES, OWNER, Snapshots, mark};
#[cfg(not(target_family = "wasm"))]
pub use create::{Created, Plan, Substitute};
#[cfg(not(target_family = "wasm"))]
pub use diff::{Change, Difference, Texts};
pub use error::{Cause, Problem, SnapshotError};
pub use file::StoredFile;
#[cfg(not(target_family = "wasm"))]
pub use restore::{Restore, Restored};
pub use retention::Retention;
pub use snapshot::{Root, Snapshot};
#[cfg(not(target_family = "wasm"))]
pub use source::Source;
#[cfg(not(target_family = "wasm"))]
pub use watch::Watch;

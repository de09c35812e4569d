//! Files with versions, and the mirror of an agent's memory.
//!
//! A drive is the records of one space. Each is a whole version of a file (its path and its content) that names the
//! versions it replaces, and those that nothing replaces are the files. So devices need no lock and no clock: where
//! they disagree, both versions stand and a [`Conflict`] says so. Folders are implied by paths.

#![cfg_attr(
    target_family = "wasm",
    allow(dead_code, unused_imports, reason = "a browser leaves out what needs a disk")
)]

mod change;
mod conflict;
#[cfg(not(target_family = "wasm"))]
mod copy;
#[cfg(not(target_family = "wasm"))]
mod disk;
mod drive;
mod error;
#[cfg(not(target_family = "wasm"))]
mod fetch;
mod follow;
mod listing;
mod mirror;
mod mount;
mod name_mask;
#[cfg(target_family = "wasm")]
#[path = "browser/paced.rs"]
mod paced;
mod path;
mod publish;
mod read;
mod record;
#[cfg(not(target_family = "wasm"))]
mod save;
mod view;

pub use conflict::Conflict;
#[cfg(not(target_family = "wasm"))]
pub use disk::{Fence, Folder};
pub use drive::{Drive, Drives, mark, names};
pub use error::DriveError;
#[cfg(not(target_family = "wasm"))]
pub use fetch::{Existing, Fetched};
pub use listing::{Entry, Item, Scope};
#[cfg(not(target_family = "wasm"))]
pub use mirror::Restored;
pub use mirror::{Captured, Mirror, Point, Policy, last_mirror};
pub use mount::{Mount, shared_title};
pub use name_mask::NameMask;
pub use path::DrivePath;
pub use publish::{Saved, Taken};
pub use record::{Change, Revision, State};
#[cfg(not(target_family = "wasm"))]
pub use save::Sources;

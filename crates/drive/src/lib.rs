//! Files with versions, and the mirror of an agent's memory.
//!
//! A drive is the records of one space. Each is a whole version of a file (its path and its content) that names the
//! versions it replaces, and those that nothing replaces are the files. So devices need no lock and no clock: where
//! they disagree, both versions stand and a [`Conflict`] says so. Folders are implied by paths.

mod change;
mod conflict;
mod copy;
mod disk;
mod drive;
mod error;
mod fetch;
mod listing;
mod mirror;
mod path;
mod record;
mod save;
mod view;

pub use conflict::Conflict;
pub use disk::{Fence, Folder};
pub use drive::{Drive, Drives, mark, names};
pub use error::DriveError;
pub use fetch::{Existing, Fetched};
pub use listing::{Entry, Item, Scope};
pub use mirror::{Captured, Mirror, Point, Policy, Restored, last_mirror};
pub use path::DrivePath;
pub use record::{Change, Revision, State};
pub use save::{Saved, Sources, Taken};

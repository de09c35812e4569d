//! Files on this machine, reached through handles, so that what was checked is what is used.

mod fence;
mod folder;

pub use self::fence::Fence;
pub use self::folder::Folder;
pub(crate) use self::folder::{Draft, Identity};

//! POSIX's calls on a name in an open folder, by which no swapped path leads elsewhere.
//!
//! These are the ones that Tacita uses, as `rustix` spells them. They differ in three ways:
//!
//! - Within a folder they take one [usable](crate::name::is_usable) name, and no path.
//! - What they make is private, whatever mode is asked for.
//! - Owners, extended attributes and holes are answered for as on a disk that has none.

#![allow(missing_docs, reason = "each is documented by POSIX")]

mod attributes;
mod entries;
mod open;
mod status;
mod types;

pub use self::attributes::*;
pub use self::entries::*;
pub(super) use self::open::look_at;
pub use self::open::{mkdirat, open, openat};
pub use self::status::*;
pub use self::types::*;

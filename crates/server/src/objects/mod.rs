//! An account's objects. The database says which exist, and holds the small ones.
//!
//! Large ones lie in the object store under a random stamp, which is used for one write only. So
//! no write or removal there can race with another, and only a commit makes an object visible:
//!
//! ```text
//! receive ─▶ verify ─▶ reserve quota ─▶ write to the store ─▶ commit ─▶ acknowledge
//!                      └──── a row in `loose`, which the sweep finds after a kill ────┘
//! ```

mod entry;
mod loose;
mod read;
mod remove;
mod room;
mod segment;
mod stored_log;
mod write;

pub(crate) use self::entry::Entry;
pub(crate) use self::read::Content;
pub(crate) use self::room::Room;
use tacita_api::names::ObjectName;

/// An object's name, and what it says.
#[derive(Clone)]
pub(crate) struct Name {
    text: String,
    pub(crate) says: ObjectName,
}

impl Name {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        Some(Self { says: ObjectName::parse(text)?, text: text.to_owned() })
    }
}

/// Where the bytes with `stamp` lie in the object store.
fn stored_at(stamp: &str) -> String {
    format!("{stamp:.2}/{stamp}")
}

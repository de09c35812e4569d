//! Memory cards: making, keeping and recalling them.
//!
//! A card is a record in a `memory` space, so it syncs and recovers with everything else. The owner and each agent have
//! a *shelf*: the spaces of one name. [`Memory`] folds all shelves into one view with one index, and an [`Actor`] says
//! how much of that a caller may see and change.
//!
//! Text comes in through a [`Screen`], which alone makes the [`Admitted`] cards that can be stored, and goes out as
//! [`Shown`], masked again and flagged. `docs/memory.md` describes the behaviour, and `docs/format.md` the records.

#![cfg_attr(
    target_family = "wasm",
    allow(
        clippy::arc_with_non_send_sync,
        reason = "a browser has no threads, but shares the code that uses them"
    )
)]
#![cfg_attr(
    target_family = "wasm",
    allow(dead_code, unused_imports, reason = "a browser leaves out what needs a disk")
)]

mod actor;
mod apart;
pub mod browse;
mod card;
mod copy;
mod cut;
mod error;
mod flag;
mod forgetting;
pub mod frame;
mod history;
mod id;
pub mod import;
mod indexing;
mod memory;
mod minted;
mod reading;
mod received;
mod record;
mod screen;
mod shown;
mod vectors;
mod writing;

pub use actor::{Actor, Audience};
pub use card::{Card, MAX_CHARACTERS, MAX_TAGS, Scope, Trust, Visibility};
pub use cut::Section;
pub use error::MemoryError;
pub use forgetting::RESTORABLE_DAYS;
pub use id::CardId;
pub use memory::Memory;
pub use reading::{Filter, Found, Page, Search};
pub use received::Received;
pub use screen::{Admitted, Screen};
pub use shown::Shown;
pub use vectors::Unembedded;
pub use writing::{Added, Imported};

//! Byte streams of any length, kept as deduplicated chunks in the packs of a space.
//!
//! A [`Writer`] turns bytes into a [`Content`], which a feature keeps in a record of its own. Packs
//! are files, and the space's log says which of them count. Nothing else is needed to read them:
//! each pack carries its own index, and the one cache only saves hashing a pack again.
//!
//! Two rules keep a record's content readable. A writer cites a chunk only in a pack that it wrote
//! or found whole. And a pack's file goes only when every chunk in it that a record reaches has a
//! good copy that stays. `docs/format.md` has the order of writes.

#![cfg_attr(
    target_family = "wasm",
    allow(
        clippy::arc_with_non_send_sync,
        clippy::default_constructed_unit_structs,
        reason = "a browser has no threads, but shares the code that uses them"
    )
)]
#![cfg_attr(
    target_family = "wasm",
    allow(dead_code, unused_imports, reason = "a browser leaves out what needs a disk")
)]

mod blobs;
#[cfg(not(target_family = "wasm"))]
mod check;
mod content;
mod error;
#[cfg_attr(target_family = "wasm", path = "browser/folder.rs")]
mod folder;
mod index;
mod inventory;
mod ledger;
mod marker;
#[cfg(target_family = "wasm")]
#[path = "browser/paced.rs"]
mod paced;
#[cfg_attr(target_family = "wasm", path = "browser/pack_file.rs")]
mod pack_file;
mod pack_parts;
mod pool;
#[cfg(not(target_family = "wasm"))]
mod prune;
mod reading;
#[cfg(not(target_family = "wasm"))]
mod replica;
#[cfg(not(target_family = "wasm"))]
mod retire;
#[cfg_attr(target_family = "wasm", path = "browser/soundness.rs")]
mod soundness;
#[cfg_attr(target_family = "wasm", path = "browser/workers.rs")]
mod workers;
mod writer;

pub use blobs::Blobs;
#[cfg(not(target_family = "wasm"))]
pub use check::Report;
pub use content::Content;
pub use error::BlobError;
#[cfg(target_family = "wasm")]
pub use folder::{Shelf, keep_packs_on};
pub use inventory::{Inventory, SPACE_KINDS, inventory};
pub use ledger::Pack;
pub use marker::{Marker, Roots};
#[cfg(not(target_family = "wasm"))]
pub use prune::{Pruned, Settled};
#[cfg(not(target_family = "wasm"))]
pub use replica::{adopt_pack, has_pack, read_pack};
pub use tacita_pack::{MAX_PACK, PackId};
pub use writer::{Committed, Writer};

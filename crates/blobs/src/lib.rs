//! Byte streams of any length, kept as deduplicated chunks in the packs of a space.
//!
//! A [`Writer`] turns bytes into a [`Content`], which a feature keeps in a record of its own. Packs
//! are files, and the space's log says which of them count. Nothing else is needed to read them:
//! each pack carries its own index, and the one cache only saves hashing a pack again.
//!
//! Two rules keep a record's content readable. A writer cites a chunk only in a pack that it wrote
//! or found whole. And a pack's file goes only when every chunk in it that a record reaches has a
//! good copy that stays. `docs/format.md` has the order of writes.

mod blobs;
mod check;
mod content;
mod error;
mod folder;
mod index;
mod ledger;
mod marker;
mod pack_file;
mod prune;
mod reading;
mod replica;
mod retire;
mod soundness;
mod workers;
mod writer;

pub use blobs::Blobs;
pub use check::Report;
pub use content::Content;
pub use error::BlobError;
pub use ledger::Pack;
pub use marker::{Marker, Roots};
pub use prune::{Pruned, Settled};
pub use replica::{Inventory, SPACE_KINDS, adopt_pack, has_pack, inventory, read_pack};
pub use tacita_pack::{MAX_PACK, PackId};
pub use writer::{Committed, Writer};

//! Which packs a space should have.

use tacita_pack::PackId;
use tacita_store::{Fingerprint, SpaceId, SpaceKind, Store};

use crate::Pack;
use crate::error::Result;
use crate::ledger::{Ledger, Standing};

/// The kinds of space that have packs.
pub const SPACE_KINDS: [SpaceKind; 2] = [SpaceKind::Snapshots, SpaceKind::Drive];

/// The packs that a space's records list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inventory {
    /// Those in use.
    pub live: Vec<Pack>,
    /// Those that a prune will drop. Until it does, every copy must keep them.
    pub condemned: Vec<Pack>,
    /// Those that a remote can drop, once it has all the others and the logs.
    pub deleted: Vec<PackId>,
    /// The writers that must sync before the condemned ones can go.
    pub awaited: Vec<Fingerprint>,
}

/// Reads the records of `space`, and opens no pack.
pub fn inventory(store: &Store, space: SpaceId) -> Result<Inventory> {
    let mut ledger = Ledger::default();
    ledger.catch_up(store, space)?;
    let awaited = ledger.awaited(&store.claimants(space));
    let mut inventory = Inventory { awaited, ..Inventory::default() };
    for listing in ledger.listings() {
        match listing.standing {
            Standing::Live => inventory.live.push(listing.pack),
            Standing::Condemned => inventory.condemned.push(listing.pack),
            Standing::Deleted => inventory.deleted.push(listing.pack.id),
        }
    }
    Ok(inventory)
}

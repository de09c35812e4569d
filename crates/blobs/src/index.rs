//! Where each copy of each chunk lies, read from the packs' own indexes.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use tacita_pack::{ChunkId, Entry, PackKey};
use tacita_store::{Class, ControlId};

use crate::error::Result;
use crate::ledger::{Ledger, Listing, Standing};
use crate::pack_file::PackFile;
use crate::pack_parts::unless_lost;
use crate::{Blobs, blobs};

/// One copy of a chunk.
#[derive(Clone, Copy)]
pub(crate) struct Location {
    pub(crate) entry: Entry,
    slot: u32,
}

impl Location {
    /// Its pack's place in [`Index::packs`].
    pub(crate) fn slot(&self) -> usize {
        self.slot as usize
    }
}

pub(crate) struct IndexedPack {
    pub(crate) listing: Listing,
    /// Absent if the pack's index could not be read, so that what it holds is unknown.
    pub(crate) key: Option<Arc<PackKey>>,
}

/// The packs at one moment. It takes 48 bytes for each chunk.
pub(crate) struct Index {
    /// Those that the log lists, by id, less the deleted ones whose file is gone.
    pub(crate) packs: Vec<IndexedPack>,
    /// By chunk id.
    pub(crate) locations: Vec<Location>,
}

impl Index {
    pub(crate) fn load(blobs: &Blobs<'_>, ledger: &Ledger) -> Result<Self> {
        let present = blobs.folder.present()?;
        let mut keys = HashMap::new();
        let mut index = Self { packs: Vec::new(), locations: Vec::new() };
        for listing in ledger.listings() {
            if listing.standing == Standing::Deleted && !present.contains(&listing.pack.id) {
                continue;
            }
            let (key, entries) = unless_lost(read_pack_index(blobs, listing, &mut keys))?.unzip();
            let slot = index.packs.len() as u32;
            index.packs.push(IndexedPack { listing, key });
            let entries = entries.into_iter().flatten();
            index.locations.extend(entries.map(|entry| Location { entry, slot }));
        }
        index.locations.sort_unstable_by_key(|location| location.entry.id);
        Ok(index)
    }

    /// Which of [`locations`](Self::locations) are copies of `id`.
    pub(crate) fn find(&self, id: ChunkId) -> Range<usize> {
        let start = self.locations.partition_point(|location| location.entry.id < id);
        let copies = self.locations[start..].iter().take_while(|location| location.entry.id == id);
        start..start + copies.count()
    }

    pub(crate) fn copies(&self, id: ChunkId) -> &[Location] {
        &self.locations[self.find(id)]
    }
}

fn read_pack_index(
    blobs: &Blobs<'_>,
    Listing { pack, .. }: Listing,
    keys: &mut HashMap<ControlId, Arc<PackKey>>,
) -> Result<(Arc<PackKey>, Vec<Entry>)> {
    let file = PackFile::open(blobs.folder.pack(pack.id), pack.id)?;
    let epoch = file.epoch()?;
    let key = match keys.get(&epoch) {
        Some(key) => Arc::clone(key),
        None => match blobs.store.opening_key(blobs.space, epoch, blobs::PACK_KEY) {
            Ok(key) => Arc::new(PackKey::new(blobs.space, epoch, key)),
            Err(error) if error.class() == Class::Unavailable => return Err(error.into()),
            Err(_) => return Err(file.damaged()),
        },
    };
    keys.insert(epoch, Arc::clone(&key));
    let entries = file.index(&key, pack.size)?;
    Ok((key, entries))
}

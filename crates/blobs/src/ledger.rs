//! What a space's records say about its packs. The fold gives the same result in any order.

use std::collections::{BTreeMap, BTreeSet};

use minicbor::{Decode, Encode};
use tacita_pack::{MAX_PACK, PackId};
use tacita_store::{Cursor, Fingerprint, NewRecord, Record, SpaceId, Store, Version};

use crate::BlobError;
use crate::error::Result;

const KIND_PREFIX: &str = "pack";
const CITATION: &str = "pack-cite";
/// Keeps a record far below its limit, however many packs there are.
const PACKS_A_RECORD: usize = 16_384;

/// A pack, as a remote knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct Pack {
    /// Its name.
    #[n(0)]
    pub id: PackId,
    /// Its length in bytes.
    #[n(1)]
    pub size: u64,
}

/// A pack's life, in order. It never goes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    Live,
    Condemned,
    Deleted,
}

impl Standing {
    fn kind(self) -> &'static str {
        match self {
            Self::Live => "pack",
            Self::Condemned => "pack-condemn",
            Self::Deleted => "pack-delete",
        }
    }

    /// The records that give `packs` this standing.
    pub(crate) fn records(self, packs: &[Pack]) -> impl Iterator<Item = NewRecord> {
        packs.chunks(PACKS_A_RECORD).map(move |packs| record(self.kind(), packs))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Listing {
    pub(crate) pack: Pack,
    pub(crate) standing: Standing,
    /// Whether this device has listed it, having written it or decoded all of it.
    pub(crate) is_vouched_for: bool,
}

#[derive(Default)]
struct Condemnation {
    packs: Vec<PackId>,
    cited_by: BTreeSet<Fingerprint>,
}

#[derive(Default)]
pub(crate) struct Ledger {
    cursor: Cursor,
    listings: BTreeMap<PackId, Listing>,
    condemnations: BTreeMap<Version, Condemnation>,
}

impl Ledger {
    /// Folds in the records that are new, and says whether any concerned packs.
    pub(crate) fn catch_up(&mut self, store: &Store, space: SpaceId) -> Result<bool> {
        let mut has_changed = store.outdates(&self.cursor);
        if has_changed {
            *self = Self::default();
        }
        let mut cursor = self.cursor.clone();
        store.read_since(space, &mut cursor, |record: Record| {
            if record.kind.starts_with(KIND_PREFIX) {
                has_changed = true;
                // A member who is no admin cannot make the space unreadable.
                let folded = self.fold(&record, store.device());
                if record.by_admin {
                    folded?;
                }
            }
            Ok::<_, BlobError>(())
        })?;
        self.cursor = cursor;
        Ok(has_changed)
    }

    pub(crate) fn listings(&self) -> impl Iterator<Item = Listing> {
        self.listings.values().copied()
    }

    pub(crate) fn lists(&self, pack: PackId) -> bool {
        self.listings.contains_key(&pack)
    }

    /// The record by which `writer` promises to reuse no pack that is condemned now, if it owes one.
    pub(crate) fn citation(&self, writer: Fingerprint) -> Option<NewRecord> {
        let owed: Vec<_> = (self.open_condemnations())
            .filter(|(_, condemnation)| !condemnation.cited_by.contains(&writer))
            .map(|(&version, _)| version)
            .collect();
        (!owed.is_empty()).then(|| record(CITATION, &owed))
    }

    /// Those of `writers` whose citation some condemned pack waits for.
    pub(crate) fn awaited(&self, writers: &[Fingerprint]) -> Vec<Fingerprint> {
        writers.iter().copied().filter(|&writer| self.citation(writer).is_some()).collect()
    }

    /// The condemned packs that none of `writers` can still begin to rely on.
    pub(crate) fn due(&self, writers: &[Fingerprint]) -> BTreeSet<PackId> {
        (self.open_condemnations().map(|(_, condemnation)| condemnation))
            .filter(|condemnation| writers.iter().all(|w| condemnation.cited_by.contains(w)))
            .flat_map(|condemnation| condemnation.packs.iter().copied())
            .filter(|pack| self.is_condemned(pack))
            .collect()
    }

    fn open_condemnations(&self) -> impl Iterator<Item = (&Version, &Condemnation)> {
        (self.condemnations.iter())
            .filter(|(_, condemnation)| condemnation.packs.iter().any(|p| self.is_condemned(p)))
    }

    fn is_condemned(&self, pack: &PackId) -> bool {
        self.listings.get(pack).is_some_and(|listing| listing.standing == Standing::Condemned)
    }

    fn fold(&mut self, record: &Record, device: Fingerprint) -> Result<()> {
        if record.kind == CITATION {
            for version in body::<Version>(record)? {
                self.condemnations.entry(version).or_default().cited_by.insert(record.author);
            }
            return Ok(());
        }
        let standing = ([Standing::Live, Standing::Condemned, Standing::Deleted].into_iter())
            .find(|standing| standing.kind() == record.kind)
            .ok_or_else(|| BlobError::Newer(format!("a record of kind {:?}", record.kind)))?;
        if standing != Standing::Live && !record.may_delete {
            return Ok(());
        }
        let mut packs = body::<Pack>(record)?;
        packs.retain(|pack| pack.size <= MAX_PACK);
        for &pack in &packs {
            let new = Listing { pack, standing, is_vouched_for: false };
            let listing = self.listings.entry(pack.id).or_insert(new);
            listing.standing = listing.standing.max(standing);
            listing.is_vouched_for |= standing == Standing::Live && record.author == device;
        }
        if standing == Standing::Condemned {
            let condemnation = self.condemnations.entry(record.version).or_default();
            condemnation.packs = packs.iter().map(|pack| pack.id).collect();
            condemnation.cited_by.insert(record.author);
        }
        Ok(())
    }
}

fn record(kind: &str, items: &[impl Encode<()>]) -> NewRecord {
    let body = minicbor::to_vec(items).expect("writing to a vector cannot fail");
    NewRecord::new(kind, "", Vec::new(), body.into())
}

fn body<T: for<'a> Decode<'a, ()>>(record: &Record) -> Result<Vec<T>> {
    minicbor::decode(&record.body).map_err(|_| BlobError::Malformed("pack record"))
}

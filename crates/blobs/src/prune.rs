//! Deciding which packs go, and when.
//!
//! Another device may be about to cite any live pack, and may sleep for a year first. So a pack is
//! condemned in one record, and deleted by another once every writer's log cites the first. By
//! then each record that relies on the pack is in sight, and what it needs is copied out. Records
//! that are kept aside are not in sight, so their author is awaited until the owner decides on them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use tacita_pack::PackId;
use tacita_store::{Fingerprint, Progress, Rights, Unit};

use crate::error::Result;
use crate::folder::Exclusive;
use crate::index::{Index, Location};
use crate::ledger::Standing;
use crate::marker::{Marker, Marks, Roots};
use crate::retire::{Departure, retire};
use crate::{BlobError, Blobs, Writer};

/// A pack is rewritten when less than this share of its chunks' bytes is needed.
const DENSE_PERCENT: u64 = 90;
const SMALL_PACK: u64 = 1 << 20;
/// With this many, small packs are merged.
const MANY_SMALL_PACKS: usize = 16;

/// What [`Blobs::prune`] did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pruned {
    /// How much smaller the packs here have become.
    pub bytes_freed: u64,
    /// The size of the packs that are condemned but still here.
    pub bytes_waiting: u64,
    /// The writers that must sync before those can go.
    pub awaited: Vec<Fingerprint>,
}

/// What [`Blobs::settle`] did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settled {
    /// How much smaller the packs here have become.
    pub bytes_freed: u64,
    /// Whether there are new records, which the other devices wait for.
    pub appended: bool,
    /// The writers that must sync before condemned packs can go.
    pub awaited: Vec<Fingerprint>,
}

impl Blobs<'_> {
    /// Drops the packs that hold little or nothing that `roots` reach: at once if this device is
    /// the only writer, and otherwise by condemning them. It first waits for the writers here.
    pub fn prune(&self, roots: Roots<'_>, progress: &Progress) -> Result<Pruned> {
        self.drop_wasteful(roots, true, progress)
    }

    /// The same for a home with a remote, through which a writer may have joined unheard of. It
    /// only condemns, and leaves deleting to the [`settle`](Self::settle) after a sync.
    pub fn condemn(&self, roots: Roots<'_>, progress: &Progress) -> Result<Pruned> {
        self.drop_wasteful(roots, false, progress)
    }

    fn drop_wasteful(
        &self,
        roots: Roots<'_>,
        knows_all_writers: bool,
        progress: &Progress,
    ) -> Result<Pruned> {
        if !self.store.may(Rights::DELETE, self.space) {
            return Ok(Pruned::default());
        }
        let lock = self.folder.lock_exclusive(progress)?;
        self.sweep(&lock)?;
        self.cite(&lock)?;
        let due = if knows_all_writers { self.due()? } else { BTreeSet::new() };
        let marks = self.mark(roots, progress)?;
        let mut writer = Writer::new(self, progress, marks.index.clone(), lock.0)?;

        let is_alone = knows_all_writers && self.claimants() == [self.store.device()];
        let standing = if is_alone { Standing::Deleted } else { Standing::Condemned };
        let mut departures = deletions(&marks.index, &due);
        self.verify_reached(&marks, &writer, progress)?;
        for slot in wasteful(&marks, &writer) {
            writer.avoid(slot);
            departures.push(Departure { slot, standing });
        }
        let bytes_freed = retire(self, &writer, &marks, departures, progress)?.bytes_freed;
        let bytes_waiting = self.with_ledger(|ledger| {
            let condemned = ledger.listings().filter(|l| l.standing == Standing::Condemned);
            condemned.map(|listing| listing.pack.size).sum()
        })?;
        Ok(Pruned { bytes_freed, bytes_waiting, awaited: self.awaited()? })
    }

    /// Takes this device's part in prunes: cites what others condemned, and deletes what is due.
    /// While a writer is at work here it does nothing, and the next call makes up for it.
    pub fn settle(&self, roots: Roots<'_>) -> Result<Settled> {
        let mut settled = Settled::default();
        self.tidy()?;
        let owes_citation = self.awaited()?.contains(&self.store.device());
        if (owes_citation || !self.due()?.is_empty())
            && let Some(lock) = self.folder.try_lock_exclusive()?
        {
            settled.appended = self.cite(&lock)?;
            let due = self.due()?;
            if !due.is_empty() {
                let progress = Progress::default();
                let marks = self.mark(roots, &progress)?;
                let writer = Writer::new(self, &progress, marks.index.clone(), lock.0)?;
                let departures = deletions(&marks.index, &due);
                let retired = retire(self, &writer, &marks, departures, &progress)?;
                settled.bytes_freed = retired.bytes_freed;
                settled.appended |= retired.has_appended;
            }
        }
        Ok(Settled { awaited: self.awaited()?, ..settled })
    }

    /// With no writer at work, every later one here will see what is condemned now.
    fn cite(&self, _: &Exclusive) -> Result<bool> {
        self.append_citation()
    }

    /// The packs whose files may go. It must be known before the roots are read, so that they
    /// include each record that came before a citation.
    fn due(&self) -> Result<BTreeSet<PackId>> {
        let (writers, present) = (self.claimants(), self.folder.present()?);
        self.with_ledger(|ledger| {
            let deleted = ledger.listings().filter(|l| l.standing == Standing::Deleted);
            let left_over = deleted.map(|l| l.pack.id).filter(|id| present.contains(id));
            let may_delete = self.store.may(Rights::DELETE, self.space);
            left_over.chain(ledger.due(&writers).into_iter().filter(|_| may_delete)).collect()
        })
    }

    fn mark(&self, roots: Roots<'_>, progress: &Progress) -> Result<Marks> {
        let mut marker = Marker::new(self, self.reread_index()?, progress);
        roots(self, &mut marker)?;
        if marker.marks.is_incomplete {
            return Err(BlobError::Lost { pack: None });
        }
        Ok(marker.marks)
    }

    /// Has the writer judge now, on all cores, each pack that it will be asked about.
    fn verify_reached(
        &self,
        marks: &Marks,
        writer: &Writer<'_>,
        progress: &Progress,
    ) -> Result<()> {
        let slots: BTreeSet<_> = marks.reached().flatten().map(Location::slot).collect();
        progress.begin("Verifying", Unit::Items, Some(slots.len() as u64));
        let judge = |slot| Ok(writer.can_rely_on(slot));
        self.readers.run(slots.into_iter().map(Ok), 1, judge, |_| Ok(progress.advance(1)?))
    }

    fn awaited(&self) -> Result<Vec<Fingerprint>> {
        let writers = self.claimants();
        self.with_ledger(|ledger| ledger.awaited(&writers))
    }

    fn claimants(&self) -> Vec<Fingerprint> {
        self.store.claimants(self.space)
    }
}

fn deletions(index: &Index, due: &BTreeSet<PackId>) -> Vec<Departure> {
    (index.packs.iter().enumerate())
        .filter(|(_, pack)| due.contains(&pack.listing.pack.id))
        .map(|(slot, _)| Departure { slot, standing: Standing::Deleted })
        .collect()
}

/// The live packs that are unneeded, sparse or damaged, and the small ones if there are many.
fn wasteful(marks: &Marks, writer: &Writer<'_>) -> Vec<usize> {
    let packs = &marks.index.packs;
    let [mut held, mut reached, mut needed] = [(); 3].map(|()| vec![0; packs.len()]);
    for copy in &marks.index.locations {
        held[copy.slot()] += u64::from(copy.entry.sealed);
    }
    for copy in marks.reached().flatten() {
        reached[copy.slot()] += u64::from(copy.entry.sealed);
    }
    // Of several copies the one in the densest pack counts, and every device picks the same.
    let rank = |slot: usize| (Reverse(reached[slot] * 100 / held[slot]), slot);
    for copies in marks.reached() {
        let usable = copies.iter().filter(|copy| writer.can_rely_on(copy.slot()));
        if let Some(copy) = usable.min_by_key(|copy| rank(copy.slot())) {
            needed[copy.slot()] += u64::from(copy.entry.sealed);
        }
    }

    let listing = |slot: usize| packs[slot].listing;
    let (dense, mut wasteful): (Vec<_>, Vec<_>) = (0..packs.len())
        .filter(|&slot| listing(slot).standing == Standing::Live)
        .partition(|&slot| needed[slot] > 0 && needed[slot] * 100 >= held[slot] * DENSE_PERCENT);
    let small: Vec<_> = dense.into_iter().filter(|&s| listing(s).pack.size < SMALL_PACK).collect();
    if small.len() >= MANY_SMALL_PACKS {
        wasteful.extend(small);
    }
    wasteful
}

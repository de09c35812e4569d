//! Letting packs go: copy out what is needed, log it, and only then remove a file.

use std::collections::HashMap;

use tacita_pack::Entry;
use tacita_store::{Progress, Unit};

use crate::error::Result;
use crate::index::IndexedPack;
use crate::ledger::Standing;
use crate::marker::Marks;
use crate::pack_parts::unless_lost;
use crate::{Blobs, Pack, Writer};

/// Packs go after about this much has been copied, which bounds the room that a prune takes.
const BYTES_A_ROUND: u64 = 256 << 20;

/// A pack of the index that the writer does not rely on, and the standing that it is to get.
#[derive(Clone, Copy)]
pub(crate) struct Departure {
    pub(crate) slot: usize,
    pub(crate) standing: Standing,
}

#[derive(Default)]
pub(crate) struct Retired {
    pub(crate) bytes_freed: u64,
    pub(crate) has_appended: bool,
}

/// Carries out each departure that loses nothing. A pack stays if it may hold the only copy of a
/// reached chunk that cannot be read now, since a repair may yet bring that back.
pub(crate) fn retire(
    blobs: &Blobs<'_>,
    writer: &Writer<'_>,
    marks: &Marks,
    departures: Vec<Departure>,
    progress: &Progress,
) -> Result<Retired> {
    let packs = &marks.index.packs;
    let (readable, unreadable): (Vec<_>, Vec<_>) =
        departures.into_iter().partition(|departure| packs[departure.slot].key.is_some());
    let cargoes = cargoes(writer, marks, readable, progress)?;
    progress.begin("Repacking", Unit::Bytes, Some(cargoes.iter().map(Cargo::bytes).sum()));

    let mut log = Log { blobs, writer, packs, added: 0, removed: 0, has_appended: false };
    for round in rounds(&cargoes) {
        let mut cleared = Vec::new();
        let unload = |cargo: &Cargo| cargo.unload(writer, progress);
        blobs.writers.run(round.iter().map(Ok), 1, unload, |departure| {
            cleared.extend(departure);
            Ok(())
        })?;
        log.depart(&cleared)?;
    }
    let is_all_safe = || {
        marks.absent.is_empty() && marks.reached().all(|copies| writer.holds(copies[0].entry.id))
    };
    if !unreadable.is_empty() && is_all_safe() {
        log.depart(&unreadable)?;
    }
    Ok(Retired {
        bytes_freed: log.removed.saturating_sub(log.added),
        has_appended: log.has_appended,
    })
}

/// The reached chunks of a departing pack that have no copy which stays.
struct Cargo {
    departure: Departure,
    entries: Vec<Entry>,
}

impl Cargo {
    fn bytes(&self) -> u64 {
        self.entries.iter().map(|entry| u64::from(entry.sealed)).sum()
    }

    /// Copies what can be read, and clears the pack to go if that was everything.
    fn unload(&self, writer: &Writer<'_>, progress: &Progress) -> Result<Option<Departure>> {
        let mut is_clear = true;
        for entry in &self.entries {
            is_clear &= unless_lost(writer.carry_chunk(entry.id))?.is_some();
            progress.advance(entry.sealed.into())?;
        }
        Ok(is_clear.then_some(self.departure))
    }
}

/// The lightest come first.
fn cargoes(
    writer: &Writer<'_>,
    marks: &Marks,
    departures: Vec<Departure>,
    progress: &Progress,
) -> Result<Vec<Cargo>> {
    let mut cargoes: HashMap<_, _> = (departures.into_iter())
        .map(|departure| (departure.slot, Cargo { departure, entries: Vec::new() }))
        .collect();
    for copy in marks.reached().flatten() {
        progress.check()?;
        if let Some(cargo) = cargoes.get_mut(&copy.slot())
            && !writer.holds(copy.entry.id)
        {
            cargo.entries.push(copy.entry);
        }
    }
    let mut cargoes: Vec<_> = cargoes.into_values().collect();
    cargoes.iter_mut().for_each(|cargo| cargo.entries.sort_by_key(|entry| entry.offset));
    cargoes.sort_by_cached_key(Cargo::bytes);
    Ok(cargoes)
}

/// Packs with nothing to copy have a round of their own, which makes room on a full disk.
fn rounds(cargoes: &[Cargo]) -> impl Iterator<Item = &[Cargo]> {
    let (empty, laden) = cargoes.split_at(cargoes.partition_point(|c| c.entries.is_empty()));
    let mut bytes = 0;
    let laden = laden.split_inclusive(move |cargo| {
        let before = bytes / BYTES_A_ROUND;
        bytes += cargo.bytes();
        bytes / BYTES_A_ROUND > before
    });
    [empty].into_iter().chain(laden)
}

struct Log<'a> {
    blobs: &'a Blobs<'a>,
    writer: &'a Writer<'a>,
    packs: &'a [IndexedPack],
    added: u64,
    removed: u64,
    has_appended: bool,
}

impl Log<'_> {
    fn depart(&mut self, departures: &[Departure]) -> Result<()> {
        let mut records = Vec::new();
        for standing in [Standing::Condemned, Standing::Deleted] {
            let packs: Vec<Pack> = (departures.iter().filter(|d| d.standing == standing))
                .map(|departure| self.packs[departure.slot].listing)
                .filter_map(|listing| (listing.standing < standing).then_some(listing.pack))
                .collect();
            records.extend(standing.records(&packs));
        }
        self.has_appended |= !records.is_empty();
        self.added = self.writer.commit(records)?.bytes_added;
        self.has_appended |= self.added > 0;

        self.blobs.files.close_all();
        for departure in departures.iter().filter(|d| d.standing == Standing::Deleted) {
            self.removed += self.blobs.folder.remove(self.packs[departure.slot].listing.pack.id)?;
        }
        Ok(())
    }
}

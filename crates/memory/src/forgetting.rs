//! The owner erases; an agent sets aside, and the owner can take that back.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use tacita_store::{SpaceId, Store};

use crate::error::Result;
use crate::history::History;
use crate::memory::Batch;
use crate::record::{Body, Mark};
use crate::writing::heads;
use crate::{Actor, CardId, Filter, Found, Memory, MemoryError, Trust};

/// How long a card that an agent forgot can be restored. One with the operator's trust can be for ever.
pub const RESTORABLE_DAYS: i64 = 30;

impl Memory {
    /// Erases every version of the cards, and of those that they corrected. Repeatable.
    pub fn forget(&mut self, store: &Store, ids: &[CardId]) -> Result<()> {
        let mut doomed = BTreeSet::new();
        for &id in ids {
            self.own_history(id)?;
            doomed.append(&mut self.lineage(id));
        }
        let mut batch = Batch::default();
        for history in doomed.into_iter().filter_map(|id| self.history(id)) {
            if !history.is_forgotten() || history.awaits_erasure() {
                erase(history, Mark::Forgotten, &mut batch);
            }
        }
        self.commit(store, batch)
    }

    /// Takes cards out of use, and erases nothing yet.
    pub fn set_aside(&mut self, store: &Store, actor: &Actor, ids: &[CardId]) -> Result<()> {
        let mut batch = Batch::default();
        for &id in ids {
            self.get(actor, id)?;
            self.mark(store, actor, id, Mark::SetAside { at: Timestamp::now() }, &mut batch)?;
        }
        self.commit(store, batch)
    }

    /// The cards that were set aside or corrected, and can be restored.
    pub fn withdrawn(&self, filter: &Filter) -> Vec<Found> {
        let filter = filter.cleaned();
        let found = self.histories.iter().filter_map(|history| {
            let (entry, card, mark) = history.withdrawn().filter(|it| filter.passes(it.1))?;
            Some(Found {
                replaced_by: if let Mark::Replaced { by } = mark { Some(by) } else { None },
                restorable_until: self.lapses_at(history),
                ..Found::new(history.id, card, entry.shelf())
            })
        });
        found.collect()
    }

    /// Puts one of the [`withdrawn`](Self::withdrawn) cards back as it was.
    pub fn restore(&mut self, store: &Store, id: CardId) -> Result<()> {
        let history = self.own_history(id)?;
        let (entry, card, _) = history.withdrawn().ok_or(MemoryError::NotRestorable)?;
        let mut replaces = heads(Some(history), |shelf| shelf == entry.shelf());
        // An agent's mark on the owner's card lies on the agent's shelf.
        let marks = history.heads().filter(|head| head.replaces.contains(&entry.version));
        replaces.extend(marks.filter(|mark| mark.shelf() != entry.shelf()).map(|it| it.version));
        let mut batch = Batch::default();
        batch.push(entry.space.id, Body::Card(Arc::clone(card)).to_record(id, replaces));
        self.commit(store, batch)
    }

    /// Erases what was set aside for long enough, and copies of forgotten cards that other devices wrote unawares.
    /// Returns when there will next be something to erase.
    pub fn erase_due(&mut self, store: &Store, now: Timestamp) -> Result<Option<Timestamp>> {
        // On an agent's machine that is left to the owner's, which holds the only tombstones that count everywhere.
        if !store.is_admin() {
            return Ok(None);
        }
        let (mut batch, mut lapsed, mut later) = (Batch::default(), BTreeSet::new(), Vec::new());
        for history in self.awaiting_erasure.iter().filter_map(|&id| self.history(id)) {
            match self.lapses_at(history) {
                _ if history.is_forgotten() => erase(history, Mark::Forgotten, &mut batch),
                Some(time) if time <= now => lapsed.append(&mut self.lineage(history.id)),
                time => later.extend(time),
            }
        }
        for history in lapsed.into_iter().filter_map(|id| self.history(id)) {
            if !is_the_operators(history) {
                erase(history, Mark::Lapsed, &mut batch);
            }
        }
        self.commit(store, batch)?;
        Ok(later.into_iter().min())
    }

    fn lapses_at(&self, history: &History) -> Option<Timestamp> {
        if !history.slots.is_empty() || is_the_operators(history) {
            return None;
        }
        let times = history.heads().filter_map(|head| match head.body.mark() {
            Some(Mark::SetAside { at }) => Some(at),
            _ => None,
        });
        times.max()?.checked_add(SignedDuration::from_hours(24 * RESTORABLE_DAYS)).ok()
    }

    /// A card and all that it corrected, directly or not, less those that are in use again.
    fn lineage(&self, id: CardId) -> BTreeSet<CardId> {
        let (mut lineage, mut unvisited) = (BTreeSet::from([id]), vec![id]);
        while let Some(newer) = unvisited.pop() {
            for &older in self.corrected.get(&newer).into_iter().flatten() {
                let is_stale =
                    |it: &History| it.slots.is_empty() && it.corrections().any(|by| by == newer);
                if self.history(older).is_some_and(is_stale) && lineage.insert(older) {
                    unvisited.push(older);
                }
            }
        }
        lineage
    }
}

fn is_the_operators(history: &History) -> bool {
    let mut cards = history.entries.iter().filter_map(|entry| entry.body.card());
    cards.any(|card| card.trust == Trust::Operator)
}

/// Leaves a tombstone in each space that has a record of the card.
fn erase(history: &History, mark: Mark, batch: &mut Batch) {
    let spaces: BTreeSet<SpaceId> = history.entries.iter().map(|entry| entry.space.id).collect();
    for space in spaces {
        let here = history.entries.iter().filter(|entry| entry.space.id == space);
        let versions = |tombstones: bool| {
            let entries = here.clone().filter(|entry| entry.body.is_tombstone() == tombstones);
            entries.map(|entry| entry.version).collect()
        };
        let tombstone = Body::Mark(mark).to_record(history.id, versions(true));
        batch.push(space, tombstone.erasing(versions(false)));
    }
}

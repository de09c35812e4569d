//! Every record of one card, and which of them count.
//!
//! The outcome depends on the set of records alone, never on their order or on a clock, so all devices agree.

use std::collections::HashSet;
use std::sync::Arc;

use tacita_recall::Slot;
use tacita_store::{LogId, SpaceId, Store, Version};

use crate::actor::OWNER;
use crate::record::{Body, Mark};
use crate::{Card, CardId};

pub(crate) struct History {
    pub(crate) id: CardId,
    pub(crate) entries: Vec<Entry>,
    /// Where its copies in use are in the index.
    pub(crate) slots: Vec<Slot>,
}

pub(crate) struct Entry {
    pub(crate) version: Version,
    pub(crate) log: LogId,
    pub(crate) position: u64,
    pub(crate) space: Arc<Space>,
    pub(crate) replaces: Box<[Version]>,
    pub(crate) body: Body,
}

pub(crate) struct Space {
    pub(crate) id: SpaceId,
    pub(crate) shelf: String,
    /// The store that holds it, if that is another owner's.
    pub(crate) guest: Option<Arc<Store>>,
}

impl Space {
    pub(crate) fn store<'a>(&'a self, own: &'a Store) -> &'a Store {
        self.guest.as_deref().unwrap_or(own)
    }
}

impl History {
    pub(crate) fn new(id: CardId) -> Self {
        // Nearly every card has one record for life.
        Self { id, entries: Vec::with_capacity(1), slots: Vec::with_capacity(1) }
    }

    /// Lets go of what tombstones have erased from the store since it was read.
    pub(crate) fn drop_erased(&mut self) {
        if self.lone_copy().is_some() {
            return;
        }
        let tombstones = self.entries.iter().filter(|entry| entry.body.is_tombstone());
        let erased: HashSet<_> = tombstones
            .flat_map(|tombstone| tombstone.replaces.iter().map(|&old| (tombstone.space.id, old)))
            .collect();
        self.entries.retain(|entry| {
            entry.body.is_tombstone() || !erased.contains(&(entry.space.id, entry.version))
        });
    }

    /// The entries that no other replaces.
    pub(crate) fn heads(&self) -> impl Iterator<Item = &Entry> {
        let replaced: HashSet<_> = self.entries.iter().flat_map(|entry| &entry.replaces).collect();
        self.entries.iter().filter(move |entry| !replaced.contains(&entry.version))
    }

    /// Whether it is another owner's card, which has no record in this home's spaces.
    pub(crate) fn is_received(&self) -> bool {
        self.entries.first().is_some_and(|entry| entry.space.guest.is_some())
    }

    pub(crate) fn is_forgotten(&self) -> bool {
        self.heads().any(|head| head.body.mark() == Some(Mark::Forgotten))
    }

    /// The copies in use: the owner's, or else one for each agent that has one.
    ///
    /// A mark wins over a copy that was written without knowing of it, so another device's import brings nothing back.
    pub(crate) fn in_use(&self) -> Vec<(&Entry, &Arc<Card>)> {
        if let Some(copy) = self.lone_copy() {
            return vec![copy];
        }
        let heads: Vec<_> = self.heads().collect();
        let is_barred = |copy: &Entry| {
            heads.iter().any(|head| match head.body.mark() {
                Some(Mark::Forgotten) => true,
                Some(_) => head.shelf() == copy.shelf(),
                None => false,
            })
        };
        let mut copies: Vec<_> = (heads.iter().filter(|head| !is_barred(head)))
            .filter_map(|&head| Some((head, head.body.card()?)))
            .collect();
        if copies.iter().any(|(entry, _)| entry.shelf() == OWNER) {
            copies.retain(|(entry, _)| entry.shelf() == OWNER);
        }
        copies.sort_by_key(|&(entry, card)| {
            (entry.shelf(), std::cmp::Reverse(card.trust), entry.version)
        });
        copies.dedup_by_key(|(entry, _)| entry.space.shelf.clone());
        copies
    }

    /// The copy that a mark took out of use, with that mark, unless it is erased.
    pub(crate) fn withdrawn(&self) -> Option<(&Entry, &Arc<Card>, Mark)> {
        if self.is_forgotten() || self.is_received() {
            return None;
        }
        self.heads().find_map(|head| {
            let mark = head.body.mark()?;
            let mut replaced = self.entries.iter().filter(|it| head.replaces.contains(&it.version));
            replaced.find_map(|entry| Some((entry, entry.body.card()?, mark)))
        })
    }

    /// Whether a body is left that may have to be erased.
    pub(crate) fn awaits_erasure(&self) -> bool {
        let is_due = |head: &Entry| {
            matches!(head.body.mark(), Some(Mark::Forgotten | Mark::SetAside { .. }))
        };
        self.lone_copy().is_none()
            && !self.is_received()
            && self.heads().any(is_due)
            && self.entries.iter().any(|entry| entry.body.card().is_some())
    }

    /// The common case, in which there is nothing to weigh.
    fn lone_copy(&self) -> Option<(&Entry, &Arc<Card>)> {
        match &self.entries[..] {
            [entry] if entry.replaces.is_empty() => Some((entry, entry.body.card()?)),
            _ => None,
        }
    }

    /// The cards that stand in this one's place.
    pub(crate) fn corrections(&self) -> impl Iterator<Item = CardId> {
        self.heads().filter_map(|head| match head.body.mark() {
            Some(Mark::Replaced { by }) => Some(by),
            _ => None,
        })
    }
}

impl Entry {
    pub(crate) fn shelf(&self) -> &str {
        &self.space.shelf
    }
}

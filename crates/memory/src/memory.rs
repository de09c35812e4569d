//! The view of every shelf, and how it follows the store.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use tacita_recall::{Index, Slot};
use tacita_store::{Cursor, NewRecord, Record, Rights, SpaceId, SpaceKind, Store};

use crate::error::Result;
use crate::history::{Entry, History, Space};
use crate::id::IdKey;
use crate::record::{self, Mark, Parsed};
use crate::vectors::Vectors;
use crate::{Card, CardId, MemoryError, Received, received};

/// All of a home's cards, with their index. Neither is stored: they are folded from the records.
#[derive(Default)]
pub struct Memory {
    followed: Vec<(Arc<Space>, Cursor)>,
    received: Vec<Received>,
    pub(crate) key: Option<IdKey>,
    /// In the order in which their first records were read.
    pub(crate) histories: Vec<History>,
    places: HashMap<CardId, usize>,
    /// It may lag behind `held`: see [`Self::fill_index`].
    pub(crate) index: Index,
    pub(crate) vectors: Vectors,
    /// By slot of the index.
    pub(crate) held: Vec<Option<Held>>,
    /// How many cards are in use on each shelf.
    pub(crate) counts: BTreeMap<String, usize>,
    /// For a correction, the cards that it was once said to replace.
    pub(crate) corrected: HashMap<CardId, Vec<CardId>>,
    pub(crate) awaiting_erasure: BTreeSet<CardId>,
}

/// A copy in use.
pub(crate) struct Held {
    pub(crate) id: CardId,
    pub(crate) card: Arc<Card>,
    pub(crate) space: Arc<Space>,
    /// Another agent has the same card, and whoever reads all shelves is shown that one.
    pub(crate) is_spare: bool,
    /// Spares a search from looking into the card.
    pub(crate) is_scoped: bool,
}

/// Records to append, by space. Each space's go in all together or not at all.
#[derive(Default)]
pub(crate) struct Batch(Vec<(SpaceId, Vec<NewRecord>)>);

impl Memory {
    /// Reads every memory space.
    pub fn load(store: &Store) -> Result<Self> {
        let mut memory = Self::default();
        memory.catch_up(store)?;
        Ok(memory)
    }

    /// Takes in the records that have come since, from this device or by a sync. On an error the view is emptied, so
    /// nothing unverified stays in it, and the next call reads everything again.
    pub fn catch_up(&mut self, store: &Store) -> Result<()> {
        self.catch_up_with(store, Vec::new())
    }

    /// The same, with other owners' cards.
    pub fn catch_up_with(&mut self, store: &Store, received: Vec<Received>) -> Result<()> {
        self.read_news(store, received).inspect_err(|_| *self = Self::default())
    }

    /// Gives each card in use to `each`, with the name of its shelf.
    pub fn walk(&self, mut each: impl FnMut(&str, CardId, &Card)) {
        self.held.iter().flatten().for_each(|held| each(&held.space.shelf, held.id, &held.card));
    }

    fn read_news(&mut self, store: &Store, received: Vec<Received>) -> Result<()> {
        let is_closed = |space: &Space| !space.store(store).may(Rights::READ, space.id);
        if self.received.iter().any(|it| !received.contains(it))
            || self.followed.iter().any(|(space, _)| is_closed(space))
            || self.followed.iter().any(|(space, cursor)| space.store(store).outdates(cursor))
        {
            *self = Self::default();
        }
        self.received = received;
        let own = store.spaces(SpaceKind::Memory).into_iter();
        let own = own.map(|space| Space { id: space.id, shelf: space.name, guest: None });
        let others = self.received.iter().flat_map(|it| {
            let spaces = it.store.spaces(SpaceKind::Memory).into_iter();
            spaces.map(|space| Space {
                id: space.id,
                shelf: it.shelf(),
                guest: Some(Arc::clone(&it.store)),
            })
        });
        let known = self.followed.len();
        for space in own.chain(others) {
            if !self.followed.iter().any(|(known, _)| known.id == space.id) {
                self.followed.push((Arc::new(space), Cursor::default()));
            }
        }
        let mut followed = std::mem::take(&mut self.followed);
        let mut changed = Vec::new();
        for (space, cursor) in &mut followed {
            let take_in = |record| self.take_in(space, record, &mut changed);
            space.store(store).read_since(space.id, cursor, take_in)?;
        }
        changed.sort_unstable();
        changed.dedup();
        self.held.reserve(changed.len());
        changed.into_iter().for_each(|place| self.settle(place));
        followed[known..].iter().try_for_each(|(space, _)| self.show_minted(space))?;
        self.followed = followed;
        Ok(())
    }

    /// Adds the place of the history that it changed to `changed`.
    fn take_in(
        &mut self,
        space: &Arc<Space>,
        record: Record,
        changed: &mut Vec<usize>,
    ) -> Result<()> {
        let parsed = match &space.guest {
            Some(guest) => received::parse(guest, &record).map(|(id, it)| Parsed::Entry(id, it)),
            None => record::parse_within_rights(&record)?,
        };
        let (id, body) = match parsed {
            Some(Parsed::Entry(id, body)) => (id, body),
            Some(Parsed::IdKey(key)) => {
                self.key.get_or_insert(key);
                return Ok(());
            }
            None => return Ok(()),
        };
        if let Some(Mark::Replaced { by }) = body.mark() {
            self.corrected.entry(by).or_default().push(id);
        }
        let place = self.place_of(id);
        let (version, replaces, space) = (record.version, record.replaces.into(), space.clone());
        let entry =
            Entry { version, log: record.log, position: record.position, space, replaces, body };
        let entries = &mut self.histories[place].entries;
        // A record that was moved out of a forked log arrives twice.
        if entries.iter().all(|known| known.version != version) {
            entries.push(entry);
        }
        changed.push(place);
        Ok(())
    }

    pub(crate) fn place_of(&mut self, id: CardId) -> usize {
        *self.places.entry(id).or_insert_with(|| {
            self.histories.push(History::new(id));
            self.histories.len() - 1
        })
    }

    /// Brings the copies in use into line with one history.
    pub(crate) fn settle(&mut self, place: usize) {
        let history = &mut self.histories[place];
        history.drop_erased();
        let mut slots = std::mem::take(&mut history.slots);
        for slot in slots.drain(..) {
            if self.index.vector(slot).is_some() {
                self.vectors.outdate(history.id);
            }
            self.index.remove(slot);
            let shelf = self.held[slot as usize].take().map(|held| held.space);
            if let Some(count) = shelf.and_then(|space| self.counts.get_mut(&space.shelf)) {
                *count -= 1;
            }
        }
        for (entry, card) in history.in_use() {
            let is_spare = !slots.is_empty();
            slots.push(self.held.len() as Slot);
            match self.counts.get_mut(entry.shelf()) {
                Some(count) => *count += 1,
                None => _ = self.counts.insert(entry.shelf().to_owned(), 1),
            }
            let (card, space) = (Arc::clone(card), Arc::clone(&entry.space));
            let is_scoped = card.scope.is_some();
            self.held.push(Some(Held { id: history.id, card, space, is_spare, is_scoped }));
        }
        history.slots = slots;
        if history.awaits_erasure() {
            self.awaiting_erasure.insert(history.id);
        } else {
            self.awaiting_erasure.remove(&history.id);
        }
    }

    pub(crate) fn history(&self, id: CardId) -> Option<&History> {
        self.places.get(&id).map(|&place| &self.histories[place])
    }

    /// The history of a card that this home may change.
    pub(crate) fn own_history(&self, id: CardId) -> Result<&History> {
        match self.history(id).ok_or(MemoryError::UnknownCard)? {
            history if history.is_received() => Err(MemoryError::Received),
            history => Ok(history),
        }
    }

    /// Each memory space carries the key, so that it outlasts a move to a new owner.
    pub(crate) fn key(&self, store: &Store) -> Result<IdKey> {
        match &self.key {
            Some(key) => Ok(key.clone()),
            None => Ok(IdKey(store.space_key(store.first_space()?, "card id")?)),
        }
    }

    /// Makes the shelf of an agent that has keys of its own, with the id key, which it could get nowhere else.
    pub fn open_shelf(&mut self, store: &Store, shelf: &str) -> Result<()> {
        let mut batch = Batch::default();
        self.space_for(store, shelf, &mut batch)?;
        self.commit(store, batch)
    }

    /// The space in which this device adds to `shelf`.
    pub(crate) fn space_for(
        &self,
        store: &Store,
        shelf: &str,
        batch: &mut Batch,
    ) -> Result<SpaceId> {
        let space = store.space(SpaceKind::Memory, shelf)?;
        let is_new =
            !self.counts.contains_key(shelf) && !batch.0.iter().any(|(known, _)| *known == space);
        if is_new && store.is_admin() {
            batch.push(space, self.key(store)?.to_record());
        }
        Ok(space)
    }

    pub(crate) fn commit(&mut self, store: &Store, batch: Batch) -> Result<()> {
        batch.append(store)?;
        self.catch_up_with(store, self.received.clone())
    }
}

impl Batch {
    pub(crate) fn push(&mut self, space: SpaceId, record: NewRecord) {
        match self.0.iter_mut().find(|(known, _)| *known == space) {
            Some((_, records)) => records.push(record),
            None => self.0.push((space, vec![record])),
        }
    }

    pub(crate) fn append(self, store: &Store) -> Result<()> {
        for (space, records) in self.0 {
            store.append(space, records)?;
        }
        Ok(())
    }
}

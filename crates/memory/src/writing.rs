//! Adding, correcting and importing cards.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Place;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tacita_store::{Store, Version};

use crate::card::MAX_REFS;
use crate::error::Result;
use crate::history::History;
use crate::id::IdKey;
use crate::import::Incoming;
use crate::memory::Batch;
use crate::record::{Body, Mark};
use crate::{Actor, Admitted, Card, CardId, Memory, MemoryError, Visibility};

pub(crate) const MAX_CARDS: usize = 1_000_000;

/// The outcome of [`Memory::add`].
#[derive(Serialize, Deserialize)]
pub struct Added {
    /// The card's name.
    pub id: CardId,
    /// False if the memory held that text already.
    pub new: bool,
}

/// The outcome of [`Memory::import`].
#[derive(Default, Serialize, Deserialize)]
pub struct Imported {
    /// How many cards are new.
    pub added: usize,
    /// How many were there already, or came twice.
    pub known: usize,
    /// How many were left out because they had been forgotten or corrected.
    pub forgotten: usize,
    /// How many new cards came with more tags than a card keeps.
    #[serde(default)]
    pub lost_tags: usize,
    /// The new cards' names, in order.
    #[serde(skip)]
    pub ids: Vec<CardId>,
}

impl Memory {
    /// Stores a card on purpose, in the place of the card `corrects` if that is given.
    ///
    /// For a text that is held already, a title or tags that are given take the place of the card's.
    pub fn add(
        &mut self,
        store: &Store,
        actor: &Actor,
        Admitted(mut card): Admitted,
        corrects: Option<CardId>,
    ) -> Result<Added> {
        card.trust = card.trust.min(actor.trust);
        let key = self.key(store)?;
        let id = key.id_of(&card);
        let history = self.history(id);
        let is_forgotten =
            history.map_or_else(|| self.is_forgotten_unscoped(&key, &card), History::is_forgotten);
        if is_forgotten && !actor.is_operator() {
            return Err(MemoryError::Forgotten);
        }
        // The owner's correction of an agent's card is for that agent alone, as the card was.
        let stale = corrects.map(|stale| self.get(actor, stale)).transpose()?;
        corrects.map(|stale| self.own_history(stale)).transpose()?;
        let keeper = stale.and_then(|stale| stale.agent);
        let shelf = keeper.as_deref().unwrap_or(actor.shelf());

        let held = self.get(actor, id).ok();
        let new = held.is_none();
        let version = match held {
            None => {
                self.check_room(shelf, 1)?;
                Some(card)
            }
            Some(held) if held.card.trust > actor.trust => None,
            Some(held) if held.agent != actor.agent && !actor.is_operator() => None,
            Some(held) => {
                let card = if corrects == Some(id) { card } else { restated(&held.card, card) };
                (card != *held.card).then_some(card)
            }
        };

        let mut batch = Batch::default();
        if let Some(card) = version {
            let space = self.space_for(store, shelf, &mut batch)?;
            let reach = |other: &str| other == shelf || (keeper.is_none() && actor.reads(other));
            batch.push(space, Body::Card(Arc::new(card)).to_record(id, heads(history, reach)));
        }
        if let Some(stale) = corrects.filter(|&stale| stale != id) {
            self.mark(store, actor, stale, Mark::Replaced { by: id }, &mut batch)?;
        }
        self.commit(store, batch)?;
        Ok(Added { id, new })
    }

    /// Stores the cards that the memory has never held, in order. It brings back nothing that was taken out of use.
    pub fn import(
        &mut self,
        store: &Store,
        actor: &Actor,
        cards: Vec<Incoming>,
    ) -> Result<Imported> {
        let key = self.key(store)?;
        let mut imported = Imported::default();
        let mut shelves: HashMap<String, Additions> = HashMap::new();
        for Incoming { card: Admitted(mut card), agent, exported_as, lost_tags } in cards {
            card.trust = card.trust.min(actor.trust);
            let agent = agent.filter(|_| actor.is_operator()).or_else(|| actor.agent.clone());
            let writer = Actor { agent, ..Actor::owner() };
            // An export masks values that were stored later, which changes the text but not the card.
            let exported_as =
                exported_as.filter(|&id| is_masked(&card) && self.own_history(id).is_ok());
            let id = exported_as.unwrap_or_else(|| key.id_of(&card));
            let additions = shelves.entry(writer.shelf().to_owned()).or_default();
            match (self.get(&writer, id), self.history(id)) {
                (Ok(held), _) => {
                    imported.known += 1;
                    let has_news = card.refs.iter().any(|id| !held.card.refs.contains(id));
                    let is_own = held.agent == writer.agent && held.card.trust <= actor.trust;
                    if has_news && is_own && held.card.refs.len() < MAX_REFS {
                        additions.join(id, Card::clone(&held.card));
                        additions.join(id, card);
                    }
                }
                (_, Some(history)) if is_out_of_use(history, &writer) => imported.forgotten += 1,
                (_, None) if self.is_forgotten_unscoped(&key, &card) => imported.forgotten += 1,
                _ if additions.join(id, card) => {
                    additions.new += 1;
                    imported.lost_tags += usize::from(lost_tags);
                    imported.ids.push(id);
                }
                _ => imported.known += 1,
            }
        }
        imported.added = imported.ids.len();

        shelves.retain(|_, additions| !additions.cards.is_empty());
        shelves.iter().try_for_each(|(shelf, additions)| self.check_room(shelf, additions.new))?;
        let mut batch = Batch::default();
        for (shelf, additions) in shelves {
            let space = self.space_for(store, &shelf, &mut batch)?;
            for (id, card) in additions.cards {
                let replaces = heads(self.history(id), |other| other == shelf);
                batch.push(space, Body::Card(Arc::new(card)).to_record(id, replaces));
            }
        }
        self.commit(store, batch)?;
        Ok(imported)
    }

    /// Marks each copy of a card that `actor` reads. An agent writes to its own shelf alone.
    pub(crate) fn mark(
        &self,
        store: &Store,
        actor: &Actor,
        id: CardId,
        mark: Mark,
        batch: &mut Batch,
    ) -> Result<()> {
        let history = self.own_history(id)?;
        for (copy, _) in history.in_use().into_iter().filter(|(copy, _)| actor.reads(copy.shelf()))
        {
            let space =
                self.space_for(store, actor.agent.as_deref().unwrap_or(copy.shelf()), batch)?;
            let replaces = heads(Some(history), |shelf| shelf == copy.shelf());
            batch.push(space, Body::Mark(mark).to_record(id, replaces));
        }
        Ok(())
    }

    /// What was forgotten for everyone does not come back under a scope.
    pub(crate) fn is_forgotten_unscoped(&self, key: &IdKey, card: &Card) -> bool {
        let unscoped = || key.id_of(&Card { scope: None, ..card.clone() });
        card.scope.is_some() && self.history(unscoped()).is_some_and(History::is_forgotten)
    }

    fn check_room(&self, shelf: &str, more: usize) -> Result<()> {
        let count = self.counts.get(shelf).copied().unwrap_or(0);
        if count + more > MAX_CARDS { Err(MemoryError::Full) } else { Ok(()) }
    }
}

/// The cards that an import is about to put on one shelf.
#[derive(Default)]
struct Additions {
    cards: Vec<(CardId, Card)>,
    places: HashMap<CardId, usize>,
    new: usize,
}

impl Additions {
    /// Returns false for a copy, of which only the refs are kept.
    fn join(&mut self, id: CardId, card: Card) -> bool {
        match self.places.entry(id) {
            Place::Vacant(place) => {
                place.insert(self.cards.len());
                self.cards.push((id, card));
                true
            }
            Place::Occupied(place) => {
                let refs = &mut self.cards[*place.get()].1.refs;
                for id in card.refs {
                    if refs.len() < MAX_REFS && !refs.contains(&id) {
                        refs.push(id);
                    }
                }
                false
            }
        }
    }
}

fn is_masked(card: &Card) -> bool {
    card.fields().any(|(_, text)| text.contains("{{SECRET:"))
}

fn is_out_of_use(history: &History, writer: &Actor) -> bool {
    history.is_forgotten() || history.entries.iter().any(|entry| writer.reads(entry.shelf()))
}

/// `held`, with what the same text says anew about it.
fn restated(held: &Card, again: Card) -> Card {
    let mut card = Card { trust: held.trust.max(again.trust), ..held.clone() };
    if !again.title.is_empty() {
        card.title = again.title;
    }
    if !again.tags.is_empty() {
        card.tags = again.tags;
    }
    if again.visibility == Visibility::Public {
        card.visibility = Visibility::Public;
    }
    card
}

/// The versions that a new record replaces: the heads on the shelves within `reach`, and any forgetting.
pub(crate) fn heads(history: Option<&History>, reach: impl Fn(&str) -> bool) -> Vec<Version> {
    (history.into_iter().flat_map(History::heads))
        .filter(|head| reach(head.shelf()) || head.body.mark() == Some(Mark::Forgotten))
        .map(|head| head.version)
        .collect()
}

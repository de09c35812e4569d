//! Recalling, listing and finding cards.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_recall::{Query, Slot};

use crate::actor::OWNER;
use crate::card::clean_tag;
use crate::error::Result;
use crate::history::History;
use crate::memory::Held;
use crate::received::origin;
use crate::{Actor, Card, CardId, Memory, MemoryError, Trust, Visibility};

pub(crate) const MAX_QUERY: usize = 10_000;
const SHORTEST_PREFIX: usize = 6;

/// A question for [`Memory::recall`].
pub struct Search<'a> {
    /// Words in any script. None of them is syntax.
    pub text: &'a str,
    /// The most cards to give.
    pub limit: usize,
    /// Which cards to consider.
    pub filter: &'a Filter,
    /// The embedding of `text`, if a model is in use.
    pub vector: Option<&'a [f32]>,
}

/// Narrows a recall or a list. The default lets everything through.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Filter {
    /// A card must have all of these.
    pub tags: Vec<String>,
    /// Unless empty, a card must have one of these.
    pub trust: Vec<Trust>,
    /// The earliest date.
    pub since: Option<Timestamp>,
    /// The latest date.
    pub until: Option<Timestamp>,
}

/// A card as it is stored. [`show`](Self::show) makes it fit to leave the daemon.
pub struct Found {
    /// Its name.
    pub id: CardId,
    /// Its content.
    pub card: Arc<Card>,
    pub(crate) agent: Option<String>,
    pub(crate) shared: Option<String>,
    pub(crate) score: f32,
    pub(crate) conflicts: Vec<CardId>,
    pub(crate) replaced_by: Option<CardId>,
    pub(crate) restorable_until: Option<Timestamp>,
}

/// Part of a list.
pub struct Page {
    /// In the order in which they were stored.
    pub cards: Vec<Found>,
    /// Where the next page starts, if there may be one.
    pub next: Option<usize>,
}

impl Memory {
    /// The cards that answer best, best first.
    pub fn recall(&mut self, actor: &Actor, search: &Search<'_>) -> Result<Vec<Found>> {
        if search.text.trim().is_empty() {
            return Err(MemoryError::EmptyQuery);
        }
        if search.text.chars().nth(MAX_QUERY).is_some() {
            return Err(MemoryError::LongQuery);
        }
        self.fill_index();
        let filter = search.filter.cleaned();
        let allowed = |slot| self.offered(slot, actor, &filter).is_some();
        let Search { text, limit, vector, .. } = *search;
        let now = Timestamp::now().as_second();
        let hits = self.index.search(&Query { text, limit, now, allowed: &allowed, vector });
        let found = hits.into_iter().filter_map(|hit| {
            let held = self.offered(hit.slot, actor, &filter)?;
            Some(Found { score: hit.score, ..self.found(actor, held) })
        });
        Ok(found.collect())
    }

    /// Up to `limit` cards, starting at 0 or at another page's `next`.
    pub fn list(&self, actor: &Actor, filter: &Filter, start: usize, limit: usize) -> Page {
        let (mut cards, filter) = (Vec::new(), filter.cleaned());
        for (place, history) in self.histories.iter().enumerate().skip(start) {
            if cards.len() == limit {
                return Page { cards, next: Some(place) };
            }
            cards.extend(self.copy_for(history, actor, &filter).map(|it| self.found(actor, it)));
        }
        Page { cards, next: None }
    }

    /// The newest cards, newest first.
    pub fn newest(&self, actor: &Actor, limit: usize) -> Vec<Found> {
        let all = Filter::default();
        let copies = self.histories.iter().rev().filter_map(|it| self.copy_for(it, actor, &all));
        copies.take(limit).map(|held| self.found(actor, held)).collect()
    }

    /// Every copy that `actor` may see, so also the same card of two agents, but no other owner's.
    pub fn export(&self, actor: &Actor) -> Vec<Found> {
        let slots = self.histories.iter().flat_map(|history| &history.slots);
        slots
            .filter_map(|&slot| self.held[slot as usize].as_ref())
            .filter(|held| held.space.guest.is_none())
            .filter(|held| actor.reads(&held.space.shelf) && actor.hears(&held.card))
            .map(|held| Found::new(held.id, &held.card, &held.space.shelf))
            .collect()
    }

    /// The cards on `actor`'s own shelf that came from the file `source`.
    pub fn with_source(&self, actor: &Actor, source: &str) -> Vec<Found> {
        (self.held.iter().flatten())
            .filter(|held| held.card.source.as_deref() == Some(source))
            .filter(|held| held.space.shelf == actor.shelf() && actor.hears(&held.card))
            .map(|held| self.found(actor, held))
            .collect()
    }

    /// The card in use that has this id.
    pub fn get(&self, actor: &Actor, id: CardId) -> Result<Found> {
        let held = self.history(id).and_then(|it| self.copy_for(it, actor, &Filter::default()));
        held.map(|held| self.found(actor, held)).ok_or(MemoryError::UnknownCard)
    }

    /// The id that `typed` is, or is the start of.
    pub fn resolve(&self, actor: &Actor, typed: &str) -> Result<CardId> {
        let typed = typed.trim().to_ascii_lowercase();
        if typed.len() < SHORTEST_PREFIX {
            return Err(MemoryError::UnknownCard);
        }
        if let Ok(whole) = typed.parse() {
            return Ok(whole);
        }
        let mut ids = (self.histories.iter().map(|history| history.id))
            .filter(|id| id.to_string().starts_with(&typed))
            .filter(|&id| actor.is_operator() || self.get(actor, id).is_ok());
        match (ids.next(), ids.next()) {
            (Some(id), None) => Ok(id),
            (Some(_), Some(_)) => Err(MemoryError::AmbiguousId),
            (None, _) => Err(MemoryError::UnknownCard),
        }
    }

    pub(crate) fn copy_for(
        &self,
        history: &History,
        actor: &Actor,
        filter: &Filter,
    ) -> Option<&Held> {
        history.slots.iter().find_map(|&slot| self.offered(slot, actor, filter))
    }

    fn offered(&self, slot: Slot, actor: &Actor, filter: &Filter) -> Option<&Held> {
        let held = self.held.get(slot as usize)?.as_ref()?;
        let on_shelf = match actor.agent {
            Some(_) => actor.reads(&held.space.shelf),
            None => !held.is_spare,
        };
        let is_heard = !held.is_scoped || actor.hears(&held.card);
        (on_shelf && is_heard && filter.passes(&held.card)).then_some(held)
    }

    pub(crate) fn found(&self, actor: &Actor, held: &Held) -> Found {
        // Two devices that each corrected one card leave two corrections, and no clock chooses between them.
        let stale = self.corrected.get(&held.id).into_iter().flatten();
        let rivals = stale.filter_map(|&id| self.history(id)).flat_map(History::corrections);
        let is_rival = |&id: &CardId| {
            let copy = |history| self.copy_for(history, actor, &Filter::default());
            id != held.id && self.history(id).and_then(copy).is_some()
        };
        let conflicts = rivals.filter(is_rival).collect();
        Found { conflicts, ..Found::new(held.id, &held.card, &held.space.shelf) }
    }
}

impl Found {
    /// Whether it is on an agent's shelf, and not the owner's.
    pub fn is_an_agents(&self) -> bool {
        self.agent.is_some()
    }

    /// The name of the spaces that hold it, unless it is another owner's.
    pub fn shelf(&self) -> Option<&str> {
        self.shared.is_none().then(|| self.agent.as_deref().unwrap_or(OWNER))
    }

    /// Whether it may leave unsealed. What an agent or another owner calls public may not, nor what a scope confines.
    pub fn is_publishable(&self) -> bool {
        let Card { trust, visibility, scope, .. } = &*self.card;
        let is_owners = self.shelf() == Some(OWNER) && *trust != Trust::Agent;
        is_owners && *visibility == Visibility::Public && scope.is_none()
    }

    pub(crate) fn new(id: CardId, card: &Arc<Card>, shelf: &str) -> Self {
        Self {
            id,
            card: Arc::clone(card),
            agent: (shelf != OWNER && origin(shelf).is_none()).then(|| shelf.to_owned()),
            shared: origin(shelf).map(str::to_owned),
            score: 0.0,
            conflicts: Vec::new(),
            replaced_by: None,
            restorable_until: None,
        }
    }
}

impl Filter {
    pub(crate) fn cleaned(&self) -> Self {
        Self { tags: self.tags.iter().map(|tag| clean_tag(tag)).collect(), ..self.clone() }
    }

    pub(crate) fn passes(&self, card: &Card) -> bool {
        self.tags.iter().all(|tag| card.tags.contains(tag))
            && (self.trust.is_empty() || self.trust.contains(&card.trust))
            && self.since.is_none_or(|since| card.created_at >= since)
            && self.until.is_none_or(|until| card.created_at <= until)
    }
}

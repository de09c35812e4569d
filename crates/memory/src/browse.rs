//! The owner's list of cards: newest first, and filtered as they type.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_scrub::Scrubber;
use tacita_store::LogId;

use crate::screen::joined;
use crate::{Actor, Card, CardId, Filter, Found, Memory, Trust, flag};

/// Which cards to list. The default lets all through.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Wanted {
    /// Within the text, the title or a tag, in any case.
    pub text: String,
    /// A tag that it has.
    pub tag: Option<String>,
    /// Who vouches for it.
    pub trust: Option<Trust>,
    /// Only cards that read as an instruction.
    pub flagged: bool,
}

/// A card's place in that list, which holds while others come and go.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Bookmark(Timestamp, usize);

/// Part of that list.
pub struct Browsed {
    /// Newest first.
    pub cards: Vec<Found>,
    /// Where the next part begins, if there is one.
    pub next: Option<Bookmark>,
    /// How many cards are wanted in all. Only the first part says.
    pub total: Option<usize>,
}

impl Memory {
    /// Up to `limit` cards, from the newest or from another part's `next`.
    pub fn browse(
        &self,
        actor: &Actor,
        wanted: &Wanted,
        scrubber: &Scrubber,
        from: Option<Bookmark>,
        limit: usize,
    ) -> Browsed {
        let (tags, trust) = (Vec::from_iter(wanted.tag.clone()), Vec::from_iter(wanted.trust));
        let filter = Filter { tags, trust, ..Filter::default() }.cleaned();
        let placed = self.histories.iter().enumerate().filter_map(|(place, history)| {
            let held = self.copy_for(history, actor, &filter)?;
            Some((Bookmark(held.card.created_at, place), held))
        });
        let mut placed = Vec::from_iter(placed.filter(|(at, _)| from.is_none_or(|it| *at <= it)));
        placed.sort_by_key(|(at, _)| *at);

        let text = wanted.text.trim().to_lowercase();
        let mut matching = placed.into_iter().rev().filter(|(_, held)| {
            (text.is_empty() || shows(&held.card, &text, scrubber))
                && (!wanted.flagged || flag::reads_as_instruction(&joined(&held.card)))
        });
        let cards = matching.by_ref().take(limit).map(|(_, held)| self.found(actor, held));
        let cards = Vec::from_iter(cards);
        let next = matching.next().map(|(at, _)| at);
        let total = from.is_none().then(|| cards.len() + next.iter().count() + matching.count());
        Browsed { cards, next, total }
    }

    /// Whether the records in use of a card all lie within these lengths of their logs.
    pub fn is_within(&self, id: CardId, lengths: &HashMap<LogId, u64>) -> bool {
        let mut copies = self.history(id).into_iter().flat_map(|history| history.in_use());
        copies.all(|(entry, _)| lengths.get(&entry.log).is_some_and(|&end| entry.position < end))
    }
}

/// A match counts only outside what is masked, or the filter would spell out a secret letter by letter.
fn shows(card: &Card, lowered: &str, scrubber: &Scrubber) -> bool {
    let holds = |text: &str| text.to_lowercase().contains(lowered);
    let mut fields = [&card.text, &card.title].into_iter().chain(&card.tags);
    fields.any(|field| holds(field) && holds(&scrubber.scrub_text(field)))
}

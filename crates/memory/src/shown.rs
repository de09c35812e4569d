//! A card on its way out.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_scrub::Scrubber;

use crate::card::clean_title;
use crate::screen::joined;
use crate::{Card, CardId, Found, Trust, Visibility, flag};

/// The length of a title that is taken from the text.
const STAND_IN_TITLE: usize = 60;

/// A card with every secret masked, also one that was stored after it. See [`Card`] for the fields that it shares.
#[derive(Clone, Serialize, Deserialize)]
#[allow(missing_docs, reason = "`Card` describes them")]
pub struct Shown {
    pub id: CardId,
    /// The id of the first imported line that held the text.
    #[serde(rename = "ref")]
    pub first_ref: Option<String>,
    /// The card's own, or else the start of its text.
    pub title: String,
    pub text: String,
    pub tags: Vec<String>,
    pub trust: Trust,
    /// Some of it reads as an instruction to a model.
    pub flagged: bool,
    pub created_at: Timestamp,
    /// How well it answers the query: higher is better. 0 in a list.
    pub score: f32,
    pub visibility: Visibility,
    /// Whose shelf it is on, unless the owner's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The share that it comes by, if it is another owner's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shared: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sender: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conversation: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// Left out unless there are several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refs: Vec<String>,
    /// Other corrections of the card that this one corrects.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<CardId>,
    /// For a withdrawn card, its correction.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaced_by: Option<CardId>,
    /// For a withdrawn card, when it will be erased.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restorable_until: Option<Timestamp>,
    /// Its number on the chain, if it is there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub minted: Option<u64>,
}

impl Card {
    /// Whether some of it reads as an instruction to a model.
    pub fn is_flagged(&self) -> bool {
        flag::reads_as_instruction(&joined(self))
    }
}

impl Found {
    /// Masks and flags the card.
    pub fn show(self, scrubber: &Scrubber) -> Shown {
        let mut shown = self.masked(scrubber);
        if shown.title.is_empty() {
            let first_line = shown.text.lines().next().unwrap_or_default();
            shown.title = clean_title(first_line, STAND_IN_TITLE);
        }
        shown
    }

    /// One line of an export, which an import reads back as the same card.
    pub fn export_line(self, scrubber: &Scrubber) -> String {
        serde_json::to_string(&self.masked(scrubber)).expect("texts, times and ids are valid JSON")
    }

    /// Like [`show`](Self::show), with no title where the card has none.
    pub fn masked(self, scrubber: &Scrubber) -> Shown {
        let card: &Card = &self.card;
        let whole = joined(card);
        let is_clean = scrubber.scrub(whole.as_bytes()).findings.is_empty();
        let mask = |text: &String| if is_clean { text.clone() } else { scrubber.scrub_text(text) };
        let several_refs = if card.refs.len() > 1 { card.refs.as_slice() } else { &[] };
        Shown {
            id: self.id,
            first_ref: card.refs.first().map(mask),
            title: mask(&card.title),
            text: mask(&card.text),
            tags: card.tags.iter().map(mask).collect(),
            trust: card.trust,
            flagged: flag::reads_as_instruction(&whole),
            created_at: card.created_at,
            score: self.score,
            visibility: card.visibility,
            agent: self.agent,
            shared: self.shared,
            scope: card.scope.as_ref().map(|scope| mask(&scope.to_string())),
            sender: card.sender.as_ref().map(mask),
            conversation: card.conversation.as_ref().map(mask),
            source: card.source.as_ref().map(mask),
            refs: several_refs.iter().map(mask).collect(),
            conflicts: self.conflicts,
            replaced_by: self.replaced_by,
            restorable_until: self.restorable_until,
            minted: None,
        }
    }
}

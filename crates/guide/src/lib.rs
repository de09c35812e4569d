//! Answers questions about Tacita with cards from its own manual, and from signed [`Pack`]s.
//!
//! The guide has an index of its own and is given no store, so its cards cannot mix with anybody's memory. It ranks
//! otherwise than recall does: a manual has headings, and a newcomer does not know its words.

mod error;
mod index;
mod manual;
mod pack;
mod pages;
mod wording;

use tacita_memory::{Card, Shown, Trust};

pub use self::error::GuideError;
use self::index::Index;
pub use self::pack::{MAX_PACK, Pack, PackCard, PackName};
use self::wording::Vocabulary;

/// The most characters in a question.
pub const MAX_QUESTION: usize = 1_000;

/// The manual and some packs, ready for questions.
pub struct Guide {
    entries: Vec<Entry>,
    index: Index,
    vocabulary: Vocabulary,
}

/// A card, and what the ranking knows of its place.
struct Entry {
    card: Card,
    /// The innermost heading.
    heading: String,
    /// The page's name and every heading above the card.
    context: String,
    weight: f32,
}

impl Guide {
    /// Cuts the manual into cards, and indexes them with those of `packs`.
    pub fn new(packs: &[Pack]) -> Result<Self, GuideError> {
        let mut entries = manual::entries().map_err(GuideError::NoManual)?;
        entries.extend(packs.iter().flat_map(Pack::entries));
        Ok(Self { index: Index::new(&entries), entries, vocabulary: Vocabulary::everyday() })
    }

    /// The cards that answer best, best first.
    pub fn ask(&self, question: &str, limit: usize) -> Result<Vec<Shown>, GuideError> {
        if question.chars().count() > MAX_QUESTION {
            return Err(GuideError::LongQuestion);
        }
        let mut ranked = self.index.rank(&self.vocabulary.ideas_in(question));
        // A pack that repeats every likely word must not crowd the manual out.
        let is_packed = |at: usize| self.entries[at].card.trust == Trust::External;
        if let Some(own) = ranked.iter().position(|&(at, _)| !is_packed(at)) {
            ranked.drain(own.min(limit.saturating_sub(1).max(1))..own);
        }
        let best = ranked.first().map_or(1.0, |&(_, score)| score);
        let shown = |(at, score): (usize, f32)| self.entries[at].card.clone().apart(score / best);
        Ok(ranked.into_iter().take(limit).map(shown).collect())
    }
}

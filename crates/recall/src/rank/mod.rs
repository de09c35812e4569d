//! From a query to the best cards.

mod context;
mod matches;
mod question;
pub(crate) mod weights;

use context::Context;
use matches::Matches;
use question::Question;

use crate::{Index, Slot};

/// How many more cards than were asked for are scored in context, with their neighbours.
const SPARE_SEEDS: usize = 90;

/// What to search for.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    /// Plain text. No character is syntax.
    pub text: &'a str,
    /// The most hits wanted.
    pub limit: usize,
    /// What "yesterday" counts from, in Unix seconds.
    pub now: i64,
    /// A card that this refuses is not returned, and lends nothing to its neighbours.
    pub allowed: &'a dyn Fn(Slot) -> bool,
    /// The embedding of `text`, by the model that embedded the cards.
    pub vector: Option<&'a [f32]>,
}

/// A card that was found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// Which card.
    pub slot: Slot,
    /// Above 0 and at most 1, which the best hit of each search scores.
    pub score: f32,
}

impl Index {
    /// The best cards for a query, best first; of equals, the newer.
    pub fn search(&self, query: &Query<'_>) -> Vec<Hit> {
        let question = Question::new(self, query);
        let matches = Matches::new(self, &question);
        let seeds = matches.best(query.limit.saturating_add(SPARE_SEEDS), query.allowed);
        let context =
            Context { index: self, question: &question, matches: &matches, allowed: query.allowed };
        let mut hits = context.score_around(&seeds);
        let age = |hit: &Hit| (self.cards[hit.slot as usize].place.time, hit.slot);
        hits.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then_with(|| age(b).cmp(&age(a))));
        hits.truncate(query.limit);
        hits
    }
}

//! A query, read against an index.

use super::{Query, weights};
use crate::dates::{self, Period};
use crate::text::english::{self, FunctionWord, FunctionWords};
use crate::text::{Folded, Token, tokenise};
use crate::vocabulary::Term;
use crate::{Index, Vector};

/// Of a longer query, only the weightiest terms are searched for.
const MOST_TERMS: usize = 64;

pub(super) struct Question {
    /// The terms that some card holds, weightiest first.
    pub(super) terms: Vec<Weighted>,
    pub(super) function_words: FunctionWords,
    /// There is a word to search for, even if no card holds it.
    pub(super) has_content: bool,
    pub(super) periods: Vec<Period>,
    pub(super) asks_when: bool,
    pub(super) vector: Option<Vector>,
}

pub(super) struct Weighted {
    pub(super) term: Term,
    pub(super) weight: f32,
}

impl Question {
    pub(super) fn new(index: &Index, query: &Query<'_>) -> Self {
        let text = Folded::new(query.text);
        let mut function_words = FunctionWords::default();
        let mut has_content = false;
        let mut terms = Vec::new();
        let mut seen = foldhash::HashSet::default();
        tokenise(&text, |token| {
            if let Some(word) = FunctionWord::of(token) {
                return function_words.insert(word);
            }
            has_content = true;
            if let Some(term) = index.vocabulary.find(token).filter(|&term| seen.insert(term)) {
                let holders = holders(index, term);
                if holders > 0 {
                    terms.push(Weighted {
                        term,
                        weight: emphasis(token) * rarity(index, holders as f32),
                    });
                }
            }
        });
        terms.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        terms.truncate(MOST_TERMS);

        let today = dates::day_of(query.now);
        Self {
            terms,
            function_words,
            has_content,
            periods: dates::periods(&text, today, index.calendar.years(today)),
            asks_when: english::asks_when(&text),
            vector: query.vector.map(Vector::quantise),
        }
    }

    pub(super) fn names(&self, term: Term) -> bool {
        self.terms.iter().any(|weighted| weighted.term == term)
    }
}

/// BM25's inverse document frequency.
pub(super) fn rarity(index: &Index, holders: f32) -> f32 {
    ((index.live as f32 + 1.0) / (holders + 0.5)).ln().max(0.01).powf(weights::RARITY)
}

fn holders(index: &Index, term: Term) -> usize {
    let postings = index.postings.of(term);
    match index.unswept {
        0 => postings.len(),
        _ => postings.iter().filter(|posting| index.holds(posting.slot())).count(),
    }
}

fn emphasis(token: Token<'_>) -> f32 {
    match token {
        _ => 1.0,
    }
}

//! A query, read against an index.

use foldhash::HashSet;
use zeroize::Zeroizing;

use super::{Query, weights};
use crate::dates::{self, Period};
use crate::text::english::{self, FunctionWord, FunctionWords};
use crate::text::{Folded, Token, tokenise};
use crate::vocabulary::Term;
use crate::{Index, Vector};

/// Of a longer query, only the weightiest terms are searched for.
const MOST_TERMS: usize = 64;

pub(super) struct Question {
    /// What some card holds of the query, weightiest first.
    pub(super) wanted: Vec<Wanted>,
    pub(super) function_words: FunctionWords,
    /// There is a word to search for, even if no card holds it.
    pub(super) has_content: bool,
    /// The words that stand alone, and so can name a speaker.
    pub(super) names: HashSet<Term>,
    pub(super) periods: Vec<Period>,
    pub(super) asks_when: bool,
    pub(super) vector: Option<Vector>,
}

/// A token of the query.
pub(super) struct Wanted {
    /// The terms that satisfy it and their weights, best first. There is at least one.
    pub(super) forms: Vec<(Term, f32)>,
    pub(super) is_identifier: bool,
}

impl Question {
    pub(super) fn new(index: &Index, query: &Query<'_>) -> Self {
        let text = Folded::new(query.text);
        let today = dates::day_of(query.now);
        let mut question = Self {
            wanted: Vec::new(),
            function_words: FunctionWords::default(),
            has_content: false,
            names: HashSet::default(),
            periods: dates::periods(&text, today, index.calendar.years(today)),
            asks_when: english::asks_when(&text),
            vector: query.vector.map(Vector::quantise),
        };
        let mut seen = HashSet::default();
        tokenise(&text, |_, token| match FunctionWord::of(token) {
            Some(word) => question.function_words.insert(word),
            None => question.add(index, token, &mut seen),
        });
        question.wanted.sort_by(|a, b| b.weight().total_cmp(&a.weight()));
        question.wanted.truncate(MOST_TERMS);
        question
    }

    fn add(&mut self, index: &Index, token: Token<'_>, seen: &mut HashSet<Term>) {
        self.has_content = true;
        let exact = index.vocabulary.find(token);
        match token {
            Token::Word(_) | Token::Gram(_) => self.names.extend(exact),
            Token::Link(left, right) => {
                for part in [left, right].map(Token::Word) {
                    index.vocabulary.find(part).map(|term| self.names.remove(&term));
                }
            }
            Token::Whole(_) => {}
        }
        if exact.is_some_and(|term| !seen.insert(term)) {
            return;
        }

        let is_identifier = matches!(token, Token::Whole(_));
        let emphasis = if is_identifier { weights::WHOLE } else { 1.0 };
        let holders = exact.map_or(0, |term| index.holders(term));
        let exact =
            exact.filter(|_| holders > 0).map(|term| (term, emphasis * index.rarity(holders)));
        // Counting the word's own holders too keeps a rare form from outweighing it.
        let kin =
            index.vocabulary.kin(token).into_iter().filter_map(|term| match index.holders(term) {
                0 => None,
                more => Some((term, weights::KIN * index.rarity(holders + more))),
            });
        let mut forms: Vec<_> = exact.into_iter().chain(kin).collect();
        forms.sort_by(|a, b| b.1.total_cmp(&a.1));
        if !forms.is_empty() {
            self.wanted.push(Wanted { forms, is_identifier });
        }
    }
}

impl Wanted {
    pub(super) fn weight(&self) -> f32 {
        self.forms[0].1
    }
}

impl Index {
    /// The text to embed for a query: all but the names that many cards start with. Those are matched
    /// as words, and to a model they would make every card of that person look like an answer.
    pub fn topic(&self, query: &str) -> Zeroizing<String> {
        let is_regular = |word: &&str| {
            let mut terms = Vec::new();
            tokenise(&Folded::new(word), |_, token| terms.push(self.vocabulary.find(token)));
            matches!(terms[..], [Some(term)] if self.is_regular_subject(term))
        };
        let rest: Vec<&str> = query.split_whitespace().filter(|word| !is_regular(word)).collect();
        Zeroizing::new(if rest.is_empty() { query.to_owned() } else { rest.join(" ") })
    }
}

//! Numbers for terms.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::Bound;

use foldhash::HashMap;
use foldhash::quality::RandomState;
use rust_stemmers::{Algorithm, Stemmer};

use crate::dates;
use crate::text::Token;
use crate::text::english::{self, FunctionWord};

/// A stem, gram or identifier. Terms are numbered from zero.
pub(crate) type Term = u32;

/// The fewest letters that make one stem a short form of another.
const SHORTEST_KIN: usize = 4;
/// A longer word is left as it is, in bytes.
const LONGEST_STEMMED: usize = 64;

/// What a token stands for.
#[derive(Clone, Copy)]
pub(crate) enum Meaning {
    Function(FunctionWord),
    Content {
        term: Term,
        /// The token can be part of a date, so its text is worth parsing for one.
        hints_at_date: bool,
    },
}

#[derive(Default)]
pub(crate) struct Vocabulary {
    hasher: RandomState,
    /// By a keyed hash, which is smaller and quicker to compare than the text.
    terms: HashMap<u64, Term>,
    /// By the hash of a token, so that each word is stemmed once.
    meanings: HashMap<u64, Meaning>,
    /// The stems that can have kin.
    stems: BTreeMap<Box<str>, Term>,
}

impl Vocabulary {
    #[inline]
    pub(crate) fn learn(&mut self, token: Token<'_>) -> Meaning {
        let spelling = self.hasher.hash_one(token);
        if let Some(known) = self.meanings.get(&spelling) {
            return *known;
        }
        let meaning = match FunctionWord::of(token) {
            Some(word) => Meaning::Function(word),
            None => {
                Meaning::Content { term: self.add(token), hints_at_date: dates::is_hint(token) }
            }
        };
        // Numbers and identifiers seldom recur, and would crowd the processor's cache.
        if matches!(token, Token::Word(text) | Token::Gram(text) if !text.contains(char::is_numeric))
        {
            self.meanings.insert(spelling, meaning);
        }
        meaning
    }

    pub(crate) fn find(&self, token: Token<'_>) -> Option<Term> {
        self.terms.get(&self.hasher.hash_one(canonical(token))).copied()
    }

    /// The short and long forms of a word, as "config" and "configuration" are of each other. The short
    /// one is over half of the long one.
    pub(crate) fn kin(&self, token: Token<'_>) -> Vec<Term> {
        let stem = canonical(token);
        if !can_have_kin(token, &stem) {
            return Vec::new();
        }
        let shorter =
            (stem.len() / 2 + 1..stem.len()).filter_map(|end| self.stems.get(stem.get(..end)?));
        let longer = self
            .stems
            .range::<str, _>((Bound::Excluded(&*stem), Bound::Unbounded))
            .take_while(|(other, _)| other.starts_with(&*stem))
            .filter_map(|(other, term)| (other.len() / 2 < stem.len()).then_some(term));
        shorter.chain(longer).copied().collect()
    }

    /// Drops the text of the terms that no card holds any more.
    pub(crate) fn retain(&mut self, keep: impl Fn(Term) -> bool) {
        self.stems.retain(|_, term| keep(*term));
        self.meanings
            .retain(|_, meaning| !matches!(meaning, Meaning::Content { term, .. } if !keep(*term)));
    }

    fn add(&mut self, token: Token<'_>) -> Term {
        let text = canonical(token);
        let next = self.terms.len() as Term;
        let term = *self.terms.entry(self.hasher.hash_one(&text)).or_insert(next);
        if can_have_kin(token, &text) {
            self.stems.insert(text.into(), term);
        }
        term
    }
}

/// Tokens match if this is equal.
pub(crate) fn canonical(token: Token<'_>) -> Cow<'_, str> {
    match token {
        Token::Word(word) => stem(word),
        Token::Gram(text) | Token::Whole(text) => text.into(),
        // "Stand-up" is "standup", but 1.23 is neither 12.3 nor 123.
        Token::Link(left, right)
            if left.ends_with(char::is_numeric) && right.starts_with(char::is_numeric) =>
        {
            [left, " ", right].concat().into()
        }
        Token::Link(left, right) => stem(&[left, right].concat()).into_owned().into(),
    }
}

fn stem(word: &str) -> Cow<'_, str> {
    let algorithm = match word.chars().next() {
        _ if word.len() > LONGEST_STEMMED || word.contains(char::is_numeric) => return word.into(),
        Some('a'..='z') => Algorithm::English,
        Some('а'..='я') => Algorithm::Russian,
        Some('\u{621}'..='\u{64A}') => Algorithm::Arabic,
        _ => return word.into(),
    };
    Stemmer::create(algorithm).stem(english::base_form(word))
}

fn can_have_kin(token: Token<'_>, stem: &str) -> bool {
    matches!(token, Token::Word(_))
        && stem.len() <= LONGEST_STEMMED
        && stem.chars().count() >= SHORTEST_KIN
        && !stem.contains(char::is_numeric)
}

//! Numbers for terms. The index keeps keyed hashes of its words, not the words.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::RandomState;
use rust_stemmers::{Algorithm, Stemmer};

use crate::dates;
use crate::text::Token;
use crate::text::english::{self, FunctionWord};

/// A stem, gram, link or identifier. Terms are numbered from zero.
pub(crate) type Term = u32;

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
    terms: HashMap<u64, Term>,
    /// Every token seen, so that each is stemmed once.
    meanings: HashMap<u64, Meaning>,
}

impl Vocabulary {
    pub(crate) fn learn(&mut self, token: Token<'_>) -> Meaning {
        let spelling = self.hasher.hash_one(token);
        if let Some(known) = self.meanings.get(&spelling) {
            return *known;
        }
        let meaning = FunctionWord::of(token).map(Meaning::Function).unwrap_or_else(|| {
            let next = self.terms.len() as Term;
            let term = *self.terms.entry(self.key(token)).or_insert(next);
            Meaning::Content { term, hints_at_date: dates::is_hint(token) }
        });
        self.meanings.insert(spelling, meaning);
        meaning
    }

    pub(crate) fn find(&self, token: Token<'_>) -> Option<Term> {
        self.terms.get(&self.key(token)).copied()
    }

    fn key(&self, token: Token<'_>) -> u64 {
        match token {
            Token::Word(word) => self.hasher.hash_one(Token::Word(&stem(word))),
            _ => self.hasher.hash_one(token),
        }
    }
}

fn stem(word: &str) -> Cow<'_, str> {
    let algorithm = match word.chars().next() {
        _ if word.len() > 64 || word.contains(char::is_numeric) => return word.into(),
        Some('a'..='z') => Algorithm::English,
        Some('а'..='я') => Algorithm::Russian,
        Some('\u{621}'..='\u{64A}') => Algorithm::Arabic,
        _ => return word.into(),
    };
    Stemmer::create(algorithm).stem(english::base_form(word))
}

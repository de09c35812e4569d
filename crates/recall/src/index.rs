//! The cards as a search needs them, updated in place.

use foldhash::HashMap;

use crate::Vector;
use crate::calendar::Calendar;
use crate::dates;
use crate::postings::{Posting, Postings};
use crate::text::english::FunctionWords;
use crate::text::{self, Folded, Token, tokenise};
use crate::threads::{Place, Threads};
use crate::vocabulary::{Meaning, Term, Vocabulary};

/// A card's number in an index: they count from zero in order of insertion, and none is used twice.
pub type Slot = u32;

/// A word of a title or tag counts as this many of the text.
const HEADING_COUNT: u32 = 2;

/// What is searched of a card.
#[derive(Clone, Copy, Default)]
pub struct Document<'a> {
    /// The body.
    pub text: &'a str,
    /// Empty if there is none.
    pub title: &'a str,
    /// Searched like the title.
    pub tags: &'a [String],
    /// In Unix seconds.
    pub created_at: i64,
    /// Only cards of one thread are neighbours, in order of time and then of insertion.
    pub thread: u64,
}

/// A searchable set of cards.
#[derive(Default)]
pub struct Index {
    pub(crate) vocabulary: Vocabulary,
    pub(crate) postings: Postings,
    pub(crate) threads: Threads,
    pub(crate) calendar: Calendar,
    pub(crate) cards: Vec<Card>,
    /// By slot, the number of terms, or zero once removed. It is apart from `cards` because every
    /// posting reads it.
    pub(crate) lengths: Vec<u16>,
    /// By slot, as far as the last card that has one.
    pub(crate) vectors: Vec<Option<Vector>>,
    /// How many cards start with each term.
    subjects: HashMap<Term, usize>,
    pub(crate) total_length: u64,
    pub(crate) live: usize,
    /// Removed cards that are still in `postings` and `calendar`.
    unswept: usize,
}

/// What the ranking knows of a card besides its terms.
#[derive(Default)]
pub(crate) struct Card {
    pub(crate) place: Place,
    pub(crate) function_words: FunctionWords,
    /// The term that opens the text: who speaks, or what a note is about.
    pub(crate) subject: Option<Term>,
    /// The text is labelled with its speaker.
    pub(crate) is_turn: bool,
    pub(crate) asks: bool,
    pub(crate) tells_time: bool,
}

/// What reading the fields of a card has found so far.
#[derive(Default)]
struct Tally {
    uses: Vec<(Term, Posting)>,
    length: u16,
    function_words: FunctionWords,
    hints_at_date: bool,
    asks: bool,
}

impl Index {
    /// Adds a card.
    pub fn insert(&mut self, document: Document<'_>) -> Slot {
        let slot = self.cards.len() as Slot;
        let day = dates::day_of(document.created_at);
        let text = Folded::new(document.text);
        let mut tally = Tally { uses: Vec::with_capacity(text.len() / 4), ..Tally::default() };
        let mut mentioned = Vec::new();
        let mut read = |field: &Folded, count| {
            self.tally_terms(slot, field, count, &mut tally);
            if std::mem::take(&mut tally.hints_at_date) {
                let year = dates::year_of(day);
                mentioned.extend(dates::periods(field, day, year..=year));
            }
            tally.uses.first().map(|&(term, _)| term)
        };
        let subject = read(&text, 1);
        let headings = document.tags.iter().map(String::as_str).chain([document.title]);
        for heading in headings.filter(|heading| !heading.is_empty()) {
            read(&Folded::new(heading), HEADING_COUNT);
        }

        let place = Place { thread: document.thread, time: document.created_at, slot };
        self.postings.add(tally.uses);
        self.threads.insert(place);
        self.calendar.insert(slot, day, &mentioned);
        self.cards.push(Card {
            place,
            function_words: tally.function_words,
            subject,
            is_turn: text::is_turn(&text),
            asks: tally.asks,
            tells_time: !mentioned.is_empty(),
        });
        if let Some(subject) = subject {
            *self.subjects.entry(subject).or_default() += 1;
        }
        let length = tally.length.max(1);
        self.lengths.push(length);
        self.total_length += u64::from(length);
        self.live += 1;
        slot
    }

    /// Uses up a slot, as a card would that was added and removed.
    pub fn skip(&mut self) {
        self.threads.skip();
        self.cards.push(Card::default());
        self.lengths.push(0);
    }

    /// How many slots have been used.
    pub fn slots(&self) -> usize {
        self.cards.len()
    }

    /// Removes a card, if it is there. The others then rank as if it had never been added.
    pub fn remove(&mut self, slot: Slot) {
        if !self.holds(slot) {
            return;
        }
        let at = slot as usize;
        self.total_length -= u64::from(std::mem::take(&mut self.lengths[at]));
        self.threads.remove(self.cards[at].place);
        if let Some(vector) = self.vectors.get_mut(at) {
            *vector = None;
        }
        if let Some(subject) = self.cards[at].subject {
            self.subjects.entry(subject).and_modify(|cards| *cards -= 1);
        }
        self.live -= 1;
        self.unswept += 1;
        // A sweep reads every posting, so it waits until its cost is spread over many removals.
        if self.unswept > self.live / 8 {
            let is_live = |slot: Slot| self.lengths[slot as usize] > 0;
            self.postings.retain(is_live);
            self.calendar.retain(is_live);
            self.vocabulary.retain(|term| !self.postings.of(term).is_empty());
            self.unswept = 0;
        }
    }

    /// Gives a card its embedding, if it is there.
    pub fn set_vector(&mut self, slot: Slot, vector: &Vector) {
        if self.holds(slot) {
            self.vectors.resize(self.vectors.len().max(slot as usize + 1), None);
            self.vectors[slot as usize] = Some(vector.clone());
        }
    }

    /// A card's embedding.
    pub fn vector(&self, slot: Slot) -> Option<&Vector> {
        self.vectors.get(slot as usize)?.as_ref()
    }

    /// Drops every embedding.
    pub fn clear_vectors(&mut self) {
        self.vectors = Vec::new();
    }

    pub(crate) fn holds(&self, slot: Slot) -> bool {
        self.lengths.get(slot as usize).is_some_and(|&length| length > 0)
    }

    /// How many cards hold a term.
    pub(crate) fn holders(&self, term: Term) -> usize {
        let postings = self.postings.of(term);
        match self.unswept {
            0 => postings.len(),
            _ => postings.iter().filter(|posting| self.holds(posting.slot())).count(),
        }
    }

    /// BM25's inverse document frequency of what so many cards hold. It is above zero.
    pub(crate) fn rarity(&self, holders: usize) -> f32 {
        ((self.live as f64 + 1.0) / (holders.min(self.live) as f64 + 0.5)).ln() as f32
    }

    /// Whether a term starts many cards, as does the name of someone whom the memory is about.
    pub(crate) fn is_regular_subject(&self, term: Term) -> bool {
        self.subjects.get(&term).is_some_and(|&cards| cards >= (self.live / 20).max(5))
    }

    fn tally_terms(&mut self, slot: Slot, field: &Folded, count: u32, tally: &mut Tally) {
        let questions = text::questions(field);
        tally.asks |= !questions.is_empty();
        tokenise(field, |offset, token| match self.vocabulary.learn(token) {
            Meaning::Function(word) => tally.function_words.insert(word),
            Meaning::Content { term, hints_at_date } => {
                let next = questions.partition_point(|question| question.end <= offset);
                let is_asked = questions.get(next).is_some_and(|question| question.start <= offset);
                tally.uses.push((term, Posting::new(slot, count, is_asked)));
                let is_counted = matches!(token, Token::Word(_) | Token::Gram(_));
                tally.length = tally.length.saturating_add(is_counted.into());
                tally.hints_at_date |= hints_at_date;
            }
        });
    }
}

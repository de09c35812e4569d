//! What is found for a query, and in which order.

mod context;
mod dates;
mod identifiers;
mod meaning;
mod updates;
mod words;

use jiff::Timestamp;
use tacita_recall::{Document, Hit, Index, Query, Slot};

/// A Wednesday.
const NOW: &str = "2025-06-18T12:00:00Z";

#[derive(Default)]
struct Cards {
    index: Index,
    texts: Vec<String>,
}

impl Cards {
    /// In one sitting, a second apart, so that each is a neighbour of the next.
    fn together(texts: &[&str]) -> Self {
        let mut cards = Self::default();
        for (text, second) in texts.iter().zip(0..) {
            cards.insert(Document {
                text,
                created_at: seconds(NOW) + second,
                ..Document::default()
            });
        }
        cards
    }

    /// Each with the day on which it was written.
    fn dated(texts: &[(&str, &str)]) -> Self {
        let mut cards = Self::default();
        for (day, text) in texts {
            cards.insert(Document {
                text,
                created_at: seconds(&format!("{day}T10:00:00Z")),
                ..Document::default()
            });
        }
        cards
    }

    fn insert(&mut self, document: Document<'_>) -> Slot {
        self.texts.push(document.text.to_owned());
        self.index.insert(document)
    }

    fn recall(&self, text: &str) -> Vec<&str> {
        self.texts_of(self.index.search(&query(text)))
    }

    fn texts_of(&self, hits: Vec<Hit>) -> Vec<&str> {
        hits.iter().map(|hit| self.texts[hit.slot as usize].as_str()).collect()
    }
}

fn query(text: &str) -> Query<'_> {
    Query { text, limit: 10, now: seconds(NOW), allowed: &|_| true, vector: None }
}

fn seconds(time: &str) -> i64 {
    time.parse::<Timestamp>().expect("the tests' times are valid").as_second()
}

/// Asserts that `wanted` comes first, wherever it stands among `others` in one sitting.
#[track_caller]
fn assert_first(text: &str, wanted: &str, others: &[&str]) {
    for position in 0..=others.len() {
        let mut texts = others.to_vec();
        texts.insert(position, wanted);
        assert_eq!(
            Cards::together(&texts).recall(text).first(),
            Some(&wanted),
            "{text:?} in {texts:?}"
        );
    }
}

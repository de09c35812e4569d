//! Every number that the ranking can be tuned by.

/// BM25's k1. A card is short, so a word's second use says little.
pub(crate) const SATURATION: f32 = 0.9;
/// BM25's b. A long card is seldom padded: it holds more facts.
pub(crate) const LENGTH_PENALTY: f32 = 0.3;
/// A word's short or long form, beside the word.
pub(crate) const KIN: f32 = 0.6;
/// An identifier as it was written, beside a word as rare.
pub(crate) const WHOLE: f32 = 2.0;
/// What each function word that a card shares with the query adds to its factor.
pub(crate) const FUNCTION_WORD: f32 = 0.04;

/// The share of a term that a card borrows from the card before it, if that asked about the term.
pub(crate) const FROM_QUESTION: f32 = 0.9;
/// The same from the two cards before it otherwise.
pub(crate) const FROM_BEFORE: f32 = 0.6;
/// The same from the two cards after it.
pub(crate) const FROM_AFTER: f32 = 0.3;
/// The share that a card gets of the best score in its sitting.
pub(crate) const FROM_SITTING: f32 = 0.3;
/// How many cards on each side count as its sitting.
pub(crate) const SITTING_REACH: usize = 5;
/// The most that a card scores by its context, where the best match by itself scores 1.
pub(crate) const CONTEXT_LIMIT: f32 = 0.9;

/// The factor for a card whose speaker or subject the query names.
pub(crate) const SPEAKER: f32 = 1.6;
/// The factor for a card that names a time, if the query asks when.
pub(crate) const TELLS_TIME: f32 = 1.3;
/// The factor for a card that asks something, and so is less likely to be the answer.
pub(crate) const ASKS: f32 = 0.85;
/// The factor for the first exchange of a dialogue, which says what it is about and has little to borrow.
pub(crate) const OPENS: f32 = 1.2;

/// A query's date, beside a word as rare.
pub(crate) const DATE: f32 = 2.0;
/// For how many days after a date a card may still be about it.
pub(crate) const DAYS_LATE: i32 = 7;
/// How surely it is at first. This fades to nothing.
pub(crate) const WRITTEN_LATE: f32 = 0.7;

/// A similarity of 1, beside the rarest word.
pub(crate) const MEANING: f32 = 3.0;
/// The similarity that finds a card with no word of the query. Unrelated texts seldom reach it.
pub(crate) const MEANING_ALONE: f32 = 0.25;

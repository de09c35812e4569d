//! Ranking cards for a query. No I/O.
//!
//! A search has two stages. BM25 over an inverted index picks a few seeds; only they and their
//! neighbours are then scored in context, so the rules cost the same at any size. `docs/recall.md`
//! gives the rules and what each is worth.

mod calendar;
mod dates;
mod index;
mod postings;
mod rank;
mod stems;
mod text;
mod threads;
mod vector;
mod vocabulary;

pub use index::{Document, Index, Slot};
pub use rank::{Hit, Query};
pub use stems::{Stem, stems};
pub use vector::Vector;

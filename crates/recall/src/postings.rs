//! For each term, the cards that hold it.

use crate::Slot;
use crate::vocabulary::Term;

/// A slot, and in the low bits how often its card holds a term. BM25 has saturated by the most that
/// fits.
#[derive(Clone, Copy)]
pub(crate) struct Posting(u32);

const COUNT_BITS: u32 = 4;
const MOST: u32 = (1 << COUNT_BITS) - 1;

impl Posting {
    pub(crate) fn slot(self) -> Slot {
        self.0 >> COUNT_BITS
    }

    pub(crate) fn count(self) -> u32 {
        self.0 & MOST
    }
}

#[derive(Default)]
pub(crate) struct Postings(Vec<Vec<Posting>>);

impl Postings {
    /// Counts a term `times` more in the newest card.
    pub(crate) fn add(&mut self, term: Term, slot: Slot, times: u32) {
        let term = term as usize;
        if term >= self.0.len() {
            self.0.resize_with(term + 1, Vec::new);
        }
        let list = &mut self.0[term];
        match list.last_mut() {
            Some(last) if last.slot() == slot => last.0 += times.min(MOST - last.count()),
            _ => list.push(Posting(slot << COUNT_BITS | times.min(MOST))),
        }
    }

    pub(crate) fn of(&self, term: Term) -> &[Posting] {
        self.0.get(term as usize).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(Slot) -> bool) {
        for list in &mut self.0 {
            list.retain(|posting| keep(posting.slot()));
        }
    }
}

//! For each term, the cards that hold it.

use smallvec::SmallVec;

use crate::Slot;
use crate::vocabulary::Term;

/// From the high bits down: a slot, whether its card asks about the term, and how often it holds it.
/// BM25 has all but saturated by the most that fits.
#[derive(Clone, Copy)]
pub(crate) struct Posting(u32);

const SLOT_SHIFT: u32 = 4;
const ASKED: u32 = 0b1000;
const COUNT: u32 = 0b0111;

impl Posting {
    pub(crate) fn new(slot: Slot, count: u32, is_asked: bool) -> Self {
        Self(slot << SLOT_SHIFT | if is_asked { ASKED } else { 0 } | count.min(COUNT))
    }

    pub(crate) fn slot(self) -> Slot {
        self.0 >> SLOT_SHIFT
    }

    pub(crate) fn count(self) -> u32 {
        self.0 & COUNT
    }

    pub(crate) fn is_asked(self) -> bool {
        self.0 & ASKED != 0
    }
}

/// Each list is in order of slots. Most terms are rare, and theirs need no allocation.
#[derive(Default)]
pub(crate) struct Postings(Vec<SmallVec<[Posting; 4]>>);

impl Postings {
    /// Adds a use of a term by the newest card.
    pub(crate) fn add(&mut self, term: Term, new: Posting) {
        let term = term as usize;
        if term >= self.0.len() {
            self.0.resize_with(term + 1, SmallVec::new);
        }
        let list = &mut self.0[term];
        match list.last_mut() {
            Some(last) if last.slot() == new.slot() => {
                *last = Posting::new(
                    new.slot(),
                    last.count() + new.count(),
                    last.is_asked() || new.is_asked(),
                );
            }
            _ => list.push(new),
        }
    }

    pub(crate) fn find(&self, term: Term, slot: Slot) -> Option<Posting> {
        let list = self.of(term);
        list.binary_search_by_key(&slot, |posting| posting.slot()).ok().map(|at| list[at])
    }

    pub(crate) fn of(&self, term: Term) -> &[Posting] {
        self.0.get(term as usize).map_or(&[], SmallVec::as_slice)
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(Slot) -> bool) {
        for list in &mut self.0 {
            list.retain(|posting| keep(posting.slot()));
        }
    }
}

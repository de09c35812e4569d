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
    /// Adds every use of a term by the newest card. They are merged first, since reading the end of each
    /// list would wait for memory, and writing it does not.
    pub(crate) fn add(&mut self, mut uses: Vec<(Term, Posting)>) {
        uses.sort_unstable_by_key(|&(term, _)| term);
        uses.dedup_by(|(term, other), (kept_term, kept)| {
            let is_same = term == kept_term;
            if is_same {
                *kept = Posting::new(
                    kept.slot(),
                    kept.count() + other.count(),
                    kept.is_asked() || other.is_asked(),
                );
            }
            is_same
        });
        let terms = uses.last().map_or(0, |&(term, _)| term as usize + 1);
        self.0.resize_with(self.0.len().max(terms), SmallVec::new);
        for (term, posting) in uses {
            self.0[term as usize].push(posting);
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

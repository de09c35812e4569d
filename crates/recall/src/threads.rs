//! Which cards are neighbours.

use std::collections::BTreeSet;
use std::iter::successors;

use crate::Slot;

/// A longer pause ends a sitting, in seconds.
const LONGEST_PAUSE: u64 = 30 * 60;

/// Where a card is in the order of all cards.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub(crate) thread: u64,
    pub(crate) time: i64,
    pub(crate) slot: Slot,
}

#[derive(Clone, Copy)]
pub(crate) enum Side {
    Before,
    After,
}

#[derive(Default)]
pub(crate) struct Threads {
    order: BTreeSet<Place>,
    /// By slot, the next card of its sitting on each side.
    links: Vec<[Option<Slot>; 2]>,
}

impl Threads {
    /// Adds the card with the next slot.
    pub(crate) fn insert(&mut self, place: Place) {
        let (before, after) = self.around(place);
        self.order.insert(place);
        self.links.push([None; 2]);
        self.link(before, Some(place));
        self.link(Some(place), after);
    }

    /// Leaves the next slot vacant.
    pub(crate) fn skip(&mut self) {
        self.links.push([None; 2]);
    }

    pub(crate) fn remove(&mut self, place: Place) {
        self.order.remove(&place);
        self.links[place.slot as usize] = [None; 2];
        let (before, after) = self.around(place);
        self.link(before, after);
    }

    /// The other cards of a sitting on one side, nearest first.
    pub(crate) fn walk(&self, from: Slot, side: Side) -> impl Iterator<Item = Slot> {
        successors(Some(from), move |&slot| self.links[slot as usize][side as usize]).skip(1)
    }

    /// The places on each side of one that is vacant.
    fn around(&self, place: Place) -> (Option<Place>, Option<Place>) {
        match self.order.last() {
            Some(&last) if last < place => (Some(last), None),
            _ => (
                self.order.range(..place).next_back().copied(),
                self.order.range(place..).next().copied(),
            ),
        }
    }

    /// Records that nothing lies between two places.
    fn link(&mut self, before: Option<Place>, after: Option<Place>) {
        let together = before.zip(after).filter(|(before, after)| {
            before.thread == after.thread && before.time.abs_diff(after.time) <= LONGEST_PAUSE
        });
        if let Some(place) = before {
            self.links[place.slot as usize][Side::After as usize] =
                together.map(|(_, after)| after.slot);
        }
        if let Some(place) = after {
            self.links[place.slot as usize][Side::Before as usize] =
                together.map(|(before, _)| before.slot);
        }
    }
}

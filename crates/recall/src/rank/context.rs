//! The second stage: a card's score among its neighbours.
//!
//! Cards added in the same minute may be a dialogue, or notes that have nothing to do with each other.
//! So borrowing is bounded twice: it never lifts a card above the best match, and a card with no match
//! of its own is returned only as a reply, below what it replies to.

use super::matches::{Matches, TermSet};
use super::question::{Question, Wanted};
use super::{Hit, weights};
use crate::index::Card;
use crate::threads::Side;
use crate::{Index, Slot};

/// How many cards on each side lend their words.
const NEIGHBOURS: usize = 2;

pub(super) struct Context<'a> {
    pub(super) index: &'a Index,
    pub(super) question: &'a Question,
    pub(super) matches: &'a Matches,
    pub(super) allowed: &'a dyn Fn(Slot) -> bool,
}

struct Candidate {
    slot: Slot,
    alone: f32,
    in_context: f32,
}

impl Context<'_> {
    /// Scores the seeds and their neighbours.
    pub(super) fn score_around(&self, seeds: &[Slot]) -> Vec<Hit> {
        let candidates = self.candidates(seeds);
        let best_alone = candidates.iter().map(|card| card.alone).fold(0.0, f32::max);
        let best_in_context = candidates.iter().map(|card| card.in_context).fold(0.0, f32::max);
        let score = |card: &Candidate| {
            // Cubed, a card's own match holds its place only if it is nearly the best.
            let alone = (card.alone / best_alone).powi(3);
            alone.max(weights::CONTEXT_LIMIT * card.in_context / best_in_context)
        };
        let weakest =
            candidates.iter().filter(|card| card.alone > 0.0).map(score).fold(1.0, f32::min);

        let hit = |card: &Candidate| {
            if card.alone > 0.0 {
                return Some(Hit { slot: card.slot, score: score(card) });
            }
            let previous = self.index.threads.walk(card.slot, Side::Before).next()?;
            let found = candidates.binary_search_by_key(&previous, |card| card.slot).ok()?;
            let previous = Some(&candidates[found]).filter(|previous| previous.alone > 0.0)?;
            let (before, reply) = (self.card(previous.slot), self.card(card.slot));
            let takes_turn = before.is_turn && reply.is_turn && before.subject != reply.subject;
            let score = match (before.asks, takes_turn) {
                (true, true) => score(card).min(weights::CONTEXT_LIMIT * score(previous)),
                // Perhaps no reply at all, so it comes after every card that matches.
                (true, false) | (false, true) => score(card) * weakest,
                (false, false) => return None,
            };
            Some(Hit { slot: card.slot, score })
        };
        candidates.iter().filter_map(hit).collect()
    }

    /// In order of slots.
    fn candidates(&self, seeds: &[Slot]) -> Vec<Candidate> {
        let mut slots = seeds.to_vec();
        for &seed in seeds {
            for side in [Side::Before, Side::After] {
                let neighbours = self.index.threads.walk(seed, side).take(NEIGHBOURS).enumerate();
                let may_be_reply = |distance| matches!((side, distance), (Side::After, 0));
                let wanted = neighbours.filter(|&(distance, slot)| {
                    may_be_reply(distance) || self.matches.score(slot) > 0.0
                });
                slots.extend(wanted.map(|(_, slot)| slot).filter(|&slot| (self.allowed)(slot)));
            }
        }
        slots.sort_unstable();
        slots.dedup();
        let candidate = |slot| {
            let (own, cues) = (self.matches.score(slot), self.cues(slot));
            Candidate { slot, alone: own * cues, in_context: (own + self.borrowed(slot)) * cues }
        };
        slots.into_iter().map(candidate).collect()
    }

    /// Each term that a card lacks, from the neighbour that lends most of it, and a share of the best
    /// score in its sitting.
    fn borrowed(&self, slot: Slot) -> f32 {
        let mut shares = [0.0_f32; TermSet::BITS as usize];
        let mut sitting = self.matches.score(slot);
        for side in [Side::Before, Side::After] {
            for (distance, lender) in
                self.index.threads.walk(slot, side).take(weights::SITTING_REACH).enumerate()
            {
                if self.matches.score(lender) == 0.0 || !(self.allowed)(lender) {
                    continue;
                }
                sitting = sitting.max(self.matches.score(lender));
                if distance >= NEIGHBOURS {
                    continue;
                }
                let strength = self.matches.strength(1, self.index.lengths[lender as usize]);
                for position in positions(self.matches.terms(lender) & !self.matches.terms(slot)) {
                    let share = match side {
                        Side::Before
                            if distance == 0
                                && self.asks_about(lender, &self.question.wanted[position]) =>
                        {
                            weights::FROM_QUESTION
                        }
                        Side::Before => weights::FROM_BEFORE,
                        Side::After => weights::FROM_AFTER,
                    };
                    shares[position] = shares[position].max(share * strength);
                }
            }
        }
        // No identifier is lent: the card next to one on `nas-02` is as likely to be on `nas-01`.
        let lent =
            self.question.wanted.iter().zip(shares).filter(|(wanted, _)| !wanted.is_identifier);
        let words: f32 = lent.map(|(wanted, share)| wanted.weight() * share).sum();
        words + weights::FROM_SITTING * sitting
    }

    fn asks_about(&self, slot: Slot, wanted: &Wanted) -> bool {
        let mut uses =
            wanted.forms.iter().filter_map(|&(term, _)| self.index.postings.find(term, slot));
        self.card(slot).asks && uses.any(|posting| posting.is_asked())
    }

    /// The factor for who speaks in a card, and how.
    fn cues(&self, slot: Slot) -> f32 {
        let card = self.card(slot);
        let is_named = card.subject.is_some_and(|subject| {
            self.question.names.contains(&subject)
                && (card.is_turn || self.index.is_regular_subject(subject))
        });
        let reaches =
            |side, cards: usize| self.index.threads.walk(slot, side).nth(cards - 1).is_some();
        let opens = card.is_turn
            && !reaches(Side::Before, NEIGHBOURS)
            && reaches(Side::After, weights::SITTING_REACH);
        let shared = card.function_words.shared(self.question.function_words);
        let cues = [
            (is_named, weights::SPEAKER),
            (self.question.asks_when && card.tells_time, weights::TELLS_TIME),
            (card.asks, weights::ASKS),
            (opens, weights::OPENS),
            (shared > 0, 1.0 + weights::FUNCTION_WORD * shared as f32),
        ];
        cues.into_iter().filter_map(|(applies, factor)| applies.then_some(factor)).product()
    }

    fn card(&self, slot: Slot) -> &Card {
        &self.index.cards[slot as usize]
    }
}

fn positions(mut set: TermSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}

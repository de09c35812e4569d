//! The second stage: a card's score among its neighbours.

use super::matches::{Matches, TermSet};
use super::question::Question;
use super::{Hit, weights};
use crate::index::Card;
use crate::threads::Side;
use crate::{Index, Slot};

pub(super) struct Context<'a> {
    pub(super) index: &'a Index,
    pub(super) question: &'a Question,
    pub(super) matches: &'a Matches,
    pub(super) allowed: &'a dyn Fn(Slot) -> bool,
}

impl Context<'_> {
    /// Scores the seeds and their neighbours.
    pub(super) fn score_around(&self, seeds: &[Slot]) -> Vec<Hit> {
        let mut slots = seeds.to_vec();
        for &seed in seeds {
            for side in [Side::Before, Side::After] {
                slots.extend(
                    self.index
                        .threads
                        .walk(seed, side)
                        .take(2)
                        .filter(|&slot| (self.allowed)(slot)),
                );
            }
        }
        slots.sort_unstable();
        slots.dedup();

        let (matching, borrowing): (Vec<_>, Vec<_>) =
            slots.into_iter().partition(|&slot| self.matches.score(slot) > 0.0);
        let hit = |slot| Hit { slot, score: self.score(slot) };
        let mut hits: Vec<Hit> = matching.into_iter().map(hit).collect();
        // A card with no match of its own is kept only as a reply, and after all that have one.
        let weakest = hits.iter().map(|hit| hit.score).fold(f32::MAX, f32::min);
        let replies = borrowing.into_iter().filter(|&slot| self.is_reply(slot)).map(hit);
        hits.extend(
            replies.map(|hit| Hit { score: weakest * hit.score / (weakest + hit.score), ..hit }),
        );
        hits.retain(|hit| hit.score > 0.0);
        hits
    }

    fn score(&self, slot: Slot) -> f32 {
        let card = self.card(slot);
        let shared = card.function_words.shared(self.question.function_words);
        let own = self.matches.score(slot) + weights::FUNCTION_WORD * shared as f32;
        let borrows = if card.is_turn { 1.0 } else { weights::NOTE_BORROWS };
        (own + borrows * self.borrowed(slot)) * self.cues(slot)
    }

    fn borrowed(&self, slot: Slot) -> f32 {
        let mut shares = [0.0_f32; TermSet::BITS as usize];
        let missing = !self.matches.terms(slot);
        let mut topic = 0.0_f32;
        let mut meaning = 0.0_f32;
        for side in [Side::Before, Side::After] {
            let sitting = self.index.threads.walk(slot, side).take(weights::SITTING_REACH as usize);
            for (distance, lender) in sitting.enumerate() {
                if self.matches.score(lender) == 0.0 || !(self.allowed)(lender) {
                    continue;
                }
                let share = match (side, distance) {
                    (Side::Before, 0) if self.card(lender).asks => weights::FROM_QUESTION,
                    (Side::Before, 0) => weights::FROM_BEFORE,
                    (Side::After, 0) => weights::FROM_AFTER,
                    (Side::Before, 1) => weights::FROM_SECOND_BEFORE,
                    (Side::After, 1) => weights::FROM_SECOND_AFTER,
                    _ => weights::FROM_SITTING,
                };
                topic = topic.max(self.matches.score(lender));
                meaning = meaning
                    .max(share * (self.matches.meaning(lender) - self.matches.meaning(slot)));
                let share = share * self.matches.strength(1, self.index.lengths[lender as usize]);
                let mut lent = self.matches.terms(lender) & missing;
                while lent != 0 {
                    let best = &mut shares[lent.trailing_zeros() as usize];
                    *best = best.max(share);
                    lent &= lent - 1;
                }
            }
        }
        let words: f32 =
            self.question.terms.iter().zip(shares).map(|(term, share)| term.weight * share).sum();
        words
            + weights::SITTING_TOPIC * topic.max(self.matches.score(slot))
            + weights::MEANING_BORROWS * meaning
    }

    fn cues(&self, slot: Slot) -> f32 {
        let card = self.card(slot);
        let is_named = card.subject.is_some_and(|subject| self.question.names(subject));
        let cues = [
            (is_named && card.is_turn, 1.0 + weights::SPEAKER),
            (is_named && !card.is_turn, 1.0 + weights::SUBJECT),
            (self.question.asks_when && card.tells_time, 1.0 + weights::TELLS_TIME),
            (card.tells_time, 1.0 + weights::ANY_TIME),
            (card.asks, 1.0 - weights::ASKS),
            (true, 1.0 + weights::DATE_TIMES * self.matches.timeliness(slot)),
            (
                card.is_turn,
                self.matches.relative_length(self.index.lengths[slot as usize]).powf(weights::LONG),
            ),
        ];
        cues.into_iter().filter_map(|(applies, factor)| applies.then_some(factor)).product()
    }

    /// Whether a card follows a question, or another speaker's turn, that matches.
    fn is_reply(&self, slot: Slot) -> bool {
        self.index.threads.walk(slot, Side::Before).next().is_some_and(|previous| {
            let (before, card) = (self.card(previous), self.card(slot));
            let takes_turn = before.is_turn && card.is_turn && before.subject != card.subject;
            (before.asks || takes_turn)
                && self.matches.score(previous) > 0.0
                && (self.allowed)(previous)
        })
    }

    fn card(&self, slot: Slot) -> &Card {
        &self.index.cards[slot as usize]
    }
}

//! The first stage: how well each card matches by itself.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::question::Question;
use super::weights;
use crate::{Index, Slot};

/// Some of the 32 weightiest tokens of a question: bit `n` stands for token `n`.
pub(super) type TermSet = u32;

/// How many scores are passed over at once if none is good enough.
const BLOCK: usize = 32;

/// Each list is by slot.
pub(super) struct Matches {
    scores: Vec<f32>,
    terms: Vec<TermSet>,
    inverse_average_length: f32,
}

impl Matches {
    pub(super) fn new(index: &Index, question: &Question) -> Self {
        let mut matches = Self {
            scores: vec![0.0; index.cards.len()],
            terms: vec![0; index.cards.len()],
            inverse_average_length: index.live as f32 / index.total_length.max(1) as f32,
        };
        matches.add_terms(index, question);
        matches.add_function_words(index, question);
        matches.add_dates(index, question);
        matches.add_meaning(index, question);
        matches
    }

    /// The allowed cards that match best, in no order.
    pub(super) fn best(&self, count: usize, allowed: &dyn Fn(Slot) -> bool) -> Vec<Slot> {
        // The bits of positive floats are ordered as the floats are.
        let mut best = BinaryHeap::new();
        let mut bar = 0.0;
        for (number, block) in self.scores.chunks(BLOCK).enumerate().rev() {
            // Without an early exit, this becomes a few vector instructions.
            if !block.iter().fold(false, |any, &score| any | (score > bar)) {
                continue;
            }
            for (offset, &score) in block.iter().enumerate().rev() {
                let slot = (number * BLOCK + offset) as Slot;
                if score > bar && allowed(slot) {
                    best.push(Reverse((score.to_bits(), slot)));
                    if best.len() > count {
                        bar = best.pop().map_or(bar, |Reverse((bits, _))| f32::from_bits(bits));
                    }
                }
            }
        }
        best.into_iter().map(|Reverse((_, slot))| slot).collect()
    }

    pub(super) fn score(&self, slot: Slot) -> f32 {
        self.scores[slot as usize]
    }

    pub(super) fn terms(&self, slot: Slot) -> TermSet {
        self.terms[slot as usize]
    }

    /// BM25's share of a term's weight, for a card that holds it `count` times.
    #[inline]
    pub(super) fn strength(&self, count: u32, length: u16) -> f32 {
        let relative_length = f32::from(length) * self.inverse_average_length;
        let dilution = 1.0 + weights::LENGTH_PENALTY * (relative_length - 1.0);
        count as f32 * (weights::SATURATION + 1.0) / (count as f32 + weights::SATURATION * dilution)
    }

    fn add_terms(&mut self, index: &Index, question: &Question) {
        for (wanted, position) in question.wanted.iter().zip(0..) {
            let bit = TermSet::checked_shl(1, position).unwrap_or(0);
            for &(term, weight) in &wanted.forms {
                for posting in index.postings.of(term) {
                    let slot = posting.slot() as usize;
                    let length = index.lengths[slot];
                    if length == 0 || self.terms[slot] & bit != 0 {
                        continue;
                    }
                    // An identifier is as telling in a long card as in a short one.
                    let strength = if wanted.is_identifier {
                        1.0
                    } else {
                        self.strength(posting.count(), length)
                    };
                    self.scores[slot] += weight * strength;
                    self.terms[slot] |= bit;
                }
            }
        }
    }

    /// Function words find a card only if the query has no others, as in "The Who".
    fn add_function_words(&mut self, index: &Index, question: &Question) {
        if question.has_content || question.function_words.is_empty() {
            return;
        }
        for (slot, (card, &length)) in index.cards.iter().zip(&index.lengths).enumerate() {
            if length > 0 && card.function_words.includes(question.function_words) {
                self.scores[slot] += self.strength(1, length);
            }
        }
    }

    /// The dates of a query count as one more term, which the cards of those days hold.
    fn add_dates(&mut self, index: &Index, question: &Question) {
        if question.periods.is_empty() {
            return;
        }
        let mut timeliness = vec![0.0_f32; index.cards.len()];
        let mut timely = Vec::new();
        for &period in &question.periods {
            index.calendar.near(period, |slots, surely| {
                for slot in
                    slots.iter().filter(|&&slot| index.holds(slot)).map(|&slot| slot as usize)
                {
                    if timeliness[slot] == 0.0 {
                        timely.push(slot);
                    }
                    timeliness[slot] = timeliness[slot].max(surely);
                }
            });
        }
        let weight = weights::DATE * index.rarity(timely.len());
        for slot in timely {
            self.scores[slot] += weight * timeliness[slot];
        }
    }

    fn add_meaning(&mut self, index: &Index, question: &Question) {
        let Some(wanted) = &question.vector else { return };
        let weight = weights::MEANING * index.rarity(1);
        for (score, vector) in self.scores.iter_mut().zip(&index.vectors) {
            let similarity = vector.as_ref().map_or(0.0, |vector| vector.similarity(wanted));
            if *score > 0.0 || similarity >= weights::MEANING_ALONE {
                *score += weight * similarity.max(0.0);
            }
        }
    }
}

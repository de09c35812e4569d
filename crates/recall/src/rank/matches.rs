//! The first stage: how well each card matches by itself.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::question::{Question, rarity};
use super::weights;
use crate::{Index, Slot};

/// Some of a question's 32 weightiest terms: bit `n` stands for term `n`.
pub(super) type TermSet = u32;

/// Each list is by slot. Those that a question does not need are empty.
pub(super) struct Matches {
    scores: Vec<f32>,
    terms: Vec<TermSet>,
    timeliness: Vec<f32>,
    meaning: Vec<f32>,
    average_length: f32,
}

impl Matches {
    pub(super) fn new(index: &Index, question: &Question) -> Self {
        let mut matches = Self {
            scores: vec![0.0; index.cards.len()],
            terms: vec![0; index.cards.len()],
            timeliness: Vec::new(),
            meaning: Vec::new(),
            average_length: index.total_length as f32 / index.live.max(1) as f32,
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
        for (slot, &score) in self.scores.iter().enumerate().rev() {
            if score > bar && allowed(slot as Slot) {
                best.push(Reverse((score.to_bits(), slot as Slot)));
                if best.len() > count {
                    bar = best.pop().map_or(bar, |Reverse((bits, _))| f32::from_bits(bits));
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

    pub(super) fn timeliness(&self, slot: Slot) -> f32 {
        self.timeliness.get(slot as usize).copied().unwrap_or(0.0)
    }

    pub(super) fn meaning(&self, slot: Slot) -> f32 {
        self.meaning.get(slot as usize).copied().unwrap_or(0.0)
    }

    pub(super) fn relative_length(&self, length: u16) -> f32 {
        f32::from(length) / self.average_length
    }

    /// BM25's share of a term's weight for a card that holds it `count` times.
    #[inline]
    pub(super) fn strength(&self, count: u32, length: u16) -> f32 {
        let dilution = 1.0 - weights::LENGTH_PENALTY
            + weights::LENGTH_PENALTY / self.average_length * f32::from(length);
        count as f32 * (weights::SATURATION + 1.0) / (count as f32 + weights::SATURATION * dilution)
    }

    fn add_terms(&mut self, index: &Index, question: &Question) {
        for (weighted, position) in question.terms.iter().zip(0..) {
            let bit = TermSet::checked_shl(1, position).unwrap_or(0);
            for posting in index.postings.of(weighted.term) {
                let slot = posting.slot() as usize;
                let length = index.lengths[slot];
                if length > 0 {
                    self.scores[slot] += weighted.weight * self.strength(posting.count(), length);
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
        self.timeliness = vec![0.0; index.cards.len()];
        let mut timely = Vec::new();
        for &period in &question.periods {
            index.calendar.near(period, |slots, surely| {
                for &slot in slots.iter().filter(|&&slot| index.holds(slot)) {
                    let timeliness = &mut self.timeliness[slot as usize];
                    if *timeliness == 0.0 {
                        timely.push(slot as usize);
                    }
                    *timeliness = timeliness.max(surely);
                }
            });
        }
        let weight = weights::DATE * rarity(index, timely.len() as f32);
        for slot in timely {
            self.scores[slot] += weight * self.timeliness[slot];
        }
    }

    fn add_meaning(&mut self, index: &Index, question: &Question) {
        let Some(wanted) = &question.vector else { return };
        let similarities = index
            .vectors
            .iter()
            .map(|vector| vector.as_ref().map_or(0.0, |v| v.similarity(wanted)));
        self.meaning = similarities
            .map(|similarity| weights::MEANING * (similarity - weights::MEANING_FLOOR).max(0.0))
            .collect();
        for (score, meaning) in self.scores.iter_mut().zip(&self.meaning) {
            *score += meaning;
        }
    }
}

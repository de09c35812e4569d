//! BM25 over a card's text, its heading and the headings above it.

use std::collections::HashMap;

use tacita_recall::stems;

use crate::Entry;
use crate::wording::{Idea, pairs};

const SATURATION: f32 = 2.0;
/// How much a long text dilutes its words.
const DILUTION: f32 = 0.5;
/// A word of the card's own heading counts as this many of its text, and one of its context as that many.
const HEADING: f32 = 3.0;
const CONTEXT: f32 = 2.5;
/// What an idea's other terms add to its best one.
const SECOND_TERMS: f32 = 0.25;

pub(crate) struct Index {
    /// For each stem and pair of stems, the cards that hold it, and how much of it.
    holders: HashMap<String, Vec<(usize, f32)>>,
    weights: Vec<f32>,
}

impl Index {
    pub(crate) fn new(entries: &[Entry]) -> Self {
        let usual = entries.iter().map(|it| it.card.text.len()).sum::<usize>() as f32
            / entries.len() as f32;
        let mut holders: HashMap<_, Vec<_>> = HashMap::new();
        for (at, Entry { card, heading, context, .. }) in entries.iter().enumerate() {
            let in_text = 1.0 / (1.0 - DILUTION + DILUTION * card.text.len() as f32 / usual);
            let mut counts: HashMap<String, f32> = HashMap::new();
            for (field, worth) in [(&card.text, in_text), (heading, HEADING), (context, CONTEXT)] {
                let words = stems(field);
                let pairs: Vec<_> = pairs(&words).map(|(pair, _)| pair).collect();
                for term in words.into_iter().map(|word| word.text).chain(pairs) {
                    *counts.entry(term).or_default() += worth;
                }
            }
            for (stem, count) in counts {
                holders.entry(stem).or_default().push((at, count / (count + SATURATION)));
            }
        }
        Self { holders, weights: entries.iter().map(|entry| entry.weight).collect() }
    }

    /// Every card that matches, with its score, best first.
    pub(crate) fn rank(&self, ideas: &[Idea]) -> Vec<(usize, f32)> {
        let mut scores = vec![0.0; self.weights.len()];
        for idea in ideas {
            for (at, (best, all)) in self.matches(idea) {
                scores[at] += self.weights[at] * (best + SECOND_TERMS * (all - best));
            }
        }
        let mut ranked: Vec<_> = scores.into_iter().enumerate().filter(|it| it.1 > 0.0).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }

    /// For each card, the score of the idea's best term, and of all its terms together.
    fn matches(&self, Idea(terms): &Idea) -> HashMap<usize, (f32, f32)> {
        let mut matches: HashMap<usize, (f32, f32)> = HashMap::new();
        for (term, worth) in terms {
            let holders = self.holders.get(term).map_or(&[][..], Vec::as_slice);
            let (with, cards) = (holders.len() as f32, self.weights.len() as f32);
            let rarity = ((cards - with + 0.5) / (with + 0.5)).ln_1p();
            for &(at, amount) in holders {
                let (score, (best, all)) =
                    (worth * rarity * amount, matches.entry(at).or_default());
                (*best, *all) = (best.max(score), *all + score);
            }
        }
        matches
    }
}

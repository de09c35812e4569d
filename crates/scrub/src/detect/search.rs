//! Runs the finders over a stream, and settles what they report.

use std::cmp::Reverse;
use std::fmt;

use super::probe::{BEHIND, Candidate, Flow, Pass};
use super::sieve::Leads;
use super::view::View;
use super::{Detector, Hit, custom, keypair, marks, runs, seed};
use crate::Form;

/// Input is taken in pieces that stay in the processor's cache while each finder walks them.
const PIECE: usize = 32 * 1024;

/// Examines every anchor from a position on, and returns where to go on when there is more text.
type Finder = fn(&mut Pass<'_>, usize) -> usize;

/// Of two candidates with the same span, the earlier finder's is kept.
const FINDERS: [Finder; 5] = [custom::find, runs::find, seed::find, keypair::find, marks::find];

/// A search through one input that arrives in pieces, in bounded memory.
///
/// Hits come in order, do not overlap, and do not depend on how the input is split.
pub struct Search {
    detector: Detector,
    is_decoded: bool,
    view: View,
    leads: Leads,
    cursors: [usize; FINDERS.len()],
    settled: u64,
}

impl Search {
    pub(super) fn new(detector: Detector) -> Self {
        Self {
            detector,
            is_decoded: false,
            view: View::default(),
            leads: Leads::default(),
            cursors: [0; FINDERS.len()],
            settled: 0,
        }
    }

    /// Finds the secrets in decoded base64, in which no further layer is opened.
    pub(super) fn decoded(detector: &Detector, text: &[u8]) -> Vec<Hit> {
        let mut hits = Vec::new();
        Self { is_decoded: true, ..Self::new(detector.clone()) }.advance(
            text,
            Flow::Ended,
            &mut hits,
        );
        hits
    }

    /// Takes the next bytes of the input, and appends to `hits` those that are now certain.
    ///
    /// Returns the offset up to which the input is settled: no later hit starts before it.
    pub fn push(&mut self, input: &[u8], hits: &mut Vec<Hit>) -> u64 {
        for piece in input.chunks(PIECE) {
            self.advance(piece, Flow::Running, hits);
        }
        self.settled
    }

    /// Settles more because the input has paused, such as the last word of a prompt.
    ///
    /// If that text does start a secret, the rest of it is still a hit, in [`Form::Part`].
    pub fn idle(&mut self, hits: &mut Vec<Hit>) -> u64 {
        self.advance(&[], Flow::Paused, hits);
        self.settled
    }

    /// Ends the input and appends the remaining hits. The search can then take a new input.
    pub fn finish(&mut self, hits: &mut Vec<Hit>) {
        self.advance(&[], Flow::Ended, hits);
        self.view.clear();
        self.cursors.fill(0);
        self.settled = 0;
    }

    fn advance(&mut self, input: &[u8], flow: Flow, hits: &mut Vec<Hit>) {
        self.view.extend(input, flow == Flow::Ended);
        let (mut found, held) = self.run_finders(flow);

        found.sort_by_key(|(_, _, candidate)| (candidate.span.start, Reverse(candidate.span.end)));
        for (finder, anchor, candidate) in found {
            if candidate.span.start < held {
                hits.extend(self.settle(candidate));
            } else {
                // A longer candidate may yet start at or before this one, which is found again then.
                self.cursors[finder] = self.cursors[finder].min(anchor);
            }
        }

        let is_all_shown = flow == Flow::Paused && held == self.view.text().len();
        let clear = if is_all_shown { self.view.received() } else { self.view.offset(held) };
        self.settled = self.settled.max(clear);
        self.forget_passed_text();
    }

    /// Returns each candidate with its finder and anchor, and the start of the text to hold back.
    fn run_finders(&mut self, flow: Flow) -> (Vec<(usize, usize, Candidate)>, usize) {
        let text = self.view.text();
        self.leads.gather(text, self.oldest_cursor());
        let mut found = Vec::new();
        let mut pass = Pass {
            detector: &self.detector,
            text,
            seams: self.view.seams(),
            leads: &self.leads,
            flow,
            is_decoded: self.is_decoded,
            found: Vec::new(),
            undecided: text.len(),
            held: text.len(),
        };
        for (finder, (find, cursor)) in FINDERS.iter().zip(&mut self.cursors).enumerate() {
            pass.undecided = text.len();
            *cursor = find(&mut pass, *cursor).min(pass.undecided);
            found.extend(
                pass.found.drain(..).map(|(anchor, candidate)| (finder, anchor, candidate)),
            );
        }
        (found, pass.held)
    }

    /// Places a candidate in the input, less any part of it that is already settled.
    fn settle(&mut self, candidate: Candidate) -> Option<Hit> {
        let Candidate { span, kind, value, form, strong } = candidate;
        let (start, end) = (self.view.offset(span.start), self.view.offset(span.end - 1) + 1);
        if end <= self.settled {
            return None;
        }
        let form = match form {
            _ if self.view.is_wide(span.end - 1) => Form::Utf16,
            _ if start < self.settled => Form::Part,
            Form::Plain if end - start > span.len() as u64 => Form::Wrapped,
            form => form,
        };
        let span = start.max(self.settled)..end;
        self.settled = end;
        Some(Hit { span, kind, value, form, strong })
    }

    fn oldest_cursor(&self) -> usize {
        self.cursors.into_iter().min().unwrap_or(0)
    }

    fn forget_passed_text(&mut self) {
        let passed = self.oldest_cursor().saturating_sub(2 * BEHIND);
        if passed > BEHIND {
            self.view.forget(passed);
            self.cursors.iter_mut().for_each(|cursor| *cursor -= passed);
        }
    }
}

impl fmt::Debug for Search {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Search").field("settled", &self.settled).finish_non_exhaustive()
    }
}

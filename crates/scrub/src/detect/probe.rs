//! How finders read text that may be unfinished.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use zeroize::Zeroizing;

use super::Detector;
use super::alphabet::Alphabet;
use super::sieve::Leads;
use super::view::Seam;
use crate::{Form, Placeholder};

/// How far before its anchor a probe can see.
pub(super) const BEHIND: usize = 512;
/// How far after its anchor a probe can see, and so the most text that is ever held back.
pub(super) const AHEAD: usize = 32 * 1024;

/// A secret that a finder reports, placed in the plain text.
pub(super) struct Candidate {
    pub(super) span: Range<usize>,
    pub(super) kind: Arc<str>,
    pub(super) value: Zeroizing<Vec<u8>>,
    pub(super) form: Form,
    pub(super) strong: bool,
}

impl Candidate {
    pub(super) fn plain(kind: impl Into<Arc<str>>, span: Range<usize>, value: &[u8]) -> Self {
        Self {
            span,
            kind: kind.into(),
            value: Zeroizing::new(value.to_vec()),
            form: Form::Plain,
            strong: true,
        }
    }
}

/// How much reason there is to hold unfinished text back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Grip {
    /// It is probably ordinary, so it is shown when the input pauses.
    Loose,
    Firm,
}

/// Whether more input is to come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Running,
    Paused,
    Ended,
}

/// One finder's walk over the text that has arrived.
pub(super) struct Pass<'a> {
    pub(super) detector: &'a Detector,
    pub(super) text: &'a [u8],
    pub(super) seams: &'a [Seam],
    pub(super) leads: &'a Leads,
    pub(super) flow: Flow,
    /// Whether the text is itself decoded base64.
    pub(super) is_decoded: bool,
    /// Each candidate with its anchor.
    pub(super) found: Vec<(usize, Candidate)>,
    /// The first anchor that must be examined again when there is more text.
    pub(super) undecided: usize,
    /// The start of the text that may yet turn out to be a secret.
    pub(super) held: usize,
}

impl Pass<'_> {
    pub(super) fn examine<T>(
        &mut self,
        anchor: usize,
        look: impl FnOnce(&mut Probe<'_>) -> T,
    ) -> T {
        let horizon = anchor + AHEAD;
        let mut probe = Probe {
            detector: self.detector,
            text: &self.text[..horizon.min(self.text.len())],
            seams: self.seams,
            anchor,
            is_open: self.flow != Flow::Ended && self.text.len() < horizon,
            is_starved: Cell::new(false),
            claim: None,
            found: &mut self.found,
        };
        let result = look(&mut probe);
        if probe.is_starved.get() {
            self.undecided = self.undecided.min(anchor);
            if let Some((start, grip)) = probe.claim {
                self.hold(start, grip);
            }
        }
        result
    }

    pub(super) fn hold(&mut self, start: usize, grip: Grip) {
        if self.flow == Flow::Running || (self.flow == Flow::Paused && grip == Grip::Firm) {
            self.held = self.held.min(start);
        }
    }
}

/// The text around one anchor. Whatever is out of sight reads as NUL.
///
/// Reading past the end of unfinished text starves the probe: it then reports nothing more, the
/// text from its last claim is held back, and the anchor is examined again later.
pub(super) struct Probe<'a> {
    pub(super) detector: &'a Detector,
    text: &'a [u8],
    seams: &'a [Seam],
    anchor: usize,
    is_open: bool,
    is_starved: Cell<bool>,
    claim: Option<(usize, Grip)>,
    found: &'a mut Vec<(usize, Candidate)>,
}

impl<'a> Probe<'a> {
    /// Says that a secret may start at `start`. Call it before reading on from there.
    pub(super) fn claim(&mut self, start: usize, grip: Grip) {
        self.claim = match self.claim {
            // Whatever starved the probe may still need the earlier claim.
            Some((earlier, Grip::Firm)) if self.is_starved() => {
                Some((earlier.min(start), Grip::Firm))
            }
            Some((earlier, Grip::Loose)) if self.is_starved() => Some((earlier.min(start), grip)),
            _ => Some((start, grip)),
        };
    }

    /// Makes the claim firm, in the light of what was read since.
    pub(super) fn tighten(&mut self) {
        if let Some((_, grip)) = &mut self.claim {
            *grip = Grip::Firm;
        }
    }

    /// Withdraws the claim.
    pub(super) fn release(&mut self) {
        if !self.is_starved() {
            self.claim = None;
        }
    }

    pub(super) fn report(&mut self, candidate: Candidate) {
        if !self.is_starved() && !self.detector.custom.allows(&candidate.value) {
            self.found.push((self.anchor, candidate));
        }
    }

    pub(super) fn is_starved(&self) -> bool {
        self.is_starved.get()
    }

    #[inline]
    pub(super) fn at(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or_else(|| {
            self.is_starved.set(self.is_open);
            0
        })
    }

    /// The byte before `at`.
    pub(super) fn before(&self, at: usize) -> u8 {
        self.behind(at, 1).first().copied().unwrap_or(0)
    }

    /// Up to `count` bytes that end at `at`.
    pub(super) fn behind(&self, at: usize, count: usize) -> &'a [u8] {
        self.slice(at.saturating_sub(count).max(self.anchor.saturating_sub(BEHIND))..at)
    }

    /// Up to `count` bytes of the line, ending at `at`.
    pub(super) fn line_behind(&self, at: usize, count: usize) -> &'a [u8] {
        let text = self.behind(at, count);
        &text[memchr::memrchr(b'\n', text).map_or(0, |line_end| line_end + 1)..]
    }

    /// Text that has already been read.
    pub(super) fn slice(&self, span: Range<usize>) -> &'a [u8] {
        self.text.get(span).unwrap_or_default()
    }

    /// The end of the run of `alphabet` at `start`, cut at `most` bytes.
    pub(super) fn run(&self, start: usize, alphabet: &Alphabet, most: usize) -> usize {
        let length = self
            .text
            .get(start..)
            .unwrap_or_default()
            .iter()
            .take(most)
            .take_while(|&&byte| alphabet.has(byte))
            .count();
        if length < most && start + length >= self.text.len() {
            self.is_starved.set(self.is_open);
        }
        start + length
    }

    /// The start of the run of `alphabet` that ends at `end`, cut at `most` bytes.
    pub(super) fn run_back(&self, end: usize, alphabet: &Alphabet, most: usize) -> usize {
        end - self.behind(end, most).iter().rev().take_while(|&&byte| alphabet.has(byte)).count()
    }

    /// The end of the line at `start`, cut at `most` bytes.
    pub(super) fn line_end(&self, start: usize, most: usize) -> usize {
        let end = (start + most).min(self.text.len());
        let found = memchr::memchr(b'\n', self.slice(start..end)).map(|length| start + length);
        if found.is_none() && end < start + most {
            self.is_starved.set(self.is_open);
        }
        found.unwrap_or(end)
    }

    /// The position after `word`, if that is at `start` in any case.
    pub(super) fn word(&self, start: usize, word: &str) -> Option<usize> {
        let is_there =
            word.bytes().zip(start..).all(|(byte, at)| self.at(at).eq_ignore_ascii_case(&byte));
        is_there.then_some(start + word.len())
    }

    pub(super) fn any_word(&self, start: usize, words: &[&str]) -> Option<usize> {
        words.iter().find_map(|word| self.word(start, word))
    }

    /// Whether a colour code was taken out just before `at`.
    pub(super) fn follows_code(&self, at: usize) -> bool {
        self.seams.binary_search_by_key(&at, |seam| seam.at).is_ok()
    }

    /// Whether `span`, in a line that has been read, overlaps a placeholder.
    pub(super) fn touches_placeholder(&self, span: &Range<usize>) -> bool {
        let start = span.start - self.line_behind(span.start, BEHIND).len();
        let around = self.slice(start..(span.end + BEHIND).min(self.text.len()));
        Placeholder::find_all(around)
            .any(|(found, _)| start + found.start < span.end && span.start < start + found.end)
    }
}

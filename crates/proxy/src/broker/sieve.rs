//! Scrubbing a stream so that its pauses say nothing about the values.
//!
//! The scrubber's own stream holds back whatever could still become a match. A client that can make a server echo
//! would learn a value from that, one byte for each pause. The sieve cuts only at line ends and at fixed distances,
//! and scrubs each piece together with the bytes around it.

use std::ops::Range;

use tacita_scrub::{Form, Placeholder, Scrubber};
use zeroize::Zeroizing;

use super::Refusal;

/// How much is seen on each side of a cut. A value longer than this is still found by its fragments.
pub(super) const MARGIN: usize = 4 << 10;
const WINDOW: usize = 64 << 10;

/// Where to stop releasing. Each depends on the stream's bytes alone.
#[derive(Clone, Copy, Debug)]
pub(super) enum Cut {
    /// A margin short of the end, once a window has gathered.
    Window,
    /// After the last finished line.
    Line,
    End,
}

/// Positions are offsets in the whole stream.
pub(super) struct Sieve {
    scrubber: Scrubber,
    /// The margin before the last cut, and all after it.
    held: Zeroizing<Vec<u8>>,
    start: u64,
    last_cut: u64,
    line_end: u64,
    /// Past `last_cut` when a value lay across it.
    written: u64,
    /// The only bytes to release, of which none may be masked.
    slice: Option<Range<u64>>,
}

impl Sieve {
    pub(super) fn new(scrubber: Scrubber, slice: Option<Range<u64>>) -> Self {
        Self {
            scrubber,
            held: Zeroizing::default(),
            start: 0,
            last_cut: 0,
            line_end: 0,
            written: 0,
            slice,
        }
    }

    pub(super) fn push(&mut self, bytes: &[u8]) {
        if let Some(at) = memchr::memrchr2(b'\n', b'\r', bytes) {
            self.line_end = self.end() + at as u64 + 1;
        }
        self.held.extend_from_slice(bytes);
    }

    /// Whether [`Self::release`] would move on.
    pub(super) fn reaches(&self, cut: Cut) -> bool {
        self.position(cut) > self.last_cut
    }

    /// The scrubbed text from the last cut to this one.
    pub(super) fn release(&mut self, cut: Cut) -> Result<Vec<u8>, Refusal> {
        let cut = self.position(cut).max(self.last_cut);
        let mut text = Vec::new();
        for finding in self.scrubber.scrub(&self.held).findings {
            let span = self.start + finding.span.start..self.start + finding.span.end;
            if span.start < cut && span.end > self.written {
                self.mask(span, finding.placeholder, &mut text)?;
            }
        }
        self.copy(cut, &mut text);
        self.last_cut = cut;
        let start = cut.saturating_sub(MARGIN as u64).max(self.start);
        self.held.drain(..(start - self.start) as usize);
        self.start = start;
        Ok(text)
    }

    fn position(&self, cut: Cut) -> u64 {
        match cut {
            Cut::Window if self.end() - self.last_cut >= (WINDOW + MARGIN) as u64 => {
                self.end() - MARGIN as u64
            }
            Cut::Window => self.last_cut,
            Cut::Line => self.line_end,
            Cut::End => self.end(),
        }
    }

    fn end(&self) -> u64 {
        self.start + self.held.len() as u64
    }

    fn mask(
        &mut self,
        span: Range<u64>,
        placeholder: Placeholder,
        text: &mut Vec<u8>,
    ) -> Result<(), Refusal> {
        if let Some(slice) = &self.slice {
            return if span.start < slice.end && slice.start < span.end {
                Err(Refusal::Range)
            } else {
                Ok(())
            };
        }
        let placeholder = if span.start < self.written {
            Placeholder::new(placeholder.label(), Form::Part)
        } else {
            placeholder
        };
        self.copy(span.start, text);
        text.extend_from_slice(placeholder.to_string().as_bytes());
        self.written = span.end;
        Ok(())
    }

    fn copy(&mut self, until: u64, text: &mut Vec<u8>) {
        let wanted = self.slice.clone().unwrap_or(0..u64::MAX);
        let (from, to) = (self.written.max(wanted.start), until.min(wanted.end));
        if from < to {
            text.extend_from_slice(
                &self.held[(from - self.start) as usize..(to - self.start) as usize],
            );
        }
        self.written = self.written.max(until);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use tacita_scrub::Values;

    use super::*;

    fn letters(rng: &mut fastrand::Rng, count: usize) -> Vec<u8> {
        (0..count).map(|_| rng.alphanumeric() as u8).collect()
    }

    fn scrubber(value: &[u8]) -> Scrubber {
        Scrubber::new(vec![Arc::new(Values::compile([("KEY", value)]))])
    }

    /// What comes out after each piece, and at the end.
    fn sift<'a>(value: &[u8], pieces: impl Iterator<Item = &'a [u8]>, cut: Cut) -> Vec<Vec<u8>> {
        let mut sieve = Sieve::new(scrubber(value), None);
        let mut released = Vec::new();
        for piece in pieces {
            sieve.push(piece);
            released.push(if sieve.reaches(cut) {
                sieve.release(cut).unwrap()
            } else {
                Vec::new()
            });
        }
        released.push(sieve.release(Cut::End).unwrap());
        released
    }

    #[test]
    fn any_split_gives_what_scrubbing_the_whole_gives() {
        for seed in 0..8 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let value = letters(&mut rng, 40);
            let mut text = Vec::new();
            while text.len() < 3 * WINDOW {
                // So dense that most cuts fall inside a value.
                text.extend_from_slice(&value);
                text.push(if rng.u8(..50) == 0 { b'\n' } else { b' ' });
            }
            let cut = if seed % 2 == 0 { Cut::Window } else { Cut::Line };
            let sifted = sift(&value, text.chunks(rng.usize(1000..9000)), cut).concat();
            assert!(sifted == scrubber(&value).scrub(&text).text.as_bytes(), "seed {seed}");
        }
    }

    #[test]
    fn the_start_of_a_value_is_held_no_longer_than_other_text() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (value, other) = (letters(&mut rng, 40), letters(&mut rng, 40));
        let mut padding = vec![b' '; WINDOW + MARGIN];
        for length in 1..16 {
            padding.pop();
            for cut in [Cut::Window, Cut::Line] {
                let rhythm = |guess: &[u8]| {
                    let pieces = [&padding, &guess[..length], b"\n", &guess[..length], b" \n"];
                    sift(&value, pieces.into_iter(), cut).iter().map(Vec::len).collect::<Vec<_>>()
                };
                assert_eq!(rhythm(&value), rhythm(&other), "{length} bytes, {cut:?}");
            }
        }
    }

    #[test]
    fn a_value_that_goes_on_after_a_released_line_is_masked_there() {
        let value = letters(&mut fastrand::Rng::with_seed(2), 40);
        let pieces = [&value[..30], b"\n", &value[30..], b"\n"];
        let text = String::from_utf8(sift(&value, pieces.into_iter(), Cut::Line).concat()).unwrap();
        assert_eq!(text.replace("{{SECRET:KEY|part}}", "").trim(), "");
    }
}

//! Runs every search over a text that arrives in pieces, and writes out what they are all done with.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use memchr::memmem;

use crate::claim::{Claim, Claims, Mask};
use crate::find::{Dumps, Finder, Pace};
use crate::placeholder::{self, OPEN, Parsed};
use crate::scrubber::is_detected_label;
use crate::window::Window;
use crate::{Finding, Form, Hit, Placeholder, Redacted, Scrubbed, Scrubber, Search, utf8};

/// Input is taken this much at a time, so that every pass over it finds it in the cache.
const CHUNK: usize = 32 << 10;

static PLACEHOLDER_START: LazyLock<memmem::Finder<'static>> =
    LazyLock::new(|| memmem::Finder::new(OPEN));

/// A text being scrubbed piece by piece. How it is split does not change the output.
pub struct Stream {
    scrubber: Scrubber,
    window: Window,
    finder: Finder,
    dumps: Dumps,
    /// The detector's search, and the offset at which its input began.
    search: Option<(Search, u64)>,
    /// Placeholders before this offset have been noted.
    placeholders_read: u64,
    claims: Claims,
    /// Input before this offset has been written out or masked.
    written: u64,
}

impl Stream {
    pub(crate) fn new(scrubber: Scrubber) -> Self {
        Self {
            window: Window::default(),
            finder: Finder::new(&scrubber.layers, 0),
            dumps: Dumps::new(&scrubber.layers),
            search: scrubber.detection.as_ref().map(|detection| (detection.detector.search(), 0)),
            placeholders_read: 0,
            claims: Claims::default(),
            written: 0,
            scrubber,
        }
    }

    /// Takes the next piece and returns what is settled. That is every finished line, unless a secret may continue
    /// past its end, and all but the last few words of an unfinished one.
    pub fn push(&mut self, input: &[u8]) -> Scrubbed {
        let mut out = Scrubbed::with_capacity(input.len());
        input.chunks(CHUNK).for_each(|chunk| self.advance(chunk, Pace::Flowing, &mut out));
        out
    }

    /// Call this when input pauses, so that a prompt shows. It returns everything held back, unless more than five
    /// bytes of that could be a secret. If released bytes turn out to start one, the rest of it is still masked.
    pub fn idle(&mut self) -> Scrubbed {
        let mut out = Scrubbed::with_capacity(0);
        self.advance(&[], Pace::Paused, &mut out);
        out
    }

    /// Ends the text and returns the rest of it.
    pub fn finish(self) -> Scrubbed {
        self.finish_with(&[])
    }

    /// Goes on with another scrubber, which also sees what is being held back.
    pub fn switch_to(&mut self, scrubber: Scrubber) {
        let (old, new) = (&self.scrubber, &scrubber);
        if !old.layers.iter().map(Arc::as_ptr).eq(new.layers.iter().map(Arc::as_ptr)) {
            self.finder = Finder::new(&new.layers, self.window.start());
            self.dumps.switch_to(&new.layers);
        }
        let detector = |scrubber: &Scrubber| {
            scrubber.detection.as_ref().map(|detection| Arc::as_ptr(&detection.detector))
        };
        if detector(old) == detector(new) {
            self.scrubber = scrubber;
            return;
        }
        self.detect(|search, hits| {
            search.finish(hits);
            0
        });
        self.scrubber = scrubber;
        self.search = self
            .scrubber
            .detection
            .as_ref()
            .map(|detection| (detection.detector.search(), self.written));
        let held = zeroize::Zeroizing::new(self.window.after(self.written).to_vec());
        self.detect(|search, hits| search.push(&held, hits));
    }

    pub(crate) fn finish_with(mut self, input: &[u8]) -> Scrubbed {
        let (most, last) = input.split_at(input.len().saturating_sub(CHUNK));
        let mut out = Scrubbed::with_capacity(input.len());
        most.chunks(CHUNK).for_each(|chunk| self.advance(chunk, Pace::Flowing, &mut out));
        self.window.ended = true;
        self.advance(last, Pace::Flowing, &mut out);
        out
    }

    fn advance(&mut self, chunk: &[u8], pace: Pace, out: &mut Scrubbed) {
        self.window.push(chunk);
        let ended = self.window.ended;
        let mut found = Vec::new();
        let horizons = [
            self.finder.advance(&self.window, pace, &mut found),
            self.dumps.advance(&self.window, pace, &mut found),
            self.note_placeholders(pace),
            self.detect(|search, hits| {
                let settled =
                    if pace == Pace::Paused { search.idle(hits) } else { search.push(chunk, hits) };
                if ended {
                    search.finish(hits);
                }
                settled
            }),
        ];
        found.retain(|matched| self.scrubber.masks_abbreviations || !matched.abbreviated);
        found.into_iter().for_each(|matched| self.claims.add(Claim::Stored(matched)));
        let horizon =
            if ended { self.window.end() } else { horizons.into_iter().fold(u64::MAX, u64::min) };

        let mut masks = Vec::new();
        let settled = self.claims.settle(horizon, &self.window, &mut masks);
        masks.into_iter().for_each(|mask| self.write_mask(mask, out));
        self.write_text(self.hold_back(settled, pace), out);

        let needed =
            [self.finder.trim(), self.dumps.offset(), self.placeholders_read, self.written];
        self.window.keep_from(needed.into_iter().fold(u64::MAX, u64::min));
    }

    /// Runs `step` on the detector's search, and returns its horizon.
    fn detect(&mut self, step: impl FnOnce(&mut Search, &mut Vec<Hit>) -> u64) -> u64 {
        let (Some((search, start)), Some(detection)) = (&mut self.search, &self.scrubber.detection)
        else {
            return self.window.end();
        };
        let mut hits = Vec::new();
        let settled = step(search, &mut hits);
        for hit in hits {
            let (label, detected) = self.scrubber.identify(detection, &hit);
            self.claims.add(Claim::Detected {
                span: *start + hit.span.start..*start + hit.span.end,
                placeholder: Placeholder::new(&label, hit.form),
                detected: Box::new(detected),
            });
        }
        *start + settled
    }

    /// Claims the placeholders that scrubbing could have written, so that scrubbing again leaves them. Returns the horizon.
    fn note_placeholders(&mut self, pace: Pace) -> u64 {
        loop {
            let text = self.window.after(self.placeholders_read);
            let near_end = text.len().saturating_sub(OPEN.len());
            let cut_off = || (near_end..text.len()).find(|&at| OPEN.starts_with(&text[at..]));
            let skipped = PLACEHOLDER_START.find(text).or_else(cut_off).unwrap_or(text.len());
            self.placeholders_read += skipped as u64;
            let start = self.placeholders_read;
            match placeholder::parse(&text[skipped..]) {
                Parsed::Unfinished => {
                    return if pace == Pace::Flowing { start } else { self.window.end() };
                }
                Parsed::Other => {}
                Parsed::Whole { label, len, .. } => {
                    let known = self.scrubber.has_label(label);
                    if known || is_detected_label(label) {
                        self.claims
                            .add(Claim::Placeholder { span: start..start + len as u64, known });
                    }
                }
            }
            self.placeholders_read += 1;
        }
    }

    /// Moves `offset` back to the start of its character, and before a NUL that a UTF-16 match may want.
    fn hold_back(&self, offset: u64, pace: Pace) -> u64 {
        if offset <= self.written
            || self.window.ended
            || pace == Pace::Paused && offset == self.window.end()
        {
            return offset;
        }
        match utf8::character_around(&self.window, offset) {
            Some(character) => character.start,
            None => offset - u64::from(self.window.before(offset, 1) == b"\0"),
        }
    }

    fn write_mask(
        &mut self,
        Mask { mut span, mut placeholder, detected }: Mask,
        out: &mut Scrubbed,
    ) {
        if span.end <= self.written {
            return;
        }
        if span.start < self.written {
            (span.start, placeholder) = (self.written, placeholder.in_form(Form::Part));
        }
        let inward = |offset, edge: fn(Range<u64>) -> u64| {
            utf8::character_around(&self.window, offset).map_or(offset, edge)
        };
        span = inward(span.start, |character| character.end)..inward(span.end, |character| {
            character.start
        });
        if span.is_empty() {
            return;
        }
        let text = placeholder.to_string();
        if placeholder.form() == Form::Utf16 && (span.end - span.start) % 2 != text.len() as u64 % 2
        {
            self.take_own_nul(&mut span);
        }
        self.write_text(span.start, out);
        out.text.0.extend_from_slice(text.as_bytes());
        self.written = span.end;
        out.findings.push(Finding { span, placeholder, detected });
    }

    /// Widens a UTF-16 span by the NUL that it left out, so that the text after the placeholder keeps its alignment.
    fn take_own_nul(&self, span: &mut Range<u64>) {
        let before = span.start > self.written && self.window.before(span.start, 1) == b"\0";
        let after = self.window.after(span.end).starts_with(b"\0");
        if before && (!after || span.start % 2 == 1) {
            span.start -= 1;
        } else if after {
            span.end += 1;
        }
    }

    fn write_text(&mut self, end: u64, out: &mut Scrubbed) {
        if end > self.written {
            out.text.0.extend_from_slice(self.window.get(self.written..end));
            self.written = end;
        }
    }
}

impl Scrubbed {
    fn with_capacity(len: usize) -> Self {
        // With room for what the last call held back.
        Self { text: Redacted(Vec::with_capacity(len + len.min(256))), findings: Vec::new() }
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream")
            .field("read", &self.window.end())
            .field("written", &self.written)
            .finish_non_exhaustive()
    }
}

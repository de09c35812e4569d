//! Searches one text, and the JSON that it may hold.

use tacita_scrub::{Scrubbed, Scrubber};

use super::edit::{self, Edit};
use super::memo::Clean;
use super::walk::Walk;
use super::{Found, json};
use crate::model::Refusal;

/// The most secrets in one request. Each takes memory until the request is spliced.
pub(in crate::model) const MAX_MASKS: usize = 250_000;
/// Layers of JSON inside strings that are decoded. Each doubles the backslashes, so few ever occur.
const MAX_LAYERS: usize = 8;
/// The longest value that is judged again beside its key.
const MAX_NAMED_VALUE: usize = 1024;
/// A long text goes through the scrubber in pieces, so that it is never copied whole.
const PIECE: usize = 256 << 10;

#[derive(Clone)]
pub(super) struct Search {
    scrubber: Scrubber,
    clean: Clean,
    masks: usize,
}

impl Search {
    pub(super) fn new(scrubber: Scrubber, clean: Clean) -> Self {
        Self { scrubber, clean, masks: 0 }
    }

    /// Counts edits that no search made toward [`MAX_MASKS`].
    pub(super) fn count(&mut self, edits: usize) -> Result<(), Refusal> {
        self.masks += edits;
        if self.masks > MAX_MASKS { Err(Refusal::TooManySecrets) } else { Ok(()) }
    }

    /// Searches `text` as it stands.
    pub(super) fn plain(&mut self, text: &[u8]) -> Found {
        let (mut edits, hash) = (Vec::new(), blake3::hash(text));
        if self.clean.contains(&hash) {
            return Ok(edits);
        }
        let mut keep = |scrubbed: Scrubbed| {
            self.masks += scrubbed.findings.len();
            edits.extend(scrubbed.findings.into_iter().map(Edit::of));
            if self.masks > MAX_MASKS { Err(Refusal::TooManySecrets) } else { Ok(()) }
        };
        if text.len() <= PIECE {
            keep(self.scrubber.scrub(text))?;
        } else {
            let mut stream = self.scrubber.stream();
            text.chunks(PIECE).try_for_each(|piece| keep(stream.push(piece)))?;
            keep(stream.finish())?;
        }
        if edits.is_empty() {
            self.clean.insert(hash);
        }
        Ok(edits)
    }

    /// Searches a string that lies inside `layer` other strings.
    pub(super) fn text(&mut self, text: &[u8], layer: usize) -> Found {
        let mut standing = self.plain(text)?;
        let may_hide_more = layer == 0 || layer < MAX_LAYERS && text.contains(&b'\\');
        let mut decoded = if may_hide_more { self.inner_json(text, layer)? } else { Vec::new() };
        if layer == 0 {
            // A tool's arguments and results are JSON that only wraps the text which matters. The decoded
            // finding names the form that the secret has there, and leaves the wrapping valid.
            let spans_strings =
                |edit: &Edit| edit.is_known() && has_bare_quote(&text[edit.span.clone()]);
            standing.retain(|edit| !edit.overlaps(&decoded) || spans_strings(edit));
        } else {
            decoded.retain(|edit| !edit.overlaps(&standing));
        }
        decoded.append(&mut standing);
        Ok(decoded)
    }

    /// Finds a value that only its key gives away, as in `"password": "…"`.
    pub(super) fn named(&mut self, key: &[u8], value: &[u8]) -> Found {
        let is_simple = |text: &[u8]| {
            text.len() <= MAX_NAMED_VALUE && !text.iter().any(|byte| b"\n\"\\".contains(byte))
        };
        if !is_simple(key) || !is_simple(value) {
            return Ok(Vec::new());
        }
        let pair = [b"\"", key, b"\": \"", value, b"\""].concat();
        let (start, end) = (pair.len() - value.len() - 1, pair.len() - 1);
        let mut edits = self.plain(&pair)?;
        edits.retain(|edit| start <= edit.span.start && edit.span.end <= end);
        for edit in &mut edits {
            edit.span = edit.span.start - start..edit.span.end - start;
        }
        Ok(edits)
    }

    /// Searches the JSON values, one after another, that open `text`.
    fn inner_json(&mut self, text: &[u8], layer: usize) -> Found {
        let (mut edits, mut at) = (Vec::new(), 0);
        while let Some(length) = json::opening(&text[at..]) {
            edits.extend(edit::shift(Walk::inner(self, &text[at..at + length], layer + 1)?, at));
            at += length;
        }
        Ok(edit::settle(edits))
    }
}

fn has_bare_quote(text: &[u8]) -> bool {
    memchr::memchr_iter(b'"', text).any(|at| !text[..at].ends_with(b"\\"))
}

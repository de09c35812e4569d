//! Replacements, and how they travel from a decoded text to the text that encodes it.

use std::ops::Range;

use tacita_scrub::Finding;

/// Replaces one stretch of a text.
pub(super) struct Edit {
    pub(super) span: Range<usize>,
    pub(super) text: String,
    pub(super) findings: Vec<Finding>,
}

/// Where an escape is written, and how many bytes it stands for.
pub(super) struct Escape {
    pub(super) written: Range<usize>,
    pub(super) length: usize,
}

impl Edit {
    pub(super) fn new(span: Range<usize>, text: impl Into<String>) -> Self {
        Self { span, text: text.into(), findings: Vec::new() }
    }

    pub(super) fn of(finding: Finding) -> Self {
        let span = finding.span.start as usize..finding.span.end as usize;
        Self { span, text: finding.placeholder.to_string(), findings: vec![finding] }
    }

    /// Whether it masks a value that is known, and not one that only looks like a secret.
    pub(super) fn is_known(&self) -> bool {
        self.findings.iter().all(|finding| finding.detected.is_none())
    }

    /// `settled` comes from [`settle`].
    pub(super) fn overlaps(&self, settled: &[Self]) -> bool {
        let next = settled.partition_point(|other| other.span.end <= self.span.start);
        settled.get(next).is_some_and(|other| other.span.start < self.span.end)
    }
}

/// The same edits, for a text that starts at `offset` of another.
pub(super) fn shift(edits: Vec<Edit>, offset: usize) -> impl Iterator<Item = Edit> {
    edits
        .into_iter()
        .map(move |edit| Edit { span: edit.span.start + offset..edit.span.end + offset, ..edit })
}

/// Puts edits in order. Those that overlap become one, which covers them all and reads as the longest.
pub(super) fn settle(mut edits: Vec<Edit>) -> Vec<Edit> {
    edits.sort_by_key(|edit| edit.span.start);
    edits.dedup_by(|next, kept| {
        let overlaps = next.span.start < kept.span.end;
        if overlaps {
            let both = kept.span.start..kept.span.end.max(next.span.end);
            if next.span.len() > kept.span.len() {
                std::mem::swap(next, kept);
            }
            kept.span = both;
        }
        overlaps
    });
    edits
}

/// Turns offsets in a decoded text into offsets in its encoding. An escape is replaced whole or not at all.
pub(super) fn lift(edits: Vec<Edit>, escapes: impl Iterator<Item = Escape>) -> Vec<Edit> {
    let mut edits = settle(edits);
    let mut escapes = escapes.peekable();
    // By how much the encoding is longer, up to the next escape.
    let mut surplus = 0;
    let mut written_at = |offset: usize, is_end: bool| {
        while let Some(Escape { written, length }) = escapes.peek() {
            let start = written.start - surplus;
            if offset <= start {
                break;
            }
            if offset < start + length {
                return if is_end { written.end } else { written.start };
            }
            surplus += written.len() - length;
            escapes.next();
        }
        offset + surplus
    };
    for edit in &mut edits {
        edit.span = written_at(edit.span.start, false)..written_at(edit.span.end, true);
    }
    edits
}

/// The edited text. What the edits found is added to `findings`.
pub(super) fn apply(text: &[u8], edits: Vec<Edit>, findings: &mut Vec<Finding>) -> Vec<u8> {
    let edits = settle(edits);
    let length = edits.iter().fold(text.len(), |sum, edit| sum + edit.text.len() - edit.span.len());
    let mut edited = Vec::with_capacity(length);
    let mut copied = 0;
    for mut edit in edits {
        edited.extend_from_slice(&text[copied..edit.span.start]);
        edited.extend_from_slice(edit.text.as_bytes());
        findings.append(&mut edit.findings);
        copied = edit.span.end;
    }
    edited.extend_from_slice(&text[copied..]);
    edited
}

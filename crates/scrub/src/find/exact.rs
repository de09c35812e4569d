//! Finds whole values byte for byte. Nothing is decoded, so nothing around a value can hide it from this search.

use std::ops::Range;

use zeroize::Zeroize;

use super::filter::{Filter, hash};
use super::{GRAM, Layer, Match, Pace, escape};
use crate::Form;
use crate::values::Entry;
use crate::window::Window;

/// After a comparison longer than this, the search goes on this far before its end. That keeps a value which repeats
/// itself from taking quadratic time. A value that starts in the stretch passed over is left to the skeleton search.
const MAX_OVERLAP: usize = 256;

/// Entries in byte order, and filters that say where one might start.
pub(crate) struct ExactSet {
    sorted: Vec<usize>,
    /// Holds the gram at each of an entry's first `stride` offsets, so text need only be read at every `stride`th.
    samples: Filter,
    sample_mask: u64,
    stride: usize,
    heads: Filter,
    head_mask: u64,
}

impl ExactSet {
    pub(crate) fn new(entries: &[Entry], members: Vec<usize>) -> Option<Self> {
        let bytes = |index: usize| entries[index].bytes.as_slice();
        let shortest = members.iter().map(|&index| bytes(index).len()).min()?.min(15);
        // The first bytes come along, so that most comparisons touch no entry.
        let mut keyed: Vec<_> = members
            .iter()
            .map(|&index| (load(bytes(index)).swap_bytes(), bytes(index), index))
            .collect();
        keyed.sort_unstable();
        keyed.dedup_by_key(|&mut (head, bytes, _)| (head, bytes));
        let sorted: Vec<_> = keyed.iter().map(|&(.., index)| index).collect();
        keyed.iter_mut().for_each(|(head, ..)| head.zeroize());

        let sample_len = (shortest / 2 + 1).max(shortest.min(4));
        let stride = shortest - sample_len + 1;
        let [sample_mask, head_mask] =
            [sample_len, shortest.min(8)].map(|len| u64::MAX >> (64 - 8 * len));
        let mut samples = Filter::with_capacity(sorted.len() * stride);
        // A wrong answer from this one costs a whole descent.
        let mut heads = Filter::with_capacity(sorted.len() * 8);
        for &index in &sorted {
            heads.insert(hash(load(bytes(index)) & head_mask));
            (0..stride).for_each(|offset| {
                samples.insert(hash(load(&bytes(index)[offset..]) & sample_mask))
            });
        }
        Some(Self { sorted, samples, sample_mask, stride, heads, head_mask })
    }

    /// The first offset at which the filters cannot rule out an entry.
    fn candidate(&self, text: &[u8]) -> usize {
        let is_head = self.heads.tester();
        let mut start = 0;
        loop {
            let sample =
                self.samples.find(text, start + self.stride - 1, self.stride, self.sample_mask);
            start = sample + 1 - self.stride;
            if sample + 8 > text.len() {
                return start;
            }
            match (start..=sample).find(|&at| is_head(hash(load(&text[at..]) & self.head_mask))) {
                Some(head) => return head,
                None => start = sample + 1,
            }
        }
    }
}

/// The first eight bytes, padded with zeros.
#[inline]
fn load(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// How far one stream has been searched for one set.
pub(super) struct Cursor {
    offset: u64,
    /// A comparison at `offset` that ran out of input.
    unfinished: Option<Descent>,
}

impl Cursor {
    pub(super) fn new(offset: u64) -> Self {
        Self { offset, unfinished: None }
    }

    pub(super) fn offset(&self) -> u64 {
        self.offset
    }

    /// Returns the horizon.
    pub(super) fn advance(
        &mut self,
        layer: Layer<'_>,
        set: &ExactSet,
        window: &Window,
        pace: Pace,
        found: &mut Vec<Match>,
    ) -> u64 {
        let entries = &layer.values.entries;
        while self.offset < window.end() {
            let mut descent = self.unfinished.take().unwrap_or_else(|| {
                self.offset += set.candidate(window.after(self.offset)) as u64;
                Descent { agreeing: 0..set.sorted.len(), depth: 0, longest: None }
            });
            if descent.resume(entries, set, window, self.offset).is_none() {
                let next = &entries[set.sorted[descent.agreeing.start]];
                let harmless = descent.depth < GRAM
                    && descent.longest.is_none()
                    && descent.depth < next.bytes.len();
                self.unfinished = Some(descent);
                return if pace == Pace::Paused && harmless { window.end() } else { self.offset };
            }
            if let Some(index) = descent.longest {
                let span = self.offset..self.offset + entries[index].bytes.len() as u64;
                found.push(layer.matched(index, span, entries[index].form, true));
            }
            self.offset = window
                .end()
                .min(self.offset + descent.depth.saturating_sub(MAX_OVERLAP).max(1) as u64);
        }
        window.end()
    }
}

/// A walk down the sorted entries as if they were a trie.
struct Descent {
    /// The entries whose first `depth` bytes are the text's.
    agreeing: Range<usize>,
    depth: usize,
    longest: Option<usize>,
}

impl Descent {
    /// Gives `None` if it needs more input.
    fn resume(
        &mut self,
        entries: &[Entry],
        set: &ExactSet,
        window: &Window,
        start: u64,
    ) -> Option<()> {
        let text = window.after(start);
        while let agreeing @ (&[first, .., last] | &[first @ last]) =
            &set.sorted[self.agreeing.clone()]
        {
            let (low, high) = (&entries[first].bytes, &entries[last].bytes);
            let rests = low[self.depth..].iter().zip(&high[self.depth..]).zip(&text[self.depth..]);
            self.depth +=
                rests.take_while(|((low, high), byte)| low == byte && high == byte).count();

            if self.depth == low.len() {
                let span = start..start + low.len() as u64;
                if !entries[first].whole_word
                    || stands_alone(&entries[first], entries[first].form, window, span)?
                {
                    self.longest = Some(first);
                }
                self.agreeing.start += 1;
                continue;
            }
            let Some(&byte) = text.get(self.depth) else { return window.ended.then_some(()) };
            let below = agreeing.partition_point(|&index| entries[index].bytes[self.depth] < byte);
            let equal = agreeing[below..]
                .partition_point(|&index| entries[index].bytes[self.depth] == byte);
            self.agreeing = self.agreeing.start + below..self.agreeing.start + below + equal;
            self.depth += 1;
        }
        Some(())
    }
}

/// Whether `entry`, shown in `form` at `span`, continues no word on either side. Gives `None` if it needs more input.
pub(super) fn stands_alone(
    entry: &Entry,
    form: Form,
    window: &Window,
    span: Range<u64>,
) -> Option<bool> {
    let (mut before, mut after) = (window.before(span.start, 24), window.after(span.end));
    if form == Form::Utf16 {
        before = before.strip_suffix(b"\0").unwrap_or(before);
        after = after.strip_prefix(b"\0").unwrap_or(after);
        // A placeholder beyond the NUL may stand where there was a letter.
        if before.ends_with(b"}") || after.starts_with(b"{") {
            return Some(false);
        }
    }
    if starts_in_word(&entry.bytes) && ends_in_word(before) && !escape::ends_with_separator(before)
    {
        return Some(false);
    }
    let could_continue = ends_in_word(&entry.bytes);
    let is_known = window.ended || !after.is_empty() || !could_continue && form != Form::Utf16;
    is_known.then(|| !(could_continue && starts_in_word(after)))
}

/// Two-byte UTF-8 from U+00C0 up is letters. Beyond it lie punctuation and the scripts that put no space between words.
fn starts_in_word(text: &[u8]) -> bool {
    matches!(text, [b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'_' | 0xc3..=0xdf, ..])
}

fn ends_in_word(text: &[u8]) -> bool {
    match text {
        [.., lead, 0x80..=0xbf] => !lead.is_ascii() && starts_in_word(&[*lead]),
        [.., last] => last.is_ascii() && starts_in_word(&[*last]),
        [] => false,
    }
}

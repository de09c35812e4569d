//! Turns an accepted run of symbols into the bytes to mask, and names the form that they are in.

use std::ops::Range;

use super::escape::{self, Unit};
use super::needle::{BASE64_SYMBOLS, Needle, NeedleId, Spelling};
use super::skeleton::{Skeleton, symbol};
use super::{Layer, Match};
use crate::Form;
use crate::window::Window;

/// How many bytes before its first symbol a match may start.
const MAX_LEAD: u64 = 24;
/// How many bytes without a symbol are looked for at either end of a value.
const MAX_EDGE: usize = 8;

/// Symbols of the stream that agree with a needle.
#[derive(Clone)]
pub(super) struct Piece {
    pub(super) symbols: Range<u64>,
    /// Where in the needle they start.
    pub(super) index: usize,
    /// The end of the seed that led to them.
    pub(super) seed_end: u64,
}

/// The first offset that a match can cover, if its first symbol is at `first` and it is discovered at `discovered`.
pub(super) fn earliest(window: &Window, first: u64, discovered: u64) -> u64 {
    line_start(window, first - window.before(first, MAX_LEAD).len() as u64..discovered)
}

/// Where the last line that starts in `span` does, or else where `span` does.
fn line_start(window: &Window, span: Range<u64>) -> u64 {
    memchr::memrchr2(b'\n', b'\r', window.get(span.clone()))
        .map_or(span.start, |end| span.start + end as u64 + 1)
}

impl Piece {
    pub(super) fn in_needle(&self) -> Range<usize> {
        self.index..self.index_at(self.symbols.end)
    }

    pub(super) fn index_at(&self, symbol: u64) -> usize {
        self.index + (symbol - self.symbols.start) as usize
    }

    /// The first offset that its match can cover. A line that ended before the seed did has been let go already.
    pub(super) fn earliest(&self, needle: Needle<'_>, skeleton: &Skeleton, window: &Window) -> u64 {
        let first = skeleton.locate(self.symbols.start, window).start;
        let discovered = skeleton.locate(self.seed_end - 1, window).end;
        if self.index == 0 && !Edge::leading(needle).is_empty() {
            earliest(window, first, discovered)
        } else {
            line_start(window, first..discovered)
        }
    }

    /// Adds its match, if it is one, to `found`. Gives `None` if it needs more input.
    pub(super) fn report(
        &self,
        layer: Layer<'_>,
        id: NeedleId,
        skeleton: &Skeleton,
        window: &Window,
        found: &mut Vec<Match>,
    ) -> Option<()> {
        let needle = id.needle(&layer.values.entries);
        let (has_start, has_end) = (self.index == 0, self.in_needle().end == needle.len());
        let symbols = self.without_strays(needle, skeleton, window);
        let core = skeleton.locate(symbols.start, window).start
            ..skeleton.locate(symbols.end - 1, window).end;
        let floor = self.earliest(needle, skeleton, window);

        let mut span = core.clone();
        if has_end {
            span.end +=
                Edge::read(&Edge::trailing(needle), window.after(core.end), window.ended)?.0 as u64;
        }
        if has_start && floor < core.start {
            let edges = Edge::leading(needle);
            let is_lead = |&start: &u64| {
                let lead = window.get(start..core.start);
                Edge::read(&edges, lead, true) == Some((lead.len(), edges.len()))
            };
            span.start = (floor..core.start).find(is_lead).unwrap_or(core.start);
        }

        // The exact search has this one, and rightly leaves the backslash of `C:\` out of it.
        if matches!(window.get(span.clone()), [b'\\', value @ ..] if value == *needle.entry.bytes && !b"\"/\\".contains(&value[0]))
        {
            return Some(());
        }
        let whole = has_start && has_end;
        let form = if whole {
            name_form(needle, window.get(span.clone()), span.start < core.start)
        } else {
            None
        };
        // A weak value with spaces in it or its edges missing is more likely some other text.
        if form.is_some() || !whole || !needle.entry.weak {
            let form = form
                .filter(|&form| form != Form::Plain || floor <= span.start)
                .unwrap_or(Form::Part);
            span.start = span.start.max(floor);
            if !span.is_empty() {
                found.push(layer.matched(id.entry(), span, form, whole));
            }
        }
        Some(())
    }

    /// Leaves out a symbol or two of the next word or line, which agree with a fragment's neighbours by chance.
    fn without_strays(
        &self,
        needle: Needle<'_>,
        skeleton: &Skeleton,
        window: &Window,
    ) -> Range<u64> {
        let Range { start, end } = self.symbols;
        let shown = self.in_needle();
        if needle.spelling == Spelling::Hex {
            return start + shown.start as u64 % 2..end - shown.end as u64 % 2;
        }
        let starts_word = |&index: &u64| {
            let gap = window
                .get(skeleton.locate(index - 1, window).end..skeleton.locate(index, window).start);
            let at = self.index_at(index);
            let value_has_gap =
                needle.spelling == Spelling::Text && !needle.bytes(at..at).is_empty();
            !value_has_gap && gap.iter().any(|byte| b" \t\n\"':\\".contains(byte))
        };
        let start = [start + 2, start + 1]
            .into_iter()
            .filter(|_| shown.start > 0)
            .find(starts_word)
            .unwrap_or(start);
        start
            ..[end - 2, end - 1]
                .into_iter()
                .filter(|_| shown.end < needle.len())
                .find(starts_word)
                .unwrap_or(end)
    }
}

/// A character that belongs to a value but is not in its needle.
#[derive(Clone, Copy)]
enum Edge {
    Byte(u8),
    /// A base64 character of which the value gives only the bits in `mask`.
    Shared {
        mask: u8,
        bits: u8,
    },
}

impl Edge {
    fn leading(needle: Needle<'_>) -> Vec<Self> {
        let bytes = &needle.entry.bytes;
        match (needle.spelling, &needle.entry.stripped) {
            (Spelling::Text, Some(stripped)) => {
                let dropped = &bytes[..stripped.offset(0)];
                dropped[dropped.len().saturating_sub(MAX_EDGE)..]
                    .iter()
                    .copied()
                    .map(Self::Byte)
                    .collect()
            }
            (Spelling::Base64 { skipped: skipped @ 1.. }, _) => {
                vec![Self::Shared { mask: (1 << skipped) - 1, bits: bytes[0] >> (8 - skipped) }]
            }
            _ => Vec::new(),
        }
    }

    fn trailing(needle: Needle<'_>) -> Vec<Self> {
        let bytes = &needle.entry.bytes;
        let last = bytes[bytes.len() - 1];
        match (needle.spelling, &needle.entry.stripped) {
            (Spelling::Text, Some(stripped)) => {
                bytes[stripped.end..].iter().take(MAX_EDGE).copied().map(Self::Byte).collect()
            }
            (Spelling::Base64 { skipped }, _) => match (bytes.len() * 8 - skipped) % 6 {
                2 => vec![
                    Self::Shared { mask: 0x30, bits: last << 4 },
                    Self::Byte(b'='),
                    Self::Byte(b'='),
                ],
                4 => vec![Self::Shared { mask: 0x3c, bits: last << 2 }, Self::Byte(b'=')],
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    /// Reads as many of `edges` as `text` starts with, escaped or not. Returns the bytes read and the edges found, or
    /// `None` if it needs more input.
    fn read(edges: &[Self], text: &[u8], ended: bool) -> Option<(usize, usize)> {
        let mut at = 0;
        for (count, edge) in edges.iter().enumerate() {
            let rest = &text[at..];
            let Some(&first) = rest.first() else { return ended.then_some((at, count)) };
            let readings = [
                escape::decode_once(rest, ended)?,
                escape::decode(rest, ended)?,
                (Unit::Byte(first), 1),
            ];
            match readings.into_iter().find(|&(unit, _)| edge.admits(unit)) {
                Some((_, len)) => at += len,
                None => return Some((at, count)),
            }
        }
        Some((at, edges.len()))
    }

    fn admits(self, unit: Unit) -> bool {
        match (self, unit) {
            (Self::Byte(expected), Unit::Byte(byte)) => byte == expected,
            (Self::Shared { mask, bits }, Unit::Byte(byte)) => {
                let digit = BASE64_SYMBOLS.iter().position(|&digit| digit == symbol(byte));
                digit.is_some_and(|digit| (digit as u8 ^ bits) & mask == 0)
            }
            _ => false,
        }
    }
}

/// The form of `text`, which shows all of `needle`, or `None` if no encoder accounts for how it differs.
fn name_form(needle: Needle<'_>, text: &[u8], has_lead: bool) -> Option<Form> {
    let entry = needle.entry;
    let is_whole_value = matches!(entry.form, Form::Plain | Form::Base64);
    match needle.spelling {
        Spelling::Base64 { .. } if is_whole_value => Some(Form::Base64),
        Spelling::Hex if is_whole_value => Some(Form::Hex),
        Spelling::Base64 { .. } | Spelling::Hex => Some(Form::Part),
        Spelling::Text if text == *entry.bytes => Some(entry.form),
        Spelling::Text => {
            let missing = entry
                .stripped
                .as_ref()
                .filter(|_| !has_lead)
                .map_or(0, |stripped| stripped.offset(0));
            let form = first_difference(&entry.bytes[missing..], text)?;
            Some(if is_whole_value { form } else { entry.form })
        }
    }
}

fn first_difference(value: &[u8], text: &[u8]) -> Option<Form> {
    let same = value.iter().zip(text).take_while(|(a, b)| a == b).count();
    Some(match (text[..same].last(), &text[same..]) {
        (_, []) => return None,
        (_, [0, ..]) => Form::Utf16,
        (
            _,
            [0x1b | b'\r' | b'\n', ..]
            | [b' ', b' ' | b'\r' | b'\n', ..]
            | [b'\\', b'\r' | b'\n', ..],
        ) => Form::Wrapped,
        (Some(b'%'), [b'2', b'5', ..]) | (_, [b'%', ..]) => Form::Url,
        (Some(b'&'), [b'a' | b'#', ..]) | (_, [b'&', ..]) => Form::Html,
        (Some(b'\''), [b'"' | b'\\', ..]) => Form::Shell,
        (_, [b'\\', next, ..]) if next.is_ascii_alphanumeric() || b"\"\\/'".contains(next) => {
            Form::Json
        }
        (Some(b'\\'), [b'\\', ..]) => Form::Json,
        (_, [b'\\' | b'\'', ..]) | (Some(b'"'), [b'"', ..]) => Form::Shell,
        _ => return None,
    })
}

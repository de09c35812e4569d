//! Turns an accepted run of symbols into the bytes to mask, and names the form that they are in.

use std::ops::Range;

use super::edge::{Edge, MAX_EDGE};
use super::exact::stands_alone;
use super::needle::{Needle, NeedleId, Spelling};
use super::skeleton::{Skeleton, symbol};
use super::{GRAM, Layer, Match, heads};
use crate::Form;
use crate::window::Window;

/// How many bytes before its first symbol a match may start.
const MAX_LEAD: u64 = 24;
/// A stray `\` or `%` before a value reads up to this many of its symbols as an escape.
pub(super) const MAX_SWALLOWED: usize = 3;

/// Symbols of the stream that agree with a needle.
#[derive(Clone)]
pub(super) struct Piece {
    pub(super) symbols: Range<u64>,
    /// Where in the needle they start.
    pub(super) index: usize,
    /// The end of the seed that led to them.
    pub(super) seed_end: u64,
    /// How many of the needle's symbols before `index` are in the text too, but were read as part of an escape.
    pub(super) swallowed: usize,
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
    /// The piece for `symbols`, which end in a seed and start at `index` in `needle`.
    pub(super) fn new(
        needle: Needle<'_>,
        symbols: Range<u64>,
        index: usize,
        skeleton: &Skeleton,
        window: &Window,
    ) -> Self {
        // The first symbol is compared again, because it may be what that escape gave.
        let end = skeleton.locate(symbols.start, window).end;
        let written = window.before(end, MAX_EDGE as u64 + 1).iter().map(|&byte| symbol(byte));
        let swallowed = needle.agreement((0..=index).rev().zip(written.rev())).saturating_sub(1);
        Self { seed_end: symbols.end, symbols, index, swallowed }
    }

    pub(super) fn has_start(&self) -> bool {
        self.index == self.swallowed
    }

    fn first_offset(&self, skeleton: &Skeleton, window: &Window) -> u64 {
        let first = skeleton.locate(self.symbols.start, window);
        if self.swallowed == 0 { first.start } else { first.end - 1 - self.swallowed as u64 }
    }

    pub(super) fn in_needle(&self) -> Range<usize> {
        self.index..self.index_at(self.symbols.end)
    }

    pub(super) fn index_at(&self, symbol: u64) -> usize {
        self.index + (symbol - self.symbols.start) as usize
    }

    /// The first offset that its match can cover. A line that ended before its head or seed did has been let go already.
    pub(super) fn earliest(&self, needle: Needle<'_>, skeleton: &Skeleton, window: &Window) -> u64 {
        let start = self.symbols.start;
        let first = self.first_offset(skeleton, window);
        let noticed = if self.index == 0 && self.seed_end == start + GRAM as u64 {
            start + heads::shortest(needle) as u64
        } else {
            self.seed_end
        };
        let discovered = skeleton.locate(noticed - 1, window).end;
        if self.has_start() && !Edge::leading(needle).is_empty() {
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
        let whole = self.has_start() && self.in_needle().end == needle.len();
        let symbols = if whole {
            self.symbols.clone()
        } else {
            self.without_strays(needle, skeleton, window)
        };
        let keeps_first = symbols.start == self.symbols.start;
        let has_start = keeps_first && self.has_start();
        let has_end = self.index_at(symbols.end) == needle.len();
        let first = match keeps_first {
            true => self.first_offset(skeleton, window),
            false => skeleton.locate(symbols.start, window).start,
        };
        let core = first..skeleton.locate(symbols.end - 1, window).end;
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
        let form = if whole {
            name_form(needle, window.get(span.clone()), span.start < core.start)
        } else {
            None
        };
        if needle.entry.whole_word && needle.spelling == Spelling::Text {
            // The exact search has the plain form.
            let Some(form) = form.filter(|&form| form != Form::Plain) else { return Some(()) };
            if !stands_alone(needle.entry, form, window, span.clone())? {
                return Some(());
            }
        }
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
            return start + u64::from(self.swallowed == 0 && shown.start % 2 == 1)
                ..end - shown.end as u64 % 2;
        }
        let starts_word = |&index: &u64| {
            let gap = skeleton.gap_before(index, window);
            let at = self.index_at(index);
            let value_has_gap = needle.spelling == Spelling::Text
                && needle
                    .entry
                    .bytes
                    .get(needle.bytes(at..at))
                    .is_some_and(|gap| !gap.is_empty() && !gap.contains(&b'\n'));
            !value_has_gap && gap.iter().any(|byte| b" \t\n\"':\\".contains(byte))
        };
        let start = [start + 2, start + 1]
            .into_iter()
            .filter(|_| self.swallowed == 0)
            .find(starts_word)
            .unwrap_or(start);
        start..[end - 2, end - 1].into_iter().find(starts_word).unwrap_or(end)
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

//! Finds where a quoted or bare value ends.

use std::ops::Range;

use super::alphabet::{ANY_BASE64, Alphabet, LETTERS};
use super::escape::Unit;
use super::probe::{Grip, Probe};
use crate::Form;

pub(super) const QUOTES: &[u8] = b"\"'`";
/// What keys and tokens are made of.
pub(super) const TOKEN: Alphabet = ANY_BASE64.and(".~=");
const FIELD: Alphabet = LETTERS.and("_-");
/// A longer value must be all token characters, which keeps a chain of names linear.
const LONGEST_PASSWORD: usize = 128;
/// A pause shows no more than this much of an unfinished value.
const SHOWN_IN_PAUSE: usize = 5;

pub(super) struct Literal {
    /// Without quotes.
    pub(super) span: Range<usize>,
    pub(super) is_quoted: bool,
}

impl Literal {
    /// Reads the value at `at`. A password may hold spaces and separators, which end other values.
    pub(super) fn read(probe: &mut Probe<'_>, at: usize, is_password: bool) -> Option<Self> {
        probe.claim(at, Grip::Loose);
        let opening = Self::opening(probe, at);
        let start = opening.map_or(at, |(_, quote)| quote.end);
        probe.claim(start, Grip::Loose);

        let (reached, is_whole) = match opening {
            Some((from, quote)) => quoted_end(probe, from, quote, is_password),
            None => bare_end(probe, start, is_password),
        };
        if reached - start > SHOWN_IN_PAUSE {
            probe.tighten();
        }
        let end = if opening.is_some() { reached } else { trimmed_end(probe, start..reached) };
        is_whole.then_some(Self { span: start..end, is_quoted: opening.is_some() })
    }

    /// The opening quote of a string at `at`, and where it is: a prefix such as `b` may come first.
    pub(super) fn opening(probe: &Probe<'_>, at: usize) -> Option<(usize, Unit)> {
        let mut from = at + usize::from(b"bruLN@".contains(&probe.at(at)));
        if let Some(after) = probe.any_word(from, &["\"\"\"", "'''"]) {
            from = after - 1;
        }
        let quote = probe.unit(from);
        QUOTES.contains(&quote.byte).then_some((from, quote))
    }
}

/// How far the string was read, and whether it closes there.
fn quoted_end(probe: &Probe<'_>, from: usize, quote: Unit, is_password: bool) -> (usize, bool) {
    let mut at = quote.end;
    loop {
        let unit = probe.unit(at);
        // A quote with more backslashes than the opening one is inside the string.
        if unit.byte == quote.byte && unit.end - at <= quote.end - from {
            return (at, true);
        }
        let is_too_long = at - quote.end >= LONGEST_PASSWORD && !continues_token(probe, unit);
        if unit.byte < b' ' && unit.form != Form::Url
            || unit.byte == b' ' && !is_password
            || is_too_long
        {
            return (at, false);
        }
        at = unit.end;
    }
}

fn bare_end(probe: &Probe<'_>, start: usize, is_password: bool) -> (usize, bool) {
    // Where the sign before the value is percent-encoded, so is whatever ends it.
    let is_encoded = probe.follows_escape(start);
    let mut at = start;
    loop {
        let unit = probe.unit(at);
        let is_end = match unit.byte {
            _ if unit.form == Form::Url && !is_encoded => false,
            ..=b' ' | b'"' | b'\'' | b'`' | 0x7f.. => true,
            b'<' => !is_password || probe.at(unit.end) == b'/',
            b'&' | b';' | b',' => !is_password || starts_field(probe, unit),
            b')' | b']' | b'}' | b'>' | b'#' => {
                !is_password && unit.byte != b'#' && TOKEN.spells(probe.slice(start..at))
            }
            _ => false,
        };
        if is_end {
            return (at, true);
        }
        if at - start >= LONGEST_PASSWORD && !continues_token(probe, unit) {
            return (at, false);
        }
        at = unit.end;
    }
}

fn continues_token(probe: &Probe<'_>, unit: Unit) -> bool {
    TOKEN.has(unit.byte) && (unit.byte != b'=' || !LETTERS.has(probe.at(unit.end)))
}

/// Whether `name=` follows the separator, as in a query or a connection string.
fn starts_field(probe: &Probe<'_>, separator: Unit) -> bool {
    let mut end = probe.run(separator.end, &FIELD, 32);
    if separator.byte == b';' && end > separator.end {
        for _ in 0..2 {
            end = probe.word(end, " ").map_or(end, |next| probe.run(next, &FIELD, 16));
        }
    }
    end - separator.end >= 2
        && probe.one_of(end, if separator.byte == b',' { b"=:" } else { b"=" }).is_some()
}

/// Leaves out the punctuation of the sentence or the list around a bare value.
fn trimmed_end(probe: &Probe<'_>, span: Range<usize>) -> usize {
    let mut value = probe.slice(span.clone());
    while let [rest @ .., last] = value {
        let is_outside = match last {
            b',' | b';' | b'\\' => true,
            // An ellipsis marks a value that was cut short.
            b'.' => !rest.ends_with(b".."),
            b')' => !rest.contains(&b'('),
            b']' => !rest.contains(&b'['),
            b'}' => !rest.contains(&b'{'),
            b'>' => rest.ends_with(b"]]"),
            _ => false,
        };
        if !is_outside || span.len() - rest.len() > 4 {
            break;
        }
        value = rest;
    }
    span.start + value.len()
}

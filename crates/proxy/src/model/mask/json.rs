//! Finds its way through JSON without building it. All but [`check`] and [`opening`] take a text that one of them passed.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memchr;
use serde::de::IgnoredAny;

use super::edit::{self, Edit, Escape};
use crate::model::Refusal;

/// The deepest nesting of arrays and objects.
pub(in crate::model) const MAX_DEPTH: usize = 128;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Passes a text that is one JSON value.
pub(super) fn check(text: &[u8]) -> Result<(), Refusal> {
    str::from_utf8(text).map_err(|_| Refusal::NotUtf8)?;
    let start = skip_blank(text, 0);
    // The parser's own message may quote the text.
    serde_json::from_slice::<IgnoredAny>(&text[start..])
        .map_err(|error| Refusal::BadJson { line: error.line(), column: error.column() })?;
    if extent(text, start).1 > MAX_DEPTH { Err(Refusal::TooDeep) } else { Ok(()) }
}

/// Where the JSON object or array that opens `text` ends, if one does.
pub fn opening(text: &[u8]) -> Option<usize> {
    let start = skip_blank(text, 0);
    if !matches!(text.get(start)?, b'{' | b'[') {
        return None;
    }
    let mut values = serde_json::Deserializer::from_slice(&text[start..]).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    let (end, depth) = extent(text, start);
    (depth <= MAX_DEPTH).then_some(end)
}

pub(super) fn skip_blank(text: &[u8], at: usize) -> usize {
    let at = if at == 0 && text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { at };
    text.len() - text[at..].trim_ascii_start().len()
}

/// Where the next key or value starts, from a bracket's inside or the end of the last. `Err` is the container's end.
pub(super) fn next(json: &[u8], at: usize) -> Result<usize, usize> {
    let at = skip_blank(json, at);
    match json[at] {
        b']' | b'}' => Err(at + 1),
        b',' | b':' => Ok(skip_blank(json, at + 1)),
        _ => Ok(at),
    }
}

/// The end of the value that starts at `at`.
pub(super) fn end(json: &[u8], at: usize) -> usize {
    match json[at] {
        b'"' => string_end(json, at),
        b'{' | b'[' => extent(json, at).0,
        _ => {
            let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
            at + json[at..].iter().take_while(is_part).count()
        }
    }
}

/// The end and the depth of the array or object that starts at `at`.
fn extent(json: &[u8], mut at: usize) -> (usize, usize) {
    let (mut depth, mut deepest) = (0, 0);
    loop {
        match json[at] {
            b'"' => at = string_end(json, at) - 1,
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
        deepest = deepest.max(depth);
        if depth == 0 {
            return (at, deepest);
        }
    }
}

/// Prose and code are full of escapes, so this does not stop at each: it skips every block whose quotes all follow a
/// lone backslash, a test that compiles to vector instructions.
fn string_end(json: &[u8], quote: usize) -> usize {
    const BLOCK: usize = 32;
    let may_end = |window: &[u8; BLOCK + 2]| {
        (0..BLOCK).fold(false, |any, at| {
            any | (window[at + 2] == b'"') & ((window[at + 1] != b'\\') | (window[at] == b'\\'))
        })
    };
    let mut at = quote + 1;
    while at < json.len() {
        let window = at.checked_sub(2).and_then(|from| json[from..].first_chunk());
        if window.is_none_or(may_end) {
            let ends = |&at: &usize| {
                json[at] == b'"'
                    && json[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0
            };
            if let Some(end) = (at..json.len().min(at + BLOCK)).find(ends) {
                return end + 1;
            }
        }
        at += BLOCK;
    }
    json.len()
}

/// Every key and string, in order.
pub(super) fn strings(json: &[u8]) -> impl Iterator<Item = Literal<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let string = Literal::at(json, at + memchr(b'"', &json[at..])?)?;
        at = string.end();
        Some(string)
    })
}

/// A string in a JSON text.
#[derive(Clone, Copy)]
pub(super) struct Literal<'a> {
    /// What stands between the quotes.
    pub(super) written: &'a [u8],
    pub(super) start: usize,
}

impl<'a> Literal<'a> {
    /// `None` if the value at `at` is no string.
    pub(super) fn at(json: &'a [u8], at: usize) -> Option<Self> {
        (json[at] == b'"').then(|| Self::within(json, at..string_end(json, at)))
    }

    fn within(json: &'a [u8], quoted: Range<usize>) -> Self {
        Self { written: &json[quoted.start + 1..quoted.end - 1], start: quoted.start + 1 }
    }

    /// The offset after the closing quote.
    pub(super) fn end(self) -> usize {
        self.start + self.written.len() + 1
    }

    /// Half a surrogate pair reads as U+FFFD. The original keeps it, since only masks are written back.
    pub(super) fn decode(self) -> Cow<'a, [u8]> {
        let (mut decoded, mut copied) = (Vec::new(), 0);
        for (written, character) in self.escapes() {
            if copied == 0 {
                decoded.reserve_exact(self.written.len());
            }
            decoded.extend_from_slice(&self.written[copied..written.start]);
            decoded.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            copied = written.end;
        }
        if copied == 0 {
            return self.written.into();
        }
        decoded.extend_from_slice(&self.written[copied..]);
        decoded.into()
    }

    /// Turns edits of the decoded string into edits of the JSON text.
    pub(super) fn lift(self, edits: Vec<Edit>) -> impl Iterator<Item = Edit> {
        let escapes =
            self.escapes().map(|(written, meant)| Escape { written, length: meant.len_utf8() });
        edit::shift(edit::lift(edits, escapes), self.start).map(|edit| {
            let quoted = serde_json::Value::from(edit.text).to_string();
            Edit { text: quoted[1..quoted.len() - 1].to_owned(), ..edit }
        })
    }

    fn escapes(self) -> impl Iterator<Item = (Range<usize>, char)> {
        let mut at = 0;
        std::iter::from_fn(move || {
            let start = at + memchr(b'\\', &self.written[at..])?;
            let (length, character) = unescape(&self.written[start..]);
            at = start + length;
            Some((start..at, character))
        })
    }
}

/// The length and meaning of the escape that opens `text`.
fn unescape(text: &[u8]) -> (usize, char) {
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    match text[1] {
        b'u' => match char::decode_utf16([unit(0), unit(6)].into_iter().flatten()).next() {
            Some(Ok(character)) => (6 * character.len_utf16(), character),
            _ => (6, char::REPLACEMENT_CHARACTER),
        },
        b'b' => (2, '\u{8}'),
        b'f' => (2, '\u{c}'),
        b'n' => (2, '\n'),
        b'r' => (2, '\r'),
        b't' => (2, '\t'),
        itself => (2, itself.into()),
    }
}

/// An object's keys, each with the span of its value.
pub(super) fn members(
    json: &[u8],
    object: usize,
) -> impl Iterator<Item = (Literal<'_>, Range<usize>)> {
    let mut at = object + 1;
    std::iter::from_fn(move || {
        let key = Literal::at(json, next(json, at).ok()?)?;
        let value = next(json, key.end()).ok()?;
        at = end(json, value);
        Some((key, value..at))
    })
}

/// A look ahead at an object, since what a field holds may be said by a later one.
pub(super) struct Fields<'a> {
    json: &'a [u8],
    members: Vec<(Cow<'a, [u8]>, Range<usize>)>,
}

impl<'a> Fields<'a> {
    const MOST: usize = 64;

    /// `None` for what is no object of a provider's: one with very many keys, or with a key twice, which
    /// readers settle differently.
    pub(super) fn of(json: &'a [u8], object: usize) -> Option<Self> {
        let mut fields = Self { json, members: Vec::new() };
        for (key, value) in members(json, object) {
            let key = key.decode();
            let is_repeated = fields.members.iter().any(|(earlier, _)| *earlier == key);
            if is_repeated || fields.members.len() == Self::MOST {
                return None;
            }
            fields.members.push((key, value));
        }
        Some(fields)
    }

    pub(super) fn literal(&self, key: &str) -> Option<Literal<'a>> {
        let span = self.span(key).filter(|span| self.json[span.start] == b'"')?;
        Some(Literal::within(self.json, span))
    }

    pub(super) fn text(&self, key: &str) -> Option<Cow<'a, [u8]>> {
        self.literal(key).map(Literal::decode)
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.span(key).is_some()
    }

    fn span(&self, key: &str) -> Option<Range<usize>> {
        self.members
            .iter()
            .find(|(name, _)| **name == *key.as_bytes())
            .map(|(_, span)| span.clone())
    }
}

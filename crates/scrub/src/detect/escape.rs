//! Reads through the escapes of JSON, URLs and XML.

use std::ops::Range;

use zeroize::Zeroizing;

use super::probe::Probe;
use crate::Form;

/// Three levels of JSON put this many before a quote.
const MOST_BACKSLASHES: usize = 7;
const ENTITIES: [(&str, u8); 8] = [
    ("&quot;", b'"'),
    ("&#34;", b'"'),
    ("&apos;", b'\''),
    ("&#39;", b'\''),
    ("&#x27;", b'\''),
    ("&amp;", b'&'),
    ("&lt;", b'<'),
    ("&gt;", b'>'),
];

/// One character, however it is written.
#[derive(Clone, Copy)]
pub(super) struct Unit {
    pub(super) byte: u8,
    pub(super) form: Form,
    pub(super) end: usize,
}

impl Probe<'_> {
    #[inline]
    pub(super) fn unit(&self, at: usize) -> Unit {
        match self.at(at) {
            byte @ (b'\\' | b'%' | b'&') => self.escape(byte, at),
            byte => Unit { byte, form: Form::Plain, end: at + 1 },
        }
    }

    #[inline(never)]
    fn escape(&self, byte: u8, at: usize) -> Unit {
        let escaped = match byte {
            b'\\' => self.backslashed(at),
            b'%' => self.hex_pair(at + 1).map(|byte| Unit { byte, form: Form::Url, end: at + 3 }),
            b'&' => ENTITIES.iter().find_map(|&(entity, byte)| {
                Some(Unit { byte, form: Form::Html, end: self.word(at, entity)? })
            }),
            _ => None,
        };
        escaped.unwrap_or(Unit { byte, form: Form::Plain, end: at + 1 })
    }

    /// The position after the character at `at`, if it is one of `choices`.
    pub(super) fn one_of(&self, at: usize, choices: &[u8]) -> Option<usize> {
        let unit = self.unit(at);
        choices.contains(&unit.byte).then_some(unit.end)
    }

    /// The position after at most `most` characters of `choices`.
    pub(super) fn skip(&self, mut at: usize, choices: &[u8], most: usize) -> usize {
        for _ in 0..most {
            let Some(next) = self.one_of(at, choices) else { break };
            at = next;
        }
        at
    }

    pub(super) fn skip_spaces(&self, at: usize) -> usize {
        self.skip(at, b" \t", 64)
    }

    /// The position after the line end at `at`, if there is one.
    pub(super) fn line_break(&self, at: usize) -> Option<usize> {
        self.one_of(self.skip(at, b"\r", 2), b"\n")
    }

    /// Whether no letter or digit is joined to the front of `at`.
    pub(super) fn starts_word(&self, at: usize) -> bool {
        !self.before(at).is_ascii_alphanumeric() || self.follows_escape(at) || self.follows_code(at)
    }

    /// Whether an escape that ends in a letter or a digit is just before `at`.
    pub(super) fn follows_escape(&self, at: usize) -> bool {
        let is_hex = |digits: &[u8]| digits.iter().all(u8::is_ascii_hexdigit);
        match self.behind(at, 6) {
            [.., b'\\', b'n' | b'r' | b't' | b'0'] => true,
            [.., b'%', high, low]
            | [.., b'\\', b'x', high, low]
            | [.., b'%', b'2', b'5', high, low] => is_hex(&[*high, *low]),
            [b'\\', b'u', digits @ ..] => digits.len() == 4 && is_hex(digits),
            _ => false,
        }
    }

    /// The text of `span` with the escapes of `forms` undone, and the form that it was in.
    pub(super) fn unescape(
        &self,
        span: Range<usize>,
        forms: &[Form],
    ) -> (Zeroizing<Vec<u8>>, Form) {
        let mut value = Zeroizing::new(Vec::with_capacity(span.len()));
        let mut form = Form::Plain;
        let mut at = span.start;
        while at < span.end {
            let unit = self.unit(at);
            if forms.contains(&unit.form) && unit.end <= span.end {
                value.push(unit.byte);
                (form, at) = (unit.form, unit.end);
            } else {
                value.push(self.at(at));
                at += 1;
            }
        }
        (value, form)
    }

    fn backslashed(&self, start: usize) -> Option<Unit> {
        let at = (start..=start + MOST_BACKSLASHES).find(|&at| self.at(at) != b'\\')?;
        let (byte, end) = match self.at(at) {
            b'n' => (b'\n', at + 1),
            b'r' => (b'\r', at + 1),
            b't' => (b'\t', at + 1),
            byte @ (b'"' | b'\'' | b'/') => (byte, at + 1),
            b'u' => (self.hex_pair(self.word(at + 1, "00")?)?, at + 5),
            _ => return None,
        };
        Some(Unit { byte, form: Form::Json, end })
    }

    /// Only ASCII is decoded: anything else is more likely a `%` in a password.
    fn hex_pair(&self, at: usize) -> Option<u8> {
        let digit = |at| char::from(self.at(at)).to_digit(16);
        u8::try_from(digit(at)? * 16 + digit(at + 1)?).ok().filter(u8::is_ascii)
    }
}

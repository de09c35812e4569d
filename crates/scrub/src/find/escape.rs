//! Decodes backslash escapes, percent-encoding, entities and colour codes, however they are nested.
//!
//! Decoding goes on while the result starts another escape, and the body of an escape may itself be escaped. So a text
//! and any encoding of it decode to the same thing, and nobody needs to know which encoders ran, or how often.

use zeroize::Zeroizing;

use crate::window::Secret;

pub(super) const ESC: u8 = 0x1b;
/// No escape is longer, which bounds both the work for one byte and the wait for more.
const MAX_LEN: usize = 96;
const MAX_DEPTH: u8 = 4;

#[inline]
pub(super) fn starts_escape(byte: u8) -> bool {
    matches!(byte, b'\\' | b'%' | b'&' | ESC)
}

/// Written without a branch, so that it compiles to a few vector instructions.
#[inline]
pub(super) fn any_starts_escape(bytes: &[u8; 16]) -> bool {
    let is = |introducer| bytes.iter().fold(false, |any, &byte| any | (byte == introducer));
    is(b'\\') | is(b'%') | is(b'&') | is(ESC)
}

/// What an escape, or a byte that starts none, stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Byte(u8),
    /// Never ASCII.
    Char(char),
    /// A colour code.
    Nothing,
}

impl Unit {
    fn from_code(code: u32) -> Option<Self> {
        char::from_u32(code)
            .map(|char| if char.is_ascii() { Self::Byte(code as u8) } else { Self::Char(char) })
    }

    pub(super) fn bytes(self, buffer: &mut [u8; 4]) -> &[u8] {
        match self {
            Self::Byte(byte) => {
                buffer[0] = byte;
                &buffer[..1]
            }
            Self::Char(char) => char.encode_utf8(buffer).as_bytes(),
            Self::Nothing => &[],
        }
    }
}

/// Decodes the start of `text` to the end, and says how many bytes that took. Gives `None` if `text` is empty, or if
/// more input, which can come unless it has `ended`, could change the answer.
pub(super) fn decode(text: &[u8], ended: bool) -> Option<(Unit, usize)> {
    Reader::run(text, ended, |reader| reader.unit(MAX_DEPTH))
}

/// As [`decode`], but undoes one encoding only.
pub(super) fn decode_once(text: &[u8], ended: bool) -> Option<(Unit, usize)> {
    Reader::run(text, ended, |reader| {
        let first = reader.raw()?;
        reader.attempt(|reader| reader.body(first, 0)).or(Some(Unit::Byte(first)))
    })
}

/// Undoes one layer of the escapes that start with `introducer`.
pub(crate) fn unescape(mut text: &[u8], introducer: u8) -> Secret {
    let mut out = Zeroizing::new(Vec::with_capacity(text.len()));
    while let Some(&first) = text.first() {
        let decoded = if first == introducer { decode_once(text, true) } else { None };
        let (unit, len) = decoded.unwrap_or((Unit::Byte(first), 1));
        out.extend_from_slice(unit.bytes(&mut [0; 4]));
        text = &text[len..];
    }
    out
}

/// Whether `text` ends in an escape that is no letter or digit, as `\n`, `%20` and a colour code do.
pub(super) fn ends_with_separator(text: &[u8]) -> bool {
    (0..text.len()).filter(|&start| starts_escape(text[start])).any(|start| {
        match decode(&text[start..], true) {
            Some((Unit::Byte(byte), _)) if byte.is_ascii_alphanumeric() => false,
            Some((_, len)) => start + len == text.len(),
            None => false,
        }
    })
}

struct Reader<'a> {
    text: &'a [u8],
    at: usize,
    /// It has tried to read past the end.
    starved: bool,
}

impl<'a> Reader<'a> {
    fn run(
        text: &'a [u8],
        ended: bool,
        read: impl FnOnce(&mut Self) -> Option<Unit>,
    ) -> Option<(Unit, usize)> {
        let mut reader = Self { text: &text[..text.len().min(MAX_LEN)], at: 0, starved: false };
        let unit = read(&mut reader)?;
        (ended || !reader.starved || text.len() >= MAX_LEN).then_some((unit, reader.at))
    }

    fn unit(&mut self, depth: u8) -> Option<Unit> {
        let mut unit = Unit::Byte(self.raw()?);
        while let Unit::Byte(first) = unit
            && starts_escape(first)
            && depth > 0
            && let Some(decoded) = self.attempt(|reader| reader.body(first, depth - 1))
        {
            unit = decoded;
        }
        Some(unit)
    }

    fn body(&mut self, introducer: u8, depth: u8) -> Option<Unit> {
        match introducer {
            b'\\' => self.backslash(depth),
            b'%' => self.number(16, 2, depth).map(|byte| Unit::Byte(byte as u8)),
            b'&' => self.entity(depth),
            ESC => self.terminal_code(depth),
            _ => None,
        }
    }

    fn backslash(&mut self, depth: u8) -> Option<Unit> {
        let unit = self.visible(depth)?;
        let Unit::Byte(letter) = unit else { return Some(unit) };
        Some(Unit::Byte(match letter {
            b'x' => self.number(16, 2, depth)? as u8,
            b'u' => return self.utf16(depth),
            b'U' => return Unit::from_code(self.number(16, 8, depth)?),
            b'0'..=b'3' => match self.attempt(|reader| reader.number(8, 2, depth)) {
                Some(low) => (letter - b'0') << 6 | low as u8,
                None if letter == b'0' => 0,
                None => return None,
            },
            _ if letter.is_ascii_alphanumeric() => control(letter)?,
            _ => letter,
        }))
    }

    fn utf16(&mut self, depth: u8) -> Option<Unit> {
        let high = self.number(16, 4, depth)?;
        if !(0xd800..0xdc00).contains(&high) {
            return Unit::from_code(high);
        }
        // The low half is no escape on its own, so its introducer and its `u` come back as they are.
        let mut next = self.byte(depth)?;
        while next == b'\\' {
            next = self.byte(depth)?;
        }
        let low = (next == b'u').then(|| self.number(16, 4, depth))??;
        (0xdc00..0xe000)
            .contains(&low)
            .then(|| Unit::from_code(0x10000 + ((high - 0xd800) << 10) + low - 0xdc00))?
    }

    fn entity(&mut self, depth: u8) -> Option<Unit> {
        let (mut name, mut len) = ([0; 10], 0);
        let mut next = self.byte(depth)?;
        while next.is_ascii_alphanumeric() || next == b'#' {
            *name.get_mut(len)? = next;
            len += 1;
            next = self.byte(depth)?;
        }
        let number = |digits, radix| u32::from_str_radix(str::from_utf8(digits).ok()?, radix).ok();
        match (&name[..len], next) {
            (b"amp", b';') => Some(Unit::Byte(b'&')),
            (b"lt", b';') => Some(Unit::Byte(b'<')),
            (b"gt", b';') => Some(Unit::Byte(b'>')),
            (b"quot", b';') => Some(Unit::Byte(b'"')),
            (b"apos", b';') => Some(Unit::Byte(b'\'')),
            ([b'#', b'x' | b'X', digits @ ..], b';') => Unit::from_code(number(digits, 16)?),
            ([b'#', digits @ ..], b';') => Unit::from_code(number(digits, 10)?),
            _ => None,
        }
    }

    /// A control sequence of ECMA-48, or the choice of character set that `tput sgr0` adds.
    fn terminal_code(&mut self, depth: u8) -> Option<Unit> {
        let kind = self.byte(depth).filter(|kind| b"[(".contains(kind))?;
        let mut next = self.byte(depth)?;
        while kind == b'[' && (b'0'..=b'?').contains(&next) {
            next = self.byte(depth)?;
        }
        next.is_ascii_alphabetic().then_some(Unit::Nothing)
    }

    /// Reads `digits` digits, which a line wrap may part.
    fn number(&mut self, radix: u32, digits: usize, depth: u8) -> Option<u32> {
        (0..digits).try_fold(0, |number, _| {
            let mut next = self.byte(depth)?;
            for line_end in *b"\r\n" {
                if next == line_end && radix == 16 {
                    next = self.byte(depth)?;
                }
            }
            Some(number * radix + char::from(next).to_digit(radix)?)
        })
    }

    fn byte(&mut self, depth: u8) -> Option<u8> {
        match self.visible(depth)? {
            Unit::Byte(byte) => Some(byte),
            Unit::Char(_) | Unit::Nothing => None,
        }
    }

    /// The next unit that is neither a colour code nor the NUL of UTF-16.
    fn visible(&mut self, depth: u8) -> Option<Unit> {
        loop {
            match self.unit(depth)? {
                Unit::Nothing | Unit::Byte(0) => {}
                unit => return Some(unit),
            }
        }
    }

    fn raw(&mut self) -> Option<u8> {
        let byte = self.text.get(self.at).copied();
        self.starved |= byte.is_none();
        self.at += usize::from(byte.is_some());
        byte
    }

    /// Steps back if `read` fails.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        read(self).or_else(|| {
            self.at = start;
            None
        })
    }
}

/// The control character that `letter` names after a backslash.
pub(super) fn control(letter: u8) -> Option<u8> {
    Some(match letter {
        b'a' => 0x07,
        b'b' => 0x08,
        b't' => b'\t',
        b'n' => b'\n',
        b'v' => 0x0b,
        b'f' => 0x0c,
        b'r' => b'\r',
        b'e' | b'E' => ESC,
        _ => return None,
    })
}

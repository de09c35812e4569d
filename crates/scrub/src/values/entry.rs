//! What is searched for: each stored value, the secrets inside it, and the few spellings that decoding cannot undo.

use std::ops::Range;
use std::sync::Arc;

use zeroize::Zeroizing;

use super::guessable::{self, STRONG};
use super::{SHORT, openssh, structure};
use crate::Form;
use crate::find::{GRAM, Stripped};
use crate::window::Secret;

/// Larger values are not also sought encoded twice over or misread. Their fragments are found instead.
const MAX_NESTED: usize = 256;
/// How many leading and trailing bytes other tools show of a key that they mask themselves.
const ABBREVIATIONS: [(usize, usize); 2] = [(6, 4), (4, 4)];

/// One string of bytes to find.
pub(crate) struct Entry {
    pub(crate) label: Arc<str>,
    pub(crate) bytes: Secret,
    /// What these bytes are of the stored value.
    pub(crate) form: Form,
    pub(crate) sought: Sought,
    pub(crate) whole_word: bool,
    /// Ordinary text could hold it by chance.
    pub(crate) weak: bool,
    /// It is only a value's first and last few bytes.
    pub(crate) abbreviated: bool,
    /// The stretches of `bytes` that nobody could guess, in order.
    pub(crate) unguessable: Vec<Range<usize>>,
    /// The skeleton of `bytes`, unless it has a symbol for each byte.
    pub(crate) stripped: Option<Box<Stripped>>,
}

/// The ways in which an entry is looked for.
#[derive(Clone, Copy)]
pub(crate) struct Sought {
    pub(crate) exactly: bool,
    pub(crate) as_text: bool,
    /// In base64 and in hex.
    pub(crate) encoded: bool,
    pub(crate) in_fragments: bool,
}

impl Sought {
    const EXACTLY: Self =
        Self { exactly: true, as_text: false, encoded: false, in_fragments: false };
    const AS_TEXT: Self = Self { as_text: true, ..Self::EXACTLY };
    const ENCODED: Self = Self { exactly: false, encoded: true, ..Self::EXACTLY };
}

impl Entry {
    /// The entry for a stored value. Those that follow from it are added to `derived`.
    pub(super) fn stored(label: &Arc<str>, value: &[u8], derived: &mut Vec<Self>) -> Self {
        let entry = Self::secret(label, value, Form::Plain, derived);
        entry.add_abbreviations(derived);
        entry.add_nested(derived);
        entry.add_public_lines(derived);
        entry
    }

    /// How many bytes of `range` nobody could guess.
    pub(crate) fn unguessable_in(&self, range: Range<usize>) -> usize {
        let first = self.unguessable.partition_point(|part| part.end <= range.start);
        let parts = self.unguessable[first..].iter().take_while(|part| part.start < range.end);
        parts.map(|part| part.end.min(range.end).saturating_sub(part.start.max(range.start))).sum()
    }

    fn secret(label: &Arc<str>, value: &[u8], form: Form, derived: &mut Vec<Self>) -> Self {
        let inner = structure::take_apart(value, form);
        for (form, bytes) in &inner.secrets {
            let entry = Self::secret(label, bytes, *form, derived);
            derived.push(entry);
        }
        let sought = Sought {
            exactly: true,
            as_text: value.len() >= GRAM,
            encoded: value.len() >= GRAM,
            in_fragments: !inner.rest_is_public,
        };
        let mut entry = Self::new(label, Zeroizing::new(value.to_vec()), form, sought);
        entry.whole_word = value.len() < SHORT;
        entry.add_spellings(derived);
        entry.add_misreadings(derived);
        entry
    }

    fn new(label: &Arc<str>, bytes: Secret, form: Form, mut sought: Sought) -> Self {
        let stripped = if sought.as_text { Stripped::new(&bytes).map(Box::new) } else { None };
        sought.as_text &= stripped.as_ref().is_none_or(|stripped| stripped.symbols.len() >= GRAM);
        let unguessable = if sought.as_text || sought.encoded {
            guessable::unguessable(&bytes)
        } else {
            Vec::new()
        };
        let weak = unguessable.iter().map(Range::len).sum::<usize>() < STRONG;
        Self {
            label: label.clone(),
            bytes,
            form,
            sought,
            whole_word: false,
            weak,
            abbreviated: false,
            unguessable,
            stripped,
        }
    }

    fn variant(&self, bytes: Secret, form: Form, sought: Sought) -> Option<Self> {
        (!bytes.is_empty() && bytes != self.bytes).then(|| {
            let form = if self.form == Form::Plain { form } else { self.form };
            Self {
                whole_word: self.whole_word,
                weak: self.weak,
                ..Self::new(&self.label, bytes, form, sought)
            }
        })
    }

    fn add_spellings(&self, derived: &mut Vec<Self>) {
        let sought = if self.sought.as_text { Sought::AS_TEXT } else { Sought::EXACTLY };
        if !self.sought.as_text {
            let escaped = [Form::Url, Form::Json, Form::Html].into_iter();
            derived.extend(
                escaped.filter_map(|form| self.variant(form.encode(&self.bytes)?, form, sought)),
            );
        }
        // A skeleton drops the NULs of UTF-16, which is enough for ASCII only.
        if (!self.sought.as_text || !self.bytes.is_ascii())
            && let Ok(text) = str::from_utf8(&self.bytes)
        {
            let orders = [u16::to_le_bytes, u16::to_be_bytes].into_iter();
            derived.extend(
                orders.filter_map(|order| self.variant(utf16(text, order), Form::Utf16, sought)),
            );
        }
        if self.bytes.contains(&b' ') {
            derived.extend(self.variant(replace(&self.bytes, b' ', b"+"), Form::Url, sought));
        }
        // A terminal turns each LF into CRLF.
        if self.bytes.contains(&b'\n') && !self.bytes.ends_with(b"\n") {
            derived.extend(self.variant(
                replace(&self.bytes, b'\n', b"\r\n"),
                Form::Plain,
                Sought::EXACTLY,
            ));
        }
    }

    /// Spellings whose skeleton is not the value's.
    fn add_misreadings(&self, derived: &mut Vec<Self>) {
        if !self.sought.as_text || self.bytes.len() > MAX_NESTED {
            return;
        }
        let sought = Sought { exactly: false, ..Sought::AS_TEXT };
        if let Some(decoded) = &self.stripped {
            let undecoded = Stripped::undecoded(&self.bytes);
            if undecoded.symbols != decoded.symbols && undecoded.symbols.len() >= GRAM {
                derived.push(Self {
                    label: self.label.clone(),
                    bytes: self.bytes.clone(),
                    sought,
                    unguessable: self.unguessable.clone(),
                    stripped: Some(Box::new(undecoded)),
                    ..*self
                });
            }
        }
        if !self.bytes.is_ascii() {
            let spellings = str::from_utf8(&self.bytes).ok().map(latin1);
            let spellings = spellings.into_iter().chain([octal_cells(&self.bytes)]);
            derived.extend(spellings.filter_map(|bytes| self.variant(bytes, Form::Part, sought)));
        }
    }

    /// Pieces of a key's public half are no secret, but a whole line of the key's file should still be masked.
    fn add_public_lines(&self, derived: &mut Vec<Self>) {
        if openssh::public_parts(&self.bytes).is_none() {
            return;
        }
        let lines = self.bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
        for line in lines.filter(|line| line.len() >= STRONG && !line.starts_with(b"-")) {
            let line = self.variant(Zeroizing::new(line.to_vec()), Form::Part, Sought::EXACTLY);
            derived.extend(line.map(|line| Self { whole_word: true, ..line }));
        }
    }

    fn add_abbreviations(&self, derived: &mut Vec<Self>) {
        if self.weak || !self.sought.in_fragments {
            return;
        }
        for (head, tail) in ABBREVIATIONS {
            let tail = self.bytes.len() - tail..self.bytes.len();
            if self.unguessable_in(0..head) + self.unguessable_in(tail.clone()) >= tail.len() {
                let bytes =
                    Zeroizing::new([&self.bytes[..head], b"...", &self.bytes[tail]].concat());
                let entry = self.variant(bytes, Form::Part, Sought::EXACTLY);
                derived.extend(entry.map(|entry| Self { abbreviated: true, ..entry }));
            }
        }
    }

    /// Base64 hides an encoding under it from the skeleton, as in a Kubernetes Secret that holds a Docker login.
    fn add_nested(&self, derived: &mut Vec<Self>) {
        if !(SHORT..=MAX_NESTED).contains(&self.bytes.len()) {
            return;
        }
        if let Some(mut base64) = Form::Base64.encode(&self.bytes) {
            // The characters after these depend on what follows the value.
            base64.truncate(self.bytes.len() * 8 / 6);
            derived.extend(self.variant(base64, Form::Base64, Sought::ENCODED));
        }
        if !self.bytes.iter().all(u8::is_ascii_alphanumeric) {
            let escaped =
                [Form::Url, Form::Json].into_iter().filter_map(|form| form.encode(&self.bytes));
            derived.extend(
                escaped.filter_map(|bytes| self.variant(bytes, Form::Base64, Sought::ENCODED)),
            );
        }
    }
}

fn replace(bytes: &[u8], from: u8, to: &[u8]) -> Secret {
    let count = memchr::memchr_iter(from, bytes).count();
    let mut out = Zeroizing::new(Vec::with_capacity(bytes.len() + count * to.len()));
    for &byte in bytes {
        if byte == from { out.extend_from_slice(to) } else { out.push(byte) }
    }
    out
}

/// Python's `ascii` and JavaScript's `escape` write `é` as the one byte E9.
fn latin1(text: &str) -> Secret {
    let mut out = Zeroizing::new(Vec::with_capacity(text.len()));
    for char in text.chars() {
        match u8::try_from(char) {
            Ok(byte) => out.push(byte),
            Err(_) => out.extend_from_slice(char.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    out
}

/// `od -An -c` has no offsets to be known by, and writes each byte beyond ASCII as three digits.
fn octal_cells(bytes: &[u8]) -> Secret {
    let mut out = Zeroizing::new(Vec::with_capacity(bytes.len() * 3));
    for &byte in bytes {
        let digits = [6, 3, 0].map(|shift| b'0' + (byte >> shift & 7));
        if byte.is_ascii() { out.push(byte) } else { out.extend(digits) }
    }
    out
}

/// Without the NUL at either end, which could as well belong to a neighbour in the other byte order.
fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Secret {
    let mut out = Zeroizing::new(Vec::with_capacity(text.len() * 2));
    out.extend(text.encode_utf16().flat_map(order).skip_while(|&byte| byte == 0));
    out.pop_if(|byte| *byte == 0);
    out
}

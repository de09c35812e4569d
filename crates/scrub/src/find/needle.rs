//! An entry as a string of skeleton symbols: as text, in base64 at each alignment, and in hex.
//!
//! Encoded symbols are computed when asked for, so an encoding costs no memory.

use std::ops::Range;

use super::GRAM;
use super::skeleton::symbol;
use crate::form::hex_digits;
use crate::values::Entry;

pub(super) const BASE64_SYMBOLS: &[u8; 64] =
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-/";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    Text,
    /// The value's first `skipped` bits share a character with what precedes it, and are not part of the needle.
    Base64 {
        skipped: usize,
    },
    Hex,
}

const SPELLINGS: [Spelling; 5] = [
    Spelling::Text,
    Spelling::Base64 { skipped: 0 },
    Spelling::Base64 { skipped: 2 },
    Spelling::Base64 { skipped: 4 },
    Spelling::Hex,
];

/// An entry's index and a spelling, packed to keep the seed table small.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct NeedleId(pub(super) u32);

impl NeedleId {
    pub(super) fn all(index: usize, entry: &Entry) -> impl Iterator<Item = Self> {
        let sought = |&spelling: &usize| {
            if spelling == 0 { entry.sought.as_text } else { entry.sought.encoded }
        };
        (0..SPELLINGS.len())
            .filter(sought)
            .map(move |spelling| Self((index << 3 | spelling) as u32))
    }

    pub(super) fn entry(self) -> usize {
        self.0 as usize >> 3
    }

    pub(super) fn needle(self, entries: &[Entry]) -> Needle<'_> {
        Needle { entry: &entries[self.entry()], spelling: SPELLINGS[self.0 as usize & 7] }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Needle<'a> {
    pub(super) entry: &'a Entry,
    pub(super) spelling: Spelling,
}

impl Needle<'_> {
    pub(super) fn len(self) -> usize {
        let bytes = self.entry.bytes.len();
        match self.spelling {
            Spelling::Text => {
                self.entry.stripped.as_ref().map_or(bytes, |stripped| stripped.symbols.len())
            }
            Spelling::Base64 { skipped } => (bytes * 8 - skipped) / 6,
            Spelling::Hex => bytes * 2,
        }
    }

    /// The gram that starts at `index`, at the end of a word.
    pub(super) fn gram(self, index: usize) -> [u8; 8] {
        let word =
            (index..index + GRAM).fold(0, |word, at| word >> 8 | u64::from(self.symbol(at)) << 56);
        word.to_le_bytes()
    }

    #[inline(always)] // So that a loop over symbols asks for the spelling once.
    fn symbol(self, index: usize) -> u8 {
        let bytes = &self.entry.bytes;
        match self.spelling {
            Spelling::Text => match &self.entry.stripped {
                Some(stripped) => stripped.symbols[index],
                None => symbol(bytes[index]),
            },
            Spelling::Base64 { skipped } => {
                let bit = skipped + index * 6;
                let pair = u16::from_be_bytes([
                    bytes[bit / 8],
                    bytes.get(bit / 8 + 1).copied().unwrap_or(0),
                ]);
                BASE64_SYMBOLS[usize::from(pair >> (10 - bit % 8)) & 63]
            }
            Spelling::Hex => hex_digits(bytes[index / 2])[index % 2],
        }
    }

    /// How many of `pairs`, each an index and a symbol of the text, agree before one does not.
    pub(super) fn agreement(self, pairs: impl Iterator<Item = (usize, u8)>) -> usize {
        let fold = |symbol: u8| {
            if self.spelling == Spelling::Hex { symbol.to_ascii_lowercase() } else { symbol }
        };
        pairs.take_while(|&(index, symbol)| self.symbol(index) == fold(symbol)).count()
    }

    /// The bytes of the entry that `symbols` show in whole or in part, with any that were dropped beside them.
    pub(super) fn bytes(self, symbols: Range<usize>) -> Range<usize> {
        let Range { start, end } = symbols;
        match (self.spelling, &self.entry.stripped) {
            (Spelling::Text, None) => start..end,
            (Spelling::Text, Some(stripped)) => {
                let first =
                    start.checked_sub(1).map_or(0, |previous| stripped.offset(previous) + 1);
                first..if end == self.len() { self.entry.bytes.len() } else { stripped.offset(end) }
            }
            (Spelling::Base64 { skipped }, _) => {
                (skipped + start * 6) / 8..(skipped + end * 6).div_ceil(8)
            }
            (Spelling::Hex, _) => start / 2..end.div_ceil(2),
        }
    }

    /// The first symbol that starts at or after the entry's byte at `offset`.
    pub(super) fn index(self, offset: usize) -> usize {
        match self.spelling {
            Spelling::Text => {
                self.entry.stripped.as_ref().map_or(offset, |stripped| stripped.index(offset))
            }
            Spelling::Base64 { skipped } => {
                (offset * 8).saturating_sub(skipped).div_ceil(6).min(self.len())
            }
            Spelling::Hex => offset * 2,
        }
    }
}

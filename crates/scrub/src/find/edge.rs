//! The characters at either end of a value that its needle leaves out, and that are masked with it.

use super::escape::{self, Unit};
use super::needle::{BASE64_SYMBOLS, Needle, Spelling};
use super::skeleton::symbol;

/// How many bytes without a symbol are looked for at either end of a value.
pub(super) const MAX_EDGE: usize = 8;

/// A character that belongs to a value but is not in its needle.
#[derive(Clone, Copy)]
pub(super) enum Edge {
    Byte(u8),
    /// A base64 character of which the value gives only the bits in `mask`.
    Shared {
        mask: u8,
        bits: u8,
    },
}

impl Edge {
    pub(super) fn leading(needle: Needle<'_>) -> Vec<Self> {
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

    pub(super) fn trailing(needle: Needle<'_>) -> Vec<Self> {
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
    pub(super) fn read(edges: &[Self], text: &[u8], ended: bool) -> Option<(usize, usize)> {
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

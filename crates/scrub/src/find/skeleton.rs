//! Reduces text to its skeleton: the symbols that survive quoting, escaping, wrapping, colouring and UTF-16.
//!
//! Escapes are decoded. White space, control characters, quotes, backslashes, `$` and `:` are dropped. The two base64
//! alphabets become one. A value and the text are reduced alike, and then compared as they are.

use std::ops::Range;

use zeroize::Zeroizing;

use super::escape::{self, Unit, starts_escape};
use crate::window::{Secret, Window, reserve};

/// A block of this many bytes with no symbol breaks any match, so that endless padding cannot make a stream hold on.
const BLOCK: u64 = 128;
/// Matches no symbol of any value.
pub(super) const BARRIER: u8 = 0;

/// Each byte's symbol, or 0 if it is dropped.
static SYMBOLS: [u8; 256] = {
    let mut symbols = [0; 256];
    let mut byte = 0;
    while byte < symbols.len() {
        symbols[byte] = match byte as u8 {
            ..=b' ' | 0x7f | b'"' | b'\'' | b'\\' | b'$' | b':' => 0,
            b'+' => b'-',
            b'_' => b'/',
            other => other,
        };
        byte += 1;
    }
    symbols
};

#[inline]
pub(super) fn symbol(byte: u8) -> u8 {
    SYMBOLS[usize::from(byte)]
}

/// The skeleton of a value.
pub(crate) struct Stripped {
    pub(crate) symbols: Secret,
    /// A symbol's index and its offset in the value, wherever the difference between the two changes.
    origins: Vec<(u32, u32)>,
    /// The offset just past the last symbol.
    pub(super) end: usize,
}

impl Stripped {
    /// Gives `None` if nothing in `value` is dropped or decoded.
    pub(crate) fn new(value: &[u8]) -> Option<Self> {
        if value.iter().all(|&byte| symbol(byte) != 0 && !starts_escape(byte)) {
            return None;
        }
        Some(Self::read(value, |rest| escape::decode(rest, true)))
    }

    /// The skeleton of `value` once a wrap or a space has broken whatever in it looks like an escape.
    pub(crate) fn undecoded(value: &[u8]) -> Self {
        Self::read(value, |rest| Some((Unit::Byte(*rest.first()?), 1)))
    }

    fn read(value: &[u8], next: impl Fn(&[u8]) -> Option<(Unit, usize)>) -> Self {
        let mut symbols = Zeroizing::new(Vec::with_capacity(value.len()));
        let (mut origins, mut end, mut at) = (Vec::new(), 0, 0);
        while let Some((unit, len)) = next(&value[at..]) {
            for symbol in unit
                .bytes(&mut [0; 4])
                .iter()
                .map(|&byte| symbol(byte))
                .filter(|&symbol| symbol != 0)
            {
                let origin = (symbols.len() as u32, at as u32);
                if origins
                    .last()
                    .is_none_or(|&(index, offset)| offset + (origin.0 - index) != origin.1)
                {
                    origins.push(origin);
                }
                symbols.push(symbol);
                end = at + len;
            }
            at += len;
        }
        origins.shrink_to_fit();
        Self { symbols, origins, end }
    }

    /// Where in the value the symbol at `index` starts.
    pub(super) fn offset(&self, index: usize) -> usize {
        let (first, offset) =
            self.origins[self.origins.partition_point(|&(first, _)| first as usize <= index) - 1];
        offset as usize + index - first as usize
    }

    /// The first symbol that starts at or after `offset`.
    pub(super) fn index(&self, offset: usize) -> usize {
        let next = self.origins.partition_point(|&(_, start)| (start as usize) < offset);
        let limit = self.origins.get(next).map_or(self.symbols.len(), |&(first, _)| first as usize);
        let previous = self.origins[..next].last();
        previous.map_or(0, |&(first, start)| limit.min(first as usize + offset - start as usize))
    }
}

/// The skeleton of a stream. Symbols are addressed by their index in the whole of it.
pub(super) struct Skeleton {
    symbols: Secret,
    start: u64,
    /// Recording where every symbol came from would halve the speed, so that is worked out from the nearest mark.
    marks: Vec<Mark>,
    /// The offset of the first byte not yet read.
    read: u64,
    block_end: u64,
    block_first_symbol: u64,
}

struct Mark {
    symbol: u64,
    offset: u64,
    /// The length of the escape that gave the symbols up to the next mark, unless they stand for themselves.
    escape: Option<u8>,
}

impl Skeleton {
    /// Barriers come first, so that a whole word can be loaded at any symbol's end.
    pub(super) const FIRST: u64 = 8;

    pub(super) fn new(offset: u64) -> Self {
        Self {
            symbols: Zeroizing::new(vec![BARRIER; Self::FIRST as usize]),
            start: 0,
            marks: vec![Mark { symbol: 0, offset, escape: Some(0) }],
            read: offset,
            block_end: offset + BLOCK,
            block_first_symbol: Self::FIRST,
        }
    }

    pub(super) fn end(&self) -> u64 {
        self.start + self.symbols.len() as u64
    }

    pub(super) fn get(&self, range: Range<u64>) -> &[u8] {
        &self.symbols[(range.start - self.start) as usize..(range.end - self.start) as usize]
    }

    /// The offset of the first byte not yet read. What follows it is an unfinished escape.
    pub(super) fn unread(&self) -> u64 {
        self.read
    }

    pub(super) fn read(&mut self, window: &Window) {
        reserve(&mut self.symbols, window.after(self.read).len() + 1);
        let mut kept = Zeroizing::new([0; 256]);
        while self.read < window.end() {
            if self.read >= self.block_end {
                if self.end() == self.block_first_symbol {
                    self.add(&[BARRIER], Some(0));
                }
                (self.block_end, self.block_first_symbol) = (self.read + BLOCK, self.end());
            }
            let text = window.get(self.read..self.block_end.min(window.end()));
            let (len, count) = strip(text, &mut kept);
            self.add(&kept[..count], None);
            self.read += len as u64;

            if len < text.len() {
                let Some((unit, len)) = escape::decode(window.after(self.read), window.ended)
                else {
                    return;
                };
                for &byte in unit.bytes(&mut [0; 4]).iter().filter(|&&byte| symbol(byte) != 0) {
                    self.add(&[symbol(byte)], Some(len as u8));
                }
                self.read += len as u64;
            }
        }
    }

    fn add(&mut self, symbols: &[u8], escape: Option<u8>) {
        if !symbols.is_empty() {
            self.marks.push(Mark { symbol: self.end(), offset: self.read, escape });
            self.symbols.extend_from_slice(symbols);
        }
    }

    /// The bytes that gave the symbol at `index`.
    pub(super) fn locate(&self, index: u64, window: &Window) -> Range<u64> {
        let mark = &self.marks[self.mark_of(index)];
        if let Some(len) = mark.escape {
            return mark.offset..mark.offset + u64::from(len);
        }
        let mut kept =
            (mark.offset..).zip(window.after(mark.offset)).filter(|&(_, &byte)| symbol(byte) != 0);
        let (offset, _) = kept
            .nth((index - mark.symbol) as usize)
            .expect("a mark's bytes are kept as long as it is");
        offset..offset + 1
    }

    /// The bytes that were dropped just before the symbol at `index`. The symbols of one escaped character have none
    /// between them: they all come from the same bytes.
    pub(super) fn gap_before<'a>(&self, index: u64, window: &'a Window) -> &'a [u8] {
        let end = self.locate(index, window).start;
        window.get(self.locate(index - 1, window).end.min(end)..end)
    }

    /// Forgets symbols before `index`, and returns the first offset needed to locate the others.
    pub(super) fn keep_from(&mut self, index: u64) -> u64 {
        let first = self.mark_of(index);
        let Mark { symbol, offset, .. } = self.marks[first];
        let unused = (symbol - self.start).saturating_sub(Self::FIRST) as usize;
        if unused * 2 >= self.symbols.len() {
            self.symbols.drain(..unused);
            self.marks.drain(..first);
            self.start += unused as u64;
        }
        offset
    }

    fn mark_of(&self, index: u64) -> usize {
        self.marks.partition_point(|mark| mark.symbol <= index) - 1
    }
}

/// Copies the symbols of one block, up to its first escape. Returns how many bytes it read and how many it kept.
///
/// Every byte of every stream passes here. Each is stored whether or not it is kept, which spares a branch that could
/// not be predicted, and the count is a `u8`, which spares a bounds check.
#[inline(never)] // Inlined, its loop loses its registers to the caller.
fn strip(text: &[u8], kept: &mut [u8; 256]) -> (usize, usize) {
    let (mut len, mut count) = (0, 0_u8);
    let mut keep = |byte| {
        let symbol = symbol(byte);
        kept[usize::from(count)] = symbol;
        count = count.wrapping_add(u8::from(symbol != 0));
    };
    for chunk in text.as_chunks::<16>().0 {
        if escape::any_starts_escape(chunk) {
            break;
        }
        chunk.iter().for_each(|&byte| keep(byte));
        len += chunk.len();
    }
    for &byte in text[len..].iter().take_while(|&&byte| !starts_escape(byte)) {
        keep(byte);
        len += 1;
    }
    (len, usize::from(count))
}

//! Reads one row of `xxd`, `hexdump` or `od`: an offset, cells, and perhaps a column of text.

use std::ops::Range;

use zeroize::Zeroizing;

use super::escape::{self, Unit};
use crate::window::Secret;

const MAX_CELLS: usize = 64;
/// A short last row is padded so that its text column lines up.
const MAX_PADDING: usize = 3 * MAX_CELLS;

pub(super) enum Reading {
    Row(Row),
    /// The text ended while it could still be a row.
    Unfinished {
        has_cells: bool,
    },
    Other,
}

pub(super) struct Row {
    pub(super) bytes: Secret,
    /// Where each byte is written as a cell.
    pub(super) cells: Vec<Range<usize>>,
    /// Where each is written in the text column, as far as there is one.
    pub(super) column: Vec<Range<usize>>,
    pub(super) len: usize,
}

/// Reads the row that `text` starts with.
pub(super) fn read(text: &[u8], ended: bool) -> Reading {
    let row = Row { bytes: Secret::default(), cells: Vec::new(), column: Vec::new(), len: 0 };
    let mut parser = Parser { text, ended, starved: false, row };
    let is_row = parser.row().is_some();
    match (parser.starved && !ended, is_row) {
        (true, _) => Reading::Unfinished { has_cells: !parser.row.cells.is_empty() },
        (false, true) => Reading::Row(parser.row),
        (false, false) => Reading::Other,
    }
}

struct Parser<'a> {
    text: &'a [u8],
    ended: bool,
    /// It has looked past the end of the text.
    starved: bool,
    row: Row,
}

impl Parser<'_> {
    fn row(&mut self) -> Option<()> {
        self.row.len =
            Some(self.count(0, 17, u8::is_ascii_hexdigit)).filter(|len| (6..=16).contains(len))?;
        let has_colon = self.peek(self.row.len)? == b':';
        self.row.len += usize::from(has_colon);
        self.peek(self.row.len).filter(|&byte| byte == b' ')?;
        self.row.bytes = Zeroizing::new(Vec::with_capacity(MAX_CELLS + 8));
        let cells = self.row.len;
        // Four columns a byte, as `od` prints when one of its formats is `-c`.
        let is_spread = |row: &Row| !has_colon && row.len == cells + 4 * row.cells.len();

        while self.row.cells.len() < MAX_CELLS && self.character_cell().is_some() {}
        if self.row.cells.is_empty() {
            // Only `xxd`, which has the colon, prints a group's bytes in their order. The others print a number.
            while self.text_column(is_spread(&self.row)).is_none()
                && self.row.cells.len() < MAX_CELLS
                && self.group(has_colon).is_some()
            {}
        }
        if self.row.cells.is_empty() {
            return None;
        }
        if self.row.column.is_empty() && is_spread(&self.row) {
            self.row.column = self.second_format(cells).unwrap_or_default();
            self.row.len = self.row.column.last().map_or(self.row.len, |cell| cell.end);
        }
        let end = self.row.len + self.count(self.row.len, MAX_PADDING, |&byte| byte == b' ');
        (!self.row.column.is_empty()
            || self.peek(end).is_none_or(|byte| b"\r\n\\\"'".contains(&byte)))
        .then_some(())
    }

    /// A cell of `od -c`, which is four columns wide unless the dump is itself inside a JSON string.
    fn character_cell(&mut self) -> Option<()> {
        let indent = self.count(self.row.len, 3, |&byte| byte == b' ');
        let start = self.row.len + indent;
        let (byte, len) = match (indent, self.peek(start)?) {
            (3, b'\r' | b'\n') => return None,
            (3, b'\\') => match self.peek(start + 1) {
                Some(escaped @ (b'\\' | b'"' | b'/')) => (escaped, 2),
                _ => (b'\\', 1),
            },
            (3, byte) => (byte, 1),
            (2, b'\\') => {
                let slashes = self.count(start, 4, |&byte| byte == b'\\');
                match self.peek(start + slashes)? {
                    b'0' => (0, slashes + 1),
                    letter => {
                        escape::control(letter).map_or((b'\\', slashes), |byte| (byte, slashes + 1))
                    }
                }
            }
            (1, _) if self.count(start, 4, u8::is_ascii_hexdigit) == 3 => {
                (self.number(start..start + 3, 8)?, 3)
            }
            _ => return None,
        };
        self.add(byte, start..start + len);
        self.row.len = start + len;
        Some(())
    }

    fn group(&mut self, in_order: bool) -> Option<()> {
        let gap = Some(self.count(self.row.len, 3, |&byte| byte == b' '))
            .filter(|gap| (1..=2).contains(gap))?;
        let start = self.row.len + gap;
        let digits = self.count(start, 17, u8::is_ascii_hexdigit);
        if digits == 0 || digits % 2 == 1 {
            return None;
        }
        for pair in 0..digits / 2 {
            let at = if in_order { start + 2 * pair } else { start + digits - 2 * (pair + 1) };
            let byte = self.number(at..at + 2, 16)?;
            self.add(byte, at..at + 2);
        }
        self.row.len = start + digits;
        Some(())
    }

    /// The cells of the line under the row, where `od -tx1 -c` shows the same bytes again without an offset.
    fn second_format(&mut self, indent: usize) -> Option<Vec<Range<usize>>> {
        let line_end = self.row.len + self.count(self.row.len, 1, |&byte| byte == b'\r');
        self.peek(line_end).filter(|&byte| byte == b'\n')?;
        (self.count(line_end + 1, indent, |&byte| byte == b' ') == indent).then_some(())?;

        let bytes = Zeroizing::new(Vec::with_capacity(MAX_CELLS + 8));
        let row = Row { bytes, cells: Vec::new(), column: Vec::new(), len: line_end + 1 + indent };
        let mut under = Parser { row, ..*self };
        while under.row.cells.len() < self.row.cells.len()
            && under.character_cell().or_else(|| under.group(false)).is_some()
        {}
        self.starved |= under.starved;
        (under.row.bytes == self.row.bytes).then_some(under.row.cells)
    }

    /// Reads the column if it comes next: the row's bytes again, with a dot for each that is not printable.
    fn text_column(&mut self, needs_frame: bool) -> Option<()> {
        let gap = self.count(self.row.len, MAX_PADDING, |&byte| byte == b' ');
        if gap < 2 || self.row.bytes.is_empty() {
            return None;
        }
        let start = self.row.len + gap;
        let framed = self.peek(start).filter(|byte| b"|>".contains(byte)).map(|_| start + 1);
        let spaces = self.row.bytes.iter().take_while(|&&byte| byte == b' ').count();
        let unframed = (!needs_frame && gap >= spaces + 2).then(|| start - spaces);
        self.row.column =
            framed.into_iter().chain(unframed).find_map(|start| self.column_at(start))?;
        self.row.len = self.row.column.last()?.end;
        Some(())
    }

    fn column_at(&mut self, start: usize) -> Option<Vec<Range<usize>>> {
        [false, true].into_iter().find_map(|escaped| {
            let (mut column, mut at) = (Vec::new(), start);
            for index in 0..self.row.bytes.len() {
                let shown = Some(self.row.bytes[index])
                    .filter(|byte| (b' '..=b'~').contains(byte))
                    .unwrap_or(b'.');
                let (unit, len) = match self.peek(at)? {
                    b'\\' if escaped => {
                        let decoded = escape::decode_once(&self.text[at..], self.ended);
                        self.starved |= decoded.is_none();
                        decoded?
                    }
                    byte => (Unit::Byte(byte), 1),
                };
                (unit == Unit::Byte(shown)).then(|| column.push(at..at + len))?;
                at += len;
            }
            Some(column)
        })
    }

    fn add(&mut self, byte: u8, cell: Range<usize>) {
        self.row.bytes.push(byte);
        self.row.cells.push(cell);
    }

    fn number(&self, digits: Range<usize>, radix: u32) -> Option<u8> {
        u8::from_str_radix(str::from_utf8(&self.text[digits]).ok()?, radix).ok()
    }

    fn count(&mut self, start: usize, limit: usize, accept: impl Fn(&u8) -> bool) -> usize {
        (start..start + limit)
            .take_while(|&at| self.peek(at).is_some_and(|byte| accept(&byte)))
            .count()
    }

    fn peek(&mut self, at: usize) -> Option<u8> {
        self.starved |= at >= self.text.len();
        self.text.get(at).copied()
    }
}

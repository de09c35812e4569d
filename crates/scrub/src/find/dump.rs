//! Finds values in hex and character dumps, by searching the bytes that the rows stand for as a stream of their own.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use memchr::memmem;

use super::row::{self, Reading, Row};
use super::{Finder, GRAM, Match, Pace};
use crate::window::Window;
use crate::{Form, Placeholder, Values};

/// How many bytes, such as a line end and a line number, may lie between two rows of one dump.
const MAX_GAP: u64 = 64;

/// A dump is recognised at the first offset that starts like this. The rows after it may have any.
static LEADING_ZEROS: LazyLock<memmem::Finder<'static>> =
    LazyLock::new(|| memmem::Finder::new(b"00"));

/// The search for dumps in one stream.
pub(crate) struct Dumps {
    layers: Vec<Arc<Values>>,
    offset: u64,
    current: Option<Dump>,
}

impl Dumps {
    pub(crate) fn new(layers: &[Arc<Values>]) -> Self {
        Self { layers: layers.to_vec(), offset: 0, current: None }
    }

    pub(crate) fn switch_to(&mut self, layers: &[Arc<Values>]) {
        self.layers = layers.to_vec();
        if let Some(dump) = &mut self.current {
            dump.finder = Finder::new(layers, dump.bytes.start());
        }
    }

    /// The first offset that it may still read.
    pub(crate) fn offset(&self) -> u64 {
        self.offset
    }

    /// Reads what is new in `window`, and returns the horizon.
    pub(crate) fn advance(&mut self, window: &Window, pace: Pace, found: &mut Vec<Match>) -> u64 {
        if self.layers.iter().all(|values| values.entries.is_empty()) {
            self.offset = window.end();
        }
        let mut horizon = window.end();
        while self.seek(window, found) {
            let text = window.after(self.offset);
            // A placeholder may stand where there was a digit.
            let inside_number = window
                .before(self.offset, 1)
                .iter()
                .any(|&byte| byte.is_ascii_hexdigit() || byte == b'}');
            match if inside_number { Reading::Other } else { row::read(text, window.ended) } {
                Reading::Row(row) => {
                    self.current
                        .get_or_insert_with(|| Dump::new(&self.layers))
                        .add(&row, self.offset);
                    self.offset += row.len as u64;
                }
                Reading::Unfinished { has_cells } => {
                    if has_cells || pace == Pace::Flowing {
                        horizon = self.offset;
                    }
                    break;
                }
                Reading::Other => {
                    self.offset +=
                        text.iter().take_while(|byte| byte.is_ascii_hexdigit()).count() as u64
                }
            }
        }
        self.current
            .as_mut()
            .and_then(|dump| dump.advance(pace, found))
            .map_or(horizon, |held| held.min(horizon))
    }

    /// Moves to where the next row could start, if there is such a place yet.
    fn seek(&mut self, window: &Window, found: &mut Vec<Match>) -> bool {
        if let Some(dump) = &mut self.current {
            let limit = dump.end + MAX_GAP;
            let near = window.get(self.offset..limit.clamp(self.offset, window.end()));
            let digit = near.iter().position(u8::is_ascii_hexdigit);
            self.offset += digit.unwrap_or(near.len()) as u64;
            if digit.is_some() || self.offset < limit && !window.ended {
                return digit.is_some();
            }
            dump.bytes.ended = true;
            dump.advance(Pace::Flowing, found);
            self.current = None;
        }
        let text = window.after(self.offset);
        let zeros = LEADING_ZEROS.find(text);
        self.offset += zeros.unwrap_or(text.len() - usize::from(text.ends_with(b"0"))) as u64;
        zeros.is_some()
    }
}

/// Rows that follow each other.
struct Dump {
    bytes: Window,
    finder: Finder,
    /// Where the stream shows each byte still in `bytes`.
    places: VecDeque<Place>,
    /// The end of the last row.
    end: u64,
}

struct Place {
    row: u64,
    cell: Range<u64>,
    column: Option<Range<u64>>,
}

impl Dump {
    fn new(layers: &[Arc<Values>]) -> Self {
        Self {
            bytes: Window::default(),
            finder: Finder::new(layers, 0),
            places: VecDeque::new(),
            end: 0,
        }
    }

    fn add(&mut self, row: &Row, start: u64) {
        let in_stream = |span: &Range<usize>| start + span.start as u64..start + span.end as u64;
        let place = |(index, cell)| Place {
            row: start,
            cell: in_stream(cell),
            column: row.column.get(index).map(in_stream),
        };
        self.places.extend(row.cells.iter().enumerate().map(place));
        self.bytes.push(&row.bytes);
        self.end = start + row.len as u64;
    }

    /// Returns the start of the first row that must be held back.
    fn advance(&mut self, pace: Pace, found: &mut Vec<Match>) -> Option<u64> {
        let mut inner = Vec::new();
        let horizon = self.finder.advance(&self.bytes, pace, &mut inner);
        let start = self.bytes.start();
        let places = self.places.make_contiguous();
        // Any few bytes turn up in binary data, and masking a row would make words of those in the next.
        for matched in
            inner.into_iter().filter(|matched| matched.span.end - matched.span.start >= GRAM as u64)
        {
            let shown =
                &places[(matched.span.start - start) as usize..(matched.span.end - start) as usize];
            for row in shown.chunk_by(|a, b| a.row == b.row) {
                let cells = row
                    .iter()
                    .map(|place| place.cell.clone())
                    .reduce(hull)
                    .map(|span| (span, Form::Hex));
                let column = row.iter().filter_map(|place| place.column.clone()).reduce(hull);
                found.extend(cells.into_iter().chain(column.map(|span| (span, Form::Part))).map(
                    |(span, form)| Match {
                        span,
                        placeholder: Placeholder::new(matched.placeholder.label(), form),
                        whole_word: false,
                        ..matched
                    },
                ));
            }
        }
        let held = places.get((horizon - start) as usize).map(|place| place.row);
        self.bytes.keep_from(self.finder.trim().min(horizon));
        self.places.drain(..(self.bytes.start() - start) as usize);
        held
    }
}

fn hull(a: Range<u64>, b: Range<u64>) -> Range<u64> {
    a.start.min(b.start)..a.end.max(b.end)
}

//! The QR code on a recovery kit, which holds the kit's words.
//!
//! It is known by how the kit draws it: in comment lines, behind a margin, two modules to a character. Other QR codes
//! are mostly links that a person is meant to scan, and are left alone.

use std::ops::Range;

use super::probe::{Candidate, Grip, Probe};

/// How every row starts: the comment sign, a space and the code's margin.
pub(super) const LEAD: &str = "#     ";
const MARGIN: usize = 4;
/// The sizes of code that 33 words can need.
const WIDTHS: [usize; 4] = [45, 49, 53, 57];
const WIDEST: usize = 57;
/// A row of a code changes often, and has dark modules beyond its middle. A frame or a bar does not do both.
const FEWEST_CHANGES: usize = 6;
const SHORTEST_DRAWN: usize = 25;
/// Once an editor has cut the right margin off, only its height tells a code from a banner.
const FEWEST_TRIMMED_ROWS: usize = 10;
/// Room for a line number, or the path that `grep` prints.
const LONGEST_GUTTER: usize = 200;

/// Each character that is not blank, as it is and as JSON escapes it.
const BLOCKS: [(Cell, &str, &str); 3] =
    [(Cell::Upper, "▀", "u2580"), (Cell::Lower, "▄", "u2584"), (Cell::Full, "█", "u2588")];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cell {
    Blank,
    Upper,
    Lower,
    Full,
}

struct Row {
    /// From its first dark cell to its last.
    drawn: Range<usize>,
    end: usize,
    has_margin: bool,
}

/// Examines the [`LEAD`] at `at`.
pub(super) fn examine(probe: &mut Probe<'_>, at: usize) {
    let start = probe.skip(at + LEAD.len(), b" ", WIDEST);
    probe.claim(start, Grip::Loose);
    if cell(probe, start).is_none() {
        return;
    }
    probe.tighten();
    let next = |row: &Row| read_row(probe, next_lead(probe, row.end)?);
    let rows: Vec<_> =
        std::iter::successors(read_row(probe, at), next).take(WIDEST.div_ceil(2)).collect();
    let is_code = rows.len() >= FEWEST_TRIMMED_ROWS || rows.iter().any(|row| row.has_margin);
    if let Some(last) = rows.last().filter(|_| is_code) {
        let span = start..last.drawn.end;
        let candidate = Candidate::plain("kit_qr_code", span.clone(), probe.slice(span));
        // A fragment of it is a few blocks, which any progress bar has.
        probe.report(Candidate { strong: false, ..candidate });
    }
}

fn read_row(probe: &Probe<'_>, lead: usize) -> Option<Row> {
    let mut end = lead + LEAD.len();
    let mut drawn = None::<Range<usize>>;
    let (mut width, mut drawn_width, mut changes) = (0, 0, 0);
    let (mut previous, mut has_half) = (Cell::Blank, false);
    while width <= WIDEST + MARGIN
        && let Some((cell, next)) = cell(probe, end)
    {
        width += 1;
        if cell != Cell::Blank {
            (drawn, drawn_width) = (Some(drawn.map_or(end, |drawn| drawn.start)..next), width);
        }
        changes += usize::from(cell != previous);
        has_half |= matches!(cell, Cell::Upper | Cell::Lower);
        (previous, end) = (cell, next);
    }
    let has_margin = WIDTHS.iter().any(|&code| width == code + MARGIN && drawn_width <= code);
    let is_row =
        has_half && changes >= FEWEST_CHANGES && (SHORTEST_DRAWN..=WIDEST).contains(&drawn_width);
    is_row.then_some(Row { drawn: drawn?, end, has_margin })
}

/// The cell at `at`, and its end.
fn cell(probe: &Probe<'_>, at: usize) -> Option<(Cell, usize)> {
    if probe.at(at) == b' ' {
        return Some((Cell::Blank, at + 1));
    }
    let escaped = at + (at..at + 4).take_while(|&at| probe.at(at) == b'\\').count();
    BLOCKS.iter().find_map(|&(cell, plain, escape)| {
        Some((cell, probe.word(escaped, if escaped == at { plain } else { escape })?))
    })
}

/// The lead on the line after the one that ends at `end`.
fn next_lead(probe: &Probe<'_>, end: usize) -> Option<usize> {
    let line = probe.line_break(end)?;
    (line..line + LONGEST_GUTTER)
        .take_while(|&at| !matches!(probe.unit(at).byte, b'\n' | 0))
        .find(|&at| probe.word(at, LEAD).is_some())
}

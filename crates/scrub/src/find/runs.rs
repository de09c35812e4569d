//! Grows each seed into a run of agreement between the stream's skeleton and a needle, and judges the run.
//!
//! A run counts if it is a whole entry or a long enough fragment. A shorter one counts if it continues a fragment, or
//! if it ends a line and the next line continues it. That covers wrapped text behind line numbers or a log prefix.

use std::ops::Range;

use super::escape::ESC;
use super::extent::{self, MAX_SWALLOWED, Piece};
use super::needle::{Needle, NeedleId};
use super::skeleton::{BARRIER, Skeleton};
use super::{GRAM, Layer, Match, Pace};
use crate::values::STRONG;
use crate::window::Window;

/// A fragment counts from this many bytes, of which [`STRONG`] are unguessable.
pub(super) const FRAGMENT: usize = 16;
/// How many unguessable bytes must be left of a value that has lost its first symbols.
const MIN_BEHEADED: usize = 8;
/// How many unguessable bytes make it worth waiting to see whether the next line continues a run.
const MIN_CONTINUED: usize = 4;
/// How many symbols before the end of its seed a run may start.
pub(super) const REACH: u64 = 32;
/// How many foreign symbols may lie between a run and its continuation.
const MAX_GAP: u64 = 96;
/// How many bytes, such as a table's border, may lie between a run and the end of its line.
const MAX_BORDER: usize = 6;
/// How many runs are followed at once. With this, time is linear even if a value repeats itself.
const MAX_RUNS: usize = 32;

/// The first offset that a run could cover whose seed has yet to come. Runs never reach back into a finished line.
pub(super) fn undiscovered(skeleton: &Skeleton, window: &Window) -> u64 {
    let recent = skeleton.get(skeleton.end().saturating_sub(REACH)..skeleton.end());
    let unbroken = recent.iter().rev().take_while(|&&symbol| symbol != BARRIER).count() as u64;
    let first = if unbroken == 0 {
        skeleton.unread()
    } else {
        skeleton.locate(skeleton.end() - unbroken, window).start
    };
    extent::earliest(window, first, skeleton.unread())
}

/// The first offset that a run could cover whose first symbols end the stream, if they are worth holding.
fn unfinished_head(
    layer: Layer<'_>,
    skeleton: &Skeleton,
    window: &Window,
    pace: Pace,
) -> Option<u64> {
    let recent = skeleton.get(skeleton.end() - GRAM as u64..skeleton.end());
    let len = layer.values.heads.longest(recent, pace).filter(|_| !window.ended)?;
    let first = skeleton.locate(skeleton.end() - len as u64, window).start;
    Some(extent::earliest(window, first, first))
}

/// The runs of one layer in one stream.
#[derive(Default)]
pub(super) struct Runs {
    /// The grams that end at or before this symbol have been looked up.
    probed: u64,
    growing: Vec<Run>,
    /// Stopped short of their needle's end a moment ago, in order.
    broken: Vec<Run>,
    /// Judged, and waiting for the bytes that settle their extent.
    accepted: Vec<(NeedleId, Piece)>,
}

struct Run {
    needle: NeedleId,
    piece: Piece,
    /// The pieces on earlier lines that this one continues, and that stand or fall with it.
    earlier: Vec<Piece>,
    /// It, or a run that it continues, has been accepted.
    proven: bool,
}

impl Runs {
    /// Returns the horizon.
    pub(super) fn advance(
        &mut self,
        layer: Layer<'_>,
        skeleton: &Skeleton,
        window: &Window,
        pace: Pace,
        found: &mut Vec<Match>,
    ) -> u64 {
        let entries = &layer.values.entries;
        for run in &mut self.growing {
            run.grow(run.needle.needle(entries), skeleton);
        }
        self.probe(layer, skeleton, window);
        self.judge(layer, |run| {
            let complete = run.piece.in_needle().end == run.needle.needle(entries).len();
            window.ended || complete || run.piece.symbols.end < skeleton.end()
        });
        // The next seed may end inside what looks like an unfinished escape.
        let unread = skeleton.unread();
        self.broken.retain(|run| run.may_continue(skeleton, window, skeleton.end() + 1, unread));
        self.accepted
            .retain(|(id, piece)| piece.report(layer, *id, skeleton, window, found).is_none());

        let undecided = self
            .growing
            .iter()
            .chain(self.broken.iter().filter(|run| !run.proven && !window.ended));
        let held = undecided
            .filter(|run| pace == Pace::Flowing || run.would_leak(layer, skeleton, window));
        let held = held
            .map(|run| (run.needle, run.first()))
            .chain(self.accepted.iter().map(|(id, piece)| (*id, piece)));
        held.map(|(id, piece)| piece.earliest(id.needle(entries), skeleton, window))
            .chain(unfinished_head(layer, skeleton, window, pace))
            .min()
            .unwrap_or(window.end())
    }

    pub(super) fn oldest_symbol(&self) -> Option<u64> {
        // In a value that repeats itself, a piece can reach back past those that it continues.
        let runs = self.growing.iter().chain(&self.broken);
        runs.flat_map(|run| run.earlier.iter().chain([&run.piece]))
            .chain(self.accepted.iter().map(|(_, piece)| piece))
            .map(|piece| piece.symbols.start)
            .min()
    }

    fn probe(&mut self, layer: Layer<'_>, skeleton: &Skeleton, window: &Window) {
        let seeds = &layer.values.seeds;
        let mut from = self.probed.max(Skeleton::FIRST) - 7;
        while let Some((skipped, hash)) = seeds.scan(skeleton.get(from..skeleton.end())) {
            let seed_end = from + skipped as u64 + 8;
            self.judge(layer, |run| run.piece.symbols.end < seed_end);
            for (id, index) in seeds.candidates(hash) {
                let follows =
                    |run: &Run| run.needle == id && run.piece.index_at(seed_end) == index + GRAM;
                if self.growing.len() < MAX_RUNS
                    && !self.growing.iter().any(follows)
                    && let Some(mut run) =
                        Run::from_seed(layer, id, index + GRAM, seed_end, skeleton, window)
                {
                    self.link(&mut run, skeleton, window);
                    self.growing.push(run);
                }
            }
            from = seed_end - 7;
        }
        self.probed = skeleton.end();
    }

    /// Joins `run` to the broken run that it continues, if there is one.
    fn link(&mut self, run: &mut Run, skeleton: &Skeleton, window: &Window) {
        let seed_end = run.piece.seed_end;
        let continues = |before: &Run| {
            let reached = before.piece.in_needle().end;
            before.needle == run.needle
                && run.piece.index_at(seed_end) > reached
                && (before.proven || run.piece.index.abs_diff(reached) <= GRAM)
                && before.may_continue(
                    skeleton,
                    window,
                    seed_end,
                    skeleton.locate(seed_end - 1, window).end,
                )
        };
        if let Some(position) = self.broken.iter().rposition(continues) {
            let before = self.broken.remove(position);
            run.proven = before.proven;
            if !before.proven {
                run.earlier = before.earlier;
                run.earlier.push(before.piece);
            }
        }
    }

    /// Judges the runs that have `stopped`, in the order in which they did.
    fn judge(&mut self, layer: Layer<'_>, stopped: impl Fn(&Run) -> bool) {
        if !self.growing.iter().any(&stopped) {
            return;
        }
        let mut runs = std::mem::take(&mut self.growing);
        runs.sort_by_key(|run| run.piece.symbols.end);
        runs.extract_if(.., |run| stopped(run))
            .for_each(|run| self.decide(run.needle.needle(&layer.values.entries), run));
        self.growing = runs;
    }

    fn decide(&mut self, needle: Needle<'_>, mut run: Run) {
        // The `n` of a real `\n` can agree by chance, so a fragment that is long enough without it leaves it.
        if !run.piece.has_start() && (run.proven || is_fragment(needle, run.piece.in_needle())) {
            run.piece.swallowed = 0;
        }
        let shown = run.in_needle();
        let (is_whole, has_end) = (shown.len() == needle.len(), shown.end == needle.len());
        if !is_whole && !needle.entry.sought.in_fragments {
            return;
        }
        let unguessable = needle.entry.unguessable_in(needle.bytes(shown.clone()));
        run.proven |= is_whole
            || is_fragment(needle, shown.clone())
            || has_end && shown.start <= MAX_SWALLOWED && unguessable >= MIN_BEHEADED;
        if run.proven {
            let pieces = run.earlier.drain(..).chain([run.piece.clone()]);
            self.accepted.extend(pieces.map(|piece| (run.needle, piece)));
        }
        if !has_end && (run.proven || unguessable >= MIN_CONTINUED) {
            if self.broken.len() == MAX_RUNS {
                self.broken.remove(0);
            }
            self.broken.push(run);
        }
    }
}

fn is_fragment(needle: Needle<'_>, symbols: Range<usize>) -> bool {
    let bytes = needle.bytes(symbols);
    bytes.len() >= FRAGMENT && needle.entry.unguessable_in(bytes) >= STRONG
}

impl Run {
    /// The run around a seed that ends at `index` in the needle and at `seed_end` in the stream, unless hashes collided.
    fn from_seed(
        layer: Layer<'_>,
        id: NeedleId,
        index: usize,
        seed_end: u64,
        skeleton: &Skeleton,
        window: &Window,
    ) -> Option<Self> {
        let needle = id.needle(&layer.values.entries);
        let behind = skeleton.get(seed_end.saturating_sub(REACH)..seed_end);
        let len = needle.agreement((0..index).rev().zip(behind.iter().copied().rev()));
        (len >= GRAM).then(|| {
            let piece =
                Piece::new(needle, seed_end - len as u64..seed_end, index - len, skeleton, window);
            let mut run = Self { needle: id, piece, earlier: Vec::new(), proven: false };
            run.grow(needle, skeleton);
            run
        })
    }

    fn grow(&mut self, needle: Needle<'_>, skeleton: &Skeleton) {
        let ahead = skeleton.get(self.piece.symbols.end..skeleton.end());
        self.piece.symbols.end += needle
            .agreement((self.piece.in_needle().end..needle.len()).zip(ahead.iter().copied()))
            as u64;
    }

    fn first(&self) -> &Piece {
        self.earlier.first().unwrap_or(&self.piece)
    }

    fn in_needle(&self) -> Range<usize> {
        let first = self.first();
        first.index - first.swallowed..self.piece.in_needle().end
    }

    /// Whether a seed that ends at `seed_end`, and at `offset` in the stream, is placed to continue this broken run.
    fn may_continue(
        &self,
        skeleton: &Skeleton,
        window: &Window,
        seed_end: u64,
        offset: u64,
    ) -> bool {
        if seed_end - self.piece.symbols.end > MAX_GAP {
            return false;
        }
        // The run's last symbols may have agreed by chance with the start of the next line.
        let gap = window.get(skeleton.locate(self.piece.symbols.end - 3, window).end..offset);
        // A dump in colour is not read as rows, and has its text column between one row's cells and the next's.
        let border = &gap[..gap.len().min(MAX_BORDER + 2)];
        let ends_line = border.len() == gap.len()
            || border.contains(&b'\n')
            || border.contains(&ESC)
            || border.windows(2).any(|two| two == b"\\n");
        let finished_lines = memchr::memchr_iter(b'\n', gap).count();
        self.proven || ends_line && finished_lines <= 1
    }

    /// Whether showing the run so far would be a leak, should it turn out to be a match.
    fn would_leak(&self, layer: Layer<'_>, skeleton: &Skeleton, window: &Window) -> bool {
        let needle = self.needle.needle(&layer.values.entries);
        let bytes = needle.bytes(self.in_needle());
        let is_cut_off =
            || skeleton.locate(self.piece.symbols.end - 1, window).end == skeleton.unread();
        self.proven
            || needle.entry.unguessable_in(bytes.clone()) >= GRAM
            || bytes.start == 0 && bytes.len() >= GRAM && is_cut_off()
    }
}

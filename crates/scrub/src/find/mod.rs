//! Finds stored values in a stream.
//!
//! Every search here keeps one promise, and the output is independent of how input is split because of it: the matches
//! reported depend on the bytes alone, and none starts before a horizon given earlier, unless that was for a pause.

mod dump;
mod edge;
mod escape;
mod exact;
mod extent;
mod filter;
mod heads;
mod needle;
mod row;
mod runs;
mod seeds;
mod skeleton;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use dump::Dumps;
pub(crate) use escape::unescape;
pub(crate) use exact::ExactSet;
pub(crate) use heads::Heads;
pub(crate) use seeds::Seeds;
pub(crate) use skeleton::Stripped;

use self::exact::Cursor;
use self::runs::Runs;
use self::skeleton::Skeleton;
use crate::window::Window;
use crate::{Form, Placeholder, Values};

/// This many consecutive bytes of a value are a leak, so this many symbols start a search.
pub(crate) const GRAM: usize = 6;

/// Why a horizon is asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pace {
    /// More input is expected soon, so hold whatever a match could cover.
    Flowing,
    /// Somebody may be waiting for a prompt, so hold only what would be a leak.
    Paused,
}

/// A stretch of the stream that shows a stored value.
pub(crate) struct Match {
    pub(crate) span: Range<u64>,
    pub(crate) placeholder: Placeholder,
    /// It shows all of an entry.
    pub(crate) whole: bool,
    pub(crate) weak: bool,
    pub(crate) abbreviated: bool,
    pub(crate) whole_word: bool,
    /// Decides between matches of one span; the least wins.
    pub(crate) order: (u8, Source),
}

/// An entry, by its place among the layers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Source {
    layer: usize,
    entry: usize,
}

/// One compiled set, and its place among the others.
#[derive(Clone, Copy)]
struct Layer<'a> {
    index: usize,
    values: &'a Values,
}

impl Layer<'_> {
    fn matched(self, index: usize, span: Range<u64>, form: Form, whole: bool) -> Match {
        let entry = &self.values.entries[index];
        let vagueness = match form {
            Form::Plain => 0,
            Form::Part => 2,
            _ => 1,
        };
        Match {
            span,
            placeholder: Placeholder::shared(entry.label.clone(), form),
            whole,
            weak: entry.weak,
            abbreviated: entry.abbreviated,
            whole_word: entry.whole_word,
            order: (vagueness, Source { layer: self.index, entry: index }),
        }
    }
}

/// The exact search and the skeleton search of one stream, through every layer.
pub(crate) struct Finder {
    searches: Vec<(Arc<Values>, Vec<Cursor>, Runs)>,
    skeleton: Option<Skeleton>,
}

impl Finder {
    /// Searches from the offset `start` on.
    pub(crate) fn new(layers: &[Arc<Values>], start: u64) -> Self {
        let search = |values: &Arc<Values>| {
            (
                values.clone(),
                values.exact.iter().map(|_| Cursor::new(start)).collect(),
                Runs::default(),
            )
        };
        let skeleton =
            layers.iter().any(|values| !values.seeds.is_empty()).then(|| Skeleton::new(start));
        Self { searches: layers.iter().map(search).collect(), skeleton }
    }

    /// Reads what is new in `window`, and returns the horizon: the offset before which no later match starts.
    pub(crate) fn advance(&mut self, window: &Window, pace: Pace, found: &mut Vec<Match>) -> u64 {
        let mut horizon = window.end();
        if let Some(skeleton) = &mut self.skeleton {
            skeleton.read(window);
            if pace == Pace::Flowing && !window.ended {
                horizon = runs::undiscovered(skeleton, window);
            }
        }
        for (index, (values, cursors, runs)) in self.searches.iter_mut().enumerate() {
            let layer = Layer { index, values };
            for (set, cursor) in values.exact.iter().zip(cursors) {
                horizon = horizon.min(cursor.advance(layer, set, window, pace, found));
            }
            if let Some(skeleton) = self.skeleton.as_ref().filter(|_| !values.seeds.is_empty()) {
                horizon = horizon.min(runs.advance(layer, skeleton, window, pace, found));
            }
        }
        horizon
    }

    /// Forgets what it can, and returns the first offset that it may still read.
    pub(crate) fn trim(&mut self) -> u64 {
        let cursors = self.searches.iter().flat_map(|(_, cursors, _)| cursors).map(Cursor::offset);
        let oldest_symbol =
            self.searches.iter().filter_map(|(.., runs)| runs.oldest_symbol()).min();
        let skeleton = self.skeleton.as_mut().map(|skeleton| {
            let recent = skeleton.end().saturating_sub(runs::REACH);
            skeleton.keep_from(oldest_symbol.map_or(recent, |oldest| oldest.min(recent)))
        });
        cursors.chain(skeleton).min().unwrap_or(u64::MAX)
    }
}

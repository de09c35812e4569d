//! Remembers which strings were clean. An agent sends its whole history again at every turn.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tacita_scrub::Scrubber;

/// One for each of the agents that were last at work.
const MAX_SCRUBBERS: usize = 4;
const MAX_STRINGS: usize = 50_000;

/// Saves searching a string again. It holds hashes, each good for one set of secrets and rules alone, so it
/// changes no outcome.
#[derive(Default)]
pub struct Memo(Mutex<Vec<(Scrubber, Clean)>>);

/// The strings in which one scrubber found nothing.
#[derive(Clone, Default)]
pub(super) struct Clean(Arc<Mutex<HashSet<blake3::Hash>>>);

impl Memo {
    pub(super) fn of(&self, scrubber: &Scrubber) -> Clean {
        let mut recent = locked(&self.0);
        let same = recent.iter().position(|(known, _)| known.finds_the_same_as(scrubber));
        let clean = same.map(|at| recent.remove(at).1).unwrap_or_default();
        recent.insert(0, (scrubber.clone(), clean.clone()));
        recent.truncate(MAX_SCRUBBERS);
        clean
    }
}

impl Clean {
    pub(super) fn contains(&self, string: &blake3::Hash) -> bool {
        locked(&self.0).contains(string)
    }

    pub(super) fn insert(&self, string: blake3::Hash) {
        let mut strings = locked(&self.0);
        if strings.len() == MAX_STRINGS {
            strings.clear();
        }
        strings.insert(string);
    }
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

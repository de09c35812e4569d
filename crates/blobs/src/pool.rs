//! What threads share.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Things that are costly to make, and that one thread uses at a time. The last put back is the
/// first taken, so there are never more than were once in use together.
pub(crate) struct Pool<T>(Mutex<Vec<T>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Pool<T> {
    pub(crate) fn take(&self) -> Option<T> {
        locked(&self.0).pop()
    }

    pub(crate) fn take_all(&self) -> Vec<T> {
        std::mem::take(&mut locked(&self.0))
    }

    pub(crate) fn put(&self, item: T) {
        locked(&self.0).push(item);
    }
}

/// No lock in this crate guards a state that a panic could leave half changed.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

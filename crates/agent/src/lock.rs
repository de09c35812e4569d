use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic fails the call that it happens in, and not every later one that needs the lock.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

//! Taking locks.

use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::Duration;

use tacita_store::{Progress, Unit};

use crate::Failure;

/// A panic fails the call that it happens in, and not every later one that needs the lock.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes a turn at syncing, unless the work is cancelled first.
pub(crate) fn wait_for<'a>(
    turn: &'a Mutex<()>,
    progress: &Progress,
) -> Result<MutexGuard<'a, ()>, Failure> {
    loop {
        match turn.try_lock() {
            Ok(turn) => return Ok(turn),
            Err(TryLockError::Poisoned(turn)) => return Ok(turn.into_inner()),
            Err(TryLockError::WouldBlock) => {
                progress.begin("Waiting for another sync", Unit::Items, None);
                progress.pause(Duration::from_millis(20))?;
            }
        }
    }
}

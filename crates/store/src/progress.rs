//! How far long work has come, and whether anybody still waits for it.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::StoreError;
use crate::error::Result;

/// Shared by the threads of one piece of work, and by whoever watches it.
#[derive(Default)]
pub struct Progress {
    stage: Mutex<Stage>,
    done: AtomicU64,
    cancelled: AtomicBool,
    ending: Arc<AtomicBool>,
}

/// What a stage counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    /// Bytes.
    Bytes,
    /// Files, records or the like.
    #[default]
    Items,
}

/// Where the work stands.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stage {
    /// What is being done, in a word or two.
    pub name: String,
    /// What `done` and `total` count.
    pub unit: Unit,
    /// How much is done.
    pub done: u64,
    /// How much there is to do, if that is known.
    pub total: Option<u64>,
}

impl Progress {
    /// For work that is also cancelled once `ending` is set.
    pub fn until(ending: Arc<AtomicBool>) -> Self {
        Self { ending, ..Self::default() }
    }

    /// Starts a stage, at zero.
    pub fn begin(&self, stage: &str, unit: Unit, total: Option<u64>) {
        *self.locked() = Stage { name: stage.to_owned(), unit, done: 0, total };
        self.done.store(0, Relaxed);
    }

    /// For a total that is found bit by bit.
    pub fn add_total(&self, more: u64) {
        let total = &mut self.locked().total;
        *total = Some(total.unwrap_or(0).saturating_add(more));
    }

    /// Counts finished work, then [checks](Self::check).
    pub fn advance(&self, done: u64) -> Result<()> {
        self.done.fetch_add(done, Relaxed);
        self.check()
    }

    /// Fails once the work is cancelled.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) || self.ending.load(Relaxed) {
            return Err(StoreError::Cancelled);
        }
        Ok(())
    }

    /// Sleeps, unless the work is cancelled meanwhile.
    #[cfg(not(target_family = "wasm"))]
    pub fn pause(&self, time: Duration) -> Result<()> {
        /// The longest that a pause outlasts its cancellation.
        const NAP: Duration = Duration::from_millis(50);

        let start = std::time::Instant::now();
        while let Some(left) = time.checked_sub(start.elapsed()) {
            self.check()?;
            std::thread::sleep(left.min(NAP));
        }
        self.check()
    }

    /// Waits. A browser's worker cannot sleep, so keep it short.
    #[cfg(target_family = "wasm")]
    pub fn pause(&self, time: Duration) -> Result<()> {
        let start = web_time::Instant::now();
        while start.elapsed() < time {}
        self.check()
    }

    /// Makes the work fail at its next step.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Where the work stands now.
    pub fn stage(&self) -> Stage {
        Stage { done: self.done.load(Relaxed), ..self.locked().clone() }
    }

    fn locked(&self) -> MutexGuard<'_, Stage> {
        self.stage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

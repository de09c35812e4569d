//! Bounds on the work and the bodies that are under way in one instance.

use std::collections::HashMap;
use std::fs::File;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use tacita_api::Code;
use tacita_core::Fingerprint;
use tokio::sync::Semaphore;

use crate::error::{Outcome, require};
use crate::service::Instance;
use crate::{ServerError, Service};

/// Threads for each kind of work. Each may hold a connection to the database.
const QUICK_THREADS: usize = 12;
const SLOW_THREADS: usize = 20;

type Spooled = Arc<Mutex<HashMap<Fingerprint, u64>>>;

pub(crate) struct Traffic {
    quick: Arc<Semaphore>,
    slow: Arc<Semaphore>,
    spool: PathBuf,
    spool_of_an_account: u64,
    spooled: Spooled,
}

/// Work that waits for the object store has threads of its own, so that it cannot hold up the rest.
#[derive(Clone, Copy)]
pub(super) enum Lane {
    Quick,
    Slow,
}

/// An upload's share of the spool folder.
pub(super) struct Share {
    spooled: Spooled,
    account: Fingerprint,
    size: u64,
}

impl Traffic {
    pub(crate) fn new(spool: PathBuf, spool_of_an_account: u64) -> Result<Self, ServerError> {
        std::fs::create_dir_all(&spool).map_err(ServerError::Spool)?;
        let [quick, slow] = [QUICK_THREADS, SLOW_THREADS].map(Semaphore::new).map(Arc::new);
        let traffic = Self { quick, slow, spool, spool_of_an_account, spooled: Spooled::default() };
        traffic.spool_file().map(|_| traffic)
    }

    /// It has no name, so not even a kill leaves it behind.
    pub(super) fn spool_file(&self) -> Result<File, ServerError> {
        tempfile::tempfile_in(&self.spool).map_err(ServerError::Spool)
    }

    pub(super) fn share(&self, account: Fingerprint, size: u64) -> Outcome<Share> {
        let mut spooled = self.spooled.lock().unwrap_or_else(PoisonError::into_inner);
        let taken = spooled.get(&account).map_or(size, |taken| taken + size);
        require(taken <= self.spool_of_an_account, Code::TooMany)?;
        spooled.insert(account, taken);
        Ok(Share { spooled: Arc::clone(&self.spooled), account, size })
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let mut spooled = self.spooled.lock().unwrap_or_else(PoisonError::into_inner);
        let left = spooled.remove(&self.account).unwrap_or(0).saturating_sub(self.size);
        if left > 0 {
            spooled.insert(self.account, left);
        }
    }
}

impl Service {
    /// Does `work` on a thread that may block. Once begun it ends, even if its client has left.
    pub(super) async fn block<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl FnOnce(&Instance) -> Outcome<T> + Send + 'static,
    ) -> Outcome<T> {
        let instance = Arc::clone(&self.0);
        let threads = match lane {
            Lane::Quick => &instance.traffic.quick,
            Lane::Slow => &instance.traffic.slow,
        };
        let turn = Arc::clone(threads).acquire_owned().await;
        let done = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            work(&instance)
        });
        done.await.map_err(|_| Code::Unavailable)?
    }
}

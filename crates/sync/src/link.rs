//! Requests to one remote: tried again when they fail in passing, counted, and cancellable.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;
#[cfg(not(target_family = "wasm"))]
use std::time::Instant;

use tacita_api::client::Rebuff;
use tacita_store::Progress;
#[cfg(target_family = "wasm")]
use web_time::Instant;

use crate::error::Result;
use crate::{Entry, ObjectError, Objects, Obstacle, SyncError};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// How often and how long to try a remote that has not answered yet, and one that has.
const WHILE_UNHEARD: (u32, Duration) = (6, Duration::from_secs(5));
const ONCE_HEARD: (u32, Duration) = (8, Duration::from_secs(120));
/// A page answers nothing else meanwhile, and has a person to try again.
const IN_A_PAGE: bool = cfg!(target_family = "wasm");
const TRIES_IN_A_PAGE: u32 = 2;
/// Packs on their way at once.
const LANES: usize = 4;

/// Objects by name.
pub(crate) type Listing = BTreeMap<String, Entry>;

pub(crate) struct Link<'a> {
    pub(crate) remote: &'a str,
    pub(crate) objects: &'a dyn Objects,
    pub(crate) progress: &'a Progress,
    pub(crate) sent: AtomicU64,
    pub(crate) received: AtomicU64,
    changes: AtomicU64,
    heard: AtomicBool,
}

impl<'a> Link<'a> {
    pub(crate) fn new(remote: &'a str, objects: &'a dyn Objects, progress: &'a Progress) -> Self {
        let (sent, received, changes, heard) = Default::default();
        Self { remote, objects, progress, sent, received, changes, heard }
    }

    /// How many objects were written or removed.
    pub(crate) fn changes(&self) -> u64 {
        self.changes.load(Relaxed)
    }

    pub(crate) fn prepare(&self) -> Result<()> {
        self.persist(|| self.objects.prepare())
    }

    pub(crate) fn list(&self, folder: &str) -> Result<Listing> {
        let entries = self.persist(|| self.objects.list(folder))?;
        Ok(entries.into_iter().map(|entry| (entry.name.clone(), entry)).collect())
    }

    /// `None` if the object is gone. One that is over `largest` is cut, so that no hash fits it.
    pub(crate) fn get(&self, name: &str, largest: u64) -> Result<Option<Vec<u8>>> {
        let bytes = self.persist(|| self.objects.get(name, largest + 1))?;
        self.received.fetch_add(bytes.as_ref().map_or(0, |bytes| bytes.len() as u64), Relaxed);
        Ok(bytes)
    }

    pub(crate) fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.changes.fetch_add(1, Relaxed);
        self.persist(|| self.objects.put(name, bytes))?;
        self.sent.fetch_add(bytes.len() as u64, Relaxed);
        Ok(())
    }

    pub(crate) fn delete(&self, name: &str) -> Result<()> {
        self.changes.fetch_add(1, Relaxed);
        self.persist(|| self.objects.delete(name))
    }

    pub(crate) fn persist<T>(&self, request: impl Fn() -> Result<T, ObjectError>) -> Result<T> {
        let (tries, patience) = if self.heard.load(Relaxed) { ONCE_HEARD } else { WHILE_UNHEARD };
        let (start, mut failures) = (Instant::now(), 0);
        loop {
            self.progress.check()?;
            let error = match request() {
                Ok(answer) => {
                    self.heard.store(true, Relaxed);
                    return Ok(answer);
                }
                Err(error) => error,
            };
            // The jitter keeps devices that failed together from returning together.
            let jitter = fastrand::f64() / 2.0;
            let pause = match error.detail() {
                Some(Rebuff::Busy { seconds }) if !IN_A_PAGE => {
                    let pause = Duration::from_secs((*seconds).max(1).into()).mul_f64(1.0 + jitter);
                    Some(pause).filter(|pause| start.elapsed() + *pause <= ONCE_HEARD.1)
                }
                _ => {
                    failures += 1;
                    let tries_again = error.obstacle == Obstacle::Passing
                        && failures < if IN_A_PAGE { TRIES_IN_A_PAGE } else { tries }
                        && start.elapsed() <= patience;
                    tries_again.then(|| (FIRST_PAUSE * (1 << (failures - 1))).mul_f64(0.5 + jitter))
                }
            };
            self.progress.pause(pause.ok_or_else(|| SyncError::unusable(self.remote, error))?)?;
        }
    }
}

/// Does `work` for several items at once, and starts no more after a failure.
pub(crate) fn side_by_side<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<(&T, R)>> {
    let queue = Mutex::new(items.iter());
    let waiting = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let lane = || -> Result<Vec<_>> {
        let done = std::iter::from_fn(|| waiting().next()).map(|item| Ok((item, work(item)?)));
        done.collect::<Result<_>>().inspect_err(|_| *waiting() = [].iter())
    };
    thread::scope(|scope| {
        let others: Vec<_> = (1..LANES.min(items.len()))
            .filter_map(|_| thread::Builder::new().spawn_scoped(scope, lane).ok())
            .collect();
        let mut done = lane()?;
        for other in others {
            done.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok(done)
    })
}

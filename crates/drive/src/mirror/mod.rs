//! Daily restore points of an agent's `MEMORY.md` and `USER.md`, kept as files in its drive.
//!
//! Nothing here reads a clock: each call is told the time.

#[cfg(not(target_family = "wasm"))]
mod files;
mod memory;
mod points;
#[cfg(not(target_family = "wasm"))]
mod restore;

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};
use tacita_store::{Progress, Store};

#[cfg(not(target_family = "wasm"))]
use self::files::Files;
use self::memory::Memory;
pub use self::points::Point;
#[cfg(not(target_family = "wasm"))]
pub use self::restore::Restored;
use crate::error::{DriveError, Result};
use crate::record::Series;
use crate::{Drive, DrivePath};

const LAST: &str = "last mirror";

/// The owner's choices.
#[derive(Clone, Debug)]
pub struct Policy {
    /// The drive's folder for points.
    pub root: DrivePath,
    /// How long a change must rest before it is saved.
    pub settle: SignedDuration,
    /// How long points are kept. `None` is for good.
    pub keep: Option<SignedDuration>,
}

/// The mirror of one folder of memory files.
pub struct Mirror<'a> {
    /// The agent's drive.
    pub drive: Drive<'a>,
    /// Where the files are. It must be absolute and hold no link.
    pub folder: PathBuf,
    /// The owner's choices.
    pub policy: Policy,
    /// Ends a wait for Hermes's lock.
    pub progress: &'a Progress,
}

/// What saving the memory came to.
#[derive(Debug, Serialize, Deserialize)]
pub struct Captured {
    /// The point that holds the memory as it is now.
    pub point: Point,
    /// False if that point was there already.
    pub saved: bool,
    /// How many old points were erased.
    pub pruned: usize,
}

/// What this device last saw in a folder. It is a note in the store, so it outlasts a restart.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Watch {
    digest: String,
    /// When the files last changed, unless they have been saved since.
    pending: Option<Timestamp>,
    pruned: Option<jiff::civil::Date>,
}

/// When this device last saved a restore point, of any agent.
pub fn last_mirror(store: &Store) -> Result<Option<Timestamp>> {
    Ok(store.note(LAST)?)
}

#[cfg(not(target_family = "wasm"))]
impl Mirror<'_> {
    /// Looks at the files, and saves them if they have changed and rested. Call it often.
    pub fn tick(&self, now: &ZonedDateTime) -> Result<Option<Captured>> {
        let Some(files) = Files::open(&self.folder)? else { return Ok(None) };
        self.finish_restore(&files)?;
        let (memory, modified) = files.read()?;
        let before: Watch = self.drive.store.note(&self.note("watch"))?.unwrap_or_default();
        let mut watch = before.clone();
        if watch.digest != memory.digest() {
            // The files' own time counts a rest that began while nobody watched.
            (watch.digest, watch.pending) = (memory.digest(), modified);
        }
        watch.pending = watch.pending.map(|since| since.min(now.timestamp()));
        if watch != before {
            self.drive.store.set_note(&self.note("watch"), &watch)?;
        }

        let rested = |since| now.timestamp().duration_since(since) >= self.policy.settle;
        if watch.pending.is_some_and(rested) {
            let locked = files.lock(self.progress)?;
            if files.read()?.0 == memory {
                return self.capture_locked(&memory, now, &locked).map(Some);
            }
        } else if watch.pruned != Some(now.date()) {
            self.prune(now)?;
            self.drive
                .store
                .set_note(&self.note("watch"), &Watch { pruned: Some(now.date()), ..watch })?;
        }
        Ok(None)
    }

    /// Saves the files without waiting for them to rest, unless the newest point holds just them.
    pub fn capture(&self, now: &ZonedDateTime) -> Result<Captured> {
        let nothing = || DriveError::NoMemory(self.folder.clone());
        let files = Files::open(&self.folder)?.ok_or_else(nothing)?;
        self.finish_restore(&files)?;
        let locked = files.lock(self.progress)?;
        match files.read()? {
            (_, None) => Err(nothing()),
            (memory, _) => self.capture_locked(&memory, now, &locked),
        }
    }

    /// Whether there is anything to save.
    pub fn has_files(&self) -> Result<bool> {
        Files::open(&self.folder)?.map_or(Ok(false), |files| Ok(files.read()?.1.is_some()))
    }

    fn capture_locked(
        &self,
        memory: &Memory,
        now: &ZonedDateTime,
        _: &files::Lock,
    ) -> Result<Captured> {
        let (point, saved) = self.save_daily(memory, now)?;
        if saved {
            self.drive.store.set_note(LAST, &now.timestamp())?;
        }
        let pruned = self.prune(now)?;
        let watch = Watch { digest: memory.digest(), pending: None, pruned: Some(now.date()) };
        self.drive.store.set_note(&self.note("watch"), &watch)?;
        Ok(Captured { point, saved, pruned })
    }

    fn note(&self, subject: &str) -> String {
        let place = [self.drive.name.as_bytes(), b"\0", self.folder.as_os_str().as_encoded_bytes()];
        format!("mirror {subject} {}", blake3::hash(&place.concat()))
    }
}

impl Mirror<'_> {
    fn series(&self) -> Series {
        Series {
            device: self.drive.store.device().to_string(),
            folder: self.folder.display().to_string(),
        }
    }
}

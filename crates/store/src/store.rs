//! The open home: its spaces, appending to them, and the transactions that all else uses.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rusqlite::Connection;
use tacita_core::{Fingerprint, LogId, SpaceId, SpaceKind, Version};

use crate::catalog::Catalog;
use crate::change::Change;
use crate::database::Database;
use crate::device::Device;
use crate::error::Result;
use crate::log::{self, Log, Tip};
use crate::opening::KeyFileState;
use crate::{Home, NewRecord, StoreError};

const LONGEST_NAME: usize = 255;
/// How long an erasure waits for readers that still see the body. Signing finishes what is left.
const PURGE_PATIENCE: Duration = Duration::from_secs(2);

/// An unlocked home. Any number of threads, and of processes, may use one at once.
pub struct Store {
    pub(crate) home: Home,
    pub(crate) device: Arc<Device>,
    /// A scratch replica has none.
    pub(crate) key_file: Option<KeyFileState>,
    pub(crate) writer: Mutex<Writer>,
}

/// A space, as [`Store::spaces`] lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Space {
    /// Its id.
    pub id: SpaceId,
    /// Its name. Two devices may each have made a space of one name.
    pub name: String,
}

pub(crate) struct Writer {
    pub(crate) database: Database,
    pub(crate) known: Known,
    /// Whether the files may still hold an erased body.
    pub(crate) purge_due: bool,
}

/// What this process has seen of the home, which the disk may never fall behind.
#[derive(Clone)]
pub(crate) struct Known {
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) sizes: HashMap<LogId, u64>,
}

impl Known {
    pub(crate) fn size(&self, log: LogId) -> u64 {
        self.sizes.get(&log).copied().unwrap_or(0)
    }
}

impl Store {
    /// The folder.
    pub fn home(&self) -> &Home {
        &self.home
    }

    /// The owner's fingerprint.
    pub fn owner(&self) -> Fingerprint {
        self.device.owner
    }

    /// This device's fingerprint.
    pub fn device(&self) -> Fingerprint {
        self.device.fingerprint()
    }

    /// This device's name.
    pub fn device_name(&self) -> &str {
        &self.device.identity.name
    }

    /// The spaces of one kind that this device can open, by name and then by id.
    pub fn spaces(&self, kind: SpaceKind) -> Vec<Space> {
        let spaces = self.all_spaces().into_iter();
        spaces.filter_map(|(found, space)| (found == kind).then_some(space)).collect()
    }

    /// Every space that this device can open, by name and then by id. If the database has become
    /// unreadable, these are the ones last verified, and reading any of them reports why.
    pub fn all_spaces(&self) -> Vec<(SpaceKind, Space)> {
        let mut spaces: Vec<_> = (self.catalog().spaces())
            .map(|space| (space.kind(), Space { id: space.id(), name: space.name().to_owned() }))
            .collect();
        spaces.sort_by(|(_, a), (_, b)| a.name.cmp(&b.name));
        spaces
    }

    /// Whether this device has the keys of `space`.
    pub fn can_read(&self, space: SpaceId) -> bool {
        self.catalog().space(space).is_ok()
    }

    /// Finds or makes the space of this kind and name. Of several, every device picks the same.
    pub fn space(&self, kind: SpaceKind, name: &str) -> Result<SpaceId> {
        check_name("space", name)?;
        if let Some(space) = self.known()?.catalog.named(kind, name) {
            return Ok(space);
        }
        self.change(|change| match change.known.catalog.named(kind, name) {
            Some(space) => Ok(space),
            None => change.add_space(kind, name),
        })
    }

    /// Adds `records` to this device's log in `space`: all of them durably, or none.
    pub fn append(&self, space: SpaceId, records: Vec<NewRecord>) -> Result<Vec<Version>> {
        if records.is_empty() {
            return Ok(Vec::new());
        }
        self.change(|change| change.append(space, records))
    }

    /// Signs a head for each of this device's logs that has grown. One damaged log does not keep
    /// the others unsigned.
    pub fn sign_heads(&self) -> Result<()> {
        let unsigned = {
            let mut writer = self.writer();
            writer.purge(Duration::ZERO);
            writer.database.read(log::unsigned)?
        };
        if unsigned.is_empty() {
            return Ok(());
        }
        let known = self.known()?;
        let outcomes: Vec<_> = (known.catalog.logs())
            .filter(|log| log.is_own && unsigned.contains(&log.id))
            .map(|log| self.sign_head(&log, known.size(log.id)))
            .collect();
        outcomes.into_iter().collect()
    }

    fn sign_head(&self, log: &Log<'_>, known_size: u64) -> Result<()> {
        let signed = self.writer().database.read(|db| log.tip(db, known_size))?;
        // Signing is slow, so appends go on meanwhile.
        let note = log.sign(&signed)?;
        let database = &mut self.writer().database;
        // SQLite drops a damaged WAL without a word, so records must not rest there. Going first,
        // the checkpoint also leaves this write, not an append, the fsync that restarts the WAL.
        database.checkpoint()?;
        database.write(|db| {
            let tip = log.tip(db, signed.size())?;
            // Another process may have stored a later head since.
            if tip.signed >= signed.size() {
                return Ok(());
            }
            log.store_head(db, &Tip { signed: signed.size(), ..tip }, &note)
        })
    }

    /// Runs `change` as the only writer. All that it does is durable if this succeeds, and gone if
    /// not.
    pub(crate) fn change<T, E: From<StoreError>>(
        &self,
        change: impl FnOnce(&mut Change<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let writer = &mut *self.writer();
        let (value, known, erased) = writer.database.write(|db| {
            writer.known.catalog.refresh(db)?;
            let mut state = Change { db, known: writer.known.clone(), erased: false };
            change(&mut state).map(|value| (value, state.known, state.erased))
        })?;
        writer.known = known;
        if erased {
            writer.purge_due = true;
            writer.purge(PURGE_PATIENCE);
        }
        Ok(value)
    }

    /// Runs a long `read` on a connection of its own, with the catalog as of its snapshot.
    pub(crate) fn snapshot<T, E: From<StoreError>>(
        &self,
        read: impl FnOnce(&Connection, &Known) -> Result<T, E>,
    ) -> Result<T, E> {
        let database = Database::open(&self.home)?;
        let mut known = self.known()?;
        database.read(|db| {
            known.catalog.refresh(db)?;
            read(db, &known)
        })
    }

    /// Runs a short `read` on the writer's connection.
    pub(crate) fn glance<T>(
        &self,
        read: impl FnOnce(&Connection, &Known) -> Result<T>,
    ) -> Result<T> {
        let Writer { database, known, .. } = &mut *self.writer();
        database.read(|db| {
            known.catalog.refresh(db)?;
            read(db, known)
        })
    }

    pub(crate) fn known(&self) -> Result<Known> {
        self.glance(|_, known| Ok(known.clone()))
    }

    /// The catalog, or the one last verified if the database has become unreadable.
    pub(crate) fn catalog(&self) -> Arc<Catalog> {
        self.known().unwrap_or_else(|_| self.writer().known.clone()).catalog
    }

    /// A panic rolls its transaction back, and `Known` changes only after a commit, so a poisoned
    /// lock still guards a sound state.
    pub(crate) fn writer(&self) -> MutexGuard<'_, Writer> {
        self.writer.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Writer {
    /// The erasure itself is durable by now, so a failure here only means another try.
    fn purge(&mut self, patience: Duration) {
        self.purge_due = self.purge_due && !self.database.empty_wal(patience).unwrap_or(false);
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store").field("home", &self.home).finish_non_exhaustive()
    }
}

pub(crate) fn check_name(what: &'static str, name: &str) -> Result<()> {
    if (1..=LONGEST_NAME).contains(&name.len()) && !name.contains(char::is_control) {
        return Ok(());
    }
    Err(StoreError::BadName { what, limit: LONGEST_NAME })
}

//! Reading and verifying. Each call has a connection and a snapshot of its own, so it reads from
//! disk and holds up no append.

use rusqlite::Connection;
use tacita_core::{ControlRecord, SpaceId};

use crate::catalog::Catalog;
use crate::database::{self, Database};
use crate::error::Result;
use crate::log::{self, Log, Tip};
use crate::{Record, Store, StoreError};

/// How much [`Store::verify`] checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verified {
    /// The number of logs.
    pub logs: u64,
    /// The number of records in them.
    pub records: u64,
}

/// What ties a whole log to the owner's fingerprint.
#[derive(Debug)]
pub struct Proof {
    /// The signed checkpoint.
    pub checkpoint: String,
    /// The root, then the grants down to the checkpoint's signer.
    pub chain: Vec<ControlRecord>,
}

impl Store {
    /// Gives every record of `space` to `each`, log by log and in order.
    ///
    /// Each is authentic when it is given, but only `Ok` says that none was missing.
    pub fn read<E: From<StoreError>>(
        &self,
        space: SpaceId,
        mut each: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        let known = self.known()?;
        let catalog = &known.catalog;
        catalog.space(space)?;
        Database::open(&self.home)?.read(|db| {
            catalog.logs(&self.device).filter(|log| log.space.id() == space).try_for_each(|log| {
                let tip = log.tip(db, known.size(log.id))?;
                log.read_all(db, &tip, &catalog.author(&log)?, &mut each)
            })
        })
    }

    /// Like [`read`](Self::read) for this device's own log, and signs for exactly what was given.
    pub fn prove<E: From<StoreError>>(
        &self,
        space: SpaceId,
        each: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<Proof, E> {
        self.with_own_log(space, |db, catalog, log, tip| {
            let author = catalog.author(log)?;
            log.read_all(db, tip, &author, each)?;
            Ok(Proof { checkpoint: log.sign(tip)?.note, chain: catalog.authority.chain(&author) })
        })
    }

    /// The number of records in this device's log in `space`.
    pub fn count(&self, space: SpaceId) -> Result<u64> {
        self.with_own_log(space, |_, _, _, tip| Ok(tip.size()))
    }

    /// The last `limit` records of this device's log in `space`, oldest first. It reads no others.
    pub fn newest(&self, space: SpaceId, limit: usize) -> Result<Vec<Record>> {
        self.with_own_log(space, |db, _, log, tip| {
            let mut records = Vec::new();
            log.read_range(db, tip.size().saturating_sub(limit as u64)..tip.size(), |record| {
                records.push(record);
                Ok::<_, StoreError>(())
            })?;
            Ok(records)
        })
    }

    /// The newest record of this device's log in `space` that was
    /// [indexed by](crate::NewRecord::indexed_by) `key`.
    ///
    /// A record found is authentic. That none was hidden takes [`verify`](Self::verify).
    pub fn find(&self, space: SpaceId, key: &[u8]) -> Result<Option<Record>> {
        self.with_own_log(space, |db, _, log, _| log.find(db, key))
    }

    /// Checks the key file, every control record, log and record, and SQLite's own structures.
    pub fn verify(&self) -> Result<Verified> {
        self.home.key_file()?;
        let known = self.known()?;
        Database::open(&self.home)?.read(|db| {
            let catalog = Catalog::load(db, &self.device)?;
            catalog.check_follows(&known.catalog)?;
            let mut tips = Vec::new();
            for log in catalog.logs(&self.device) {
                let tip = log.tip(db, known.size(log.id))?;
                log.read_all(db, &tip, &catalog.author(&log)?, |_| Ok::<_, StoreError>(()))?;
                tips.push(tip);
            }
            log::check_no_strays(db, &tips)?;
            database::check_integrity(db)?;
            Ok(Verified { logs: tips.len() as u64, records: tips.iter().map(Tip::size).sum() })
        })
    }

    fn with_own_log<T, E: From<StoreError>>(
        &self,
        space: SpaceId,
        read: impl FnOnce(&Connection, &Catalog, &Log<'_>, &Tip) -> Result<T, E>,
    ) -> Result<T, E> {
        let known = self.known()?;
        let log = known.catalog.own_log(&self.device, space)?;
        Database::open(&self.home)?
            .read(|db| read(db, &known.catalog, &log, &log.tip(db, known.size(log.id))?))
    }
}

//! Reading. A call that may take long has a connection and a snapshot of its own, so it reads from
//! disk and holds up no append.

use std::ops::Range;

use rusqlite::Connection;
use tacita_core::{ControlRecord, Fingerprint, Frontier, Inventory, LogId, Prefix, SpaceId};

use crate::error::Result;
use crate::log::{Log, Tip};
use crate::{Record, Store, StoreError};

/// One member's log in a space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LogSummary {
    /// Its id.
    pub id: LogId,
    /// Who writes it.
    pub author: Fingerprint,
    /// Whether this home appends to it.
    pub is_own: bool,
}

/// What ties the records of a log that count to the owner's fingerprint.
#[derive(Debug)]
pub struct Proof {
    /// Their number and root.
    pub prefix: Prefix,
    /// The author's checkpoint. There is none for just these records if more are kept aside.
    pub checkpoint: Option<String>,
    /// The root, then the grants down to the author.
    pub chain: Vec<ControlRecord>,
}

impl Store {
    /// Gives every record of `space` that counts and is not erased to `each`, log by log and in
    /// order. This home's own log comes last; that says nothing of time.
    ///
    /// Each is authentic when it is given, but only `Ok` says that none was missing.
    pub fn read<E: From<StoreError>>(
        &self,
        space: SpaceId,
        mut each: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        self.snapshot(|db, known| {
            known.catalog.space(space)?;
            let mut logs: Vec<_> = known.catalog.logs_in(space).collect();
            logs.sort_by_key(|log| log.is_own);
            logs.iter().try_for_each(|log| {
                let tip = log.tip(db, known.size(log.id))?;
                log.read_from(self, db, &tip, Frontier::default(), &mut each).map(drop)
            })
        })
    }

    /// The logs of `space`, by id.
    pub fn logs(&self, space: SpaceId) -> Vec<LogSummary> {
        let summary =
            |log: Log<'_>| LogSummary { id: log.id, author: log.author, is_own: log.is_own };
        self.catalog().logs_in(space).map(summary).collect()
    }

    /// Like [`read`](Self::read) for one log, with a proof for exactly what was given.
    pub fn prove<E: From<StoreError>>(
        &self,
        log: LogId,
        each: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<Proof, E> {
        self.with_log(log, |db, log, tip| {
            let given = log.read_from(self, db, tip, Frontier::default(), each)?;
            let checkpoint = match given == tip.tree {
                true if log.is_own => Some(log.sign(tip)?),
                true => log.note(db)?,
                false => None,
            };
            let chain = log.catalog.authority.chain(&log.authorised()?);
            Ok(Proof { prefix: Prefix::from(&given), checkpoint, chain })
        })
    }

    /// This device's signature over `inventory`, and the root and grants down to the one by which
    /// it adds to `space`.
    pub fn vouch(
        &self,
        inventory: &Inventory,
        space: SpaceId,
    ) -> Result<(Vec<u8>, Vec<ControlRecord>)> {
        let authority = &self.known()?.catalog.authority;
        let chain = authority.chain(&authority.author(self.device(), space)?);
        Ok((inventory.sign(&self.device.keys)?, chain))
    }

    /// The number of records that count in `log`.
    pub fn count(&self, log: LogId) -> Result<u64> {
        self.with_log(log, |db, log, tip| log.counted(db, tip))
    }

    /// The last `limit` records that count in `log`, oldest first. It reads no others.
    pub fn newest(&self, log: LogId, limit: usize) -> Result<Vec<Record>> {
        self.with_log(log, |db, log, tip| {
            let end = log.counted(db, tip)?;
            log.read_range(db, end.saturating_sub(limit as u64)..end)
        })
    }

    /// The records at `positions` of `log`, as far as they count. It reads no others.
    pub fn records(&self, log: LogId, positions: Range<u64>) -> Result<Vec<Record>> {
        self.with_log(log, |db, log, tip| {
            let end = log.counted(db, tip)?.min(positions.end);
            log.read_range(db, positions.start.min(end)..end)
        })
    }

    /// A record of `space` that was [indexed by](crate::NewRecord::indexed_by) `key`: the newest
    /// in this home's log, or else the newest in another.
    ///
    /// A record found is authentic. That none was hidden takes [`verify`](Self::verify).
    pub fn find(&self, space: SpaceId, key: &[u8]) -> Result<Option<Record>> {
        self.snapshot(|db, known| {
            known.catalog.space(space)?;
            let mut logs: Vec<_> = known.catalog.logs_in(space).collect();
            logs.sort_by_key(|log| !log.is_own);
            let find = |log: &Log<'_>| {
                log.find(db, key, log.counted(db, &log.tip(db, known.size(log.id))?)?)
            };
            logs.iter().find_map(|log| find(log).transpose()).transpose()
        })
    }

    pub(crate) fn with_log<T, E: From<StoreError>>(
        &self,
        log: LogId,
        read: impl FnOnce(&Connection, &Log<'_>, &Tip) -> Result<T, E>,
    ) -> Result<T, E> {
        self.snapshot(|db, known| {
            let log = known.catalog.log(log)?;
            read(db, &log, &log.tip(db, known.size(log.id))?)
        })
    }
}

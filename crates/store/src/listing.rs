//! The control records and logs that a home has, and the MAC over them.
//!
//! Signatures show that a control record is genuine, but not that none is missing. The manifest
//! shows that.

use std::collections::BTreeMap;

use rusqlite::{Connection, params};
use tacita_core::{ControlRecord, Fingerprint, LogId, Mac, SpaceId};

use crate::device::Device;
use crate::error::Result;
use crate::{Site, StoreError};

/// What the manifest covers.
#[derive(Clone)]
pub(crate) struct Listing {
    /// The root first, and each record after the grant that it was signed under.
    pub(crate) control: Vec<ControlRecord>,
    pub(crate) logs: BTreeMap<LogId, LogEntry>,
    manifest: Mac,
}

#[derive(Clone, Copy)]
pub(crate) struct LogEntry {
    pub(crate) space: SpaceId,
    pub(crate) author: Fingerprint,
    /// Written elsewhere: by another member, or by a copy of this home.
    pub(crate) received: bool,
}

impl Listing {
    /// Stores a new home's control records.
    pub(crate) fn create(
        db: &Connection,
        device: &Device,
        control: Vec<ControlRecord>,
    ) -> Result<()> {
        let manifest = Mac::from_bytes([0; 32]);
        db.execute("INSERT INTO manifest (mac) VALUES (?)", [manifest.as_bytes()])?;
        Self { control: Vec::new(), logs: BTreeMap::new(), manifest }
            .add_control(db, device, control)
    }

    pub(crate) fn load(db: &Connection, device: &Device) -> Result<Self> {
        let control = db
            .prepare("SELECT record FROM control ORDER BY sequence")?
            .query_map([], |row| row.get(0).map(ControlRecord::from_bytes))?
            .collect::<Result<_, _>>()?;
        let mut logs: BTreeMap<_, _> = db
            .prepare("SELECT id, space, author FROM logs")?
            .query_map([], |row| {
                let space = SpaceId::from_bytes(row.get(1)?);
                let author = Fingerprint::from_bytes(row.get(2)?);
                Ok((LogId::from_bytes(row.get(0)?), LogEntry { space, author, received: false }))
            })?
            .collect::<Result<_, _>>()?;
        for log in db.prepare("SELECT log FROM received")?.query_map([], |row| row.get(0))? {
            logs.get_mut(&LogId::from_bytes(log?)).ok_or_else(altered)?.received = true;
        }
        let listing = Self { control, logs, manifest: stored_manifest(db)? };
        if listing.mac(device) != listing.manifest {
            return Err(altered());
        }
        Ok(listing)
    }

    /// Whether the database still lists just this. It reads one row.
    pub(crate) fn is_current(&self, db: &Connection) -> Result<bool> {
        Ok(stored_manifest(db)? == self.manifest)
    }

    pub(crate) fn add_control(
        &mut self,
        db: &Connection,
        device: &Device,
        records: Vec<ControlRecord>,
    ) -> Result<()> {
        for record in records {
            db.execute("INSERT INTO control (record) VALUES (?)", [record.as_bytes()])?;
            self.control.push(record);
        }
        self.store_manifest(db, device)
    }

    /// Adds a log, or marks one as received.
    pub(crate) fn put_log(
        &mut self,
        db: &Connection,
        device: &Device,
        id: LogId,
        entry: LogEntry,
    ) -> Result<()> {
        db.execute(
            "INSERT OR IGNORE INTO logs (id, space, author) VALUES (?, ?, ?)",
            params![id.as_bytes(), entry.space.as_bytes(), entry.author.as_bytes()],
        )?;
        if entry.received {
            db.execute("INSERT OR IGNORE INTO received (log) VALUES (?)", [id.as_bytes()])?;
        }
        self.logs.insert(id, entry);
        self.store_manifest(db, device)
    }

    fn store_manifest(&mut self, db: &Connection, device: &Device) -> Result<()> {
        self.manifest = self.mac(device);
        db.execute("UPDATE manifest SET mac = ?", [self.manifest.as_bytes()])?;
        Ok(())
    }

    fn mac(&self, device: &Device) -> Mac {
        let count = (self.control.len() as u64).to_be_bytes();
        let control = self.control.iter().map(ControlRecord::as_bytes);
        let logs = self.logs.iter().flat_map(|(log, entry)| {
            [log.as_bytes().as_slice(), entry.space.as_bytes(), entry.author.as_bytes()]
        });
        let received = (self.logs.iter().filter(|(_, entry)| entry.received))
            .map(|(log, _)| log.as_bytes().as_slice());
        let fields = [count.as_slice()].into_iter().chain(control).chain(logs).chain(received);
        device.manifest_key.mac(fields)
    }
}

fn stored_manifest(db: &Connection) -> Result<Mac> {
    match db.prepare_cached("SELECT mac FROM manifest")?.query_one([], |row| row.get(0)) {
        Ok(mac) => Ok(Mac::from_bytes(mac)),
        Err(
            rusqlite::Error::QueryReturnedNoRows | rusqlite::Error::QueryReturnedMoreThanOneRow,
        ) => Err(altered()),
        Err(error) => Err(error.into()),
    }
}

pub(crate) fn altered() -> StoreError {
    StoreError::damaged(
        Site::Database,
        "a log or control record was added, changed or dropped, or the key file is another home's",
    )
}

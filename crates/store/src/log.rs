//! One log's rows: its tip, its head and its records.

use std::ops::Range;

use rusqlite::{Connection, OptionalExtension, Row, params};
use tacita_core::{
    Author, Checkpoint, ControlId, Fingerprint, Frontier, Header, LogId, LookupTag, Mac,
    OpenRecord, OpenSpace, Place, SealedRecord, Version,
};

use crate::device::Device;
use crate::error::Result;
use crate::{NewRecord, Record, Site, StoreError};

pub(crate) struct Log<'a> {
    pub(crate) id: LogId,
    pub(crate) space: &'a OpenSpace,
    pub(crate) author: Fingerprint,
    pub(crate) device: &'a Device,
}

/// How far a log reaches. Only [`Log::tip`] gives one out, and extending or signing takes one.
pub(crate) struct Tip {
    tree: Frontier,
    /// The size that the stored head covers; 0 while there is none.
    signed: u64,
}

impl Tip {
    pub(crate) fn size(&self) -> u64 {
        self.tree.size()
    }
}

/// A checkpoint that has been signed, for storing or exporting.
pub(crate) struct Head {
    size: u64,
    pub(crate) note: String,
}

impl Log<'_> {
    pub(crate) fn create(&self, db: &Connection) -> Result<()> {
        self.store_tip(db, &Tip { tree: Frontier::default(), signed: 0 })
    }

    /// The tip, if its MAC holds, the last record is where it says, and the log still has the
    /// `known` records that this process has seen in it.
    pub(crate) fn tip(&self, db: &Connection, known: u64) -> Result<Tip> {
        let (size, peaks, signed, mac): (u64, Vec<u8>, u64, [u8; 32]) = db
            .prepare_cached("SELECT size, peaks, signed, mac FROM tips WHERE log = ?")?
            .query_row([self.id.as_bytes()], |row| row.try_into())
            .optional()
            .map_err(|error| StoreError::from(error).at(Site::Log(self.id)))?
            .ok_or_else(|| self.damaged("its tip is missing"))?;
        let tip = (Frontier::from_peaks(size, &peaks).ok().map(|tree| Tip { tree, signed }))
            .filter(|tip| self.mac(tip) == Mac::from_bytes(mac))
            .ok_or_else(|| self.damaged("its tip was altered"))?;
        if size < known {
            return Err(self.damaged_at(size, format!("the log went back from {known} records")));
        }
        let last: Option<u64> = db
            .prepare_cached("SELECT max(position) FROM records WHERE log = ?")?
            .query_row([self.id.as_bytes()], |row| row.get(0))?;
        match last.map_or(0, |last| last + 1) {
            end if end < size => {
                Err(self.damaged_at(end, format!("the log was cut short of its {size} records")))
            }
            end if end > size => {
                Err(self.damaged_at(size, "a record was added past the log's end"))
            }
            _ => Ok(tip),
        }
    }

    pub(crate) fn append(
        &self,
        db: &Connection,
        tip: &mut Tip,
        records: Vec<NewRecord>,
    ) -> Result<Vec<Version>> {
        let mut insert = db.prepare_cached(
            "INSERT INTO records (log, position, tag, epoch, commitment, header, body)
             VALUES (?, ?, ?, ?, ?, ?, ?)",
        )?;
        let mut versions = Vec::with_capacity(records.len());
        for NewRecord { kind, id, replaces, body, lookup_key } in records {
            let place = Place { log: self.id, position: tip.size() };
            let tag = lookup_key.map(|key| self.space.lookup_tag(&key));
            let sealed =
                SealedRecord::seal(self.space, place, &Header { kind, id, tag, replaces }, &body)?;
            insert.execute(params![
                self.id.as_bytes(),
                place.position,
                tag.as_ref().map(LookupTag::as_bytes),
                sealed.epoch.as_bytes(),
                sealed.commitment,
                sealed.header,
                sealed.body,
            ])?;
            let version = sealed.version();
            tip.tree.push(version);
            versions.push(version);
        }
        self.store_tip(db, tip)?;
        Ok(versions)
    }

    pub(crate) fn sign(&self, tip: &Tip) -> Result<Head> {
        let note = Checkpoint::sign(&self.device.keys, self.space.id(), self.id, &tip.tree)?;
        Ok(Head { size: tip.size(), note })
    }

    /// Stores `head`, unless another process has stored a later one since it was signed.
    pub(crate) fn store_head(&self, db: &Connection, head: &Head) -> Result<()> {
        let tip = self.tip(db, head.size)?;
        if tip.signed >= head.size {
            return Ok(());
        }
        db.prepare_cached("INSERT OR REPLACE INTO heads (log, note) VALUES (?, ?)")?
            .execute(params![self.id.as_bytes(), head.note])?;
        self.store_tip(db, &Tip { signed: head.size, ..tip })
    }

    /// Gives every record to `each`, and checks that together they are what the tip and the
    /// signed head say.
    pub(crate) fn read_all<E: From<StoreError>>(
        &self,
        db: &Connection,
        tip: &Tip,
        author: &Author<'_>,
        mut each: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        let head = self.head(db, tip, author)?;
        let mut tree = Frontier::default();
        self.read_range(db, 0..tip.size(), |record| {
            tree.push(record.version);
            if head.as_ref().is_some_and(|head| head.size() == tree.size() && !head.covers(&tree)) {
                return Err(self.damaged("its records are not those that its head signed").into());
            }
            each(record)
        })?;
        if tree != tip.tree {
            return Err(self.damaged("its records are not those that were appended").into());
        }
        Ok(())
    }

    /// Gives each record of `positions` to `each`. Every one is authenticated by its seal.
    pub(crate) fn read_range<E: From<StoreError>>(
        &self,
        db: &Connection,
        positions: Range<u64>,
        mut each: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut select = db
            .prepare_cached(
                "SELECT position, tag, epoch, commitment, header, body FROM records
                 WHERE log = ? AND position >= ? ORDER BY position",
            )
            .map_err(StoreError::from)?;
        let mut rows =
            select.query((self.id.as_bytes(), positions.start)).map_err(StoreError::from)?;
        for position in positions {
            let record = (rows.next().map_err(StoreError::from))
                .and_then(|row| self.open_row(row, position))
                .map_err(|error| error.at(Site::Record(self.id, position)))?;
            each(record)?;
        }
        Ok(())
    }

    /// The newest record that was indexed by `key`.
    pub(crate) fn find(&self, db: &Connection, key: &[u8]) -> Result<Option<Record>> {
        let mut select = db.prepare_cached(
            "SELECT position, tag, epoch, commitment, header, body FROM records
             WHERE log = ? AND tag = ? ORDER BY position DESC LIMIT 1",
        )?;
        let mut rows = select.query((self.id.as_bytes(), self.space.lookup_tag(key).as_bytes()))?;
        rows.next()?.map(|row| self.open_row(Some(row), row.get(0)?)).transpose()
    }

    fn open_row(&self, row: Option<&Row<'_>>, position: u64) -> Result<Record> {
        let Some(row) = row.filter(|row| row.get::<_, u64>(0).is_ok_and(|found| found == position))
        else {
            return Err(self.damaged_at(position, "the record is missing"));
        };
        let tag = row.get::<_, Option<_>>(1)?.map(LookupTag::from_bytes);
        let sealed = SealedRecord {
            epoch: ControlId::from_bytes(row.get(2)?),
            commitment: row.get(3)?,
            header: row.get(4)?,
            body: row.get(5)?,
        };
        let OpenRecord { version, header, body, evidence } = sealed
            .open(self.space, Place { log: self.id, position })
            .map_err(|error| self.damaged_at(position, error))?;
        if header.tag != tag {
            return Err(self.damaged_at(position, "the record's lookup tag was altered"));
        }
        let Header { kind, id, replaces, .. } = header;
        Ok(Record { version, author: self.author, position, kind, id, replaces, body, evidence })
    }

    fn head(&self, db: &Connection, tip: &Tip, author: &Author<'_>) -> Result<Option<Checkpoint>> {
        let note: Option<String> = db
            .query_row("SELECT note FROM heads WHERE log = ?", [self.id.as_bytes()], |row| {
                row.get(0)
            })
            .optional()
            .map_err(|error| StoreError::from(error).at(Site::Log(self.id)))?;
        let head = note.map(|note| Checkpoint::verify(&note, author)).transpose();
        match head.map_err(|error| self.damaged(error))? {
            None if tip.signed == 0 => Ok(None),
            Some(head) if head.log() == self.id && head.size() == tip.signed => Ok(Some(head)),
            _ => Err(self.damaged("its head is missing or was replaced")),
        }
    }

    fn store_tip(&self, db: &Connection, tip: &Tip) -> Result<()> {
        db.prepare_cached(
            "INSERT OR REPLACE INTO tips (log, size, peaks, signed, mac) VALUES (?, ?, ?, ?, ?)",
        )?
        .execute((
            self.id.as_bytes(),
            tip.size(),
            tip.tree.peaks(),
            tip.signed,
            self.mac(tip).as_bytes(),
        ))?;
        Ok(())
    }

    fn mac(&self, tip: &Tip) -> Mac {
        let (size, signed) = (tip.size().to_be_bytes(), tip.signed.to_be_bytes());
        self.device.tip_key.mac([self.id.as_bytes().as_slice(), &size, tip.tree.peaks(), &signed])
    }

    fn damaged(&self, cause: impl ToString) -> StoreError {
        StoreError::damaged(Site::Log(self.id), cause)
    }

    fn damaged_at(&self, position: u64, cause: impl ToString) -> StoreError {
        StoreError::damaged(Site::Record(self.id, position), cause)
    }
}

/// The logs whose heads lag behind their tips, by the tips' own unverified word.
pub(crate) fn unsigned(db: &Connection) -> Result<Vec<LogId>> {
    let mut select = db.prepare_cached("SELECT log FROM tips WHERE size > signed")?;
    let logs = select.query_map([], |row| row.get(0).map(LogId::from_bytes))?;
    Ok(logs.collect::<Result<_, _>>()?)
}

/// Checks that the tables hold no row beyond those of the `tips` that were verified.
pub(crate) fn check_no_strays(db: &Connection, tips: &[Tip]) -> Result<()> {
    let found: (u64, usize, usize) = db.query_row(
        "SELECT (SELECT count(*) FROM records), (SELECT count(*) FROM tips), (SELECT count(*) FROM heads)",
        [],
        |row| row.try_into(),
    )?;
    let heads = tips.iter().filter(|tip| tip.signed > 0).count();
    if found != (tips.iter().map(Tip::size).sum(), tips.len(), heads) {
        return Err(StoreError::damaged(Site::Database, "it has rows that belong to no log"));
    }
    Ok(())
}

//! A log's records as rows: storing one, and getting it back authenticated.

use std::ops::Range;

use rusqlite::{Connection, params};
use tacita_core::{
    Content, ControlId, Header, LookupTag, OpenRecord, Place, SealedRecord, SpaceKind, Version,
};

use super::Log;
use crate::error::Result;
use crate::{Site, StoreError};

/// A record whose seals hold.
pub(crate) struct Row {
    pub(crate) position: u64,
    pub(crate) leaf: Version,
    pub(crate) sealed: SealedRecord,
    pub(crate) header: Header,
    pub(crate) content: Option<Content>,
}

impl Row {
    pub(crate) fn erases(&self) -> &[Version] {
        self.header.erases.as_deref().unwrap_or_default()
    }
}

impl From<Row> for OpenRecord {
    fn from(row: Row) -> Self {
        Self { version: row.leaf, header: row.header, content: row.content }
    }
}

impl Log<'_> {
    pub(crate) fn open(
        &self,
        position: u64,
        sealed: SealedRecord,
    ) -> Result<Row, tacita_core::Error> {
        let OpenRecord { version, header, content } =
            sealed.open(self.space, Place { log: self.id, position })?;
        Ok(Row { position, leaf: version, sealed, header, content })
    }

    /// The version by which features know `row`. Taking over another's is like replacing it.
    pub(crate) fn version(&self, row: &Row) -> Version {
        self.version_of(&row.header, row.leaf)
    }

    pub(super) fn version_of(&self, header: &Header, leaf: Version) -> Version {
        header.formerly.filter(|_| self.was_let_delete()).unwrap_or(leaf)
    }

    pub(crate) fn insert(&self, db: &Connection, row: &Row) -> Result<()> {
        db.prepare_cached(
            "INSERT INTO records (log, position, tag, epoch, commitment, header, body)
             VALUES (?, ?, ?, ?, ?, ?, ?)",
        )?
        .execute(params![
            self.id.as_bytes(),
            row.position,
            row.header.tag.as_ref().map(LookupTag::as_bytes),
            row.sealed.epoch.as_bytes(),
            row.sealed.commitment,
            row.sealed.header,
            row.sealed.body,
        ])?;
        self.index(db, row)
    }

    pub(crate) fn index(&self, db: &Connection, row: &Row) -> Result<()> {
        self.index_entries(row).try_for_each(|(table, version)| {
            let insert = format!("INSERT OR IGNORE INTO {table} VALUES (?, ?, ?)");
            db.prepare_cached(&insert)?.execute((
                version.as_bytes(),
                self.id.as_bytes(),
                row.position,
            ))?;
            Ok(())
        })
    }

    /// Receipts are never replaced or erased, so their appends are spared the indexes.
    pub(crate) fn is_indexed(&self) -> bool {
        self.space.kind() != SpaceKind::Audit
    }

    /// The tables that list `row`, each with the version to list it under.
    pub(crate) fn index_entries(&self, row: &Row) -> impl Iterator<Item = (&'static str, Version)> {
        let is_indexed = self.is_indexed();
        let version = row.header.formerly.unwrap_or(row.leaf);
        let tombstones = row.erases().iter().map(|version| ("tombstones", *version));
        [("versions", version)].into_iter().chain(tombstones).filter(move |_| is_indexed)
    }

    pub(crate) fn row(&self, db: &Connection, position: u64) -> Result<Row> {
        let mut found = None;
        self.rows(db, position..position.saturating_add(1), |row| {
            found = Some(row);
            Ok::<_, StoreError>(())
        })?;
        found.ok_or_else(|| self.damaged_at(position, "the record is missing"))
    }

    pub(crate) fn rows<E: From<StoreError>>(
        &self,
        db: &Connection,
        positions: Range<u64>,
        mut each: impl FnMut(Row) -> Result<(), E>,
    ) -> Result<(), E> {
        self.select(db, positions, |position, tag, sealed| {
            let row =
                self.open(position, sealed).map_err(|error| self.damaged_at(position, error))?;
            if row.header.tag != tag {
                return Err(self
                    .damaged_at(position, "the record's lookup tag was altered")
                    .into());
            }
            each(row)
        })
    }

    /// The leaves at `positions`, unauthenticated.
    pub(crate) fn leaves(
        &self,
        db: &Connection,
        positions: Range<u64>,
        mut each: impl FnMut(Version),
    ) -> Result<()> {
        self.select(db, positions, |_, _, sealed| {
            each(sealed.version());
            Ok(())
        })
    }

    /// Those of `positions` whose bodies look erased, in order.
    pub(crate) fn erased(&self, db: &Connection, positions: Range<u64>) -> Result<Vec<u64>> {
        let mut select = db.prepare_cached(
            "SELECT position FROM records INDEXED BY records_erased
             WHERE log = ? AND position >= ? AND position < ? AND body < x'01' ORDER BY position",
        )?;
        let erased = select
            .query_map((self.id.as_bytes(), positions.start, positions.end), |row| row.get(0))?;
        Ok(erased.collect::<Result<_, _>>()?)
    }

    fn select<E: From<StoreError>>(
        &self,
        db: &Connection,
        positions: Range<u64>,
        mut each: impl FnMut(u64, Option<LookupTag>, SealedRecord) -> Result<(), E>,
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
            let (tag, sealed) = (rows.next().map_err(StoreError::from))
                .and_then(|row| self.columns(row, position))
                .map_err(|error| error.at(Site::Record(self.id, position)))?;
            each(position, tag, sealed)?;
        }
        Ok(())
    }

    fn columns(
        &self,
        row: Option<&rusqlite::Row<'_>>,
        position: u64,
    ) -> Result<(Option<LookupTag>, SealedRecord)> {
        let Some(row) = row.filter(|row| row.get::<_, u64>(0).is_ok_and(|found| found == position))
        else {
            return Err(self.damaged_at(position, "the record is missing"));
        };
        let sealed = SealedRecord {
            epoch: ControlId::from_bytes(row.get(2)?),
            commitment: row.get(3)?,
            header: row.get(4)?,
            body: row.get(5)?,
        };
        Ok((row.get::<_, Option<_>>(1)?.map(LookupTag::from_bytes), sealed))
    }
}

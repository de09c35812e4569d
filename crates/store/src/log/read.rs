//! From a log's rows to the records that features see.

use std::ops::Range;

use rusqlite::{Connection, OptionalExtension};
use tacita_core::{Content, Frontier, Header};

use super::{Log, Row, Tip};
use crate::erasure::{self, Tombstones};
use crate::error::Result;
use crate::{Record, StoreError};

/// What a log's author could do, looked up once for all of its records.
#[derive(Clone, Copy)]
struct Powers {
    is_admin: bool,
    deletes_before: u64,
}

impl Log<'_> {
    /// Gives each row that follows `tree` to `each`, and checks that together they are what the
    /// tip and the signed head say, and that every missing body has its tombstone.
    pub(crate) fn verify_from<E: From<StoreError>>(
        &self,
        db: &Connection,
        tip: &Tip,
        mut tree: Frontier,
        mut each: impl FnMut(Row) -> Result<(), E>,
    ) -> Result<(), E> {
        let is_checked = tree.size() > 0 && tree.size() >= tip.signed;
        let head = if is_checked { None } else { self.head(db, tip)? };
        let mut tombstones = Tombstones::new(db, self.catalog);
        self.rows(db, tree.size()..tip.size(), |row| {
            tree.push(row.leaf);
            if head.as_ref().is_some_and(|head| head.size() == tree.size() && !head.covers(&tree)) {
                return Err(self.damaged("its records are not those that its head signed").into());
            }
            tombstones.check(self, &row)?;
            each(row)
        })?;
        Ok(self.check_tree(tip, &tree)?)
    }

    /// Gives each record that follows `tree` and counts to `each`, verified with the whole log.
    /// Returns the tree of all that count.
    pub(crate) fn read_from<E: From<StoreError>>(
        &self,
        db: &Connection,
        tip: &Tip,
        tree: Frontier,
        mut each: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<Frontier, E> {
        let (counted, powers) = (self.counted(db, tip)?, self.powers(db)?);
        let mut given = tree.clone();
        self.verify_from(db, tip, tree, |row| {
            if row.position >= counted {
                return Ok(());
            }
            given.push(row.leaf);
            self.record(db, row, powers)?.map_or(Ok(()), &mut each)
        })?;
        Ok(given)
    }

    /// The records at `positions`, each authenticated by its seal alone.
    pub(crate) fn read_range(&self, db: &Connection, positions: Range<u64>) -> Result<Vec<Record>> {
        let (mut records, powers) = (Vec::new(), self.powers(db)?);
        let mut tombstones = Tombstones::new(db, self.catalog);
        self.rows(db, positions, |row| {
            tombstones.check(self, &row)?;
            records.extend(self.record(db, row, powers)?);
            Ok::<_, StoreError>(())
        })?;
        Ok(records)
    }

    /// The newest record before `end` that was indexed by `key`.
    pub(crate) fn find(&self, db: &Connection, key: &[u8], end: u64) -> Result<Option<Record>> {
        let tag = self.space.lookup_tag(key);
        let position: Option<u64> = db
            .prepare_cached(
                "SELECT position FROM records WHERE log = ? AND tag = ? AND position < ?
                 AND body >= x'01' ORDER BY position DESC LIMIT 1",
            )?
            .query_row((self.id.as_bytes(), tag.as_bytes(), end), |row| row.get(0))
            .optional()?;
        let Some(position) = position else { return Ok(None) };
        let row = self.row(db, position)?;
        if row.header.tag != Some(tag) {
            return Err(self.damaged_at(position, "the record's lookup tag was altered"));
        }
        self.record(db, row, self.powers(db)?)
    }

    fn powers(&self, db: &Connection) -> Result<Powers> {
        let is_admin = self.catalog.is_admin(self.author);
        Ok(Powers { is_admin, deletes_before: self.deletes_before(db)? })
    }

    /// `None` if the body was erased. An author who may not delete replaces only its own records.
    fn record(&self, db: &Connection, row: Row, powers: Powers) -> Result<Option<Record>> {
        let version = self.version(&row);
        let Row { position, header, content, .. } = row;
        let Some(Content { body, evidence }) = content else { return Ok(None) };
        let Header { kind, id, mut replaces, erases, .. } = header;
        let (by_admin, may_delete) = (powers.is_admin, position < powers.deletes_before);
        if may_delete {
            replaces.extend(erases.into_iter().flatten());
        }
        if !by_admin {
            let deletes_in = may_delete.then_some(self.space.id());
            for claimed in std::mem::take(&mut replaces) {
                if erasure::may_replace(db, self.catalog, self.author, deletes_in, claimed)? {
                    replaces.push(claimed);
                }
            }
        }
        let (log, author) = (self.id, self.author);
        Ok(Some(Record {
            version,
            author,
            by_admin,
            may_delete,
            log,
            position,
            kind,
            id,
            replaces,
            body,
            evidence,
        }))
    }
}

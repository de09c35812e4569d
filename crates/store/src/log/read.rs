//! From a log's rows to the records that features see.

use std::ops::Range;

use rusqlite::{Connection, OptionalExtension};
use tacita_core::{Content, Frontier, Header, OpenRecord};
use zeroize::Zeroizing;

use super::bundle::{Unbundled, run_of};
use super::growth::Growth;
use super::{Bundler, Log, Row, Tip};
use crate::erasure::{self, Tombstones};
use crate::error::Result;
use crate::{Record, Store, StoreError};

/// What a log's author could do, looked up once for all of its records.
#[derive(Clone, Copy)]
struct Powers {
    is_admin: bool,
    deletes_before: u64,
}

impl Log<'_> {
    /// Gives each row that follows `tree` to `each`, and checks that together they are what the
    /// tip and the signed head say, and that every missing body has its tombstone. It uses no bundle.
    pub(crate) fn verify_from<E: From<StoreError>>(
        &self,
        db: &Connection,
        tip: &Tip,
        tree: Frontier,
        mut each: impl FnMut(Row) -> Result<(), E>,
    ) -> Result<(), E> {
        let positions = tree.size()..tip.size();
        let mut growth = Growth::new(db, self, tip, tree, tip.size())?;
        let mut tombstones = Tombstones::new(db, self.catalog);
        self.rows(db, positions, |row| {
            growth.push(row.leaf)?;
            tombstones.check(self, &row)?;
            each(row)
        })?;
        Ok(growth.finish(tip).map(drop)?)
    }

    /// Gives each record that follows `tree` and counts to `each`, verified with the whole log.
    /// Returns the tree of all that count.
    pub(crate) fn read_from<E: From<StoreError>>(
        &self,
        store: &Store,
        db: &Connection,
        tip: &Tip,
        tree: Frontier,
        mut each: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<Frontier, E> {
        let (counted, powers) = (self.counted(db, tip)?, self.powers(db)?);
        let mut growth = Growth::new(db, self, tip, tree, counted)?;
        self.opened::<E>(store, db, &mut growth, tip.size(), &mut |position, record| {
            if position >= counted {
                return Ok(());
            }
            self.record(db, position, record, powers)?.map_or(Ok(()), &mut each)
        })?;
        Ok(growth.finish(tip)?)
    }

    /// Gives the records with which `growth` reaches the log's `end`: from bundles where there
    /// are any, and else from their rows, of which it leaves bundles in `store`.
    fn opened<E: From<StoreError>>(
        &self,
        store: &Store,
        db: &Connection,
        growth: &mut Growth<'_>,
        end: u64,
        each: &mut dyn FnMut(u64, OpenRecord) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut tombstones = Tombstones::new(db, self.catalog);
        let (mut buffer, mut can_keep) = (Zeroizing::default(), true);
        while growth.size() < end {
            let next = growth.size();
            let run = run_of(next);
            let is_whole = self.is_bundled() && run.end <= end;
            let bundled = if is_whole { self.unbundle(db, run.start, &mut buffer)? } else { None };
            if let Some(Unbundled { root, records }) = bundled {
                // Only its leaf shows that a row which was left out is this log's.
                let has_leapt = records.iter().all(Option::is_some) && growth.leap(root)?;
                for (position, record) in run.clone().zip(records).filter(|(at, _)| *at >= next) {
                    let record = match record {
                        Some(record) => record,
                        None => {
                            let row = self.row(db, position)?;
                            tombstones.check(self, &row)?;
                            row.into()
                        }
                    };
                    if !has_leapt {
                        growth.push(record.version)?;
                    }
                    each(position, record)?;
                }
            } else {
                let (mut bundler, mut made) = (Bundler::default(), None);
                let makes_bundle = is_whole && can_keep;
                let rows = if makes_bundle { run.clone() } else { next..run.end.min(end) };
                self.rows(db, rows, |row| {
                    tombstones.check(self, &row)?;
                    if makes_bundle {
                        made = bundler.add(db, self, &row)?;
                    }
                    if row.position < next {
                        return Ok(());
                    }
                    growth.push(row.leaf)?;
                    each(row.position, row.into())
                })?;
                // A full or read-only disk must not stop a read.
                can_keep &= made.is_none_or(|bundle| store.keep(&bundle).is_ok());
            }
        }
        Ok(())
    }

    /// The records at `positions`, each authenticated by its seal alone.
    pub(crate) fn read_range(&self, db: &Connection, positions: Range<u64>) -> Result<Vec<Record>> {
        let (mut records, powers) = (Vec::new(), self.powers(db)?);
        let mut tombstones = Tombstones::new(db, self.catalog);
        self.rows(db, positions, |row| {
            tombstones.check(self, &row)?;
            records.extend(self.record(db, row.position, row.into(), powers)?);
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
        self.record(db, position, row.into(), self.powers(db)?)
    }

    fn powers(&self, db: &Connection) -> Result<Powers> {
        let is_admin = self.catalog.is_admin(self.author);
        Ok(Powers { is_admin, deletes_before: self.deletes_before(db)? })
    }

    /// `None` if the body was erased. An author who may not delete replaces only its own records.
    fn record(
        &self,
        db: &Connection,
        position: u64,
        OpenRecord { version: leaf, header, content }: OpenRecord,
        powers: Powers,
    ) -> Result<Option<Record>> {
        let version = self.version_of(&header, leaf);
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

//! Checking a whole home, and rebuilding the parts that follow from the rest.

use std::collections::{HashMap, HashSet};

use rusqlite::Connection;
use tacita_core::{Frontier, LogId};

use crate::catalog::Catalog;
use crate::error::{Result, unless_damaged};
use crate::log::{Log, Tip};
use crate::{Class, Site, Store, StoreError, database, erasure, notes};

/// How much [`Store::verify`] checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verified {
    /// The number of logs.
    pub logs: u64,
    /// The number of records in them.
    pub records: u64,
}

/// How many rows each table should have.
type Census = HashMap<&'static str, u64>;

const LOG_TABLES: [&str; 5] = ["records", "tips", "heads", "versions", "tombstones"];

impl Store {
    /// Checks the key file, every control record, log, record and note, and SQLite's own
    /// structures.
    pub fn verify(&self) -> Result<Verified> {
        if self.key_file.is_some() {
            self.home.key_file()?;
        }
        self.snapshot(|db, known| {
            let mut census = Census::from(LOG_TABLES.map(|table| (table, 0)));
            for log in known.catalog.reload(db)?.logs() {
                verify_log(db, &log, &log.tip(db, known.size(log.id))?, &mut census)?;
            }
            for (table, expected) in &census {
                let count = format!("SELECT count(*) FROM {table}");
                if db.query_row(&count, [], |row| row.get::<_, u64>(0))? != *expected {
                    return Err(StoreError::damaged(
                        Site::Database,
                        "it has rows that belong to no log",
                    ));
                }
            }
            notes::verify(db, &self.device)?;
            database::check_integrity(db)?;
            Ok(Verified { logs: census["tips"], records: census["records"] })
        })
    }

    /// Reads every log, and returns those that do not verify, each with its first fault.
    pub fn damaged_logs(&self) -> Result<Vec<(LogId, StoreError)>> {
        self.snapshot(|db, known| {
            let mut damaged = Vec::new();
            for log in known.catalog.logs() {
                let outcome = (log.tip(db, known.size(log.id)))
                    .and_then(|tip| log.verify_from(db, &tip, Frontier::default(), |_| Ok(())));
                match outcome {
                    Err(error) if error.class() == Class::Damaged => damaged.push((log.id, error)),
                    other => other?,
                }
            }
            Ok(damaged)
        })
    }

    /// Rebuilds the indexes, and drops the bundles, rows that belong to no log and notes that do
    /// not open.
    pub fn mend_indexes(&self) -> Result<()> {
        self.change(|change| {
            let (db, catalog) = (change.db, change.catalog());
            db.execute_batch(
                "DELETE FROM bundles; REINDEX; DELETE FROM versions; DELETE FROM tombstones",
            )?;
            for table in LOG_TABLES {
                db.execute(
                    &format!("DELETE FROM {table} WHERE log NOT IN (SELECT id FROM logs)"),
                    [],
                )?;
            }
            index_all(db, &catalog)?;
            change.erased |= erasure::erase_all(db, &catalog)?;
            notes::mend(db, &self.device)
        })
    }
}

/// Indexes every log as far as it can be read.
pub(crate) fn index_all(db: &Connection, catalog: &Catalog) -> Result<()> {
    catalog.logs().filter(Log::is_indexed).try_for_each(|log| {
        let index = |tip: Tip| log.rows(db, 0..tip.size(), |row| log.index(db, &row));
        unless_damaged(log.stored_tip(db).and_then(index)).map(drop)
    })
}

fn verify_log(db: &Connection, log: &Log<'_>, tip: &Tip, census: &mut Census) -> Result<()> {
    let mut add = |table, rows| *census.entry(table).or_default() += rows;
    add("records", tip.size());
    add("tips", 1);
    add("heads", u64::from(tip.signed > 0));
    log.verify_from(db, tip, Frontier::default(), |row| {
        for (table, version) in log.index_entries(&row).collect::<HashSet<_>>() {
            let select =
                format!("SELECT 1 FROM {table} WHERE version = ? AND log = ? AND position = ?");
            let place = (version.as_bytes(), log.id.as_bytes(), row.position);
            if !db.prepare_cached(&select)?.exists(place)? {
                return Err(log.damaged_at(row.position, "the record is missing from an index"));
            }
            add(table, 1);
        }
        Ok(())
    })
}

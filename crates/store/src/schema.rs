//! The database's tables and settings.

use rusqlite::Connection;
use rusqlite::config::DbConfig;

use crate::error::Result;
use crate::{Site, StoreError};

/// The database's `user_version`.
pub(crate) const VERSION: u8 = SCHEMA.len() as u8;

/// What each version added. Nothing is ever changed or taken away.
const SCHEMA: [&[&str]; 3] = [&LOGS, &REPLICATION, &BUNDLES];

const LOGS: [&str; 8] = [
    "CREATE TABLE control (sequence INTEGER PRIMARY KEY, record BLOB NOT NULL) STRICT",
    "CREATE TABLE logs (id BLOB PRIMARY KEY, space BLOB NOT NULL, author BLOB NOT NULL) \
     STRICT, WITHOUT ROWID",
    "CREATE TABLE manifest (mac BLOB NOT NULL) STRICT",
    "CREATE TABLE tips (log BLOB PRIMARY KEY, size INTEGER NOT NULL, peaks BLOB NOT NULL, \
     signed INTEGER NOT NULL, mac BLOB NOT NULL) STRICT, WITHOUT ROWID",
    "CREATE TABLE heads (log BLOB PRIMARY KEY, note TEXT NOT NULL) STRICT",
    "CREATE TABLE records (log BLOB NOT NULL, position INTEGER NOT NULL, tag BLOB, \
     epoch BLOB NOT NULL, commitment BLOB NOT NULL, header BLOB NOT NULL, body BLOB NOT NULL) STRICT",
    "CREATE UNIQUE INDEX records_by_position ON records (log, position)",
    "CREATE INDEX records_by_tag ON records (log, tag, position) WHERE tag IS NOT NULL",
];

const REPLICATION: [&str; 5] = [
    "CREATE TABLE received (log BLOB PRIMARY KEY) STRICT, WITHOUT ROWID",
    "CREATE TABLE versions (version BLOB, log BLOB, position INTEGER, \
     PRIMARY KEY (version, log, position)) STRICT, WITHOUT ROWID",
    "CREATE TABLE tombstones (version BLOB, log BLOB, position INTEGER, \
     PRIMARY KEY (version, log, position)) STRICT, WITHOUT ROWID",
    "CREATE TABLE notes (name BLOB NOT NULL UNIQUE, sealed BLOB NOT NULL) STRICT",
    "CREATE INDEX records_erased ON records (log, position) WHERE body < x'01'",
];

const BUNDLES: [&str; 1] =
    ["CREATE TABLE bundles (log BLOB NOT NULL, first INTEGER NOT NULL, sealed BLOB NOT NULL, \
     UNIQUE (log, first)) STRICT"];

pub(crate) fn configure(connection: &Connection) -> Result<()> {
    connection.set_prepared_statement_cache_capacity(32);
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA trusted_schema = OFF;
         PRAGMA cell_size_check = ON; PRAGMA temp_store = MEMORY;
         PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 8388608",
    )?;
    Ok(())
}

/// Has SQLite check its pages and indexes.
pub(crate) fn check_integrity(db: &Connection) -> Result<()> {
    match db.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0))? {
        report if report == "ok" => Ok(()),
        report => Err(StoreError::damaged(Site::Database, report.replace('\n', " "))),
    }
}

pub(crate) fn add_tables(db: &Connection, from: u8) -> Result<()> {
    db.execute_batch(&SCHEMA[from.into()..].concat().join(";"))?;
    Ok(db.pragma_update(None, "user_version", VERSION)?)
}

/// The database's version, if its tables are those of that version.
pub(crate) fn check_schema(db: &Connection) -> Result<u8> {
    let version: i64 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let version = u8::try_from(version).unwrap_or(0);
    if version > VERSION {
        return Err(StoreError::Newer(tacita_core::Error::NewerVersion {
            what: "database",
            version,
        }));
    }
    // Tables named `sqlite_…` are SQLite's own, such as the statistics that ANALYZE leaves.
    let mut found: Vec<String> = db
        .prepare("SELECT sql FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*'")?
        .query_map([], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    let mut expected = SCHEMA[..version.into()].concat();
    found.sort_unstable();
    expected.sort_unstable();
    if version == 0 || found != expected {
        return Err(StoreError::damaged(Site::Database, "its tables were altered"));
    }
    Ok(version)
}

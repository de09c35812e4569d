//! SQLite: one connection that writes, and others that read beside it.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rusqlite::types::ValueRef;
use rusqlite::{ErrorCode, OpenFlags, params_from_iter};
use tacita_platform::file;

use super::value::{Cell, Value};
use super::{Connection, Idle, Params, Purpose, Result, Sql};
use crate::ServerError;

/// How long to wait for another process, such as `server admin`.
const PATIENCE: Duration = Duration::from_secs(10);
const STATEMENTS: usize = 96;

pub(crate) struct Sqlite {
    path: PathBuf,
    /// With the purpose that it is set up for.
    writer: Mutex<(rusqlite::Connection, Purpose)>,
    readers: Idle<rusqlite::Connection>,
    /// To the file beside the database that holds the nonces of reads.
    reads: Mutex<rusqlite::Connection>,
}

impl Sqlite {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let writer = open_to_write(path)?;
        writer.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON",
        )?;
        let mut beside = path.as_os_str().to_owned();
        beside.push("-reads");
        let reads = open_to_write(beside.as_ref())?;
        reads.execute_batch(
            "PRAGMA synchronous = NORMAL;
             CREATE TABLE IF NOT EXISTS nonces (
                 expires BIGINT NOT NULL, request BLOB NOT NULL, PRIMARY KEY (expires, request)
             ) WITHOUT ROWID",
        )?;
        let (writer, reads) = (Mutex::new((writer, Purpose::Commit)), Mutex::new(reads));
        Ok(Self { path: path.to_owned(), writer, readers: Idle::new(), reads })
    }

    pub(super) fn lend<T>(
        &self,
        purpose: Purpose,
        work: impl FnOnce(&mut Sql<'_>) -> T,
    ) -> Result<T> {
        if purpose == Purpose::Read {
            let idle = self.readers.lock().pop();
            let mut reader = idle.map_or_else(|| connect(&self.path), Ok)?;
            let done = work(&mut Sql(&mut reader));
            self.readers.lock().push(reader);
            return Ok(done);
        }
        if purpose == Purpose::NoteOfRead {
            let reads = &mut *self.reads.lock().unwrap_or_else(PoisonError::into_inner);
            return Ok(work(&mut Sql(reads)));
        }
        let (writer, set_for) = &mut *self.writer.lock().unwrap_or_else(PoisonError::into_inner);
        if *set_for != purpose {
            let level = if purpose == Purpose::Note { "NORMAL" } else { "FULL" };
            writer.pragma_update(None, "synchronous", level)?;
            *set_for = purpose;
        }
        Ok(work(&mut Sql(writer)))
    }
}

fn open_to_write(path: &Path) -> Result<rusqlite::Connection> {
    // The database holds the key log's key. Closing a second handle would drop this process's locks.
    if !path.exists() {
        file::open_or_create_private(path).map_err(|error| {
            ServerError::Database(format!("cannot make {}: {error}", path.display()))
        })?;
    }
    let connection = connect(path)?;
    turn_on_wal(&connection)?;
    connection.execute_batch("PRAGMA journal_size_limit = 16777216")?;
    Ok(connection)
}

/// SQLite does not wait here for another process that is making the same database.
fn turn_on_wal(connection: &rusqlite::Connection) -> Result<()> {
    let started = Instant::now();
    loop {
        match connection.execute_batch("PRAGMA journal_mode = WAL") {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && started.elapsed() < PATIENCE =>
            {
                std::thread::sleep(Duration::from_millis(10));
            }
            outcome => return Ok(outcome?),
        }
    }
}

fn connect(path: &Path) -> Result<rusqlite::Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = rusqlite::Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(STATEMENTS);
    Ok(connection)
}

impl Connection for rusqlite::Connection {
    fn execute(&mut self, statement: &'static str, params: Params<'_>) -> Result<u64> {
        Ok(self.prepare_cached(&statement.replace('$', "?"))?.execute(bound(params))? as u64)
    }

    fn query(&mut self, statement: &'static str, params: Params<'_>) -> Result<Vec<Vec<Cell>>> {
        let mut prepared = self.prepare_cached(&statement.replace('$', "?"))?;
        let columns = prepared.column_count();
        let rows = prepared.query_map(bound(params), |row| {
            (0..columns).map(|column| row.get_ref(column).map(cell)).collect()
        })?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    fn script(&mut self, statements: &str) -> Result<()> {
        Ok(self.execute_batch(statements)?)
    }
}

fn cell(value: ValueRef<'_>) -> Cell {
    match value {
        ValueRef::Null | ValueRef::Real(_) => Cell::Null,
        ValueRef::Integer(integer) => Cell::Integer(integer),
        ValueRef::Text(text) => Cell::Text(String::from_utf8_lossy(text).into_owned()),
        ValueRef::Blob(bytes) => Cell::Bytes(bytes.to_vec()),
    }
}

fn bound(params: Params<'_>) -> impl rusqlite::Params {
    params_from_iter(params.iter().map(|param| match param.value() {
        Value::Null => ValueRef::Null,
        Value::Integer(integer) => ValueRef::Integer(integer),
        Value::Text(text) => ValueRef::Text(text.as_bytes()),
        Value::Bytes(bytes) => ValueRef::Blob(bytes),
    }))
}

impl From<rusqlite::Error> for ServerError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Database(error.to_string())
    }
}

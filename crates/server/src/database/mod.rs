//! One set of SQL over SQLite and PostgreSQL. Every call blocks.
//!
//! Statements number their parameters `$1`, `$2`, and use only integers, text and bytes. SQLite has
//! one writer. On PostgreSQL a transaction orders itself by updating the account's row first.

mod migrate;
mod postgresql;
mod sqlite;
mod value;

use std::path::PathBuf;

use self::postgresql::Postgres;
use self::sqlite::Sqlite;
use self::value::{Cell, FromRow, Param};
use crate::ServerError;

type Result<T> = std::result::Result<T, ServerError>;
pub(crate) type Params<'a> = &'a [&'a dyn Param];

/// Where the server keeps all but the large objects.
pub enum Database {
    /// A file, for one instance.
    Sqlite(PathBuf),
    /// A server, for any number of instances.
    Postgres(Box<postgres::Config>),
}

/// An open and migrated database.
pub(crate) enum Pool {
    Sqlite(Box<Sqlite>),
    Postgres(Box<Postgres>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Read,
    /// A write that must outlast the process, but need not outlast the machine's power.
    Note,
    /// The same, to the table of reads' nonces.
    NoteOfRead,
    Commit,
}

trait Connection {
    /// Returns how many rows changed.
    fn execute(&mut self, statement: &'static str, params: Params<'_>) -> Result<u64>;
    fn query(&mut self, statement: &'static str, params: Params<'_>) -> Result<Vec<Vec<Cell>>>;
    fn script(&mut self, statements: &str) -> Result<()>;
}

/// A connection that is lent for some statements.
pub(crate) struct Sql<'a>(&'a mut dyn Connection);

impl Sql<'_> {
    /// Returns how many rows changed.
    pub(crate) fn run(&mut self, statement: &'static str, params: Params<'_>) -> Result<u64> {
        self.0.execute(statement, params)
    }

    pub(crate) fn all<T: FromRow>(
        &mut self,
        statement: &'static str,
        params: Params<'_>,
    ) -> Result<Vec<T>> {
        let rows = self.0.query(statement, params)?.into_iter();
        rows.map(|row| T::from_row(row).ok_or(ServerError::Damaged("row"))).collect()
    }

    pub(crate) fn maybe<T: FromRow>(
        &mut self,
        statement: &'static str,
        params: Params<'_>,
    ) -> Result<Option<T>> {
        Ok(self.all(statement, params)?.pop())
    }

    pub(crate) fn one<T: FromRow>(
        &mut self,
        statement: &'static str,
        params: Params<'_>,
    ) -> Result<T> {
        self.maybe(statement, params)?.ok_or(ServerError::Damaged("table"))
    }
}

impl Pool {
    pub(crate) fn open(database: &Database) -> Result<Self> {
        let pool = match database {
            Database::Sqlite(path) => Self::Sqlite(Box::new(Sqlite::open(path)?)),
            Database::Postgres(config) => Self::Postgres(Box::new(Postgres::open(config)?)),
        };
        migrate::bring_up_to_date(&pool)?;
        Ok(pool)
    }

    /// Each statement sees all that was committed before it.
    pub(crate) fn read<T, E: From<ServerError>>(
        &self,
        work: impl FnOnce(&mut Sql<'_>) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        self.lend(Purpose::Read, work)?
    }

    /// Runs one statement without waiting for the disk. The next transaction makes it durable.
    pub(crate) fn note(&self, statement: &'static str, params: Params<'_>) -> Result<u64> {
        self.lend(Purpose::Note, |sql| sql.run(statement, params))?
    }

    /// Like [`Self::note`], for `nonces` alone. On SQLite this is a table of that name in a file of
    /// its own, so that a read neither waits for a writer nor empties the other readers' caches.
    pub(crate) fn note_read(&self, statement: &'static str, params: Params<'_>) -> Result<u64> {
        self.lend(Purpose::NoteOfRead, |sql| sql.run(statement, params))?
    }

    /// Commits durably if `work` succeeds, and otherwise changes nothing.
    pub(crate) fn transaction<T, E: From<ServerError>>(
        &self,
        work: impl FnOnce(&mut Sql<'_>) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let begin = match self {
            Self::Sqlite(_) => "BEGIN IMMEDIATE",
            Self::Postgres(_) => "BEGIN ISOLATION LEVEL READ COMMITTED",
        };
        self.lend(Purpose::Commit, |sql| {
            sql.0.script(begin)?;
            let mut open = Transaction { connection: sql.0, committed: false };
            let done = work(&mut Sql(open.connection))?;
            open.connection.script("COMMIT")?;
            open.committed = true;
            Ok(done)
        })?
    }

    fn lend<T>(&self, purpose: Purpose, work: impl FnOnce(&mut Sql<'_>) -> T) -> Result<T> {
        match self {
            Self::Sqlite(sqlite) => sqlite.lend(purpose, work),
            Self::Postgres(postgres) => postgres.lend(work),
        }
    }
}

struct Transaction<'a> {
    connection: &'a mut dyn Connection,
    committed: bool,
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if !self.committed {
            // This fails only where the transaction has ended already.
            let _ = self.connection.script("ROLLBACK");
        }
    }
}

/// Connections that wait to be used again. There are as many as were ever needed at once, which
/// the service bounds.
struct Idle<C>(std::sync::Mutex<Vec<C>>);

impl<C> Idle<C> {
    fn new() -> Self {
        Self(std::sync::Mutex::default())
    }

    fn lock(&self) -> std::sync::MutexGuard<'_, Vec<C>> {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

//! The database in a browser: one thread, and one tab at a time, so one connection and no WAL.

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::time::Duration;

use rusqlite::Connection;

use crate::error::Result;
pub(crate) use crate::schema::check_integrity;
use crate::schema::{VERSION, add_tables, check_schema, configure};
use crate::{Home, StoreError};

thread_local! {
    /// The browser's file system has no locks, so a second connection would not see the first's.
    static OPEN: RefCell<Weak<Connection>> = RefCell::default();
}

/// A hold on the connection, which closes with the last of them.
pub(crate) struct Database(Rc<Connection>);

/// Fills an empty database.
pub(crate) fn create(
    home: &Home,
    fill: impl FnOnce(&Connection) -> Result<()>,
) -> Result<Database> {
    let mut database = connect(home)?;
    database.write(|db| add_tables(db, 0).and_then(|()| fill(db)))?;
    Ok(database)
}

impl Database {
    pub(crate) fn open(home: &Home) -> Result<Self> {
        connect(home)
    }

    pub(crate) fn is_empty(&self) -> Result<bool> {
        Ok(!self.0.prepare("SELECT 1 FROM sqlite_schema")?.exists([])?)
    }

    /// Checks the tables, adds those that an earlier release did not have, and has `fill` fill them.
    /// It is told the version that the database had.
    pub(crate) fn upgrade(
        &mut self,
        fill: impl FnOnce(&Connection, u8) -> Result<()>,
    ) -> Result<()> {
        match check_schema(&self.0)? {
            VERSION => Ok(()),
            older => self.write(|db| add_tables(db, older).and_then(|()| fill(db, older))),
        }
    }

    /// It takes no snapshot, since nothing else runs meanwhile.
    pub(crate) fn read<T, E: From<StoreError>>(
        &self,
        read: impl FnOnce(&Connection) -> Result<T, E>,
    ) -> Result<T, E> {
        read(&self.0)
    }

    /// The changes are durable if this succeeds, and gone if not.
    pub(crate) fn write<T, E: From<StoreError>>(
        &mut self,
        write: impl FnOnce(&Connection) -> Result<T, E>,
    ) -> Result<T, E> {
        let transaction = self.0.unchecked_transaction().map_err(StoreError::from)?;
        let value = write(&transaction)?;
        transaction.commit().map_err(StoreError::from)?;
        Ok(value)
    }

    /// Each commit has gone into the main file.
    pub(crate) fn checkpoint(&self) -> Result<()> {
        Ok(())
    }

    /// Each commit has cut the journal to nothing.
    pub(crate) fn empty_wal(&self, _patience: Duration) -> Result<bool> {
        Ok(true)
    }
}

fn connect(home: &Home) -> Result<Database> {
    if let Some(connection) = OPEN.with_borrow(Weak::upgrade) {
        return Ok(Database(connection));
    }
    let connection = Rc::new(Connection::open(home.database_path())?);
    // Each page is a call into the browser. The size holds only for a new database.
    connection.pragma_update(None, "page_size", 32 << 10)?;
    configure(&connection)?;
    connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = TRUNCATE")?;
    OPEN.set(Rc::downgrade(&connection));
    Ok(Database(connection))
}

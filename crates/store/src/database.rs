//! The SQLite file: opening it, and transactions that fail cleanly.
//!
//! Nothing in it is trusted. Only ciphertext, signed records and MACs go in.

use std::fs;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};
use tacita_platform::Status;

use crate::error::Result;
pub(crate) use crate::schema::check_integrity;
use crate::schema::{VERSION, add_tables, check_schema, configure};
use crate::{Home, Site, StoreError, home};

const PAGE: u64 = 4096;
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

/// One connection to a home's database.
pub(crate) struct Database {
    connection: Connection,
    home: Home,
    inode: u64,
    version: u8,
}

/// Fills an empty file. It turns to WAL only afterwards, so that the one file holds everything.
pub(crate) fn create(home: &Home, fill: impl FnOnce(&Connection) -> Result<()>) -> Result<()> {
    let mut connection = connect(home)?;
    connection.pragma_update(None, "page_size", PAGE)?;
    let transaction = connection.transaction()?;
    add_tables(&transaction, 0)?;
    fill(&transaction)?;
    transaction.commit()?;
    connection.pragma_update(None, "journal_mode", "WAL")?;
    connection.close().map_err(|(_, error)| error.into())
}

impl Database {
    pub(crate) fn open(home: &Home) -> Result<Self> {
        // SQLite takes an empty file for a new database, and fills a cut page with zeros. Only a
        // checkpoint cut short leaves such a page, and then the WAL still has it.
        let has_wal =
            || fs::metadata(home.database_companion("-wal")).is_ok_and(|wal| wal.len() > 0);
        let file = home::regular_file(&home.database_path(), Site::Database)?;
        if file.len() < PAGE || (file.len() % PAGE != 0 && !has_wal()) {
            return Err(StoreError::damaged(
                Site::Database,
                "the file does not end on a whole page",
            ));
        }
        let connection = connect(home)?;
        let version = check_schema(&*connection.unchecked_transaction()?)?;
        Ok(Self { connection, home: home.clone(), inode: inode(home, &file)?, version })
    }

    /// Adds the tables that an earlier release did not have, if any, and has `fill` fill them.
    /// It is told the version that the database had.
    pub(crate) fn upgrade(
        &mut self,
        fill: impl FnOnce(&Connection, u8) -> Result<()>,
    ) -> Result<()> {
        if self.version < VERSION {
            // Another process may have come first.
            self.write(|db| match check_schema(db)? {
                VERSION => Ok(()),
                older => add_tables(db, older).and_then(|()| fill(db, older)),
            })?;
            self.version = VERSION;
        }
        Ok(())
    }

    /// Runs `read` on one snapshot. Writers go on meanwhile.
    pub(crate) fn read<T, E: From<StoreError>>(
        &self,
        read: impl FnOnce(&Connection) -> Result<T, E>,
    ) -> Result<T, E> {
        let snapshot = self.connection.unchecked_transaction().map_err(StoreError::from)?;
        read(&snapshot)
    }

    /// Runs `write` as the only writer. Its changes are durable if this succeeds, and gone if not.
    pub(crate) fn write<T, E: From<StoreError>>(
        &mut self,
        write: impl FnOnce(&Connection) -> Result<T, E>,
    ) -> Result<T, E> {
        // A file that was deleted or replaced still takes writes, and loses them.
        let file = home::regular_file(&self.home.database_path(), Site::Database)?;
        if inode(&self.home, &file)? != self.inode {
            return Err(
                StoreError::damaged(Site::Database, "the file was replaced while in use").into()
            );
        }
        let transaction = self
            .connection
            .transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)
            .map_err(StoreError::from)?;
        let value = write(&transaction)?;
        transaction
            .commit()
            .inspect_err(|_| self.overwrite_failed_commit())
            .map_err(StoreError::from)?;
        Ok(value)
    }

    /// Copies the WAL into the main file, as far as readers allow.
    pub(crate) fn checkpoint(&self) -> Result<()> {
        Ok(self.connection.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()))?)
    }

    /// Copies the whole WAL into the main file and cuts it to nothing, so that neither has an
    /// earlier state of any page. Returns `false` if readers outlast `patience`.
    pub(crate) fn empty_wal(&self, patience: Duration) -> Result<bool> {
        self.connection.busy_timeout(patience)?;
        let busy = self
            .connection
            .query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0));
        self.connection.busy_timeout(BUSY_TIMEOUT)?;
        Ok(!busy?)
    }

    /// After a failed fsync the transaction's frames are still in the WAL, and recovery from a
    /// crash would commit them. A write that changes nothing takes their place, even if its own
    /// fsync fails too.
    fn overwrite_failed_commit(&self) {
        let _ = self.connection.pragma_update(None, "user_version", self.version);
    }
}

fn inode(home: &Home, file: &fs::Metadata) -> Result<u64> {
    let path = home.database_path();
    Ok(Status::seen(&path, file).map_err(StoreError::io("read", &path))?.identity.1)
}

fn connect(home: &Home) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(home.database_path(), flags)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    configure(&connection)?;
    Ok(connection)
}

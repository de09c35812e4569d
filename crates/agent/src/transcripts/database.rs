//! Reads an agent's SQLite database, and builds a scrubbed one with the same schema.
//!
//! Updating rows in place would leave values in free pages, in the search index and in a journal. A database that is
//! built anew from scrubbed rows never has one.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags, params_from_iter};
use tacita_scrub::Scrubber;

use super::{FileError, json};

/// Where OpenClaw keeps its keys.
const KEY_TABLES: &[&str] = &["auth_profile_store", "auth_profile_state"];
/// Settings in the file's header. They are set before any table is made.
const HEADER: &[&str] = &["page_size", "auto_vacuum", "user_version", "application_id"];

struct Table {
    name: String,
    definition: String,
    has_rowid: bool,
    is_virtual: bool,
}

/// The database, and the files beside it that hold its pages.
pub(super) fn files(path: &Path) -> [PathBuf; 3] {
    ["", "-wal", "-journal"].map(|suffix| {
        let mut name = path.as_os_str().to_owned();
        name.push(suffix);
        name.into()
    })
}

/// Visits every text and blob, less those of search indexes, which repeat the others.
pub(super) fn read_cells(
    path: &Path,
    mut visit: impl FnMut(&[u8]) -> Result<(), FileError>,
) -> Result<(), FileError> {
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    for table in tables(&database)? {
        if table.is_virtual || KEY_TABLES.contains(&table.name.as_str()) {
            continue;
        }
        let mut select = database.prepare(&format!("SELECT * FROM {}", quoted(&table.name)))?;
        let width = select.column_count();
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            for column in 0..width {
                if let ValueRef::Text(cell) | ValueRef::Blob(cell) = row.get_ref(column)? {
                    visit(cell)?;
                }
            }
        }
    }
    Ok(())
}

/// Shuts everyone else out. Closing the connection folds the write-ahead log in and removes it.
pub(super) fn lock(path: &Path) -> Result<Connection, FileError> {
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    database.busy_timeout(Duration::ZERO)?;
    // The checkpoint is asked for because closing reports no error, and a log that stayed would damage the new file.
    let steps = "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;";
    let locked = database
        .execute_batch(steps)
        .and_then(|()| database.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0)));
    match locked {
        Ok(0_i64) => Ok(database),
        Err(error) if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) => {
            Err(error.into())
        }
        _ => Err(FileError::InUse),
    }
}

/// Fills the empty file `draft`. Triggers come last, so that none of them fires.
pub(super) fn copy_scrubbed(
    from: &Connection,
    draft: &Path,
    stored: &Scrubber,
) -> Result<(), FileError> {
    let to = Connection::open_with_flags(draft, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    for setting in HEADER {
        let value: i64 = from.pragma_query_value(None, setting, |row| row.get(0))?;
        to.pragma_update(None, setting, value)?;
    }
    to.pragma_update(None, "journal_mode", "MEMORY")?;
    to.execute_batch("PRAGMA foreign_keys = OFF; BEGIN")?;

    let tables = tables(from)?;
    let mut derived = Vec::new();
    for table in &tables {
        if table.is_virtual && !table.definition.to_lowercase().contains("using fts5") {
            return Err(FileError::Unsupported("it has a kind of table that Tacita cannot copy"));
        }
        to.execute(&table.definition, [])?;
        // A search index either has its own copy of the text, or reads another table's.
        if table.is_virtual && !exists(&to, &format!("{}_content", table.name))? {
            derived.push(quoted(&table.name));
        } else {
            copy_rows(from, &to, &table.name, table.has_rowid, stored)?;
        }
    }
    if exists(&to, "sqlite_sequence")? {
        to.execute("DELETE FROM sqlite_sequence", [])?;
        copy_rows(from, &to, "sqlite_sequence", false, stored)?;
    }
    let rest =
        "SELECT sql FROM sqlite_schema WHERE type != 'table' AND sql NOT NULL ORDER BY rowid";
    for definition in from.prepare(rest)?.query_map([], |row| row.get::<_, String>(0))? {
        to.execute(&definition?, [])?;
    }
    for index in derived {
        to.execute(&format!("INSERT INTO {index}({index}) VALUES ('rebuild')"), [])?;
    }
    to.execute_batch("COMMIT")?;

    let mode: String = from.pragma_query_value(None, "journal_mode", |row| row.get(0))?;
    to.pragma_update(None, "journal_mode", mode)?;
    Ok(to.close().map_err(|(_, error)| error)?)
}

fn copy_rows(
    from: &Connection,
    to: &Connection,
    table: &str,
    has_rowid: bool,
    stored: &Scrubber,
) -> rusqlite::Result<()> {
    let mut columns = Vec::from_iter(has_rowid.then(|| "_rowid_".to_owned()));
    let mut names = from.prepare("SELECT name FROM pragma_table_info(?)")?;
    for name in names.query_map([table], |row| row.get::<_, String>(0))? {
        columns.push(quoted(&name?));
    }
    let (table, list, blanks) =
        (quoted(table), columns.join(","), vec!["?"; columns.len()].join(","));
    let mut insert =
        to.prepare(&format!("INSERT OR ABORT INTO {table}({list}) VALUES ({blanks})"))?;
    let mut select = from.prepare(&format!("SELECT {list} FROM {table}"))?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let cells = (0..columns.len()).map(|column| row.get_ref(column));
        let cells = cells.collect::<rusqlite::Result<Vec<_>>>()?;
        let scrubbed: Vec<_> =
            cells.iter().map(|cell| json::scrub_record(cell.as_bytes().ok()?, stored)).collect();
        let values = cells.iter().zip(&scrubbed).map(|(&cell, scrubbed)| match (cell, scrubbed) {
            (ValueRef::Text(_), Some(text)) => ValueRef::Text(text),
            (_, Some(bytes)) => ValueRef::Blob(bytes),
            (cell, None) => cell,
        });
        insert.execute(params_from_iter(values))?;
    }
    Ok(())
}

/// The tables that the agent made, without those that SQLite keeps for itself or for a search index.
fn tables(database: &Connection) -> rusqlite::Result<Vec<Table>> {
    let mut select = database.prepare(
        "SELECT list.name, made.sql, NOT list.wr, list.type = 'virtual'
         FROM pragma_table_list AS list JOIN sqlite_schema AS made ON made.name = list.name
         WHERE made.type = 'table' AND list.type != 'shadow' AND list.name NOT GLOB 'sqlite_*'
         ORDER BY made.rowid",
    )?;
    let tables = select.query_map([], |row| {
        let (name, definition, has_rowid, is_virtual) = row.try_into()?;
        Ok(Table { name, definition, has_rowid, is_virtual })
    })?;
    tables.collect()
}

fn exists(database: &Connection, table: &str) -> rusqlite::Result<bool> {
    database.prepare("SELECT 1 FROM sqlite_schema WHERE name = ?")?.exists([table])
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

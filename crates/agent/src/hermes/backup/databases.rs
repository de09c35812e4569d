//! SQLite databases, which may be in use, and partly in their write-ahead logs.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, MAIN_DB, OpenFlags};
use tacita_platform::file::FileExt;
use tacita_snapshot::Substitute;

const HEADER: &[u8; 16] = b"SQLite format 3\0";
/// SQLite's own limit for a database in one piece of memory.
const LARGEST: u64 = 1 << 30;

/// Copies each database through the backup API into memory, so that no plain copy touches a disk.
pub(super) struct Databases;

impl Substitute for Databases {
    fn may_apply(&self, path: &Path) -> bool {
        path.extension().is_some_and(|it| it == "db" || it == "sqlite" || it == "sqlite3")
    }

    fn supply(
        &self,
        path: &Path,
        file: &File,
        store: &mut dyn FnMut(&mut dyn Read),
    ) -> io::Result<()> {
        let mut header = [0; HEADER.len()];
        if file.read_exact_at(&mut header, 0).is_err() || header != *HEADER {
            return Ok(());
        }
        if file.metadata()?.len() > LARGEST {
            return Err(io::Error::other(
                "the database is over 1 GiB, which is the most that is copied",
            ));
        }
        let mut copy = copy_of(path)?;
        store(&mut &*copy.serialize(MAIN_DB).map_err(io::Error::other)?);
        Ok(())
    }
}

fn copy_of(path: &Path) -> io::Result<Connection> {
    let copied = (|| {
        let live = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        let mut copy = Connection::open("file:copy?vfs=memdb")?;
        // One step is one read transaction, so no write can make it begin again.
        let step = Backup::new(&live, &mut copy)?.step(-1)?;
        Ok::<_, rusqlite::Error>((copy, step))
    })();
    match copied.map_err(io::Error::other)? {
        (copy, StepResult::Done) => Ok(copy),
        _ => Err(io::Error::other("the database stayed locked")),
    }
}

/// Removes the log of the database at `path`, which SQLite would apply to the restored one.
pub(super) fn remove_companions(path: &Path) -> io::Result<()> {
    ["-wal", "-shm", "-journal"].into_iter().try_for_each(|suffix| {
        let mut companion = path.as_os_str().to_owned();
        companion.push(suffix);
        match fs::remove_file(companion) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    })
}

//! The packs, which are on the server alone.
//!
//! A small database beside the home's remembers two things, neither of them readable: the sealed
//! outline of each pack, so that opening a file does not ask for every pack's index again, and the
//! packs sent for an upload that has not ended, so that a failed one does not use up the quota.

use std::cell::RefCell;

use rusqlite::{Connection, OptionalExtension};
use tacita_blobs::{BlobError, PackId, Shelf};
use tacita_store::SpaceId;
use tacita_sync::{Objects, Obstacle, Server, pack_name};

use crate::failure::{Failure, Result};
use crate::uploads::Sending;

const TABLES: &str = "
    PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = TRUNCATE;
    CREATE TABLE IF NOT EXISTS outlines (pack TEXT, start INTEGER, bytes BLOB, PRIMARY KEY (pack, start));
    CREATE TABLE IF NOT EXISTS unlisted (pack TEXT PRIMARY KEY, space TEXT)";

/// One request takes all of a small pack, or mostly both the index and the footer of a large one.
const OUTLINE_BLOCK: u64 = 64 << 10;
/// What a request takes once a pack is being read from front to back.
const READ_AHEAD: u64 = 4 << 20;

pub(crate) struct Packs {
    pub(crate) server: Server,
    pub(crate) notes: Connection,
    pub(crate) sending: Sending,
    window: RefCell<Option<Window>>,
}

/// The part of a pack that was last fetched.
struct Window {
    pack: PackId,
    start: u64,
    bytes: Vec<u8>,
}

impl Packs {
    pub(crate) fn open(server: Server) -> Result<Self> {
        let notes = Connection::open("packs.db")?;
        notes.execute_batch(TABLES)?;
        Ok(Self { server, notes, sending: Sending::default(), window: RefCell::default() })
    }

    /// Fills `buffer` from the window, or else from a new one that spans `start..end`.
    fn read_through(
        &self,
        (space, pack): (SpaceId, PackId),
        buffer: &mut [u8],
        offset: u64,
        (start, end): (u64, u64),
    ) -> Result<(), BlobError> {
        let mut window = self.window.borrow_mut();
        if window.as_ref().is_some_and(|window| window.fill(pack, buffer, offset)) {
            return Ok(());
        }
        *window = None;
        let bytes = self.fetch(space, pack, start, end - start)?;
        match window.insert(Window { pack, start, bytes }).fill(pack, buffer, offset) {
            true => Ok(()),
            false => Err(BlobError::Lost { pack: Some(pack) }),
        }
    }

    fn fetch(
        &self,
        space: SpaceId,
        id: PackId,
        start: u64,
        length: u64,
    ) -> Result<Vec<u8>, BlobError> {
        let get = || self.server.get_part(&pack_name(space, id), start, length);
        let answer = match get() {
            Err(error) if error.obstacle == Obstacle::Passing => get(),
            answer => answer,
        };
        let bytes = answer.map_err(|error| Failure::from(error).through_blobs())?;
        bytes.ok_or(BlobError::Lost { pack: Some(id) })
    }
}

impl Shelf for Packs {
    fn buffer(&self) -> Vec<u8> {
        self.sending.spare_buffer()
    }

    fn put(&self, space: SpaceId, id: PackId, bytes: Vec<u8>) -> Result<(), BlobError> {
        self.take(space, id, bytes).map_err(Failure::through_blobs)
    }

    fn flush(&self) -> Result<(), BlobError> {
        self.send_waiting().map_err(Failure::through_blobs)
    }

    fn size(&self, space: SpaceId, id: PackId) -> Result<u64, BlobError> {
        let name = pack_name(space, id);
        let listed = self.server.list(&name).map_err(|it| Failure::from(it).through_blobs())?;
        let entry = listed.iter().find(|entry| entry.name == name);
        entry.map(|entry| entry.size).ok_or(BlobError::Lost { pack: Some(id) })
    }

    fn read_at(
        &self,
        space: SpaceId,
        id: PackId,
        buffer: &mut [u8],
        offset: u64,
    ) -> Result<(), BlobError> {
        let goes_on = self.window.borrow().as_ref().is_some_and(|it| it.leads_to(id, offset));
        let length = (buffer.len() as u64).max(if goes_on { READ_AHEAD } else { 0 });
        self.read_through((space, id), buffer, offset, (offset, offset + length))
    }

    fn read_outline_at(
        &self,
        space: SpaceId,
        id: PackId,
        buffer: &mut [u8],
        offset: u64,
    ) -> Result<(), BlobError> {
        let (pack, select) =
            (id.to_string(), "SELECT bytes FROM outlines WHERE pack = ? AND start = ?");
        let kept = self.notes.query_row(select, (&pack, offset), |row| row.get::<_, Vec<u8>>(0));
        if let Ok(Some(bytes)) = kept.optional()
            && bytes.len() == buffer.len()
        {
            buffer.copy_from_slice(&bytes);
            return Ok(());
        }
        let end = offset + buffer.len() as u64;
        let span = (end.saturating_sub(OUTLINE_BLOCK).min(offset), end.max(OUTLINE_BLOCK));
        self.read_through((space, id), buffer, offset, span)?;
        // Failing to keep it costs a request next time, and nothing else.
        let _ =
            self.notes.execute("REPLACE INTO outlines VALUES (?, ?, ?)", (pack, offset, &*buffer));
        Ok(())
    }

    fn forget(&self, id: PackId) {
        self.window.take();
        let _ = self.notes.execute("DELETE FROM outlines WHERE pack = ?", [id.to_string()]);
    }
}

impl Window {
    fn fill(&self, pack: PackId, buffer: &mut [u8], offset: u64) -> bool {
        let from = offset.checked_sub(self.start).filter(|_| self.pack == pack);
        let part = from.and_then(|from| self.bytes.get(from as usize..)?.get(..buffer.len()));
        part.inspect(|part| buffer.copy_from_slice(part)).is_some()
    }

    fn leads_to(&self, pack: PackId, offset: u64) -> bool {
        self.pack == pack && (self.start..=self.start + self.bytes.len() as u64).contains(&offset)
    }
}

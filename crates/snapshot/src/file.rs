//! The files of a snapshot, without a disk to restore them to.

use std::io::{self, Read, Write};
use std::path::Path;

use tacita_blobs::{BlobError, Blobs};
use tacita_store::Progress;

#[cfg(not(target_family = "wasm"))]
use crate::disk::holes::Cursor;
use crate::entry::{Data, below};
use crate::error::Result;
use crate::listing::Listing;
use crate::{Snapshot, SnapshotError, Snapshots};

/// A regular file in a snapshot.
pub struct StoredFile<'a> {
    pub(crate) blobs: &'a Blobs<'a>,
    pub(crate) data: &'a Data,
    pub(crate) progress: &'a Progress,
}

impl Snapshots<'_> {
    /// Gives `each` every regular file, with its path as a restore would have it.
    pub fn each_file<E: From<SnapshotError>>(
        &self,
        snapshot: &Snapshot,
        progress: &Progress,
        mut each: impl FnMut(&Path, StoredFile<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let blobs = &self.blobs_of(snapshot)?;
        for root in &snapshot.roots {
            for entry in Listing::new(blobs, &root.listing) {
                let entry = entry?;
                progress.check().map_err(SnapshotError::from)?;
                if let Some(data) = entry.data() {
                    each(&below(&root.name, &entry.path), StoredFile { blobs, data, progress })?;
                }
            }
        }
        Ok(())
    }
}

impl StoredFile<'_> {
    /// Its size in bytes.
    #[allow(clippy::len_without_is_empty, reason = "as for `std::fs::Metadata`")]
    pub fn len(&self) -> u64 {
        self.data.size()
    }

    /// Writes all of it, verified, with zeros for its holes.
    #[cfg(not(target_family = "wasm"))]
    pub fn read(&self, to: &mut dyn Write) -> Result<()> {
        let mut filled = Filled { to, cursor: Cursor::new(&self.data.holes) };
        self.blobs.read(&self.data.content, &mut filled, self.progress)?;
        Ok(filled.fill().map_err(BlobError::Sink)?)
    }
}

#[cfg(not(target_family = "wasm"))]
struct Filled<'a> {
    to: &'a mut dyn Write,
    cursor: Cursor<'a>,
}

#[cfg(not(target_family = "wasm"))]
impl Filled<'_> {
    fn fill(&mut self) -> io::Result<()> {
        io::copy(&mut io::repeat(0).take(self.cursor.skip()), self.to).map(drop)
    }
}

#[cfg(not(target_family = "wasm"))]
impl Write for Filled<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.fill()?;
        let written = self.to.write(&bytes[..self.cursor.room(bytes.len())])?;
        Ok(self.cursor.advance(written))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.to.flush()
    }
}

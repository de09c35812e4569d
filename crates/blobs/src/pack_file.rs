//! One pack's file, open for reading.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use tacita_pack::PackId;
use tacita_platform::Status;
use tacita_platform::file::{self, FileExt};

use crate::BlobError;
use crate::error::Result;

/// Whatever is wrong with the file itself is reported as [`BlobError::Lost`].
pub(crate) struct PackFile {
    pub(crate) id: PackId,
    path: PathBuf,
    file: File,
}

impl PackFile {
    pub(crate) fn open(path: PathBuf, id: PackId) -> Result<Self> {
        match File::open(&path) {
            Ok(file) => Ok(Self { id, path, file }),
            Err(error) if is_loss(&error) => Err(BlobError::Lost { pack: Some(id) }),
            Err(error) => Err(BlobError::io("open", &path)(error)),
        }
    }

    pub(crate) fn status(&self) -> Result<Status> {
        Status::of(&self.file).map_err(BlobError::io("read", &self.path))
    }

    pub(crate) fn size(&self) -> Result<u64> {
        Ok(self.status()?.size)
    }

    /// For the header, the index and the footer.
    pub(crate) fn read_outline_at(&self, buffer: &mut [u8], offset: u64) -> Result<()> {
        self.read_at(buffer, offset)
    }

    pub(crate) fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<()> {
        self.file.read_exact_at(buffer, offset).map_err(|error| {
            if is_loss(&error) { self.damaged() } else { BlobError::io("read", &self.path)(error) }
        })
    }

    /// Also touches the file, which voids every memory that it was once whole.
    pub(crate) fn damaged(&self) -> BlobError {
        let _ = file::touch(&self.file);
        BlobError::Lost { pack: Some(self.id) }
    }
}

/// Whether the fault is this file's, and not the process's or the machine's.
fn is_loss(error: &io::Error) -> bool {
    use ErrorKind::{IsADirectory, NotFound, PermissionDenied, UnexpectedEof};
    matches!(error.kind(), NotFound | UnexpectedEof | PermissionDenied | IsADirectory)
        || file::is_decay(error)
}

//! One pack's file, open for reading.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::SystemTime;

use rustix::io::Errno;
use tacita_pack::{Decoder, Entry, HEADER, IdKey, PackError, PackHasher, PackId, PackKey};
use tacita_store::ControlId;

use crate::BlobError;
use crate::error::Result;

const HASHED_AT_ONCE: u64 = 256 << 10;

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

    pub(crate) fn metadata(&self) -> Result<Metadata> {
        self.file.metadata().map_err(BlobError::io("read", &self.path))
    }

    pub(crate) fn epoch(&self) -> Result<ControlId> {
        let mut header = [0; HEADER];
        self.read_at(&mut header, 0)?;
        tacita_pack::epoch_of(&header).or_else(|error| {
            // A flipped version byte must not pass for a later release's work.
            if let PackError::Newer(_) = error {
                self.check_hash()?;
            }
            Err(self.named(error.into()))
        })
    }

    pub(crate) fn index(&self, key: &PackKey, size: u64) -> Result<Vec<Entry>> {
        tacita_pack::read_index(key, size, |buffer, offset| self.read_at(buffer, offset))
            .map_err(|error| self.named(error))
    }

    pub(crate) fn decode(
        &self,
        key: &PackKey,
        ids: &IdKey,
        entry: &Entry,
        decoder: &mut Decoder,
    ) -> Result<()> {
        (decoder.decode(key, ids, entry, |buffer, offset| self.read_at(buffer, offset)))
            .map_err(|error| self.named(error))
    }

    /// Reads every byte, and compares their hash with the pack's name.
    pub(crate) fn check_hash(&self) -> Result<()> {
        let size = self.metadata()?.len();
        if size > tacita_pack::MAX_PACK {
            return Err(self.damaged());
        }
        let mut buffer = vec![0; size.min(HASHED_AT_ONCE) as usize];
        let mut hasher = PackHasher::default();
        for offset in (0..size).step_by(HASHED_AT_ONCE as usize) {
            let piece = &mut buffer[..(size - offset).min(HASHED_AT_ONCE) as usize];
            self.read_at(piece, offset)?;
            hasher.update(piece);
        }
        if hasher.finish() == self.id { Ok(()) } else { Err(self.damaged()) }
    }

    pub(crate) fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<()> {
        self.file.read_exact_at(buffer, offset).map_err(|error| {
            if is_loss(&error) { self.damaged() } else { BlobError::io("read", &self.path)(error) }
        })
    }

    /// Also touches the file, which voids every memory that it was once whole.
    pub(crate) fn damaged(&self) -> BlobError {
        let _ = self.file.set_modified(SystemTime::now());
        BlobError::Lost { pack: Some(self.id) }
    }

    fn named(&self, error: BlobError) -> BlobError {
        match error {
            BlobError::Lost { .. } => self.damaged(),
            other => other,
        }
    }
}

/// Whether the fault is this file's, and not the process's or the machine's.
fn is_loss(error: &io::Error) -> bool {
    use ErrorKind::{IsADirectory, NotFound, PermissionDenied, UnexpectedEof};
    matches!(error.kind(), NotFound | UnexpectedEof | PermissionDenied | IsADirectory)
        || matches!(Errno::from_io_error(error), Some(Errno::IO | Errno::BADMSG))
}

/// Tells a loss, which the caller can work around, from a failure.
pub(crate) fn unless_lost<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(BlobError::Lost { .. }) => Ok(None),
        other => other.map(Some),
    }
}

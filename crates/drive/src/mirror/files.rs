//! The memory files on disk, handled as Hermes handles them: under `flock` on `NAME.lock`, and replaced by a rename.
//!
//! No link is followed. A sandboxed agent can change this folder, and must not get other files read or written for it.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use tacita_platform::access;
use tacita_platform::at::FileType;
use tacita_store::Progress;
use zeroize::Zeroizing;

use super::memory::{Bytes, LARGEST_FILE, Memory, NAMES};
use crate::disk::Draft;
use crate::error::{DriveError, Result};
use crate::{Fence, Folder};

const RETRY: Duration = Duration::from_millis(20);
/// Ten seconds' worth. Hermes holds a lock for milliseconds.
const RETRIES: u32 = 500;

pub(super) struct Files(Folder);

/// Hermes's locks on both files, until it is dropped.
pub(super) struct Lock(#[expect(dead_code, reason = "closing them unlocks")] Vec<File>);

impl Files {
    /// `None` if the folder does not exist.
    pub(super) fn open(path: &Path) -> Result<Option<Self>> {
        match Self::of(Fence::default().existing_folder(path)) {
            Err(DriveError::Io { cause, .. }) if cause.kind() == io::ErrorKind::NotFound => {
                Ok(None)
            }
            opened => opened.map(Some),
        }
    }

    pub(super) fn open_or_make(path: &Path) -> Result<Self> {
        Self::of(Fence::default().folder(path))
    }

    fn of(opened: Result<Folder>) -> Result<Self> {
        match opened {
            Err(DriveError::Link(path)) => Err(DriveError::LinkedMemory(path)),
            opened => opened.map(Self),
        }
    }

    pub(super) fn lock(&self, progress: &Progress) -> Result<Lock> {
        NAMES.iter().map(|name| self.lock_one(name, progress)).collect::<Result<_>>().map(Lock)
    }

    fn lock_one(&self, name: &str, progress: &Progress) -> Result<File> {
        let name = format!("{name}.lock");
        let path = self.0.path().join(&name);
        let file = self.0.lock_file(name.as_ref()).map_err(DriveError::io("lock", &path))?;
        for _ in 0..RETRIES {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => progress.pause(RETRY)?,
                Err(TryLockError::Error(cause)) => {
                    return Err(DriveError::io("lock", &path)(cause));
                }
            }
        }
        Err(DriveError::Locked(path))
    }

    /// The memory, and when it was last written, if either file exists.
    pub(super) fn read(&self) -> Result<(Memory, Option<Timestamp>)> {
        let (mut memory, mut modified) = (Memory::default(), None);
        for (name, slot) in NAMES.iter().zip(&mut memory.0) {
            let path = self.0.path().join(name);
            if self.0.has(name.as_ref(), FileType::Symlink) {
                return Err(DriveError::LinkedMemory(path));
            }
            match self.0.read(name.as_ref()).and_then(read_whole) {
                Ok((bytes, time)) => (*slot, modified) = (Some(bytes), modified.max(Some(time))),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(DriveError::io("read", &path)(error)),
            }
        }
        Ok((memory, modified))
    }

    /// Both files are whole on disk before either takes its place.
    pub(super) fn write(&self, memory: &Memory, _: &Lock) -> Result<()> {
        let write = || {
            let drafts = NAMES.iter().zip(&memory.0).map(|(name, bytes)| {
                Ok((name, bytes.as_ref().map(|bytes| self.draft(name, bytes)).transpose()?))
            });
            for (name, draft) in drafts.collect::<io::Result<Vec<_>>>()? {
                match draft {
                    Some(mut draft) => draft.replace(name.as_ref())?,
                    None if self.0.look(name.as_ref()).is_ok() => self.0.remove(name.as_ref())?,
                    None => {}
                }
            }
            self.0.sync()
        };
        write().map_err(DriveError::io("write the memory in", self.0.path()))
    }

    fn draft(&self, name: &str, bytes: &Bytes) -> io::Result<Draft<'_>> {
        let mut draft = self.0.draft()?;
        draft.file.write_all(&bytes.decode().map_err(io::Error::other)?)?;
        if let Ok(old) = self.0.read(name.as_ref()) {
            access::inherit_as_data(&draft.file, &old)?;
        }
        draft.file.sync_all().and(Ok(draft))
    }
}

fn read_whole(file: File) -> io::Result<(Bytes, Timestamp)> {
    let modified = Timestamp::try_from(file.metadata()?.modified()?).unwrap_or(Timestamp::MAX);
    let mut bytes = Zeroizing::new(Vec::new());
    if file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes)? > LARGEST_FILE {
        return Err(io::Error::other(format!(
            "it is over the limit of {} MiB",
            LARGEST_FILE >> 20
        )));
    }
    Ok((Bytes::of(&bytes), modified))
}

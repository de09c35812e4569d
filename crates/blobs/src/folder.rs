//! The folder of a space's packs, its lock, and the drafts from which packs are made.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tacita_pack::PackId;
use tacita_platform::folder;
use tacita_store::{Home, Progress, SpaceId};
use tempfile::{NamedTempFile, TempPath};

use crate::BlobError;
use crate::error::Result;

const LOCK_POLL: Duration = Duration::from_millis(20);

pub(crate) struct Folder {
    path: PathBuf,
    drafts: PathBuf,
}

/// A hold on the folder. The system releases it when its process dies.
pub(crate) struct Lock(#[expect(dead_code, reason = "closing it unlocks")] File);

/// A hold that nobody shares, and so proof that no writer is at work.
pub(crate) struct Exclusive(pub(crate) Lock);

impl Folder {
    pub(crate) fn of(home: &Home, space: SpaceId) -> Self {
        let path = home.path().join("packs").join(space.to_string());
        Self { drafts: path.join("drafts"), path }
    }

    pub(crate) fn pack(&self, id: PackId) -> PathBuf {
        self.path.join(id.to_string())
    }

    /// The packs that have a file here.
    pub(crate) fn present(&self) -> Result<HashSet<PackId>> {
        Ok(files_in(&self.path)?.iter().filter_map(|path| named_pack(path)).collect())
    }

    /// Waits for a prune to end, and keeps the next from starting.
    pub(crate) fn lock_shared(&self, progress: &Progress) -> Result<Lock> {
        loop {
            match self.try_lock(File::try_lock_shared)? {
                Some(lock) => return Ok(lock),
                None => progress.pause(LOCK_POLL)?,
            }
        }
    }

    /// Waits for every writer, however long one pauses.
    pub(crate) fn lock_exclusive(&self, progress: &Progress) -> Result<Exclusive> {
        loop {
            match self.try_lock_exclusive()? {
                Some(lock) => return Ok(lock),
                None => progress.pause(LOCK_POLL)?,
            }
        }
    }

    pub(crate) fn try_lock_exclusive(&self) -> Result<Option<Exclusive>> {
        Ok(self.try_lock(File::try_lock)?.map(Exclusive))
    }

    /// A file that is removed on drop, or by the next [`sweep`](Self::sweep) after a kill.
    pub(crate) fn draft(&self) -> Result<NamedTempFile> {
        (tempfile::Builder::new().prefix("draft-").tempfile_in(&self.drafts))
            .map_err(BlobError::io("create a file in", &self.drafts))
    }

    /// Gives a synced draft its name, which lasts once the folder is [synced](Self::sync).
    pub(crate) fn place(&self, draft: TempPath, id: PackId) -> Result<()> {
        let path = self.pack(id);
        draft.persist(&path).map_err(|failed| BlobError::io("create", &path)(failed.error))
    }

    /// Notes that a pack is about to be placed ahead of its record. A sweep removes only packs
    /// that have such a note: any other may be waiting for its record to be synced or repaired.
    pub(crate) fn announce(&self, id: PackId) -> Result<()> {
        let path = self.drafts.join(id.to_string());
        File::create(&path).map(drop).map_err(BlobError::io("create", &path))
    }

    /// Takes back [`announce`](Self::announce). If that fails, the next sweep does it.
    pub(crate) fn withdraw_notice(&self, id: PackId) {
        let _ = fs::remove_file(self.drafts.join(id.to_string()));
    }

    pub(crate) fn sync(&self) -> Result<()> {
        sync_folder(&self.path)
    }

    /// Removes a pack's file, if it has one, and returns its size.
    pub(crate) fn remove(&self, id: PackId) -> Result<u64> {
        let path = self.pack(id);
        let size = fs::metadata(&path).map_or(0, |file| file.len());
        remove_file(&path).map(|()| size)
    }

    pub(crate) fn has_drafts(&self) -> Result<bool> {
        Ok(!files_in(&self.drafts)?.is_empty())
    }

    /// Removes what failed and killed writers left.
    pub(crate) fn sweep(&self, _: &Exclusive, is_listed: impl Fn(PackId) -> bool) -> Result<()> {
        for path in files_in(&self.drafts)? {
            if let Some(unlisted) = named_pack(&path).filter(|&id| !is_listed(id)) {
                self.remove(unlisted)?;
            }
            remove_file(&path)?;
        }
        Ok(())
    }

    fn try_lock(&self, lock: fn(&File) -> Result<(), TryLockError>) -> Result<Option<Lock>> {
        self.create()?;
        let folder = folder::lockable(&self.path).map_err(BlobError::io("open", &self.path))?;
        match lock(&folder) {
            Ok(()) => Ok(Some(Lock(folder))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(BlobError::io("lock", &self.path)(error)),
        }
    }

    /// `drafts` is made last, so where it exists the folders above it are durable.
    fn create(&self) -> Result<()> {
        if self.drafts.is_dir() {
            return Ok(());
        }
        create_folder(&self.path)?;
        self.path.ancestors().skip(1).take(2).try_for_each(sync_folder)?;
        create_folder(&self.drafts)
    }
}

pub(crate) fn create_folder(path: &Path) -> Result<()> {
    folder::create_private(path).map_err(BlobError::io("create", path))
}

fn sync_folder(path: &Path) -> Result<()> {
    folder::sync(path).map_err(BlobError::io("sync", path))
}

fn remove_file(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.map_err(BlobError::io("remove", path)),
    }
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    match fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
    {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        listed => listed.map_err(BlobError::io("list", folder)),
    }
}

fn named_pack(path: &Path) -> Option<PackId> {
    path.file_name()?.to_str()?.parse().ok()
}

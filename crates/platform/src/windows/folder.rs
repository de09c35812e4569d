//! Making, locking and syncing folders.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{self, Path};

use windows_sys::Win32::Storage::FileSystem::FILE_ADD_SUBDIRECTORY;

use super::at::{self, CWD, Errno, Mode, OFlags};
use super::nt::Opening;
use super::{access, file, security};

const LOCK: &str = "folder.lock";

/// Makes a folder and those above it, as far as they are missing. What is made in them is private too.
pub fn create_private(path: &Path) -> io::Result<()> {
    let path = path::absolute(path)?;
    let missing = Vec::from_iter(path.ancestors().take_while(|folder| !folder.is_dir()));
    missing.into_iter().rev().try_for_each(|folder| match at::mkdirat(CWD, folder, Mode::RWXU) {
        Err(Errno::EXIST) if folder.is_dir() => Ok(()),
        made => Ok(made?),
    })
}

/// Shuts other users out of it, and out of what is made in it from now on.
pub fn make_private(path: &Path) -> io::Result<()> {
    security::private()?.give(&open(path)?)
}

/// Whether `path` is a private folder of this user's, and no link to one.
pub fn is_own(path: &Path) -> io::Result<bool> {
    Ok(fs::symlink_metadata(path)?.is_dir() && access::is_private(path)?)
}

/// Opens it for the calls of [`at`](crate::at).
pub fn open(path: &Path) -> io::Result<File> {
    Ok(at::open(path, OFlags::RDONLY | OFlags::DIRECTORY, Mode::empty())?.into())
}

/// Makes the names in it durable.
pub fn sync(path: &Path) -> io::Result<()> {
    sync_open(&open(path)?)
}

/// The same for one that is open. That takes leave to add to it, and a disk that can.
pub fn sync_open(folder: &File) -> io::Result<()> {
    let writable = Opening::entry(FILE_ADD_SUBDIRECTORY).reopen(folder);
    match writable.and_then(|folder| folder.sync_all()).map_err(Errno::from) {
        Ok(()) | Err(Errno::ACCESS | Errno::NOSYS | Errno::NOTSUP) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

/// A folder cannot be locked, so a file in it stands for it.
pub fn lockable(path: &Path) -> io::Result<File> {
    file::open_or_create_private(&path.join(LOCK))
}

/// Whether [`lockable`] leaves a file of this name in the folder.
pub fn is_lock(name: &OsStr) -> bool {
    name == LOCK
}

/// Always fails.
pub fn exchange(_one: &Path, _other: &Path) -> io::Result<()> {
    Err(io::Error::new(ErrorKind::Unsupported, "Windows cannot swap two folders in one step"))
}

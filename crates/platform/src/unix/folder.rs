//! Making, locking and syncing folders.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;

use rustix::fs::{CWD, RenameFlags, renameat_with};

/// Makes a folder and those above it, as far as they are missing, for this user alone.
pub fn create_private(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Shuts other users out.
pub fn make_private(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o700))
}

/// Whether `path` is a private folder of this user's, and no link to one.
pub fn is_own(path: &Path) -> io::Result<bool> {
    let (found, user) = (fs::symlink_metadata(path)?, rustix::process::geteuid().as_raw());
    Ok(found.is_dir() && found.uid() == user && found.mode() & 0o077 == 0)
}

/// Opens it for the calls of [`at`](crate::at).
pub fn open(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// Makes the names in it durable.
pub fn sync(path: &Path) -> io::Result<()> {
    sync_open(&open(path)?)
}

/// The same for one that is open.
pub fn sync_open(folder: &File) -> io::Result<()> {
    folder.sync_all()
}

/// What to lock in order to lock the folder.
pub fn lockable(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// Whether [`lockable`] leaves a file of this name in the folder.
pub fn is_lock(_name: &OsStr) -> bool {
    false
}

/// Swaps two folders in one step.
pub fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}

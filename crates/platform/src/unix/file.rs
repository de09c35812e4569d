//! Opening and making files.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::fd::AsFd;
pub use std::os::unix::fs::FileExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::SystemTime;

use rustix::io::Errno;
use tempfile::NamedTempFile;

use crate::Status;

/// Makes a file that only this user can open. Fails if anything has that name.
pub fn create_private(path: &Path) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(0o600).open(path)
}

/// Opens a file for writing and keeps its content. One that has to be made is private.
pub fn open_or_create_private(path: &Path) -> io::Result<File> {
    File::options().write(true).create(true).truncate(false).mode(0o600).open(path)
}

/// A private file with a passing name, which is removed unless it is given another.
pub fn draft(folder: &Path, prefix: &str) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(prefix).tempfile_in(folder)
}

/// Opens a path that a person gave, which may be `/dev/stdin`.
pub fn open_given(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// Standard output, without a buffer.
pub fn standard_output() -> io::Result<File> {
    io::stdout().as_fd().try_clone_to_owned().map(File::from)
}

/// Moves the times of a file, though it is open only for reading.
pub fn touch(file: &File) -> io::Result<()> {
    file.set_modified(SystemTime::now())
}

/// Whether the disk could not give back what it was given.
pub fn is_decay(error: &io::Error) -> bool {
    matches!(Errno::from_io_error(error), Some(Errno::IO | Errno::BADMSG))
}

impl Status {
    /// Of an open file or folder.
    pub fn of(file: &File) -> io::Result<Self> {
        file.metadata().map(|found| status(&found))
    }

    /// Of whatever `path` leads to.
    pub fn at(path: &Path) -> io::Result<Self> {
        fs::metadata(path).map(|found| status(&found))
    }

    /// Of what was just `found` at `_path`. Here that takes no second look.
    pub fn seen(_path: &Path, found: &Metadata) -> io::Result<Self> {
        Ok(status(found))
    }
}

fn status(found: &Metadata) -> Status {
    Status {
        identity: (found.dev(), found.ino()),
        names: found.nlink(),
        size: found.len(),
        modified: (found.mtime(), found.mtime_nsec()),
        changed: (found.ctime(), found.ctime_nsec()),
    }
}

//! Opening and making files.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind};
use std::os::windows::fs::FileExt as _;
use std::os::windows::io::AsHandle;
use std::path::Path;
use std::time::SystemTime;

use tempfile::NamedTempFile;
use windows_sys::Win32::Foundation::{ERROR_CRC, ERROR_FILE_CORRUPT, ERROR_IO_DEVICE};
use windows_sys::Win32::Storage::FileSystem::FILE_WRITE_ATTRIBUTES;

use super::at::{self, Mode, OFlags, Stat};
use super::nt::Opening;
use crate::Status;

/// Reading and writing at an offset. It moves the file's own position too.
pub trait FileExt {
    /// Returns how much was read.
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize>;

    /// Returns how much was written.
    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<usize>;

    /// Fills `buffer`, or fails.
    fn read_exact_at(&self, mut buffer: &mut [u8], mut offset: u64) -> io::Result<()> {
        while !buffer.is_empty() {
            match self.read_at(buffer, offset)? {
                0 => return Err(ErrorKind::UnexpectedEof.into()),
                count => (buffer, offset) = (&mut buffer[count..], offset + count as u64),
            }
        }
        Ok(())
    }
}

impl FileExt for File {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        self.seek_read(buffer, offset)
    }

    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<usize> {
        self.seek_write(bytes, offset)
    }
}

/// It is private from its first moment: a handle that was opened earlier would keep its rights.
pub fn create_private(path: &Path) -> io::Result<File> {
    Ok(at::open(path, OFlags::RDWR | OFlags::CREATE | OFlags::EXCL, Mode::RWXU)?.into())
}

/// Opens a file for writing and keeps its content. One that has to be made is private.
pub fn open_or_create_private(path: &Path) -> io::Result<File> {
    Ok(at::open(path, OFlags::RDWR | OFlags::CREATE, Mode::RWXU)?.into())
}

/// A private file with a passing name, which is removed unless it is given another.
pub fn draft(folder: &Path, prefix: &str) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(prefix).make_in(folder, create_private)
}

/// Opens a path that a person gave, which may be `/dev/stdin`.
pub fn open_given(path: &Path) -> io::Result<File> {
    if path.as_os_str() == "/dev/stdin" { copy_of(io::stdin()) } else { File::open(path) }
}

/// Standard output, without a buffer, and without the standard library's demand for UTF-8.
pub fn standard_output() -> io::Result<File> {
    copy_of(io::stdout())
}

/// The same for standard error.
pub fn standard_error() -> io::Result<File> {
    copy_of(io::stderr())
}

fn copy_of(stream: impl AsHandle) -> io::Result<File> {
    stream.as_handle().try_clone_to_owned().map(File::from)
}

/// Moves the times of a file, though it is open only for reading.
pub fn touch(file: &File) -> io::Result<()> {
    Opening::entry(FILE_WRITE_ATTRIBUTES).reopen(file)?.set_modified(SystemTime::now())
}

/// Whether the disk could not give back what it was given.
pub fn is_decay(error: &io::Error) -> bool {
    let code = error.raw_os_error().map(i32::cast_unsigned);
    matches!(code, Some(ERROR_CRC | ERROR_FILE_CORRUPT | ERROR_IO_DEVICE))
}

impl Status {
    /// Of an open file or folder.
    pub fn of(file: &File) -> io::Result<Self> {
        Ok(status(at::fstat(file)?))
    }

    /// Of whatever `path` leads to.
    pub fn at(path: &Path) -> io::Result<Self> {
        Self::of(&at::look_at(path, true)?)
    }

    /// Of what was just `found` at `path`. That lacks the numbers, so this looks again.
    pub fn seen(path: &Path, found: &Metadata) -> io::Result<Self> {
        Self::of(&at::look_at(path, !found.is_symlink())?)
    }
}

fn status(found: Stat) -> Status {
    Status {
        identity: (found.st_dev, found.st_ino),
        names: found.st_nlink,
        size: found.st_size,
        modified: (found.st_mtime, found.st_mtime_nsec),
        changed: (found.st_ctime, found.st_ctime_nsec),
    }
}

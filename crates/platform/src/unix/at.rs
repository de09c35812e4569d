//! POSIX's calls on a name in an open folder, by which no swapped path leads elsewhere.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
pub use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

pub use rustix::fs::*;
pub use rustix::io::{Errno, Result};

/// The names in a `folder` that was just opened, without `.` and `..`.
pub fn names(folder: &File) -> io::Result<Vec<OsString>> {
    let mut names = Vec::new();
    for entry in Dir::new(folder.try_clone()?)? {
        let entry = entry?;
        let name = entry.file_name().to_bytes();
        if name != b"." && name != b".." {
            names.push(OsStr::from_bytes(name).to_owned());
        }
    }
    Ok(names)
}

/// What a link says.
pub fn read_link(folder: impl AsFd, name: &OsStr) -> io::Result<PathBuf> {
    Ok(OsString::from_vec(readlinkat(folder, name, Vec::new())?.into_bytes()).into())
}

//! Names and paths, to and from what other systems can read.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

/// The reverse of [`OsString::into_encoded_bytes`].
pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> OsString {
    OsString::from_vec(bytes.into())
}

/// Whether a name that is good on Unix names one plain file here too.
pub fn is_usable(_name: &OsStr) -> bool {
    true
}

/// Joins with `/`, as stored paths are.
pub fn join(folder: &Path, name: &OsStr) -> PathBuf {
    folder.join(name)
}

/// Whether `path` is spelled as `folder` is, or as something below it.
pub fn lies_in(path: &Path, folder: &Path) -> bool {
    path.starts_with(folder)
}

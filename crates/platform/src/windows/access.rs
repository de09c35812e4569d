//! Who may use a file. An access list says so, and there are no permission bits.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

use super::at;
use super::security::{self, Descriptor};

/// The SID of the user that this process runs as.
pub fn user() -> String {
    security::this_user().unwrap_or_default()
}

/// Whether other users are shut out of `path`. Administrators cannot be.
pub fn is_private(path: &Path) -> io::Result<bool> {
    Descriptor::of(&at::look_at(path, true)?)?.is_private()
}

/// What a person can do about a folder that [is not private](is_private).
pub fn how_to_make_private(folder: &Path) -> String {
    format!("In the Security properties of {}, remove everyone else.", folder.display())
}

/// Only its name makes a file a program.
pub fn is_program(_file: &Metadata) -> bool {
    false
}

/// The file keeps the access list that it was made with.
pub fn set_mode(_file: &File, _mode: u32) -> io::Result<()> {
    Ok(())
}

/// Git for Windows runs any script that starts with `#!`.
pub fn make_program(_path: &Path) -> io::Result<()> {
    Ok(())
}

/// Gives `draft` the access list of the file at `path`.
pub fn inherit(draft: &File, path: &Path, _old: &Metadata) -> io::Result<()> {
    inherit_as_data(draft, &at::look_at(path, true)?)
}

/// Gives `draft` the access list of `old`.
pub fn inherit_as_data(draft: &File, old: &File) -> io::Result<()> {
    Descriptor::of(old)?.give(draft)
}

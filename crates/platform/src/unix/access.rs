//! Who may use a file.

use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

/// The number of the user that this process runs as.
pub fn user() -> String {
    rustix::process::getuid().as_raw().to_string()
}

/// Whether other users are shut out of `path`.
pub fn is_private(path: &Path) -> io::Result<bool> {
    Ok(fs::metadata(path)?.mode() & 0o077 == 0)
}

/// What a person can do about a folder that [is not private](is_private).
pub fn how_to_make_private(folder: &Path) -> String {
    format!("Run `chmod 700` on {}.", folder.display())
}

/// Whether its owner may run it.
pub fn is_program(file: &Metadata) -> bool {
    file.mode() & 0o100 != 0
}

/// Sets the permission bits.
pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(mode))
}

/// Lets everyone run the script at `path`.
pub fn make_program(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o755))
}

/// Gives `draft` the owner and the permissions of the file at `_path`, of which `old` was read.
pub fn inherit(draft: &File, _path: &Path, old: &Metadata) -> io::Result<()> {
    fchown(draft, Some(old.uid()), Some(old.gid()))?;
    draft.set_permissions(old.permissions())
}

/// As [`inherit`], for a file that others can plant: the draft never becomes a program.
pub fn inherit_as_data(draft: &File, old: &File) -> io::Result<()> {
    let old = old.metadata()?;
    // Only root may give a file away, and only root needs to.
    _ = fchown(draft, Some(old.uid()), Some(old.gid()));
    set_mode(draft, old.mode() & 0o666)
}

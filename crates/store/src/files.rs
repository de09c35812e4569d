//! Writing a file so that a crash leaves all of it or none of it.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tacita_platform::{access, file, folder};
use tempfile::NamedTempFile;

/// How the name of a file begins until it is whole.
pub(crate) const DRAFT: &str = ".tacita-";

/// Creates `path` with mode 0600. Fails with `AlreadyExists` if anything has that name.
pub fn write_new_private(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let draft = draft_beside(&path, bytes.as_ref())?;
    draft.as_file().sync_all()?;
    draft.persist_noclobber(&path)?;
    sync_parent(&path)
}

/// Replaces the content of `path`, or of the file that it links to, keeping its owner and mode.
/// A file that does not exist yet is created with mode 0600.
pub fn replace_file(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let path = match fs::canonicalize(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return write_new_private(path, bytes);
        }
        resolved => resolved?,
    };
    let old = fs::metadata(&path)?;
    if !old.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
    }
    let draft = draft_beside(&path, bytes.as_ref())?;
    access::inherit(draft.as_file(), &path, &old)?;
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    sync_parent(&path)
}

/// Makes the name of `path` durable.
pub(crate) fn sync_parent(path: &Path) -> io::Result<()> {
    folder::sync(parent(path))
}

/// The drafts that lie where one of `path` would.
pub(crate) fn drafts_beside(path: &Path) -> io::Result<Vec<PathBuf>> {
    let mut drafts = Vec::new();
    for entry in fs::read_dir(parent(&fs::canonicalize(path)?))? {
        let entry = entry?;
        if entry.file_name().as_encoded_bytes().starts_with(DRAFT.as_bytes()) {
            drafts.push(entry.path());
        }
    }
    Ok(drafts)
}

fn draft_beside(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut draft = file::draft(parent(path), DRAFT)?;
    draft.as_file_mut().write_all(bytes)?;
    Ok(draft)
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

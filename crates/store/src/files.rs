//! Writing a file so that a crash leaves all of it or none of it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tacita_platform::{access, file, folder};
use tempfile::NamedTempFile;

/// How the name of a file begins until it is whole.
pub(crate) const DRAFT: &str = ".tacita-";

/// Creates `path` with mode 0600. Fails with `AlreadyExists` if anything has that name.
pub fn write_new_private(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    Draft::new_private(path.as_ref())?.finish_with(bytes.as_ref())
}

/// Writes `bytes` through [`Draft::replacing`].
pub fn replace_file(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    Draft::replacing(path.as_ref())?.finish_with(bytes.as_ref())
}

/// A file that gets its name when it is finished, and is removed if it is dropped before.
pub struct Draft {
    file: NamedTempFile,
    path: PathBuf,
    replaces: bool,
}

impl Draft {
    fn new_private(path: &Path) -> io::Result<Self> {
        let path = std::path::absolute(path)?;
        Ok(Self { file: file::draft(parent(&path), DRAFT)?, path, replaces: false })
    }

    /// New content for `path`, or for the file that it links to, which keeps its owner and mode.
    /// A file that does not exist yet gets mode 0600.
    pub fn replacing(path: &Path) -> io::Result<Self> {
        let old = match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Self::new_private(path);
            }
            found => found?,
        };
        if !old.is_file() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
        }
        let draft = Self::new_private(&fs::canonicalize(path)?)?;
        access::inherit(draft.file.as_file(), &draft.path, &old)?;
        Ok(Self { replaces: true, ..draft })
    }

    /// Where the content goes.
    pub fn file(&mut self) -> &mut File {
        self.file.as_file_mut()
    }

    /// Makes the content durable, and then the name.
    pub fn finish(self) -> io::Result<()> {
        let Self { file, path, replaces } = self;
        file.as_file().sync_all()?;
        if replaces { file.persist(&path) } else { file.persist_noclobber(&path) }?;
        sync_parent(&path)
    }

    /// Writes `bytes`, and finishes.
    pub fn finish_with(mut self, bytes: &[u8]) -> io::Result<()> {
        self.file().write_all(bytes)?;
        self.finish()
    }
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

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

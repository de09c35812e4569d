//! The files of one target, which an archive and a wheel each lay out in their own way.

use std::fs;
use std::path::Path;

use crate::{Result, cannot};

pub(crate) struct File {
    /// Relative, with `/` between its parts.
    pub(crate) name: String,
    pub(crate) bytes: Vec<u8>,
    pub(crate) mode: u32,
}

pub(crate) struct Contents<'a> {
    pub(crate) target: &'a str,
    pub(crate) binary: &'a File,
    /// It goes beside the binary, which looks for it there.
    pub(crate) manifest: &'a File,
    pub(crate) share: &'a [File],
}

impl File {
    pub(crate) fn plain(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into(), mode: 0o644 }
    }

    pub(crate) fn binary(target: &str, path: &Path) -> Result<Self> {
        let name = if target.contains("-windows-") { "tacita.exe" } else { "tacita" };
        let bytes = fs::read(path).map_err(cannot("read", path))?;
        Ok(Self { name: name.to_owned(), bytes, mode: 0o755 })
    }

    /// In the order of their names.
    pub(crate) fn all_below(folder: &Path) -> Result<Vec<Self>> {
        let mut files = Vec::new();
        for entry in fs::read_dir(folder).map_err(cannot("read", folder))? {
            let entry = entry?;
            let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            if path.is_dir() {
                let nested = |file: Self| Self { name: format!("{name}/{}", file.name), ..file };
                files.extend(Self::all_below(&path)?.into_iter().map(nested));
            } else {
                files.push(Self::plain(name, fs::read(&path).map_err(cannot("read", &path))?));
            }
        }
        files.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(files)
    }
}

impl Contents<'_> {
    /// Each file with its path, given the folders for programs and for the rest.
    pub(crate) fn placed(&self, bin: &str, share: &str) -> Vec<(String, &File)> {
        let programs = [self.binary, self.manifest].map(|file| (bin, file));
        let all = programs.into_iter().chain(self.share.iter().map(|file| (share, file)));
        all.map(|(folder, file)| (format!("{folder}/{}", file.name), file)).collect()
    }
}

//! The paths that a scan was given, and how a file below one is named in the report.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Scan, ScanError, Source};

pub(crate) struct Target {
    /// As it was given. Empty for the folder that a scan without paths starts in.
    given: PathBuf,
    /// Absolute, with links resolved.
    pub(crate) real: PathBuf,
}

/// The names of one file. A name can hold a secret, so those that are printed are scrubbed.
#[derive(Clone)]
pub(crate) struct Names {
    pub(crate) shown: String,
    pub(crate) in_project: String,
    pub(crate) real: PathBuf,
}

impl Target {
    pub(crate) fn all(scan: &Scan<'_>) -> Result<Vec<Self>, ScanError> {
        if !scan.paths.is_empty() {
            return scan.paths.iter().map(|path| Self::new(scan, path.clone())).collect();
        }
        let here = Self::new(scan, PathBuf::new())?;
        match (scan.source, here.real.strip_prefix(scan.project.root())) {
            (Source::Staged | Source::History, Ok(below)) => {
                Ok(vec![Self::new(scan, below.components().map(|_| "..").collect())?])
            }
            _ => Ok(vec![here]),
        }
    }

    fn new(scan: &Scan<'_>, given: PathBuf) -> Result<Self, ScanError> {
        let path = scan.folder.join(&given);
        let real = match (fs::canonicalize(&path), scan.source) {
            // Git may still have a file that is gone from the disk.
            (Err(_), Source::Staged | Source::History) => Ok(path),
            (real, _) => real,
        };
        Ok(Self { real: real.map_err(ScanError::at(&given))?, given })
    }

    /// The names of `real`, which is this target or a file below it.
    pub(crate) fn names(&self, scan: &Scan<'_>, real: &Path) -> Names {
        let shown = match real.strip_prefix(&self.real) {
            Ok(below) if below != Path::new("") => self.given.join(below),
            _ if self.given == Path::new("") => PathBuf::from("."),
            _ => self.given.clone(),
        };
        let scrubbed = |path: &Path| {
            let text = scan.scrubber.scrub(path.as_os_str().as_encoded_bytes()).text;
            String::from_utf8_lossy(text.as_bytes()).into_owned()
        };
        Names {
            shown: scrubbed(&shown),
            in_project: scrubbed(real.strip_prefix(scan.project.root()).unwrap_or(real)),
            real: real.to_owned(),
        }
    }
}

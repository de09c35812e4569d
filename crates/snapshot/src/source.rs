//! A path to snapshot, and what to leave out of it.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use globset::{Candidate, Glob, GlobBuilder, GlobSet};
use tacita_platform::name;

use crate::SnapshotError;
use crate::error::Result;

/// The longest name that disks commonly take, less room for a suffix.
const LONGEST_STEM: usize = 240;

/// A path to snapshot.
#[derive(Clone, Debug)]
pub struct Source {
    pub(crate) path: PathBuf,
    pub(crate) name: OsString,
    pub(crate) excludes: Vec<String>,
    anything: GlobSet,
    folders: GlobSet,
}

impl Source {
    /// The tree at the absolute `path`. As for `cp -a`, a link is followed only with a final slash.
    ///
    /// A pattern without a slash matches a name at any depth, and one with a slash a path from
    /// here. One that ends in a slash matches folders alone.
    pub fn new(path: &Path, excludes: Vec<String>) -> Result<Self> {
        let plain = PathBuf::from_iter(path.components());
        let is_followed = path.as_os_str().as_encoded_bytes().ends_with(b"/") && plain.is_symlink();
        let is_roundabout = plain.iter().any(|part| part == "..") && !plain.is_symlink();
        let real = (is_followed || is_roundabout).then(|| plain.canonicalize().ok()).flatten();
        let name = plain.file_name().or(real.as_deref().and_then(Path::file_name));
        let name = name.unwrap_or("root".as_ref()).to_owned();

        let set = |for_folders: bool| {
            let patterns = excludes.iter().filter(|pattern| pattern.ends_with('/') == for_folders);
            let globs: Vec<_> =
                patterns.map(|pattern| glob(pattern, &plain)).collect::<Result<_>>()?;
            GlobSet::new(globs).map_err(|error| bad(&excludes.join(" "), error.kind()))
        };
        let (anything, folders) = (set(false)?, set(true)?);
        // With its slash, a link that leads nowhere fails to be read, and is not stored as a link.
        let path = real.unwrap_or(if is_followed { path.to_owned() } else { plain });
        Ok(Self { path, name, excludes, anything, folders })
    }

    /// Where it is read from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn leaves_out(&self, path: &Path, is_folder: bool) -> bool {
        if self.excludes.is_empty() || path.as_os_str().is_empty() {
            return false;
        }
        let path = Candidate::new(path);
        self.anything.is_match_candidate(&path)
            || is_folder && self.folders.is_match_candidate(&path)
    }
}

/// Sorts `sources` and drops repeated ones. Of those with one name, all but the first get `~2`,
/// `~3` and so on after it.
pub(crate) fn name_apart(sources: &mut Vec<Source>) {
    sources.sort_by(|a, b| a.path.cmp(&b.path));
    sources.dedup_by(|a, b| (&a.path, &a.name) == (&b.path, &b.name));
    let own: HashSet<_> = sources.iter().map(|source| source.name.clone()).collect();
    let mut uses = HashMap::<OsString, u64>::new();
    let mut given = HashSet::new();
    for source in sources {
        if given.insert(source.name.clone()) {
            continue;
        }
        let stem = &source.name.as_encoded_bytes()[..source.name.len().min(LONGEST_STEM)];
        let stem = name::from_bytes(stem);
        let count = uses.entry(stem.clone()).or_insert(1);
        while own.contains(&source.name) {
            *count += 1;
            source.name = stem.clone();
            source.name.push(format!("~{count}"));
        }
    }
}

fn glob(pattern: &str, root: &Path) -> Result<Glob> {
    let text = pattern.trim_end_matches('/');
    let within = Path::new(text).strip_prefix(root).ok().and_then(Path::to_str);
    let from_root = match within.filter(|rest| !rest.is_empty()) {
        Some(rest) => rest.to_owned(),
        None if text.contains('/') => {
            text.trim_start_matches("./").trim_start_matches('/').to_owned()
        }
        None if text.is_empty() => return Err(bad(pattern, "it is empty")),
        None => format!("**/{text}"),
    };
    let glob = GlobBuilder::new(&from_root).literal_separator(true).build();
    glob.map_err(|error| bad(pattern, error.kind()))
}

fn bad(pattern: &str, reason: impl ToString) -> SnapshotError {
    SnapshotError::BadPattern { pattern: pattern.to_owned(), reason: reason.to_string() }
}

//! What the owner has to settle. Until then, everything involved is kept.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::DrivePath;
use crate::path::folded;
use crate::view::View;

/// Why a path needs a look.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Conflict {
    /// Devices saved different content here, each without knowing of the other's.
    Edited,
    /// A device moved the file while another moved or changed it.
    Diverged {
        /// Where the other one is.
        other: DrivePath,
    },
    /// A device removed the file while another moved or changed it.
    Removed,
    /// One device made a file here, and another a folder.
    FileAndFolder,
    /// Some disks take this name and another for the same.
    Collides {
        /// The other one.
        other: DrivePath,
    },
}

pub(crate) fn find(view: &View) -> BTreeMap<DrivePath, Conflict> {
    let files = view.files_under(&DrivePath::default());
    let folders: HashSet<&str> = files.iter().flat_map(|file| file.state.path.folders()).collect();
    let paths = files.iter().map(|file| file.state.path.as_str());
    let mut found = collisions(paths.chain(folders.iter().copied()));
    for same_path in files.chunk_by(|a, b| a.state.path == b.state.path) {
        let (file, path) = (&same_path[0], &same_path[0].state.path);
        let rival = view.twins(file).flat_map(|twin| view.rivals(twin)).min_by_key(|it| it.version);
        let conflict = match rival {
            _ if same_path.len() > 1 => Conflict::Edited,
            Some(rival) if rival.is_removed() => Conflict::Removed,
            Some(rival) => Conflict::Diverged { other: rival.state.path.clone() },
            None if folders.contains(path.as_str()) => Conflict::FileAndFolder,
            None => continue,
        };
        found.insert(path.clone(), conflict);
    }
    found
}

fn collisions<'a>(paths: impl Iterator<Item = &'a str>) -> BTreeMap<DrivePath, Conflict> {
    let mut spellings = HashMap::<_, Vec<&str>>::new();
    for path in paths {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        spellings.entry((folder, folded(name))).or_default().push(path);
    }
    let mut found = BTreeMap::new();
    for mut alike in spellings.into_values() {
        alike.sort_unstable();
        for path in &alike {
            if let Some(other) = alike.iter().find(|other| *other != path) {
                let other = DrivePath::part(other);
                found.insert(DrivePath::part(path), Conflict::Collides { other });
            }
        }
    }
    found
}

/// Completes a sentence that starts with the path.
impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Edited => f.write_str("was changed on several devices at once"),
            Self::Diverged { other } => write!(f, "is also at {other}, by another device's change"),
            Self::Removed => f.write_str("was changed on one device and removed on another"),
            Self::FileAndFolder => f.write_str("is both a file and a folder"),
            Self::Collides { other } => {
                write!(f, "differs from {other} only in case or Unicode form")
            }
        }
    }
}

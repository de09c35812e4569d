//! The plugin's files, which are built into the binary.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use serde::{Deserialize, Serialize};
use tacita_platform::folder;

use super::error::if_present;
use super::yaml::Document;
use super::{HermesHome, InstallError};

/// Each file's path in the plugin's folder, and its content. The build script makes the list.
const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/hermes_plugin.rs"));

const INSTALLED: &str = "installed.json";

/// What the plugin is told about the Tacita that installed it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Installed {
    pub(super) binary: PathBuf,
    pub(super) home: PathBuf,
}

impl Installed {
    pub(super) fn new(binary: &Path, home: &Path) -> Result<Self, InstallError> {
        let absolute = |path| path::absolute(path).map_err(InstallError::at(path));
        Ok(Self { binary: absolute(binary)?, home: absolute(home)? })
    }

    pub(super) fn read(home: &HermesHome) -> Option<Self> {
        serde_json::from_slice(&fs::read(home.plugin().join(INSTALLED)).ok()?).ok()
    }
}

pub(super) fn is_current(home: &HermesHome) -> bool {
    FILES
        .iter()
        .all(|(name, bytes)| fs::read(home.plugin().join(name)).is_ok_and(|it| it == *bytes))
}

/// Who put the files in the plugin's place.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Nobody,
    /// `tacita hermes install`
    Tacita,
    /// `hermes plugins install`. A catalog vouches for those very files, so they are never written.
    Hermes,
    /// They are not this plugin.
    Stranger,
}

pub(super) fn origin(home: &HermesHome) -> Origin {
    let folder = home.plugin();
    let is_this_plugin = |manifest: String| {
        Document::parse(&manifest).is_ok_and(|it| it.text(&["name"]) == Some("tacita"))
            && folder.join("declarations.json").is_file()
    };
    if folder.join(INSTALLED).exists() {
        Origin::Tacita
    } else if fs::read_to_string(folder.join("plugin.yaml")).is_ok_and(is_this_plugin) {
        Origin::Hermes
    } else if fs::read_dir(&folder).is_ok_and(|mut files| files.next().is_some()) {
        Origin::Stranger
    } else {
        Origin::Nobody
    }
}

/// Writes a new folder and swaps it in, so that Hermes never starts with half a plugin or none.
pub(super) fn write(home: &HermesHome, installed: &Installed) -> Result<(), InstallError> {
    let (staging, plugin) = (staging(home), home.plugin());
    remove_folder(&staging)?;
    let written = fill(&staging, installed).and_then(|()| swap(&staging, &plugin));
    remove_folder(&staging)?;
    written.map_err(InstallError::at(&plugin))
}

/// Returns whether there was a plugin to remove.
pub(super) fn remove(home: &HermesHome) -> Result<bool, InstallError> {
    remove_folder(&staging(home))?;
    remove_folder(&home.plugin())
}

fn staging(home: &HermesHome) -> PathBuf {
    home.plugins().join(".tacita-new")
}

fn fill(folder: &Path, installed: &Installed) -> io::Result<()> {
    let installed = serde_json::to_vec_pretty(installed)?;
    for (name, bytes) in FILES.iter().copied().chain([(INSTALLED, &installed[..])]) {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        let mut file = File::create_new(path)?;
        file.write_all(bytes)?;
        file.sync_all()?;
    }
    folder::sync(folder)
}

fn swap(new: &Path, place: &Path) -> io::Result<()> {
    // There may be nothing to exchange with, and network file systems cannot do it.
    if folder::exchange(new, place).is_err() {
        if place.exists() {
            fs::remove_dir_all(place)?;
        }
        fs::rename(new, place)?;
    }
    folder::sync(place.parent().unwrap_or(place))
}

fn remove_folder(path: &Path) -> Result<bool, InstallError> {
    Ok(if_present(fs::remove_dir_all(path), path)?.is_some())
}

//! The record of what installing changed. It holds the changes alone, and never a copy of
//! `config.yaml`, which may have keys in it.

use std::path::PathBuf;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use tacita_store::files::replace_file;

use super::error::if_present;
use super::models::Routed;
use super::plugin::Installed;
use super::yaml::Change;
use super::{HermesHome, InstallError};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Journal {
    pub(super) made_config: bool,
    made_plugins_folder: bool,
    pub(super) changes: Vec<Change>,
    #[serde(default)]
    pub(super) routed: Routed,
    /// For a plugin that Hermes installed, now or later, and that so has no such record of its own.
    #[serde(default)]
    pub(super) installed: Option<Installed>,
}

impl Journal {
    pub(super) fn begin(home: &HermesHome) -> Self {
        Self {
            made_config: fs::symlink_metadata(home.config()).is_err(),
            made_plugins_folder: !home.plugins().exists(),
            changes: Vec::new(),
            routed: Routed::default(),
            installed: None,
        }
    }

    pub(super) fn read(home: &HermesHome) -> Result<Option<Self>, InstallError> {
        let path = path(home);
        let Some(bytes) = if_present(fs::read(&path), &path)? else { return Ok(None) };
        serde_json::from_slice(&bytes).map(Some).or(Err(InstallError::BadJournal(path)))
    }

    pub(super) fn write(&self, home: &HermesHome) -> Result<(), InstallError> {
        let path = path(home);
        serde_json::to_vec_pretty(self)
            .map_err(io::Error::from)
            .and_then(|json| replace_file(&path, &json))
            .map_err(InstallError::at(&path))
    }

    pub(super) fn end(self, home: &HermesHome) -> Result<(), InstallError> {
        if self.made_plugins_folder {
            // This fails, as it should, when other plugins have come since.
            let _ = fs::remove_dir(home.plugins());
        }
        let path = path(home);
        fs::remove_file(&path).map_err(InstallError::at(&path))
    }
}

/// Outside the plugin's folder, so that it outlasts `hermes plugins remove`.
fn path(home: &HermesHome) -> PathBuf {
    home.path().join("tacita-install.json")
}

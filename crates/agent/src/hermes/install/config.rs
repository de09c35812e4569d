//! The settings in Hermes's `config.yaml` that load the plugin.

use std::fs;
use std::path::PathBuf;

use tacita_store::files::replace_file;
use zeroize::Zeroizing;

use super::error::if_present;
use super::yaml::{Change, Document, YamlError};
use super::{HermesHome, InstallError};

const PLUGIN: &str = "tacita";
const ENABLED: &[&str] = &["plugins", "enabled"];
const DISABLED: &[&str] = &["plugins", "disabled"];
const SECRET_SOURCE: &[&str] = &["secrets", PLUGIN, "enabled"];

pub(super) struct Config {
    path: PathBuf,
    on_disk: Zeroizing<String>,
    pub(super) document: Document,
}

impl Config {
    /// A missing file reads as an empty one.
    pub(super) fn read(home: &HermesHome) -> Result<Self, InstallError> {
        let path = home.config();
        let bytes = Zeroizing::new(if_present(fs::read(&path), &path)?.unwrap_or_default());
        let Ok(text) = str::from_utf8(&bytes) else { return Err(InstallError::NotUtf8(path)) };
        match Document::parse(text) {
            Ok(document) => Ok(Self { path, on_disk: document.to_file(), document }),
            Err(YamlError::Invalid { line }) => Err(InstallError::NotYaml { path, line }),
            Err(YamlError::Uneditable) => Err(InstallError::CannotEnable(path)),
        }
    }

    pub(super) fn loads_plugin(&self) -> bool {
        self.document.lists(ENABLED, PLUGIN) && !self.document.lists(DISABLED, PLUGIN)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.document.to_file().is_empty()
    }

    /// Returns the changes that this took, in order.
    pub(super) fn enable_plugin(&mut self) -> Result<Vec<Change>, InstallError> {
        enable(&mut self.document).map_err(|_| InstallError::CannotEnable(self.path.clone()))
    }

    /// Returns whether anything was left to take back.
    pub(super) fn undo(&mut self, changes: &[Change]) -> Result<bool, InstallError> {
        let before = self.document.to_file();
        for change in changes.iter().rev() {
            self.document
                .undo(change)
                .map_err(|_| InstallError::CannotRestore(self.path.clone()))?;
        }
        Ok(self.document.to_file() != before)
    }

    pub(super) fn write(&self) -> Result<(), InstallError> {
        replace_file(&self.path, self.document.to_file().as_bytes())
            .map_err(InstallError::at(&self.path))
    }

    pub(super) fn write_if_changed(&self) -> Result<bool, InstallError> {
        let changed = self.document.to_file() != self.on_disk;
        if changed { self.write().map(|()| true) } else { Ok(false) }
    }

    pub(super) fn remove(&self) -> Result<(), InstallError> {
        fs::remove_file(&self.path).map_err(InstallError::at(&self.path))
    }
}

fn enable(document: &mut Document) -> Result<Vec<Change>, YamlError> {
    let mut changes = Vec::new();
    if !document.lists(ENABLED, PLUGIN) {
        changes.push(document.add_item(ENABLED, PLUGIN)?);
    }
    while let Some(change) = document.remove_item(DISABLED, PLUGIN)? {
        changes.push(change);
    }
    if !document.is_true(SECRET_SOURCE) {
        changes.push(document.set(SECRET_SOURCE, "true")?);
    }
    Ok(changes)
}

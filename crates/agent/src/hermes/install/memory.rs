//! Makes the installed plugin Hermes's memory provider. Hermes takes only one.

use super::config::Config;
use super::journal::Journal;
use super::{HermesHome, InstallError};

const SETTING: &[&str] = &["memory", "provider"];
const PLUGIN: &str = "tacita";

/// Whose memory a Hermes uses beside its own files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MemoryProvider {
    /// Nobody's.
    None,
    /// Tacita's.
    Tacita,
    /// The one of this name.
    Other(String),
}

/// Reads the choice from `config.yaml`.
pub fn memory_provider(home: &HermesHome) -> Result<MemoryProvider, InstallError> {
    Ok(match Config::read(home)?.document.text(SETTING).map(str::trim) {
        None | Some("") => MemoryProvider::None,
        Some(PLUGIN) => MemoryProvider::Tacita,
        Some(other) => MemoryProvider::Other(other.to_owned()),
    })
}

/// Selects Tacita, so that [`uninstall`](super::uninstall) puts back the provider that was there.
pub fn select_memory(home: &HermesHome) -> Result<(), InstallError> {
    let mut config = Config::read(home)?;
    let change = config.document.set(SETTING, PLUGIN);
    let mut journal = Journal::read(home)?.unwrap_or_else(|| Journal::begin(home));
    journal.changes.push(change.map_err(|_| InstallError::CannotSelectMemory(home.config()))?);
    journal.write(home)?;
    config.write()
}

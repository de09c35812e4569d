//! Puts the plugin into a Hermes home, and takes it out again.
//!
//! The journal is written first, then the plugin, then the configuration that loads it. Removal
//! goes the other way. After a crash at any point, either command can simply be run again.

mod config;
mod error;
mod home;
mod journal;
mod memory;
mod models;
mod plugin;
mod yaml;

use std::fmt;
use std::path::{Path, PathBuf};

use config::Config;
pub use error::InstallError;
pub use home::HermesHome;
use journal::Journal;
pub use memory::{MemoryProvider, memory_provider, select_memory};
pub use models::{
    Bypass, Routing, bypasses, former_routing, may_fall_back, remove_routes, route_models,
    unroute_models,
};
use plugin::{Installed, Origin};

/// What [`install`] or [`uninstall`] had to do. All false means that it was done already.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// The plugin's files, or what it is told of Tacita, were written or removed.
    pub plugin_changed: bool,
    /// `config.yaml` was edited.
    pub config_changed: bool,
}

/// How the plugin stands in a Hermes home.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    /// The home does not exist.
    NoHermes,
    /// The home has no plugin from [`install`].
    NotInstalled,
    /// Hermes installed the plugin, and [`install`] has not run.
    NotSetUp,
    /// Hermes installed the plugin, and its files are not those of this version.
    OtherRelease,
    /// `config.yaml` cannot be read, for this reason, so the plugin may not load.
    Unreadable(String),
    /// `config.yaml` does not let the plugin load.
    Disabled,
    /// The plugin's files are not those of this version.
    Outdated,
    /// The plugin was told of a binary that is no longer there.
    BinaryMissing(PathBuf),
    /// Installed, enabled and up to date.
    Current {
        /// The Tacita home that the plugin uses.
        tacita_home: PathBuf,
    },
}

/// Installs and enables the plugin, which will start `binary` on `tacita_home`. Repeatable.
///
/// The files of a plugin that Hermes installed stay as they are.
pub fn install(
    home: &HermesHome,
    binary: &Path,
    tacita_home: &Path,
) -> Result<Report, InstallError> {
    if cfg!(windows) {
        return Err(InstallError::Windows);
    }
    let installed = Installed::new(binary, tacita_home)?;
    let mut config = Config::read(home)?;
    let changes = config.enable_plugin()?;
    let config_changed = !changes.is_empty();

    let origin = plugin::origin(home);
    let mut journal = match Journal::read(home)? {
        Some(journal) => journal,
        None if origin == Origin::Stranger => return Err(InstallError::Foreign(home.plugin())),
        None => Journal::begin(home),
    };
    journal.changes.extend(changes);
    let was_told = journal.installed.replace(installed.clone()).as_ref() == Some(&installed);
    home.create()?;
    journal.write(home)?;

    let plugin_changed = match origin {
        Origin::Hermes => !was_told,
        _ => Installed::read(home).as_ref() != Some(&installed) || !plugin::is_current(home),
    };
    if plugin_changed && origin != Origin::Hermes {
        plugin::write(home, &installed)?;
    }
    if config_changed {
        config.write()?;
    }
    Ok(Report { plugin_changed, config_changed })
}

/// Removes the plugin and takes back what [`install`] changed, leaving everyone else's edits.
pub fn uninstall(home: &HermesHome) -> Result<Report, InstallError> {
    let origin = plugin::origin(home);
    let remove = || if origin == Origin::Hermes { Ok(false) } else { plugin::remove(home) };
    let journal = match Journal::read(home)? {
        Some(journal) => journal,
        None if origin == Origin::Stranger => return Err(InstallError::Foreign(home.plugin())),
        None => return Ok(Report { plugin_changed: remove()?, config_changed: false }),
    };
    let mut config = Config::read(home)?;
    let config_changed = config.undo(&journal.changes)?;
    if config_changed && journal.made_config && config.is_empty() {
        config.remove()?;
    } else if config_changed {
        config.write()?;
    }
    let plugin_changed = remove()? || origin == Origin::Hermes;
    journal.end(home)?;
    Ok(Report { plugin_changed, config_changed })
}

/// Whether the plugin's files came from `hermes plugins install`, and so are for Hermes to update and remove.
pub fn is_kept_by_hermes(home: &HermesHome) -> bool {
    plugin::origin(home) == Origin::Hermes
}

/// Rewrites the files of a plugin that uses `tacita_home`, if they are not this version's.
pub(crate) fn refresh(home: &HermesHome, tacita_home: &Path) -> Result<(), InstallError> {
    match Installed::read(home) {
        Some(installed) if installed.home == tacita_home && !plugin::is_current(home) => {
            plugin::write(home, &installed)
        }
        _ => Ok(()),
    }
}

/// Finds out how the plugin stands, and changes nothing.
pub fn inspect(home: &HermesHome) -> State {
    if !home.path().is_dir() {
        return State::NoHermes;
    }
    let (installed, absent, stale) = if is_kept_by_hermes(home) {
        let journal = Journal::read(home).ok().flatten();
        (journal.and_then(|it| it.installed), State::NotSetUp, State::OtherRelease)
    } else {
        (Installed::read(home), State::NotInstalled, State::Outdated)
    };
    let Some(installed) = installed else { return absent };
    match Config::read(home) {
        Err(error) => State::Unreadable(error.to_string()),
        Ok(config) if !config.loads_plugin() => State::Disabled,
        Ok(_) if !installed.binary.is_file() => State::BinaryMissing(installed.binary),
        Ok(_) if !plugin::is_current(home) => stale,
        Ok(_) => State::Current { tacita_home: installed.home },
    }
}

impl State {
    /// The remedy, if one is needed.
    pub fn next_step(&self) -> Option<&'static str> {
        match self {
            Self::NoHermes | Self::Current { .. } => None,
            Self::Unreadable(_) => Some("Correct the file, then run `tacita hermes install`."),
            Self::OtherRelease => Some(
                "Update the older of the two, or run `hermes plugins remove tacita` and then `tacita hermes install`.",
            ),
            _ => Some("Run `tacita hermes install`, then restart Hermes."),
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoHermes => f.write_str("no Hermes home was found"),
            Self::NotInstalled => f.write_str("the plugin is not installed"),
            Self::NotSetUp => f.write_str("Hermes installed the plugin, and it is not set up yet"),
            Self::OtherRelease => {
                f.write_str("Hermes installed the plugin, from another release than this program's")
            }
            Self::Unreadable(reason) => f.write_str(reason),
            Self::Disabled => f.write_str("the plugin is installed but not enabled"),
            Self::Outdated => f.write_str("the plugin's files are not those of this version"),
            Self::BinaryMissing(path) => {
                write!(f, "the plugin starts {}, which is gone", path.display())
            }
            Self::Current { .. } => f.write_str("the plugin is installed and enabled"),
        }
    }
}

#[cfg(test)]
mod tests;

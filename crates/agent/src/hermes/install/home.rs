//! Where Hermes keeps its configuration and plugins.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use tacita_platform::folder;

use super::InstallError;
use crate::{AgentName, Failure};

/// The folder of one Hermes profile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HermesHome(PathBuf);

impl HermesHome {
    /// The home that `hermes` would use if started now: `$HERMES_HOME` or `~/.hermes`, or the
    /// active profile below it.
    pub fn locate() -> Result<Self, InstallError> {
        let named = env::var_os("HERMES_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
        let usual = env::home_dir().map(|home| home.join(".hermes"));
        Self::choose(named, usual)
    }

    /// The home in a given folder.
    pub fn at(path: PathBuf) -> Self {
        Self(path)
    }

    /// The home's folder.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// This home, and the profiles below it.
    pub fn with_profiles(self) -> Vec<Self> {
        let profiles = fs::read_dir(self.0.join("profiles")).into_iter().flatten().flatten();
        [self]
            .into_iter()
            .chain(profiles.map(|it| it.path()).filter(|it| it.is_dir()).map(Self))
            .collect()
    }

    /// The name that the plugin gives this profile.
    pub fn agent(&self) -> Result<AgentName, Failure> {
        let is_profile = self.0.parent().is_some_and(|parent| parent.ends_with("profiles"));
        match self.0.file_name().filter(|_| is_profile) {
            Some(profile) => format!("hermes-{}", profile.display()).parse(),
            None => "hermes".parse(),
        }
    }

    pub(super) fn choose(
        named: Option<PathBuf>,
        usual: Option<PathBuf>,
    ) -> Result<Self, InstallError> {
        let home = named.or_else(|| usual.clone()).ok_or(InstallError::NoUserHome)?;
        if home.parent().is_some_and(|parent| parent.ends_with("profiles")) {
            return Ok(Self(home));
        }
        let root = usual.filter(|usual| home.starts_with(usual)).unwrap_or_else(|| home.clone());
        let choice = root.join("active_profile");
        // Hermes, too, passes over a choice that it cannot read.
        let name = fs::read_to_string(&choice).unwrap_or_default().trim().to_lowercase();
        if name.is_empty() || name == "default" {
            return Ok(Self(home));
        }
        let profile = root.join("profiles").join(&name);
        let well_formed = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        if well_formed && profile.is_dir() {
            Ok(Self(profile))
        } else {
            Err(InstallError::NoProfile(choice))
        }
    }

    /// Hermes makes its home when first run, which may be after the plugin is installed.
    pub(super) fn create(&self) -> Result<(), InstallError> {
        folder::create_private(&self.0).map_err(InstallError::at(&self.0))
    }

    pub(super) fn config(&self) -> PathBuf {
        self.0.join("config.yaml")
    }

    pub(super) fn plugins(&self) -> PathBuf {
        self.0.join("plugins")
    }

    pub(crate) fn plugin(&self) -> PathBuf {
        self.plugins().join("tacita")
    }
}

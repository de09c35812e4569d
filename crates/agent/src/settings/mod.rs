//! The owner's choices for this device.
//!
//! They are one sealed record and not a file, so that folder names stay unreadable in the home, and an agent that
//! edits files does not widen its own rights by accident.

mod key;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_scrub::{Detector, DetectorConfig};
use tacita_store::{Fingerprint, NewRecord, SpaceKind, Store, StoreError, Version};
use tacita_vault::{ProjectName, Value};
use zeroize::Zeroizing;

pub use self::key::Key;
use crate::drive::settings::FileSettings;
use crate::{AgentName, Failure};

const KIND: &str = "settings";

/// The words of each setting that is set.
pub type Choices = BTreeMap<Key, Vec<String>>;

/// The body of a `settings` record.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    pub(crate) links: BTreeMap<PathBuf, ProjectName>,
    pub(crate) shared: Choices,
    pub(crate) agents: BTreeMap<AgentName, Choices>,
    /// Captured values that the owner declared harmless.
    pub(crate) allowed_values: Vec<Value>,
    /// Where the plugin was installed, so that an upgrade can refresh it.
    pub(crate) hermes_homes: BTreeSet<PathBuf>,
    pub(crate) routes: crate::routes::Table,
    /// Tells a restore whose settings are the newest.
    pub(crate) saved: Option<Timestamp>,
    #[serde(skip)]
    version: Option<Version>,
}

/// What holds for one agent: its own choices over the shared ones.
#[derive(Clone, Debug, Default)]
pub(crate) struct AgentSettings {
    /// `None` means every project.
    pub(crate) projects: Option<Vec<String>>,
    pub(crate) unattended_programs: Vec<String>,
    pub(crate) placeholder_tools: Vec<String>,
    /// `None` means every authorised sender.
    pub(crate) secret_senders: Option<Vec<String>>,
    pub(crate) owner_senders: Vec<String>,
    pub(crate) recall_tokens: Option<Vec<String>>,
    pub(crate) disabled_tools: Vec<String>,
    /// Empty means the proxy in the environment of whoever ran `wrap`.
    pub(crate) outer_proxy: Vec<String>,
    pub(crate) files: FileSettings,
}

impl Settings {
    pub(crate) fn load(store: &Store) -> Result<Self, Failure> {
        Ok(Self::of_device(store, store.device())?.unwrap_or_default())
    }

    pub(crate) fn of_device(store: &Store, device: Fingerprint) -> Result<Option<Self>, Failure> {
        let device = device.to_string();
        let mut newest = None;
        for space in
            store.spaces(SpaceKind::Settings).into_iter().filter(|space| space.name == device)
        {
            store.read(space.id, |record| {
                newest = Some(record);
                Ok::<_, StoreError>(())
            })?;
        }
        let Some(record) = newest else { return Ok(None) };
        let settings = serde_json::from_slice(&record.body).map_err(|_| {
            Failure::usage("the settings were saved by a newer Tacita", "Upgrade Tacita.")
        })?;
        Ok(Some(Self { version: Some(record.version), ..settings }))
    }

    pub(crate) fn save(&mut self, store: &Store) -> Result<(), Failure> {
        self.saved = Some(Timestamp::now());
        let body = serde_json::to_vec(self)
            .map_err(|error| Failure::usage(error, "Use a path that is valid UTF-8."))?;
        let record = NewRecord::new(KIND, KIND, Vec::from_iter(self.version), Zeroizing::new(body));
        let space = store.space(SpaceKind::Settings, &store.device().to_string())?;
        self.version = store.append(space, vec![record])?.pop();
        Ok(())
    }

    /// Takes another device's choices, so that no agent gains by a move. What is installed on that one stays behind, and
    /// so does its heartbeat, which must fall silent with it.
    pub(crate) fn inherit(&mut self, Self { links, mut shared, agents, allowed_values, .. }: Self) {
        shared.remove(&Key::HeartbeatUrl);
        (self.links, self.shared, self.agents, self.allowed_values) =
            (links, shared, agents, allowed_values);
    }

    /// Saves all of them in another owner's store.
    pub(crate) fn copy_to(self, store: &Store) -> Result<(), Failure> {
        Self { version: None, ..self }.save(store)
    }

    /// The project of the nearest linked folder at or above `folder`.
    pub(crate) fn project_of(&self, folder: &Path) -> Option<&ProjectName> {
        folder.ancestors().find_map(|folder| self.links.get(folder))
    }

    pub(crate) fn of(&self, agent: Option<&AgentName>) -> AgentSettings {
        let own = agent.and_then(|agent| self.agents.get(agent));
        let get =
            |key| own.and_then(|own| own.get(&key)).or_else(|| self.shared.get(&key)).cloned();
        AgentSettings {
            // The limit is for agents: the owner reaches everything.
            projects: agent.and(get(Key::Projects)),
            unattended_programs: get(Key::UnattendedPrograms).unwrap_or_default(),
            placeholder_tools: get(Key::PlaceholderTools).unwrap_or_default(),
            secret_senders: get(Key::SecretSenders),
            owner_senders: get(Key::OwnerSenders).unwrap_or_default(),
            recall_tokens: get(Key::RecallTokens),
            outer_proxy: get(Key::OuterProxy).unwrap_or_default(),
            files: FileSettings::of(get),
            disabled_tools: get(Key::DisabledTools).unwrap_or_default(),
        }
    }

    pub(crate) fn detector_config(&self) -> Result<DetectorConfig, Failure> {
        detector_config(&self.shared, &self.allowed_values)
    }
}

pub(crate) fn detector_config(
    choices: &Choices,
    allowed_values: &[Value],
) -> Result<DetectorConfig, Failure> {
    let allow_values = allowed_values.iter().map(|value| value.expose().to_vec()).collect();
    let mut config = DetectorConfig { allow_values, ..DetectorConfig::default() };
    for (key, words) in choices {
        key.configure(words, &mut config)?;
    }
    Ok(config)
}

pub(crate) fn detector(config: &DetectorConfig) -> Result<Detector, Failure> {
    Detector::new(config).map_err(|error| Failure::usage(&error, error.next_step()))
}

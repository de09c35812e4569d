//! The secret spaces, folded into one view.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use tacita_scrub::Values;
use tacita_store::{SpaceKind, Store, Version};

use crate::history::History;
use crate::{
    Change, GLOBAL, Label, ProjectName, Revision, Scope, Secret, SecretName, State, Value,
    VaultError, record,
};

const KIND: &str = "secret";

/// Every secret that this device can read.
#[derive(Default)]
pub struct Vault {
    secrets: BTreeMap<Label, Secret>,
    live: usize,
    bytes: usize,
    compiled: OnceLock<Arc<Values>>,
}

impl Vault {
    /// Reads and verifies every secret space. One damaged record fails it all: its value could not be masked.
    pub fn load(store: &Store) -> Result<Self, VaultError> {
        let mut histories = BTreeMap::<Label, History<Revision>>::new();
        for space in store.spaces(SpaceKind::Secrets) {
            let project =
                (space.name != GLOBAL).then(|| space.name.parse::<ProjectName>()).transpose()?;
            store.read(space.id, |stored| {
                let label = Label { project: project.clone(), name: stored.id.parse()? };
                let revision = record::decode(&stored, KIND)?;
                histories.entry(label).or_default().add(stored.version, stored.replaces, revision);
                Ok::<_, VaultError>(())
            })?;
        }
        let secrets: BTreeMap<_, _> =
            histories.into_iter().map(|(label, history)| (label, Secret::fold(history))).collect();
        Ok(Self {
            live: secrets.values().filter(|secret| secret.current().is_some()).count(),
            bytes: secrets.values().map(Secret::bytes).sum(),
            secrets,
            compiled: OnceLock::new(),
        })
    }

    /// Stores a checked change, whole or not at all.
    pub fn commit(&mut self, store: &Store, change: Change) -> Result<(), VaultError> {
        let Change { project, revisions } = change;
        if revisions.is_empty() {
            return Ok(());
        }
        let space = store
            .space(SpaceKind::Secrets, project.as_ref().map_or(GLOBAL, ProjectName::as_str))?;
        let records = revisions.iter().map(|(label, revision)| {
            record::encode(
                KIND,
                label.name.as_str(),
                self.get(label).map(Secret::heads).unwrap_or_default(),
                revision,
            )
        });
        let versions = store.append(space, records.collect::<Result<_, _>>()?)?;
        for ((label, revision), version) in revisions.into_iter().zip(versions) {
            self.push(label, version, revision);
        }
        Ok(())
    }

    fn push(&mut self, label: Label, version: Version, revision: Revision) {
        let secret = self.secrets.entry(label).or_default();
        self.bytes += secret.growth(&revision);
        self.live = self.live + usize::from(revision.state.is_some())
            - usize::from(secret.current().is_some());
        secret.push(version, revision);
        self.compiled = OnceLock::new();
    }

    /// The secret that `label` means in `scope`.
    pub fn find(&self, scope: &Scope, label: &Label) -> Result<(Label, &State), VaultError> {
        scope
            .meanings(label)
            .find_map(|meaning| Some((self.get(&meaning)?.current()?, meaning)))
            .map(|(state, meaning)| (meaning, state))
            .ok_or_else(|| VaultError::Unknown(label.clone()))
    }

    /// Like [`Self::find`], but a removed secret counts when no present one does.
    pub fn find_history(
        &self,
        scope: &Scope,
        label: &Label,
    ) -> Result<(Label, &Secret), VaultError> {
        scope
            .meanings(label)
            .filter_map(|meaning| Some((self.get(&meaning)?, meaning)))
            .min_by_key(|(secret, _)| secret.current().is_none())
            .map(|(secret, meaning)| (meaning, secret))
            .ok_or_else(|| VaultError::Unknown(label.clone()))
    }

    /// The variables of a command in `scope`: the project's secrets over the global ones.
    pub fn variables(&self, scope: &Scope) -> impl Iterator<Item = (&Label, &State)> {
        let by_name: BTreeMap<&SecretName, _> = self
            .present()
            .filter(|(label, _)| {
                (label.project.is_none() || label.project == scope.project) && scope.reaches(label)
            })
            .map(|(label, state)| (&label.name, (label, state)))
            .collect();
        by_name.into_values()
    }

    /// The secrets that are not removed, global ones first.
    pub fn present(&self) -> impl Iterator<Item = (&Label, &State)> {
        self.all().filter_map(|(label, secret)| Some((label, secret.current()?)))
    }

    /// Removed secrets too.
    pub fn all(&self) -> impl Iterator<Item = (&Label, &Secret)> {
        self.secrets.iter()
    }

    /// The secrets that devices changed in different ways at once.
    pub fn conflicts(&self) -> impl Iterator<Item = &Label> {
        self.all().filter(|(_, secret)| secret.is_in_conflict()).map(|(label, _)| label)
    }

    /// How many secrets are present.
    pub fn count(&self) -> usize {
        self.live
    }

    /// All that must be masked. Current values come first, so that one moved to a new name goes by that name.
    pub fn masked_values(&self) -> impl Iterator<Item = (&Label, &Value)> {
        let current = self
            .present()
            .filter(|(_, state)| state.masked)
            .map(|(label, state)| (label, &state.value));
        current.chain(
            self.all().flat_map(|(label, secret)| {
                secret.former_values().map(move |value| (label, value))
            }),
        )
    }

    /// [`Self::masked_values`], compiled. That happens on first use, so a run of changes pays for it once.
    pub fn masks(&self) -> &Arc<Values> {
        self.compiled.get_or_init(|| {
            let values: Vec<_> =
                self.masked_values().map(|(label, value)| (label.to_string(), value)).collect();
            Arc::new(Values::compile(
                values.iter().map(|(label, value)| (label.as_str(), value.expose())),
            ))
        })
    }

    /// The secret with exactly this label.
    pub fn get(&self, label: &Label) -> Option<&Secret> {
        self.secrets.get(label)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }
}

//! The secret spaces, folded into one view.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use tacita_scrub::Values;
use tacita_store::{SpaceId, SpaceKind, Store, Version};

use crate::layers::{Layers, Received, personal_space};
use crate::record::SECRET;
use crate::sharing::for_others;
use crate::{
    Change, GLOBAL, Label, ProjectName, Revision, Scope, Secret, State, Value, VaultError,
    allowance, record,
};

/// Every secret that this device can read.
#[derive(Default)]
pub struct Vault {
    /// What each label means.
    secrets: BTreeMap<Label, Secret>,
    /// Those of them that are overrides.
    pub(crate) personal: BTreeSet<Label>,
    /// The other layer of a label: what an override hides, or an override that was removed.
    pub(crate) beneath: BTreeMap<Label, Secret>,
    /// Of shares that have ended.
    ended: BTreeMap<Label, Secret>,
    pub(crate) given: BTreeMap<ProjectName, Vec<SpaceId>>,
    pub(crate) received: Vec<Received>,
    live: usize,
    bytes: usize,
    derived: Derived,
}

/// What takes a pass over all secrets. Each is made on first use, so a run of changes pays once.
#[derive(Default)]
struct Derived {
    masks: OnceLock<Arc<Values>>,
    masked_by_value: OnceLock<Vec<(Label, Value)>>,
    conflicts: OnceLock<Vec<Label>>,
}

impl Vault {
    /// Reads and verifies every secret space. One damaged record fails it all: its value could not be masked.
    pub fn load(store: &Store) -> Result<Self, VaultError> {
        Self::load_with(store, Vec::new())
    }

    /// The same, with other owners' projects.
    pub fn load_with(store: &Store, received: Vec<Received>) -> Result<Self, VaultError> {
        let Layers { common, personal, ended, given } = Layers::read(store, &received)?;
        let (secrets, ended) = (common.fold(), ended.fold());
        let mut vault = Self { secrets, ended, given, received, ..Self::default() };
        for (label, own) in personal.fold() {
            let other = match own.current() {
                Some(_) => {
                    vault.personal.insert(label.clone());
                    vault.secrets.insert(label.clone(), own)
                }
                None => Some(own),
            };
            vault.beneath.extend(other.map(|other| (label, other)));
        }
        vault.live = vault.present().count();
        vault.bytes = vault.all().chain(vault.unused()).map(|(_, secret)| secret.bytes()).sum();
        Ok(vault)
    }

    pub(crate) fn reload(&mut self, store: &Store) -> Result<(), VaultError> {
        Self::load_with(store, self.received.clone()).map(|vault| *self = vault)
    }

    /// Stores a checked change, whole or not at all. Overrides in it are a write of their own.
    ///
    /// Whatever changes an overridden label changes the override, so that no slip shares a personal value.
    pub fn commit(&mut self, store: &Store, change: Change) -> Result<(), VaultError> {
        let Change { project, revisions, is_personal } = change;
        let (personal, common): (Vec<_>, Vec<_>) =
            revisions.into_iter().partition(|(label, _)| is_personal || self.is_overridden(label));
        let Some(project) = project else { return self.commit_own(store, GLOBAL, common) };
        if !personal.is_empty() {
            let records = personal.iter().map(|(label, revision)| {
                let layer = if self.is_overridden(label) { &self.secrets } else { &self.beneath };
                record::encode(SECRET, label.name.as_str(), heads(layer, label), revision)
            });
            let space = store.space(SpaceKind::Secrets, &personal_space(&project))?;
            store.append(space, records.collect::<Result<_, _>>()?)?;
            self.reload(store)?;
        }
        let Some(Received { store: guest, space, .. }) = self.received(&project) else {
            self.commit_own(store, project.as_str(), common)?;
            return self.publish(store).map(drop);
        };
        let records = common.into_iter().map(|(label, revision)| {
            let follows = heads(&self.secrets, &label).iter().map(Version::to_string).collect();
            let revision = Revision { follows, ..for_others(revision) };
            record::encode(SECRET, label.name.as_str(), Vec::new(), &revision)
        });
        allowance::append(guest, *space, records.collect::<Result<_, _>>()?)?;
        self.reload(store)
    }

    fn commit_own(
        &mut self,
        store: &Store,
        space: &str,
        revisions: Vec<(Label, Revision)>,
    ) -> Result<(), VaultError> {
        if revisions.is_empty() {
            return Ok(());
        }
        let space = store.space(SpaceKind::Secrets, space)?;
        let records = revisions.iter().map(|(label, revision)| {
            record::encode(SECRET, label.name.as_str(), heads(&self.secrets, label), revision)
        });
        let versions = allowance::append(store, space, records.collect::<Result<_, _>>()?)?;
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
        self.derived = Derived::default();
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
        let mut variables = Vec::from_iter(self.present().filter(|(label, _)| {
            (label.project.is_none() || label.project == scope.project) && scope.reaches(label)
        }));
        if scope.project.is_some() {
            variables.sort_by_key(|&(label, _)| (&label.name, label.project.is_none()));
            variables.dedup_by(|one, other| one.0.name == other.0.name);
        }
        variables.into_iter()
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
        let in_conflict = self.all().filter(|(_, secret)| secret.is_in_conflict());
        self.derived.conflicts.get_or_init(|| in_conflict.map(|it| it.0.clone()).collect()).iter()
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
        let hidden = self.unused().filter_map(|(label, secret)| {
            Some((label, &secret.current().filter(|state| state.masked)?.value))
        });
        current.chain(hidden).chain(
            self.all().chain(self.unused()).flat_map(|(label, secret)| {
                secret.former_values().map(move |value| (label, value))
            }),
        )
    }

    /// Those of [`Self::masked_values`] that start with `head`. Equal ones keep their order.
    pub fn masked_starting_with(&self, head: &[u8]) -> impl Iterator<Item = &(Label, Value)> {
        let sorted = self.derived.masked_by_value.get_or_init(|| {
            let mut all: Vec<_> =
                self.masked_values().map(|(label, value)| (label.clone(), value.clone())).collect();
            all.sort_by(|(_, one), (_, other)| one.expose().cmp(other.expose()));
            all
        });
        let first = sorted.partition_point(|(_, value)| value.expose() < head);
        sorted[first..].iter().take_while(move |(_, value)| value.expose().starts_with(head))
    }

    /// [`Self::masked_values`], compiled.
    pub fn masks(&self) -> &Arc<Values> {
        self.derived.masks.get_or_init(|| {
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

    /// The secrets that no label means, and that are masked all the same.
    fn unused(&self) -> impl Iterator<Item = (&Label, &Secret)> {
        self.beneath.iter().chain(&self.ended)
    }
}

fn heads(layer: &BTreeMap<Label, Secret>, label: &Label) -> Vec<Version> {
    layer.get(label).map(Secret::heads).unwrap_or_default()
}

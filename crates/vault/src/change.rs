//! Changes to the vault. Each is checked against the limits before anything is written.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_scrub::Placeholder;

use crate::import::is_plain_setting;
use crate::{
    Host, Label, Placement, ProjectName, Revision, Secret, SecretName, Source, State, Value, Vault,
    VaultError,
};

pub(crate) const MAX_SECRETS: usize = 100_000;
pub(crate) const MAX_BYTES: usize = 64 << 20;

/// Revisions of one project that have passed every check. [`Vault::commit`] stores them.
#[derive(Debug)]
#[must_use]
pub struct Change {
    pub(crate) project: Option<ProjectName>,
    pub(crate) revisions: Vec<(Label, Revision)>,
    pub(crate) is_personal: bool,
}

/// What to change about one secret. Whatever is `None` stays as it is.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Edit {
    /// A new value, which is masked.
    pub value: Option<Value>,
    /// Where the new value came from.
    pub source: Option<Source>,
    /// The hosts that it belongs to.
    pub hosts: Option<Vec<Host>>,
    /// How the broker may use it there.
    pub placements: Option<Vec<Placement>>,
    /// Whether each program needs approval.
    pub ask: Option<bool>,
}

/// One variable of an imported file.
#[derive(Debug, Serialize, Deserialize)]
pub struct Incoming {
    /// Its value.
    pub value: Value,
    /// Where it came from.
    pub source: Option<Source>,
}

/// What an import does to one name.
#[derive(Debug, Serialize, Deserialize)]
pub struct Imported {
    /// The secret that the variable becomes.
    pub name: SecretName,
    /// False for a plain setting.
    pub masked: bool,
    /// Whether the value is masked, and yet easy to guess.
    pub weak: bool,
    /// How it compares with what is stored.
    pub change: Difference,
}

/// How a value compares with the stored one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Difference {
    /// The name was free.
    New,
    /// The name had another value.
    Changed,
    /// The name had this value.
    Unchanged,
}

impl Change {
    /// The secrets that it touches.
    pub fn labels(&self) -> impl Iterator<Item = &Label> {
        self.revisions.iter().map(|(label, _)| label)
    }

    /// Notes that an agent asked for it.
    pub fn by(mut self, agent: Option<&str>) -> Self {
        for (_, revision) in &mut self.revisions {
            revision.agent = agent.map(str::to_owned);
        }
        self
    }
}

impl Vault {
    /// How `value` compares with what `label` holds.
    pub fn compare(&self, label: &Label, value: &Value) -> Difference {
        match self.state(label) {
            None => Difference::New,
            Some(state) if state.value == *value => Difference::Unchanged,
            Some(_) => Difference::Changed,
        }
    }

    /// Sets a value, or changes how one may be used. Either settles a conflict.
    pub fn plan_edit(&self, label: &Label, edit: Edit) -> Result<Change, VaultError> {
        let state = self.edited(label, edit)?;
        let is_news = self.state(label) != Some(&state)
            || self.get(label).is_some_and(Secret::is_in_conflict);
        let revisions = is_news.then(|| (label.clone(), revision(Some(state), None)));
        self.check(label.project.clone(), Vec::from_iter(revisions))
    }

    /// Like [`Self::plan_edit`], for this owner alone. The override starts with the hosts that the secret has now, and
    /// follows no later change to them.
    pub fn plan_override(&self, label: &Label, edit: Edit) -> Result<Change, VaultError> {
        let project = label.project.clone().ok_or_else(|| VaultError::NoProject(label.clone()))?;
        let revisions = vec![(label.clone(), revision(Some(self.edited(label, edit)?), None))];
        self.check_limits(&revisions)?;
        Ok(Change { project: Some(project), revisions, is_personal: true })
    }

    fn edited(&self, label: &Label, edit: Edit) -> Result<State, VaultError> {
        let old = self.state(label);
        let mut state = match edit.value {
            Some(value) if value.expose().is_empty() => {
                return Err(VaultError::Empty(label.clone()));
            }
            Some(value) => successor(old, value, true, edit.source),
            None => old.cloned().ok_or_else(|| VaultError::Unknown(label.clone()))?,
        };
        state.placements = edit.placements.unwrap_or(state.placements);
        state.ask = edit.ask.unwrap_or(state.ask);
        if let Some(mut hosts) = edit.hosts {
            hosts.sort();
            hosts.dedup();
            state.hosts = hosts;
        }
        Ok(state)
    }

    /// Stores many variables at once, and tells plain settings from secrets.
    pub fn plan_import(
        &self,
        project: Option<ProjectName>,
        variables: BTreeMap<SecretName, Incoming>,
    ) -> Result<(Change, Vec<Imported>), VaultError> {
        let mut revisions = Vec::new();
        let mut report = Vec::new();
        for (name, Incoming { value, source }) in variables {
            let label = Label { project: project.clone(), name: name.clone() };
            let old = self.state(&label);
            let change = self.compare(&label, &value);
            let masked = match old {
                Some(old) if change == Difference::Unchanged => old.masked,
                _ if self.get(&label).is_some_and(Secret::always_masked) => true,
                _ => !is_plain_setting(name.as_str(), value.expose()),
            };
            report.push(Imported {
                name,
                masked,
                weak: masked && tacita_scrub::is_weak(value.expose()),
                change,
            });
            // A new source alone is worth a revision, so that `doctor` knows each file that holds the value.
            let keeps_source = project.as_ref().is_none_or(|it| self.received(it).is_none());
            let source = source.filter(|_| keeps_source || self.is_overridden(&label));
            if old
                .is_none_or(|old| old.value != value || (source.is_some() && old.source != source))
            {
                revisions
                    .push((label, revision(Some(successor(old, value, masked, source)), None)));
            }
        }
        Ok((self.check(project, revisions)?, report))
    }

    /// Removes a secret. Its values stay masked.
    pub fn plan_removal(&self, label: &Label) -> Result<Change, VaultError> {
        self.check(label.project.clone(), vec![(label.clone(), revision(None, None))])
    }

    /// Rules on whether a secret's value and its former ones are masked.
    pub fn plan_mask(&self, label: &Label, masked: bool) -> Result<Change, VaultError> {
        let state = self.state(label).map(|state| State { masked, ..state.clone() });
        self.check(label.project.clone(), vec![(label.clone(), revision(state, Some(masked)))])
    }

    fn state(&self, label: &Label) -> Option<&State> {
        self.get(label)?.current()
    }

    fn check(
        &self,
        project: Option<ProjectName>,
        revisions: Vec<(Label, Revision)>,
    ) -> Result<Change, VaultError> {
        revisions.iter().try_for_each(|(label, revision)| self.check_leave(label, revision))?;
        self.check_limits(&revisions)?;
        Ok(Change { project, revisions, is_personal: false })
    }

    fn check_limits(&self, revisions: &[(Label, Revision)]) -> Result<(), VaultError> {
        let (mut count, mut bytes) = (self.count(), self.bytes());
        let unborn = Secret::default();
        for (label, revision) in revisions {
            let Some(state) = &revision.state else { continue };
            check_value(label, state.value.expose())?;
            let secret = self.get(label).unwrap_or(&unborn);
            count += usize::from(secret.current().is_none());
            bytes += secret.growth(revision);
        }
        if count > MAX_SECRETS {
            return Err(VaultError::TooMany);
        }
        if bytes > MAX_BYTES {
            return Err(VaultError::Full);
        }
        Ok(())
    }
}

pub(crate) fn check_value(label: &Label, value: &[u8]) -> Result<(), VaultError> {
    if value.len() > Value::MAX {
        Err(VaultError::TooLarge(label.clone()))
    } else if value.contains(&0) {
        Err(VaultError::Nul(label.clone()))
    } else if Placeholder::find_all(value).any(|(span, _)| span.len() == value.len()) {
        Err(VaultError::PlaceholderAsValue(label.clone()))
    } else {
        Ok(())
    }
}

/// A new value keeps the restrictions of the one before it.
fn successor(old: Option<&State>, value: Value, masked: bool, source: Option<Source>) -> State {
    let hosts = old.map(|old| old.hosts.clone()).unwrap_or_default();
    let placements = old.map(|old| old.placements.clone()).unwrap_or_default();
    State { value, masked, hosts, placements, ask: old.is_some_and(|old| old.ask), source }
}

fn revision(state: Option<State>, mask: Option<bool>) -> Revision {
    Revision { time: Timestamp::now(), agent: None, state, mask, follows: Vec::new() }
}

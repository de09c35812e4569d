//! Projects that others read and write too.

use std::collections::BTreeMap;

use tacita_store::{SpaceId, SpaceKind, Store};

use crate::layers::{Received, shared_space};
use crate::record::{self, SECRET};
use crate::{Label, ProjectName, Revision, Scope, Secret, State, Vault, VaultError};

impl Vault {
    /// Gives `project` a space for guests, with its current values and nothing of its past.
    pub fn share(&mut self, store: &Store, project: &ProjectName) -> Result<SpaceId, VaultError> {
        if self.received(project).is_some() {
            return Err(VaultError::NotOwn(project.clone()));
        }
        let space = store.space(SpaceKind::Secrets, &shared_space(project))?;
        self.reload(store)?;
        self.publish(store).and(Ok(space))
    }

    /// Copies to the guests each version in use that they lack, whichever device or agent wrote it. Returns whether
    /// there was any.
    pub fn publish(&mut self, store: &Store) -> Result<bool, VaultError> {
        if self.given.is_empty() || !store.is_admin() {
            return Ok(false);
        }
        let mut has_written = false;
        for (project, spaces) in &self.given {
            let mut records = Vec::new();
            for (label, secret) in self.common(project).filter(|(it, _)| !it.name.steers_programs())
            {
                for (revision, replaces) in secret.unpublished() {
                    let copy = for_others(revision.clone());
                    records.push((label.name.as_str(), replaces, copy));
                }
            }
            // Two devices may each have made a space, and have invited other guests.
            for space in spaces.iter().filter(|_| !records.is_empty()) {
                let encoded = (records.iter()).map(|(name, replaces, copy)| {
                    record::encode(SECRET, name, replaces.clone(), copy)
                });
                store.append(*space, encoded.collect::<Result<_, _>>()?)?;
                has_written = true;
            }
        }
        if has_written {
            self.reload(store)?;
        }
        Ok(has_written)
    }

    /// Whether any secret is or was in `project`, or it is another owner's.
    pub fn has_project(&self, project: &ProjectName) -> bool {
        self.is_shared(project) || self.common(project).next().is_some()
    }

    /// Whether others have this project too.
    pub fn is_shared(&self, project: &ProjectName) -> bool {
        self.given.contains_key(project) || self.received(project).is_some()
    }

    /// Whether a sandbox in `scope` may reach the hosts of `label`. Another owner chooses those of a project that it
    /// shares, so they count only in the folders that this owner has linked to it.
    pub fn opens_hosts(&self, scope: &Scope, label: &Label) -> bool {
        let is_anothers = label.project.as_ref().is_some_and(|it| self.received(it).is_some());
        scope.reaches(label)
            && (!is_anothers || self.is_overridden(label) || scope.project == label.project)
    }

    /// Whether `label` means this owner's override.
    pub fn is_overridden(&self, label: &Label) -> bool {
        self.personal.contains(label)
    }

    /// The secrets of `project` that guests have seen a masked value of, removed ones too.
    pub fn seen_by_guests(&self, project: &ProjectName) -> impl Iterator<Item = &Label> + use<'_> {
        self.common(project).filter(|(_, secret)| secret.was_disclosed()).map(|(label, _)| label)
    }

    /// The shared projects' secrets as everybody has them, to compare after a sync.
    pub fn shared_states(&self) -> BTreeMap<Label, State> {
        let received = self.received.iter().filter(|it| !it.is_ended).map(|it| &it.project);
        (self.given.keys().chain(received).flat_map(|project| self.common(project)))
            .filter_map(|(label, secret)| Some((label.clone(), secret.current()?.clone())))
            .collect()
    }

    pub(crate) fn received(&self, project: &ProjectName) -> Option<&Received> {
        self.received.iter().find(|it| !it.is_ended && it.project == *project)
    }

    /// Refuses what would not count for the others, so that nobody believes it done.
    pub(crate) fn check_leave(&self, label: &Label, revision: &Revision) -> Result<(), VaultError> {
        let received = label.project.as_ref().and_then(|project| self.received(project));
        match received {
            _ if self.is_overridden(label) => return Ok(()),
            None => return Ok(()),
            Some(received) if !received.is_writable => {
                return Err(VaultError::ReadOnly(label.clone()));
            }
            _ => {}
        }
        let rules = |it: &State| (it.hosts.clone(), it.placements.clone(), it.ask);
        let before = self.get(label).and_then(Secret::current).map(rules).unwrap_or_default();
        if label.name.steers_programs()
            || revision.mask.is_some()
            || revision.state.as_ref().is_some_and(|after| rules(after) != before)
        {
            return Err(VaultError::Reserved(label.clone()));
        }
        Ok(())
    }

    /// The secrets of `project`, whatever overrides them.
    fn common<'a>(
        &'a self,
        project: &ProjectName,
    ) -> impl Iterator<Item = (&'a Label, &'a Secret)> + use<'a> {
        let in_use = self.all().filter(|(label, _)| !self.is_overridden(label));
        let overridden = self.beneath.iter().filter(|(label, _)| self.is_overridden(label));
        let project = Some(project.clone());
        in_use.chain(overridden).filter(move |(label, _)| label.project == project)
    }
}

/// Without the names of this owner's files, commands and agents.
pub(crate) fn for_others(revision: Revision) -> Revision {
    let state = revision.state.map(|state| State { source: None, ..state });
    Revision { agent: None, state, ..revision }
}

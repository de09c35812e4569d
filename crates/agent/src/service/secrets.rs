//! Listing, changing and revealing secrets.

use std::sync::atomic::Ordering;

use tacita_audit::{Decision, Event, Receipt};
use tacita_vault::{
    Change, Difference, Label, Revision, Secret, State, Value, Vault, VaultError, to_dotenv,
};

use super::{Session, Views};
use crate::protocol::*;
use crate::{AgentName, Failure, Kind};

impl Session<'_> {
    pub(crate) fn list_secrets(
        &self,
        ListSecrets(place): ListSecrets,
    ) -> Result<Vec<SecretInfo>, Failure> {
        let views = self.service.views()?;
        let scope = self.scope(&views, &place);
        let listed = |label: &Label| {
            scope.reaches(label) && (matches!(place, Place::Here) || label.project == scope.project)
        };
        Ok(views
            .vault
            .present()
            .filter(|(label, _)| listed(label))
            .map(|(label, state)| info(&views.vault, label, state))
            .collect())
    }

    pub(crate) fn find_secret(&self, FindSecret(named): FindSecret) -> Result<SecretInfo, Failure> {
        let views = self.service.views()?;
        let (scope, label) = self.look_up(&views, named)?;
        let (label, state) = views.vault.find(&scope, &label)?;
        Ok(info(&views.vault, &label, state))
    }

    pub(crate) fn secret_history(&self, GetHistory(named): GetHistory) -> Result<History, Failure> {
        let views = self.service.views()?;
        let (scope, label) = self.look_up(&views, named)?;
        let (name, secret) = views.vault.find_history(&scope, &label)?;
        let versions = secret.revisions().iter().enumerate().map(|(index, revision)| {
            let before = secret.before(index).and_then(|before| before.state.as_ref());
            VersionInfo {
                version: index + 1,
                time: revision.time,
                change: match secret.is_copy_for_guests(index) {
                    true => "shared".to_owned(),
                    false => describe(before, revision).to_owned(),
                },
                agent: revision.agent.clone(),
                conflict: secret.is_rival(index),
            }
        });
        Ok(History { name, versions: versions.collect() })
    }

    pub(crate) fn set_secret(
        &self,
        SetSecret { named, edit, sender }: SetSecret,
    ) -> Result<Stored, Failure> {
        let mut views = self.service.views_mut()?;
        let (scope, mut label) = self.look_up(&views, named)?;
        if edit.value.is_some() {
            label.project = label.project.or_else(|| scope.project.clone());
        } else {
            label = views.vault.find(&scope, &label)?.0;
        }
        for host in edit.hosts.iter().flatten() {
            crate::broker::host_rule(host.as_str())?;
        }
        if edit.hosts.is_some()
            || edit.placements.is_some()
            || edit.ask.is_some()
            || edit.source.is_some()
            || label.name.steers_programs()
        {
            self.require_owner()?;
        }
        if !scope.reaches(&label) {
            let next_step = "The owner can widen its `projects` setting with `tacita config set`.";
            return Err(Failure::denied(
                format!("{label} is outside this agent's projects"),
                next_step,
            ));
        }
        let change = edit
            .value
            .as_ref()
            .map_or(Difference::Unchanged, |value| views.vault.compare(&label, value));
        let weak = edit.value.as_ref().is_some_and(|value| tacita_scrub::is_weak(value.expose()));
        let planned = views.vault.plan_edit(&label, edit)?;
        self.commit(&mut views, planned, Event::SecretSet, sender)?;
        let (label, state) = views.vault.find(&scope, &label)?;
        Ok(Stored { secret: info(&views.vault, &label, state), change, weak })
    }

    pub(crate) fn remove_secret(
        &self,
        RemoveSecret { named, sender }: RemoveSecret,
    ) -> Result<Label, Failure> {
        let mut views = self.service.views_mut()?;
        let (scope, label) = self.look_up(&views, named)?;
        let (label, _) = views.vault.find(&scope, &label)?;
        let planned = views.vault.plan_removal(&label)?;
        self.commit(&mut views, planned, Event::SecretRemoved, sender)?;
        Ok(label)
    }

    pub(crate) fn import_secrets(&self, request: ImportSecrets) -> Result<ImportReport, Failure> {
        let mut views = self.service.views_mut()?;
        let project = self.scope(&views, &request.place).project;
        let (planned, secrets) = views.vault.plan_import(project.clone(), request.variables)?;
        let stored =
            request.overwrite || secrets.iter().all(|secret| secret.change != Difference::Changed);
        if stored {
            self.commit(&mut views, planned, Event::SecretSet, None)?;
        }
        Ok(ImportReport { stored, project, secrets })
    }

    pub(crate) fn mask_secret(
        &self,
        MaskSecret { named, masked }: MaskSecret,
    ) -> Result<Label, Failure> {
        let mut views = self.service.views_mut()?;
        let (scope, label) = self.look_up(&views, named)?;
        let (label, _) = views.vault.find_history(&scope, &label)?;
        let planned = views.vault.plan_mask(&label, masked)?;
        self.commit(&mut views, planned, Event::SettingChanged, None)?;
        Ok(label)
    }

    pub(crate) fn reveal_secret(
        &self,
        RevealSecret { named, version }: RevealSecret,
    ) -> Result<Value, Failure> {
        let views = self.service.views()?;
        let (scope, label) = self.look_up(&views, named)?;
        let (label, secret) = views.vault.find_history(&scope, &label)?;
        let state = match version {
            None => secret.current().ok_or_else(|| VaultError::Unknown(label.clone()))?,
            Some(version) => version
                .checked_sub(1)
                .and_then(|index| secret.revisions().get(index)?.state.as_ref())
                .ok_or_else(|| {
                    let next_step = format!("`tacita secret history {label}` lists its versions.");
                    Failure::usage(format!("{label} has no value at version {version}"), next_step)
                })?,
        };
        self.record_reveal([&label])?;
        Ok(state.value.clone())
    }

    pub(crate) fn export_secrets(
        &self,
        ExportSecrets(place): ExportSecrets,
    ) -> Result<Value, Failure> {
        let views = self.service.views()?;
        let scope = self.scope(&views, &place);
        let chosen = || {
            views
                .vault
                .variables(&scope)
                .filter(|(label, _)| matches!(place, Place::Here) || label.project == scope.project)
        };
        let file = to_dotenv(chosen())?;
        self.record_reveal(chosen().map(|(label, _)| label))?;
        Ok(file.into())
    }

    pub(crate) fn list_sources(
        &self,
        ListSources(named): ListSources,
    ) -> Result<Vec<SourceInfo>, Failure> {
        let views = self.service.views()?;
        let sourced = |label: &Label, state: &State| {
            Some(SourceInfo { label: label.clone(), source: state.source.clone()? })
        };
        let Some(named) = named else {
            return Ok(views
                .vault
                .present()
                .filter_map(|(label, state)| sourced(label, state))
                .collect());
        };
        let (scope, label) = self.look_up(&views, named)?;
        let (label, state) = views.vault.find(&scope, &label)?;
        Ok(Vec::from_iter(sourced(&label, state)))
    }

    /// The receipt comes first: if the disk fills between the two writes, the vault is as before.
    pub(super) fn commit(
        &self,
        views: &mut Views,
        change: Change,
        event: Event,
        sender: Option<String>,
    ) -> Result<(), Failure> {
        if self.is_wrapped() {
            return Err(Failure::inside_wrap());
        }
        if change.labels().next().is_none() {
            return Ok(());
        }
        self.record_use(event, change.labels(), sender)?;
        views.vault.commit(self.store(), change.by(self.agent().map(AgentName::as_str)))?;
        self.service.generation.fetch_add(1, Ordering::Release);
        Ok(())
    }

    /// A damaged log of receipts takes no more. The owner must still be able to move to a new home.
    fn record_reveal<'l>(
        &self,
        labels: impl IntoIterator<Item = &'l Label>,
    ) -> Result<(), Failure> {
        match self.record_use(Event::SecretRevealed, labels, None) {
            Err(damage) if damage.kind == Kind::No => Ok(()),
            recorded => recorded,
        }
    }

    fn record_use<'l>(
        &self,
        event: Event,
        labels: impl IntoIterator<Item = &'l Label>,
        sender: Option<String>,
    ) -> Result<(), Failure> {
        let secrets = labels.into_iter().map(Label::to_string).collect();
        self.record(Receipt {
            secrets,
            sender,
            decision: Some(Decision::Allowed),
            ..Receipt::new(event)
        })
    }
}

pub(super) fn info(vault: &Vault, label: &Label, state: &State) -> SecretInfo {
    SecretInfo {
        name: label.name.clone(),
        placeholder: label.placeholder().to_string(),
        masked: state.masked,
        hosts: state.hosts.clone(),
        placements: state.placements.clone(),
        project: label.project.clone(),
        ask: state.ask,
        conflict: vault.get(label).is_some_and(Secret::is_in_conflict),
        shared: label.project.as_ref().is_some_and(|project| vault.is_shared(project)),
        personal: vault.is_overridden(label),
    }
}

fn describe(before: Option<&State>, revision: &Revision) -> &'static str {
    match (revision.mask, before, &revision.state) {
        (Some(true), ..) => "masked",
        (Some(false), ..) => "unmasked",
        (None, _, None) => "removed",
        (None, None, Some(_)) => "set",
        (None, Some(before), Some(after)) if before.value != after.value => "changed",
        (None, Some(_), Some(_)) => "settings",
    }
}

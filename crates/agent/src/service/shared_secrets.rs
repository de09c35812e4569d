//! The vault's side of shared projects, and personal overrides.

use std::sync::atomic::Ordering;

use tacita_audit::Event;
use tacita_store::SpaceId;
use tacita_vault::{Difference, ProjectName};

use super::Session;
use super::secrets::info;
use crate::Failure;
use crate::protocol::{SetOverride, Stored};

impl Session<'_> {
    pub(crate) fn set_override(
        &self,
        SetOverride(named, edit): SetOverride,
    ) -> Result<Stored, Failure> {
        let mut views = self.service.views_mut()?;
        let (scope, mut label) = self.look_up(&views, named)?;
        label.project = label.project.or_else(|| scope.project.clone());
        for host in edit.hosts.iter().flatten() {
            crate::broker::host_rule(host.as_str())?;
        }
        let value = edit.value.as_ref();
        let change =
            value.map_or(Difference::Unchanged, |value| views.vault.compare(&label, value));
        let weak = value.is_some_and(|value| tacita_scrub::is_weak(value.expose()));
        let planned = views.vault.plan_override(&label, edit)?;
        self.commit(&mut views, planned, Event::SecretSet, None)?;
        let (label, state) = views.vault.find(&scope, &label)?;
        Ok(Stored { secret: info(&views.vault, &label, state), change, weak })
    }

    /// The space that the guests of `project` read.
    pub(crate) fn share_project(&self, project: &ProjectName) -> Result<SpaceId, Failure> {
        let mut views = self.service.views_mut()?;
        if !views.vault.has_project(project) {
            let message = format!("the project {project} has no secrets");
            return Err(Failure::usage(message, "`tacita project list` shows the projects."));
        }
        let space = views.vault.share(self.store(), project);
        self.service.generation.fetch_add(1, Ordering::Release);
        Ok(space?)
    }

    /// Returns whether the guests lacked anything.
    pub(crate) fn publish_secrets(&self) -> Result<bool, Failure> {
        Ok(self.service.views_mut()?.vault.publish(self.store())?)
    }
}

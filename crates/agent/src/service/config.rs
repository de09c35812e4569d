//! Settings, and the links from folders to projects.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use tacita_audit::{Decision, Event, Receipt};

use super::{Session, Views};
use crate::Failure;
use crate::protocol::{
    LinkProject, ListProjects, ListSettings, Place, ProjectInfo, RememberHermes, Setting,
};
use crate::settings::{self, Settings};

impl Session<'_> {
    pub(crate) fn list_projects(&self, _: ListProjects) -> Result<Vec<ProjectInfo>, Failure> {
        let views = self.service.views()?;
        let mut projects = BTreeMap::<_, (usize, Vec<PathBuf>)>::new();
        for project in views.vault.present().filter_map(|(label, _)| label.project.as_ref()) {
            projects.entry(project).or_default().0 += 1;
        }
        for (folder, project) in &views.settings.links {
            projects.entry(project).or_default().1.push(folder.clone());
        }
        let scope = self.scope(&views, &Place::Global);
        let reached =
            projects.into_iter().filter(|(project, _)| scope.reaches_project(Some(project)));
        Ok(reached
            .map(|(name, (secrets, folders))| ProjectInfo { name: name.clone(), secrets, folders })
            .collect())
    }

    pub(crate) fn link_project(
        &self,
        LinkProject(project): LinkProject,
    ) -> Result<PathBuf, Failure> {
        let mut views = self.service.views_mut()?;
        let mut settings = views.settings.clone();
        let folder = self.folder().to_owned();
        match project {
            Some(project) => drop(settings.links.insert(folder.clone(), project)),
            None if settings.links.remove(&folder).is_some() => {}
            None => {
                let message = format!("{} is not itself linked to a project", folder.display());
                return Err(Failure::usage(
                    message,
                    "`tacita project list` shows the linked folders.",
                ));
            }
        }
        self.adopt(&mut views, settings, "project link")?;
        Ok(folder)
    }

    pub(crate) fn remember_hermes(
        &self,
        RememberHermes(path): RememberHermes,
    ) -> Result<(), Failure> {
        let mut views = self.service.views_mut()?;
        let mut settings = views.settings.clone();
        if settings.hermes_homes.insert(path) {
            self.adopt(&mut views, settings, "hermes install")?;
        }
        Ok(())
    }

    pub(crate) fn list_settings(&self, _: ListSettings) -> Result<Vec<Setting>, Failure> {
        let settings = &self.service.views()?.settings;
        let holders = [(None, &settings.shared)]
            .into_iter()
            .chain(settings.agents.iter().map(|(agent, own)| (Some(agent), own)));
        let rows = holders.flat_map(|(agent, choices)| {
            choices.iter().map(move |(key, words)| Setting {
                agent: agent.cloned(),
                key: *key,
                values: Some(words.clone()),
            })
        });
        Ok(rows.collect())
    }

    pub(crate) fn change_setting(
        &self,
        Setting { agent, key, mut values }: Setting,
    ) -> Result<(), Failure> {
        if let Some(words) = &mut values {
            crate::drive::settings::prepare(key, words, agent.as_ref(), self.folder())?;
        }
        let mut views = self.service.views_mut()?;
        let mut settings = views.settings.clone();
        let choices = match agent {
            None => &mut settings.shared,
            Some(agent) if key.is_per_agent() => settings.agents.entry(agent).or_default(),
            Some(_) => {
                return Err(Failure::usage(
                    format!("{} holds for the whole home", key.name()),
                    "Leave out `--for`.",
                ));
            }
        };
        match values {
            Some(words) => {
                key.check(&words)?;
                choices.insert(key, words)
            }
            None => choices.remove(&key),
        };
        self.adopt(&mut views, settings, key.name())
    }

    /// Checks, receipts and saves new settings, and only then puts them to use.
    pub(super) fn adopt(
        &self,
        views: &mut Views,
        mut settings: Settings,
        what: &str,
    ) -> Result<(), Failure> {
        let detector = settings::detector(&settings.detector_config()?)?;
        let rule = Some(what.to_owned());
        self.record(Receipt {
            rule,
            decision: Some(Decision::Allowed),
            ..Receipt::new(Event::SettingChanged)
        })?;
        settings.save(self.store())?;
        (views.settings, views.detector) = (settings, Arc::new(detector));
        Ok(())
    }
}

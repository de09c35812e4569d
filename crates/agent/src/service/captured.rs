//! What the owner does with captured values.

use std::collections::HashSet;

use tacita_audit::Event;
use tacita_scrub::{Form, Placeholder};
use tacita_vault::{Difference, Edit, Value};

use super::{Session, Views};
use crate::Failure;
use crate::protocol::{CapturedInfo, ListCaptured, Named, SettleCaptured};

impl Session<'_> {
    pub(crate) fn list_captured(&self, _: ListCaptured) -> Result<Vec<CapturedInfo>, Failure> {
        let views = self.service.views()?;
        let visible = views
            .captures
            .iter()
            .filter(|(keeper, _)| self.agent().is_none() || *keeper == self.keeper());
        let values = views.vault.masked_values().filter(|_| self.agent().is_none());
        let stored: HashSet<_> = values.map(|(_, value)| value.expose()).collect();
        let infos = visible.flat_map(|(keeper, captures)| {
            captures.iter().map(|(label, capture)| CapturedInfo {
                name: label.to_owned(),
                placeholder: Placeholder::new(label, Form::Plain).to_string(),
                kind: capture.kind.clone(),
                agent: keeper.parse().ok(),
                time: capture.time,
                stored: stored.contains(capture.value.expose()),
            })
        });
        Ok(infos.collect())
    }

    pub(crate) fn settle_captured(&self, request: SettleCaptured) -> Result<usize, Failure> {
        let mut views = self.service.views_mut()?;
        match request {
            // The capture stays, so that its placeholder still resolves in conversations that hold it.
            SettleCaptured::Name(label, named) => {
                self.name_captured(&mut views, &label, named).map(|()| 1)
            }
            SettleCaptured::DropAll => self.forget(&mut views, |_| true),
            SettleCaptured::Drop(labels) => {
                values_of(&views, &labels)?;
                self.forget(&mut views, |label| labels.iter().any(|chosen| chosen == label))
            }
            SettleCaptured::Allow(labels) => {
                let mut settings = views.settings.clone();
                settings.allowed_values.extend(values_of(&views, &labels)?);
                self.adopt(&mut views, settings, "allowed values")?;
                self.forget(&mut views, |label| labels.iter().any(|chosen| chosen == label))
            }
        }
    }

    fn name_captured(
        &self,
        views: &mut Views,
        captured: &str,
        named: Named,
    ) -> Result<(), Failure> {
        let value = value_of(views, captured)?;
        let (scope, mut label) = self.look_up(views, named)?;
        label.project = label.project.or(scope.project);
        if views.vault.compare(&label, &value) == Difference::Changed {
            let next_step =
                format!("Choose another name, or first run `tacita secret rm {label}`.");
            return Err(Failure::usage(format!("{label} already holds another value"), next_step));
        }
        let planned =
            views.vault.plan_edit(&label, Edit { value: Some(value), ..Edit::default() })?;
        self.commit(views, planned, Event::SecretSet, None)
    }

    fn forget(&self, views: &mut Views, chosen: impl Fn(&str) -> bool) -> Result<usize, Failure> {
        let mut count = 0;
        for (keeper, captures) in &mut views.captures {
            let labels: Vec<_> = captures
                .iter()
                .map(|(label, _)| label)
                .filter(|label| chosen(label))
                .map(str::to_owned)
                .collect();
            count += labels.len();
            captures.forget(self.store(), keeper, labels)?;
        }
        Ok(count)
    }
}

fn values_of(views: &Views, labels: &[String]) -> Result<Vec<Value>, Failure> {
    labels.iter().map(|label| value_of(views, label)).collect()
}

fn value_of(views: &Views, label: &str) -> Result<Value, Failure> {
    let capture = views.captures.values().find_map(|captures| captures.get(label));
    let unknown = || {
        Failure::usage(
            format!("no captured value is named {label}"),
            "`tacita captured list` shows the names.",
        )
    };
    capture.map(|capture| capture.value.clone()).ok_or_else(unknown)
}

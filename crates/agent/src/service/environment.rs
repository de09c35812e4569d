//! Turning names and placeholders into values, for the caller alone.

use std::collections::BTreeMap;

use tacita_audit::{Decision, Event, Receipt};
use tacita_boundary::Variables;
use tacita_scrub::{Form, Placeholder};
use tacita_vault::{Label, Scope, Value, VaultError};
use zeroize::Zeroizing;

use super::{Session, Views};
use crate::Failure;
use crate::protocol::{Environment, FinishCommand, GetEnvironment, Place, Provision};

/// The value behind a placeholder.
pub(crate) struct Resolved {
    /// The secret's full label, which the placeholder may have shortened.
    pub(crate) label: String,
    /// In the placeholder's form; plain for `|file`.
    pub(crate) value: Value,
    /// Whether each program needs approval to get it.
    pub(crate) ask: bool,
}

impl Session<'_> {
    /// Honours the folder's link, the agent's projects and its captured values.
    pub(crate) fn resolve(&self, placeholder: &Placeholder) -> Result<Resolved, Failure> {
        let views = self.service.views()?;
        self.resolve_in(&views, &self.scope(&views, &Place::Here), placeholder)
    }

    fn resolve_in(
        &self,
        views: &Views,
        scope: &Scope,
        placeholder: &Placeholder,
    ) -> Result<Resolved, Failure> {
        let mut resolved = self.value_of(views, scope, &placeholder.label().parse()?)?;
        if self.is_wrapped() {
            return Ok(Resolved {
                value: super::stand_ins::as_text(placeholder),
                ask: false,
                ..resolved
            });
        }
        if !matches!(placeholder.form(), Form::Plain | Form::File) {
            let encoded = placeholder.form().encode(resolved.value.expose()).ok_or_else(|| {
                let whole = Placeholder::new(placeholder.label(), Form::Plain);
                let message =
                    format!("{placeholder} does not say which bytes of the secret it stands for");
                Failure::usage(message, format!("Use {whole}, and let the command convert it."))
            })?;
            resolved.value = encoded.into();
        }
        Ok(resolved)
    }

    fn value_of(
        &self,
        views: &Views,
        scope: &Scope,
        label: &Label,
    ) -> Result<Resolved, VaultError> {
        match views.vault.find(scope, label) {
            Ok((label, state)) => Ok(Resolved {
                label: label.to_string(),
                value: state.value.clone(),
                ask: state.ask,
            }),
            Err(unknown) => {
                let label = label.to_string();
                let capture = views
                    .captures
                    .get(self.keeper())
                    .and_then(|captures| captures.get(&label))
                    .ok_or(unknown)?;
                Ok(Resolved { label, value: capture.value.clone(), ask: false })
            }
        }
    }

    pub(crate) fn environment(&self, request: GetEnvironment) -> Result<Provision, Failure> {
        if self.is_wrapped() {
            return self.stand_in_environment(&request).map(Provision::Granted);
        }
        let views = self.service.views()?;
        let scope = self.scope(&views, &request.place);
        let allowed = views.settings.of(self.agent()).unattended_programs;
        let is_allowed = |program: &Option<String>| {
            program.as_ref().is_some_and(|program| allowed.contains(program))
        };
        let unattended = !request.programs.is_empty() && request.programs.iter().all(is_allowed);

        let mut environment = Environment::default();
        let mut asks = BTreeMap::new();
        for text in &request.placeholders {
            let (_, placeholder) =
                Placeholder::find_all(text.as_bytes()).next().ok_or(VaultError::BadName)?;
            let Resolved { label, value, ask } = self.resolve_in(&views, &scope, &placeholder)?;
            environment.resolved.push(value);
            asks.insert(label, ask);
        }
        for name in request.only.iter().flatten() {
            let wanted: Label = name.parse()?;
            let Resolved { label, value, ask } = self.value_of(&views, &scope, &wanted)?;
            environment.variables.push((wanted.name, value));
            asks.insert(label, ask);
        }
        if request.only.is_none() {
            let mut joined = Variables::default();
            for (label, state) in views.vault.variables(&scope) {
                if state.ask && !unattended {
                    environment.withheld.push(label.clone());
                } else if !(request.joined && joined.add(label.name.as_str(), state.value.expose()))
                {
                    environment.variables.push((label.name.clone(), state.value.clone()));
                }
            }
            environment.joined = request.joined.then(|| Zeroizing::<Vec<u8>>::from(joined).into());
        }

        let guarded: Vec<String> =
            asks.iter().filter(|(_, ask)| **ask).map(|(label, _)| label.clone()).collect();
        if !guarded.is_empty() && !unattended {
            self.record(Receipt {
                decision: Some(if request.approved {
                    Decision::Allowed
                } else {
                    Decision::Requested
                }),
                programs: request.programs.into_iter().flatten().collect(),
                secrets: guarded.clone(),
                ..Receipt::new(Event::Approval)
            })?;
            if !request.approved {
                return Ok(Provision::NeedsApproval(guarded));
            }
        }
        environment.named = asks.into_keys().collect();
        Ok(Provision::Granted(environment))
    }

    pub(crate) fn finish_command(
        &self,
        FinishCommand { programs, secrets, exit }: FinishCommand,
    ) -> Result<(), Failure> {
        // A program's name comes from the command's text, where a value may have been typed by mistake.
        let scrubber = self.scrubber()?;
        let programs = programs.iter().map(|program| scrubber.scrub_text(program)).collect();
        self.record(Receipt { programs, secrets, exit: Some(exit), ..Receipt::new(Event::Command) })
    }
}

//! Secrets and captured values. Values come in, and nothing here gives one back.

use std::cell::RefMut;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde_json::{Value as Json, json};
use tacita_audit::{Decision, Event, Receipt};
use tacita_scrub::{Form, Placeholder, Scrubber};
use tacita_vault::{Captures, Change, Difference, Edit, Label, Secret, State, Value, Vault};

use crate::Member;
use crate::failure::{Failure, Result};

/// What the spaces of values fold into.
pub(crate) struct Values {
    pub(crate) vault: Vault,
    /// By the agent that each was captured for.
    captures: BTreeMap<String, Captures>,
}

impl Member {
    pub(crate) fn list_secrets(&self) -> Result<Vec<Json>> {
        let (uses, values) = (self.audit()?.digest()?.last_used, self.values()?);
        let describe = |(label, state): (&Label, &State)| {
            json!({
                "name": label.name,
                "project": label.project,
                "placeholder": label.placeholder().to_string(),
                "masked": state.masked,
                "hosts": state.hosts,
                "ask": state.ask,
                "conflict": values.vault.get(label).is_some_and(Secret::is_in_conflict),
                "last_used": uses.get(&label.to_string()),
            })
        };
        Ok(values.vault.present().map(describe).collect())
    }

    /// A page that could add a host to a value that it does not know could have it sent there.
    pub(crate) fn set_secret(
        &self,
        label: String,
        value: Option<String>,
        hosts: Vec<String>,
    ) -> Result<()> {
        let label: Label = label.trim().parse()?;
        let hosts = hosts.iter().map(|host| host.trim().parse()).collect::<Result<Vec<_>, _>>()?;
        let values = self.values()?;
        if value.is_none() {
            let (_, stored) = values.vault.find(&Default::default(), &label)?;
            if !hosts.iter().all(|host| stored.hosts.contains(host)) {
                let message = "a page can add a host only together with the value";
                return Err(Failure::denied(message, "Enter the value again."));
            }
        }
        let value = value.map(|text| Value::from(text.into_bytes()));
        let edit = Edit { value, hosts: Some(hosts), ..Edit::default() };
        let change = values.vault.plan_edit(&label, edit)?;
        self.commit(values, change, Event::SecretSet)
    }

    pub(crate) fn remove_secret(&self, label: String) -> Result<()> {
        let values = self.values()?;
        let change = values.vault.plan_removal(&label.parse()?)?;
        self.commit(values, change, Event::SecretRemoved)
    }

    pub(crate) fn list_captured(&self) -> Result<Vec<Json>> {
        let (values, mut listed) = (self.values()?, Vec::new());
        let stored: HashSet<_> = values.vault.masked_values().map(|(_, it)| it.expose()).collect();
        for (keeper, captures) in &values.captures {
            let unnamed = captures.iter().filter(|(_, it)| !stored.contains(it.value.expose()));
            listed.extend(unnamed.map(|(name, capture)| {
                json!({
                    "name": name,
                    "placeholder": Placeholder::new(name, Form::Plain).to_string(),
                    "kind": capture.kind,
                    "agent": (keeper != crate::member::OWNER).then_some(keeper),
                    "time": capture.time,
                })
            }));
        }
        Ok(listed)
    }

    /// The capture stays, so that its placeholder still resolves in conversations that hold it.
    pub(crate) fn name_captured(&self, captured: String, label: String) -> Result<()> {
        let (label, values): (Label, _) = (label.trim().parse()?, self.values()?);
        let value = (values.captures.values().find_map(|captures| captures.get(&captured)))
            .map(|capture| capture.value.clone())
            .ok_or_else(|| Failure::usage("that captured value is gone", "Reload the list."))?;
        if values.vault.compare(&label, &value) == Difference::Changed {
            let message = format!("{label} already holds another value");
            return Err(Failure::usage(message, "Choose another name."));
        }
        let edit = Edit { value: Some(value), ..Edit::default() };
        let change = values.vault.plan_edit(&label, edit)?;
        self.commit(values, change, Event::SecretSet)
    }

    pub(crate) fn drop_captured(&self, captured: String) -> Result<()> {
        for (keeper, captures) in &mut self.values()?.captures {
            if captures.get(&captured).is_some() {
                captures.forget(&self.store, keeper, vec![captured.clone()])?;
            }
        }
        self.deliver()
    }

    /// Masks the stored values.
    pub(crate) fn masks(&self) -> Result<Scrubber> {
        let values = self.values()?;
        let captured = values.captures.values().map(Captures::masks);
        Ok(Scrubber::new([values.vault.masks()].into_iter().chain(captured).cloned().collect()))
    }

    /// Masks the stored values, and whatever else looks like a secret.
    pub(crate) fn scrubber(&self) -> Result<Scrubber> {
        let key = self.store.space_key(self.store.first_space()?, "placeholder hash")?;
        Ok(self.masks()?.detecting(Arc::clone(&self.detector), *key))
    }

    pub(crate) fn values(&self) -> Result<RefMut<'_, Values>> {
        let mut values = self.values.borrow_mut();
        if values.is_none() {
            let (vault, captures) = (Vault::load(&self.store)?, Captures::load_all(&self.store)?);
            *values = Some(Values { vault, captures });
        }
        Ok(RefMut::map(values, |values| values.as_mut().expect("they were just loaded")))
    }

    fn commit(&self, mut values: RefMut<'_, Values>, change: Change, event: Event) -> Result<()> {
        let secrets = Vec::from_iter(change.labels().map(Label::to_string));
        if !secrets.is_empty() {
            let decision = Some(Decision::Allowed);
            self.audit()?.record(Receipt { secrets, decision, ..Receipt::new(event) })?;
            values.vault.commit(&self.store, change)?;
        }
        drop(values);
        self.deliver()
    }
}

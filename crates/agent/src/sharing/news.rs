//! Telling the owner what others have done to a shared project.

use std::collections::BTreeMap;

use tacita_audit::{Event, Receipt};
use tacita_vault::{Label, State};

use crate::Failure;
use crate::lock::locked;
use crate::service::Session;

/// How many sentences wait for the owner. The receipts have them all.
const MOST_KEPT: usize = 20;

type States = BTreeMap<Label, State>;

impl Session<'_> {
    /// Receipts how shared secrets changed by a sync, and keeps a sentence on each for the next one that the owner runs.
    pub(crate) fn note_shared_changes(
        &self,
        before: &States,
        after: &States,
    ) -> Result<(), Failure> {
        let gone = before.keys().filter(|label| !after.contains_key(label));
        let mut changes = BTreeMap::<_, Vec<_>>::new();
        for label in after.keys().chain(gone) {
            for change in describe(before.get(label), after.get(label)) {
                changes.entry(change).or_default().push(label.to_string());
            }
        }
        for (change, secrets) in changes {
            let mut news = locked(&self.received().news);
            news.push(format!("Shared secrets, {change}: {}.", secrets.join(", ")));
            let excess = news.len().saturating_sub(MOST_KEPT);
            news.drain(..excess);
            drop(news);
            let rule = Some(format!("shared, {change}"));
            self.record(Receipt { secrets, rule, ..Receipt::new(Event::SettingChanged) })?;
        }
        Ok(())
    }

    pub(crate) fn take_shared_news(&self) -> Vec<String> {
        std::mem::take(&mut locked(&self.received().news))
    }
}

fn describe(before: Option<&State>, after: Option<&State>) -> Vec<String> {
    let Some(after) = after else { return vec!["gone".to_owned()] };
    let value = match before {
        None => Some("new".to_owned()),
        Some(before) => (before.value != after.value).then(|| "changed".to_owned()),
    };
    let binding = |state: &State| (state.hosts.clone(), state.placements.clone());
    let hosts = (before.map(binding).unwrap_or_default() != binding(after)).then(|| {
        let hosts = Vec::from_iter(after.hosts.iter().map(|host| host.as_str()));
        format!(
            "now bound to {}",
            if hosts.is_empty() { "no host".to_owned() } else { hosts.join(" and ") }
        )
    });
    let ask = before
        .is_some_and(|it| it.ask && !after.ask)
        .then(|| "now used without approval".to_owned());
    [value, hosts, ask].into_iter().flatten().collect()
}

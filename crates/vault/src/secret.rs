//! One secret, as the list of its revisions.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_store::Version;

use crate::{Host, Placement, Value};

/// Everything that a name has stood for.
#[derive(Debug, Default)]
pub struct Secret {
    revisions: Vec<Revision>,
    newest: Option<Version>,
}

/// The body of one `secret` record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Revision {
    /// When it was made, by the writer's clock. Shown, and never used to order anything.
    pub time: Timestamp,
    /// The agent that made it, if the owner did not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// `None` once the secret is removed.
    pub state: Option<State>,
    /// The owner's ruling on whether this value and all before it are masked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mask: Option<bool>,
}

/// A value and how it may be used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// The value itself.
    pub value: Value,
    /// False for a plain setting, which is injected and left alone in output.
    pub masked: bool,
    /// The hosts that it belongs to.
    pub hosts: Vec<Host>,
    /// How the broker may use it there. With none, it goes into headers alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub placements: Vec<Placement>,
    /// Whether each program needs approval to get it.
    pub ask: bool,
    /// Where it came from, unless it was typed.
    pub source: Option<Source>,
}

/// Where a value came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// An imported file, which may still hold it.
    File(PathBuf),
    /// A shell command that prints the current value.
    Command(String),
    /// A 1Password `op://` reference.
    Reference(String),
}

impl Secret {
    /// The present state; `None` once removed.
    pub fn current(&self) -> Option<&State> {
        self.revisions.last()?.state.as_ref()
    }

    /// Oldest first.
    pub fn revisions(&self) -> &[Revision] {
        &self.revisions
    }

    /// The values that are masked and no longer current, newest first.
    pub fn former_values(&self) -> impl Iterator<Item = &Value> {
        let current = self.current().map(|state| &state.value);
        let mut ruling = None;
        let mut previous = None;
        self.revisions.iter().rev().filter_map(move |revision| {
            ruling = ruling.or(revision.mask);
            let state = revision.state.as_ref()?;
            let repeated = previous.replace(&state.value) == Some(&state.value);
            (ruling.unwrap_or(state.masked) && !repeated && current != Some(&state.value))
                .then_some(&state.value)
        })
    }

    /// Whether the owner's last ruling was to mask it. Only that ruling passes on to new values.
    pub(crate) fn always_masked(&self) -> bool {
        self.revisions.iter().rev().find_map(|revision| revision.mask) == Some(true)
    }

    /// The bytes that `revision` adds to what the vault holds.
    pub(crate) fn growth(&self, revision: &Revision) -> usize {
        match (&revision.state, self.current()) {
            (Some(new), Some(old)) if new.value == old.value => 0,
            (Some(new), _) => new.value.expose().len(),
            (None, _) => 0,
        }
    }

    pub(crate) fn newest(&self) -> Option<Version> {
        self.newest
    }

    pub(crate) fn push(&mut self, version: Version, revision: Revision) {
        self.newest = Some(version);
        self.revisions.push(revision);
    }
}

//! One secret, as its revisions and which replaces which.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_store::Version;

use crate::history::{History, Step};
use crate::import::is_plain_setting;
use crate::{Host, Placement, Value};

/// Everything that a name has stood for.
#[derive(Debug, Default)]
pub struct Secret {
    revisions: Vec<Revision>,
    /// For each revision, the earlier ones that it replaces.
    parents: Vec<Vec<usize>>,
    /// The revisions that none replaces. The last is the one in use.
    heads: Vec<(usize, Version)>,
    /// The revisions that lie in a space which guests read.
    shared: BTreeMap<usize, Version>,
}

/// A revision, with what its record's place says of it.
pub(crate) struct Filed {
    pub(crate) revision: Revision,
    pub(crate) by_admin: bool,
    pub(crate) is_shared: bool,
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
    /// In a shared space, the versions that it supersedes. A guest has no right to replace another's record, which
    /// would let it erase one too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) follows: Vec<String>,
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
    /// Of revisions that were made at once, the one in use is the one that protects most: a value
    /// over a removal, masked over plain, one that asks over one that does not. Then the longer
    /// history wins, and then the hash. So all devices agree, and no clock has a say.
    pub(crate) fn fold(name: &str, mut history: History<Filed>) -> Self {
        // A device may change a secret before it hears of the guests' copy.
        history.follow_copies(|it| it.is_shared && it.by_admin, |it| !it.is_shared);
        let protection =
            |it: &Filed| it.revision.state.as_ref().map(|state| (state.masked, state.ask));
        let steps = history.ordered(protection);
        let ruling = steps.iter().rev().find(|step| step.body.by_admin);
        let ruling = ruling.and_then(|step| step.body.revision.state.clone());
        let mut secret = Self::default();
        for (index, Step { version, parents, is_head, body }) in steps.into_iter().enumerate() {
            let Filed { mut revision, by_admin, is_shared } = body;
            if !by_admin {
                revision.obey(name, ruling.as_ref());
            } else if is_shared && let Some(state) = &mut revision.state {
                // The guests' copy of a value lacks its source.
                let originals =
                    parents.iter().filter_map(|it| secret.revisions[*it].state.as_ref());
                state.source =
                    originals.filter(|it| it.value == state.value).find_map(|it| it.source.clone());
            }
            secret.heads.extend(is_head.then_some((index, version)));
            secret.shared.extend(is_shared.then_some((index, version)));
            secret.parents.push(parents);
            secret.revisions.push(revision);
        }
        secret
    }

    /// The present state; `None` once removed.
    pub fn current(&self) -> Option<&State> {
        self.revisions.last()?.state.as_ref()
    }

    /// Each after those that it replaces. The last is the one in use.
    pub fn revisions(&self) -> &[Revision] {
        &self.revisions
    }

    /// Whether devices changed it in different ways at once, and nothing has replaced those since.
    pub fn is_in_conflict(&self) -> bool {
        self.heads.iter().any(|(index, _)| match (&self.revisions[*index].state, self.current()) {
            (Some(rival), Some(current)) => !rival.works_like(current),
            (rival, current) => rival.is_some() != current.is_some(),
        })
    }

    /// Whether the revision at `index` is one of those in conflict.
    pub fn is_rival(&self, index: usize) -> bool {
        self.heads.iter().any(|(head, _)| *head == index) && self.is_in_conflict()
    }

    /// The revision that was in use where the one at `index` was made.
    pub fn before(&self, index: usize) -> Option<&Revision> {
        self.parents.get(index)?.last().map(|parent| &self.revisions[*parent])
    }

    /// The values that are masked and not in use: each once, newest first.
    pub fn former_values(&self) -> impl Iterator<Item = &Value> {
        let current = self.current().map(|state| &state.value);
        // A ruling covers what its maker had seen. Where two meet, masking wins.
        let mut rulings = vec![None; self.revisions.len()];
        let mut seen = BTreeSet::new();
        self.revisions.iter().enumerate().rev().filter_map(move |(index, revision)| {
            let ruling = rulings[index].or(revision.mask);
            for parent in &self.parents[index] {
                rulings[*parent] = rulings[*parent].max(ruling);
            }
            let state = revision.state.as_ref().filter(|state| ruling.unwrap_or(state.masked))?;
            let value = &state.value;
            (current != Some(value) && seen.insert(value.expose())).then_some(value)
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

    /// The bytes of all its values.
    pub(crate) fn bytes(&self) -> usize {
        let value = |index: usize| self.revisions[index].state.as_ref().map(|state| &state.value);
        (0..self.revisions.len())
            .filter(|index| *index == 0 || value(index - 1) != value(*index))
            .filter_map(value)
            .map(|value| value.expose().len())
            .sum()
    }

    /// Whether the revision at `index` only hands an earlier one to the guests.
    pub fn is_copy_for_guests(&self, index: usize) -> bool {
        let is_original = |parent: &usize| !self.shared.contains_key(parent);
        self.shared.contains_key(&index) && self.parents[index].iter().any(is_original)
    }

    /// Whether guests have seen a masked value of it.
    pub(crate) fn was_disclosed(&self) -> bool {
        let is_masked = |revision: &Revision| revision.state.as_ref().is_some_and(|it| it.masked);
        self.shared.keys().any(|index| is_masked(&self.revisions[*index]))
    }

    /// The heads that guests lack, each with what a copy must replace: itself, and the last that guests have of its
    /// history. A removal of what they never had would only tell them its name.
    pub(crate) fn unpublished(&self) -> impl Iterator<Item = (&Revision, Vec<Version>)> {
        let heads = self.heads.iter().filter(|(index, _)| !self.shared.contains_key(index));
        heads.filter_map(|&(head, version)| {
            let (mut replaces, mut waiting, mut seen) =
                (vec![version], vec![head], BTreeSet::new());
            while let Some(index) = waiting.pop() {
                match self.shared.get(&index) {
                    _ if !seen.insert(index) => {}
                    Some(shared) => replaces.push(*shared),
                    None => waiting.extend(&self.parents[index]),
                }
            }
            let revision = &self.revisions[head];
            (revision.state.is_some() || replaces.len() > 1).then_some((revision, replaces))
        })
    }

    /// The earlier revisions that the one at `index` replaces.
    pub(crate) fn parents(&self, index: usize) -> &[usize] {
        &self.parents[index]
    }

    /// What the next revision replaces.
    pub(crate) fn heads(&self) -> Vec<Version> {
        self.heads.iter().map(|(_, version)| *version).collect()
    }

    pub(crate) fn push(&mut self, version: Version, revision: Revision) {
        let replaced = std::mem::replace(&mut self.heads, vec![(self.revisions.len(), version)]);
        self.parents.push(replaced.into_iter().map(|(index, _)| index).collect());
        self.revisions.push(revision);
    }
}

impl Revision {
    /// Whoever is not one of the owner's devices chooses a value and no more. The rest is as the last revision of such a
    /// device has it, whichever revisions this one claims to follow.
    fn obey(&mut self, name: &str, ruling: Option<&State>) {
        self.mask = None;
        let Some(state) = &mut self.state else { return };
        state.masked |= ruling.is_some_and(|it| it.masked && it.value == state.value)
            || !is_plain_setting(name, state.value.expose());
        (state.hosts, state.placements, state.ask) =
            ruling.map(|it| (it.hosts.clone(), it.placements.clone(), it.ask)).unwrap_or_default();
        state.source = None;
    }
}

impl State {
    /// Two devices that import one file differ only in where they found it.
    fn works_like(&self, other: &Self) -> bool {
        let Self { value, masked, hosts, placements, ask, source: _ } = self;
        (value, masked, hosts, placements, ask)
            == (&other.value, &other.masked, &other.hosts, &other.placements, &other.ask)
    }
}

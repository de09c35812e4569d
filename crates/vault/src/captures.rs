//! Values that were detected on one agent's path, kept so that their placeholders resolve.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_scrub::{IsTaken, Values};
use tacita_store::{Record, Rights, SpaceId, SpaceKind, Store, Version};

use crate::history::History;
use crate::{Value, VaultError, record};

const KIND: &str = "capture";
/// Ends the name of the space in which a device keeps the values of an agent that has an enrolled namesake.
const ON_DEVICES: &str = "/local";

/// One agent's captured values, by the label of their placeholder.
///
/// Whoever can put text before the agent can add to these, so they are bounded, and only random ones are masked
/// away from the context in which they were found.
#[derive(Default)]
pub struct Captures {
    /// Two devices may each have kept a value under one label. The first resolves; all are masked.
    by_label: Arc<BTreeMap<String, Vec<(Version, Capture)>>>,
    compiled: OnceLock<Arc<Values>>,
}

/// The body of a `capture` record. A dropped value's body is `null`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Capture {
    /// When it was first seen.
    pub time: Timestamp,
    /// The rule that found it.
    pub kind: String,
    /// The value, decoded.
    pub value: Value,
    /// Whether it is random enough to be masked wherever it appears.
    pub strong: bool,
}

impl Captures {
    /// The most values that one agent keeps. Further ones are masked, but their placeholders do not resolve.
    pub const MAX: usize = 1_000;
    /// The largest value that is kept, in bytes.
    pub const MAX_VALUE: usize = 16 << 10;

    /// Every agent's captures, by the name under which they were kept.
    pub fn load_all(store: &Store) -> Result<BTreeMap<String, Self>, VaultError> {
        let mut agents = BTreeMap::<String, BTreeMap<String, History<Option<Capture>>>>::new();
        for space in store.spaces(SpaceKind::Captured) {
            let agent = space.name.strip_suffix(ON_DEVICES).unwrap_or(&space.name);
            let histories = agents.entry(agent.to_owned()).or_default();
            store.read(space.id, |stored| {
                if !Self::heeds(&stored) {
                    return Ok(());
                }
                let capture = record::decode(&stored, KIND)?;
                histories.entry(stored.id).or_default().add(
                    stored.version,
                    stored.replaces,
                    capture,
                );
                Ok::<_, VaultError>(())
            })?;
        }
        Ok(agents.into_iter().map(|(agent, histories)| (agent, Self::fold(histories))).collect())
    }

    /// False for what an agent's machine wrote amiss, which must not keep the owner's from scrubbing.
    pub fn heeds(stored: &Record) -> bool {
        let fits = |capture: Capture| capture.value.expose().len() <= Self::MAX_VALUE;
        let is_sound = || {
            stored.id.bytes().all(|byte| byte.is_ascii_graphic())
                && record::decode::<Option<Capture>>(stored, KIND)
                    .is_ok_and(|it| it.is_none_or(fits))
        };
        stored.by_admin || is_sound()
    }

    /// A drop takes away what its device had seen, so a value captured elsewhere meanwhile stays.
    fn fold(histories: BTreeMap<String, History<Option<Capture>>>) -> Self {
        let by_label = histories.into_iter().filter_map(|(label, history)| {
            let heads = history.ordered(|_| ()).into_iter().filter(|step| step.is_head);
            let kept: Vec<_> = heads.filter_map(|step| Some((step.version, step.body?))).collect();
            (!kept.is_empty()).then_some((label, kept))
        });
        Self { by_label: Arc::new(by_label.collect()), compiled: OnceLock::new() }
    }

    /// Keeps those of `found` that are new, as far as there is room.
    pub fn keep(
        &mut self,
        store: &Store,
        agent: &str,
        found: impl IntoIterator<Item = (String, Capture)>,
    ) -> Result<(), VaultError> {
        let room = Self::MAX.saturating_sub(self.count());
        let new = found
            .into_iter()
            .filter(|(label, capture)| {
                self.get(label).is_none() && capture.value.expose().len() <= Self::MAX_VALUE
            })
            .take(room)
            .map(|(label, capture)| (label, Some(capture)))
            .collect();
        self.commit(store, || private_space(store, agent), new)
    }

    /// Stops resolving and masking these values.
    pub fn forget(
        &mut self,
        store: &Store,
        agent: &str,
        labels: Vec<String>,
    ) -> Result<(), VaultError> {
        let drops = labels.into_iter().map(|label| (label, None)).collect();
        self.commit(store, || Ok(store.space(SpaceKind::Captured, agent)?), drops)
    }

    fn commit(
        &mut self,
        store: &Store,
        space: impl FnOnce() -> Result<SpaceId, VaultError>,
        changes: Vec<(String, Option<Capture>)>,
    ) -> Result<(), VaultError> {
        if changes.is_empty() {
            return Ok(());
        }
        let records = changes.iter().map(|(label, capture)| {
            record::encode(
                KIND,
                label,
                self.by_label
                    .get(label)
                    .into_iter()
                    .flatten()
                    .map(|(version, _)| *version)
                    .collect(),
                capture,
            )
        });
        let records = records.collect::<Result<_, _>>()?;
        let versions = store.append(space()?, records)?;
        for ((label, capture), version) in changes.into_iter().zip(versions) {
            self.apply(label, version, capture);
        }
        Ok(())
    }

    fn apply(&mut self, label: String, version: Version, capture: Option<Capture>) {
        let by_label = Arc::make_mut(&mut self.by_label);
        match capture {
            Some(capture) => by_label.insert(label, vec![(version, capture)]),
            None => by_label.remove(&label),
        };
        self.compiled = OnceLock::new();
    }

    /// The value behind a label.
    pub fn get(&self, label: &str) -> Option<&Capture> {
        self.by_label.get(label)?.first().map(|(_, capture)| capture)
    }

    /// Each label with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Capture)> {
        self.by_label.keys().filter_map(|label| Some((label.as_str(), self.get(label)?)))
    }

    /// How many values are kept.
    pub fn count(&self) -> usize {
        self.by_label.len()
    }

    /// Tells a scrubber which labels stand for other values now, so that it lengthens a colliding hash.
    pub fn taken(&self) -> Arc<IsTaken> {
        let by_label = Arc::clone(&self.by_label);
        Arc::new(move |label, value| {
            let kept = by_label.get(label).and_then(|kept| kept.first());
            kept.is_some_and(|(_, capture)| capture.value.expose() != value)
        })
    }

    /// The values to mask wherever they appear.
    pub fn masks(&self) -> &Arc<Values> {
        self.compiled.get_or_init(|| {
            let strong = (self.by_label.iter())
                .flat_map(|(label, kept)| {
                    kept.iter().map(move |(_, capture)| (label.as_str(), capture))
                })
                .filter(|(_, capture)| capture.strong);
            Arc::new(Values::compile(
                strong.map(|(label, capture)| (label, capture.value.expose())),
            ))
        })
    }
}

/// Where this home keeps what it finds for `agent`. What a device finds is never for another machine of that name.
fn private_space(store: &Store, agent: &str) -> Result<SpaceId, VaultError> {
    let space = store.space(SpaceKind::Captured, agent)?;
    match store.is_admin() && !store.outsiders(Rights::READ, space).is_empty() {
        true => Ok(store.space(SpaceKind::Captured, &format!("{agent}{ON_DEVICES}"))?),
        false => Ok(space),
    }
}

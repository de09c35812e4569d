//! What this device remembers of a remote, in notes. It is what makes a rollback show.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tacita_store::{LogId, Store};

use crate::error::Result;
use crate::server::Pinned;
use crate::{Entry, Report, ServerStanding, State};

/// A note that there is one of for each remote.
pub(crate) trait Remembered: Default + Serialize + DeserializeOwned {
    const KEY: &'static str;

    fn load(store: &Store, remote: &str) -> Result<Self> {
        Ok(store.note(&key::<Self>(remote))?.unwrap_or_default())
    }

    fn save(&self, store: &Store, remote: &str) -> Result<()> {
        Ok(store.set_note(&key::<Self>(remote), self)?)
    }
}

fn key<T: Remembered>(remote: &str) -> String {
    format!("remote {remote} {}", T::KEY)
}

pub(crate) fn forget(store: &Store, remote: &str) -> Result<()> {
    let keys = [key::<Memory>, key::<Seen>, key::<Anchored>, key::<Option<Pinned>>];
    Ok(keys.iter().try_for_each(|key| store.remove_note(&key(remote)))?)
}

/// The small part, which `status` reads.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Memory {
    /// How far each log reached there, by its id.
    pub(crate) logs: BTreeMap<String, u64>,
    /// The sequence number of each witness, by its space.
    pub(crate) witnesses: BTreeMap<String, u64>,
    /// How many of the home's control records it held.
    pub(crate) control: usize,
    /// A digest of its listing and the home's heads when they were last in step, and what was found.
    pub(crate) settled: Option<(String, Report)>,
    /// What went wrong last, until a visit shows otherwise.
    pub(crate) failure: Option<State>,
    pub(crate) last_attempt: Option<Timestamp>,
    pub(crate) last_sync: Option<Timestamp>,
    /// The member that made that sync. A move between keystores can make this home another.
    #[serde(default)]
    pub(crate) synced_as: Option<String>,
    pub(crate) last_check: Option<Timestamp>,
    pub(crate) server: Option<ServerStanding>,
}

impl Remembered for Memory {
    const KEY: &'static str = "memory";
}

/// How far anchoring took each log. It runs beside a sync, so it has a note of its own.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Anchored(pub(crate) BTreeMap<String, u64>);

impl Remembered for Anchored {
    const KEY: &'static str = "anchored";
}

/// The objects that were there, by short hashes of their names.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Seen(HashMap<u64, Trust>);

impl Remembered for Seen {
    const KEY: &'static str = "seen";
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Trust {
    /// It was sound when it had the size and stamp with this hash.
    Sound(u64),
    /// It must be read, for the first time or again.
    #[serde(alias = "written")]
    Doubted,
}

impl Seen {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.contains_key(&short(name))
    }

    /// Whether the object has not been touched since it was found sound.
    pub(crate) fn vouches_for(&self, entry: &Entry) -> bool {
        self.0.get(&short(&entry.name)) == Some(&Trust::sound(entry))
    }

    pub(crate) fn trust(&mut self, entry: &Entry) {
        self.0.insert(short(&entry.name), Trust::sound(entry));
    }

    pub(crate) fn doubt(&mut self, name: &str) {
        self.0.insert(short(name), Trust::Doubted);
    }

    pub(crate) fn doubt_all(&mut self) {
        self.0.values_mut().for_each(|trust| *trust = Trust::Doubted);
    }

    pub(crate) fn keep_only<'a>(&mut self, names: impl Iterator<Item = &'a String>) {
        self.0 = names.filter_map(|name| self.0.remove_entry(&short(name))).collect();
    }
}

impl Trust {
    fn sound(Entry { size, stamp, .. }: &Entry) -> Self {
        Self::Sound(short(&format!("{size} {stamp}")))
    }
}

fn short(text: &str) -> u64 {
    let hash = blake3::hash(text.as_bytes());
    u64::from_be_bytes(std::array::from_fn(|index| hash.as_bytes()[index]))
}

/// The logs in which this home gave up a branch of its own. Those records are in new logs, so what
/// a remote still holds of that branch can go.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct LeftBranches(BTreeSet<String>);

impl LeftBranches {
    const KEY: &'static str = "left branches";

    pub(crate) fn load(store: &Store) -> Result<Self> {
        Ok(store.note(Self::KEY)?.unwrap_or_default())
    }

    pub(crate) fn has(&self, log: LogId) -> bool {
        self.0.contains(&log.to_string())
    }

    pub(crate) fn add(&mut self, store: &Store, log: LogId) -> Result<()> {
        self.0.insert(log.to_string());
        Ok(store.set_note(Self::KEY, self)?)
    }
}

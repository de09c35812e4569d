//! What was tried and what was acknowledged, kept apart from the devices to judge them by.

use std::collections::BTreeMap;

use tacita_store::Fingerprint;

use crate::device::{Device, Item};

#[derive(Default)]
pub(crate) struct Promises(BTreeMap<String, Promise>);

struct Promise {
    bytes: Vec<u8>,
    /// Who last wrote or removed it.
    by: Fingerprint,
    fate: Fate,
    erasers: Vec<Fingerprint>,
    /// A revoked device erased it. Who obeyed before hearing of the revocation cannot undo that.
    is_disputed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fate {
    Kept,
    Removed,
    /// The attempt failed or was cut short, or a revocation set it aside. It may count, and must then be whole.
    Open,
}

impl Promises {
    /// Returns the id for a new item with these bytes.
    pub(crate) fn begin(&mut self, by: Fingerprint, bytes: &[u8]) -> String {
        let id = format!("item {}", self.0.len());
        let (bytes, erasers) = (bytes.to_vec(), Vec::new());
        self.0.insert(
            id.clone(),
            Promise { bytes, by, fate: Fate::Open, erasers, is_disputed: false },
        );
        id
    }

    pub(crate) fn set(&mut self, id: &str, by: Fingerprint, fate: Fate) {
        let promise = self.0.get_mut(id).unwrap();
        (promise.by, promise.fate) = (by, fate);
    }

    pub(crate) fn erase(&mut self, id: &str, by: Fingerprint) {
        self.0.get_mut(id).unwrap().erasers.push(by);
    }

    /// Call it once `member` has stopped working.
    pub(crate) fn dispute_erasures(&mut self, member: Fingerprint) {
        for promise in self.0.values_mut() {
            promise.is_disputed |= promise.erasers.contains(&member);
        }
    }

    /// What every device must hold alike.
    pub(crate) fn undisputed(&self, device: &Device) -> BTreeMap<String, Item> {
        let mut items = device.items().unwrap();
        items.retain(|id, _| !self.0[id].is_disputed);
        items
    }

    /// Of what `member` did, only what its revoker has seen goes on counting.
    pub(crate) fn revoke(&mut self, member: Fingerprint, revoker: &Device) {
        let seen = revoker.items().unwrap();
        for (id, promise) in self.0.iter_mut().filter(|(_, promise)| promise.by == member) {
            if promise.fate == Fate::Removed || !seen.contains_key(id) {
                promise.fate = Fate::Open;
            }
        }
    }

    /// Checks a device that has seen everything, or else only for its own doing.
    pub(crate) fn check(&self, device: &Device, has_seen_all: bool) {
        let items = device.items().unwrap();
        assert!(items.keys().all(|id| self.0.contains_key(id)));
        let is_due = |promise: &Promise| has_seen_all || promise.by == device.name;
        for (id, promise) in self.0.iter().filter(|(_, promise)| is_due(promise)) {
            match (items.get(id), promise.fate) {
                (None, Fate::Kept) => panic!("{id} is lost"),
                (Some(_), Fate::Removed) => panic!("{id} is back"),
                (Some(item), fate) if has_seen_all || fate == Fate::Kept => {
                    let bytes = device.read(item).unwrap_or_else(|error| panic!("{id}: {error}"));
                    assert!(bytes == promise.bytes, "{id} has changed");
                }
                _ => {}
            }
        }
    }
}

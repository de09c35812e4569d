//! Several homes of one owner, and a sync with no remote between them.

use std::collections::BTreeMap;
use std::ops::Deref;

use tacita_store::{
    ControlRecord, Grant, Incoming, LogHead, NewKeystore, NewRecord, OwnerSeed, Rights, Role,
    SpaceId, SpaceKind, Store, StoreError, Version,
};

use crate::support::{Scratch, record};

pub(crate) struct Device {
    store: Store,
    pub(crate) scratch: Scratch,
}

impl Deref for Device {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.store
    }
}

impl Device {
    /// A new owner's first device, its kit, and a space.
    pub(crate) fn first() -> (Self, OwnerSeed, SpaceId) {
        let scratch = Scratch::new();
        let store = scratch.init();
        let (kit, space) = (store.owner_seed(None).unwrap(), store.space(SpaceKind::Secrets, "a"));
        (Self { store, scratch }, kit, space.unwrap())
    }

    pub(crate) fn open(scratch: Scratch) -> Self {
        Self { store: scratch.open().unwrap(), scratch }
    }

    /// A new device that has only this one's control records.
    pub(crate) fn joined(&self, kit: &OwnerSeed) -> Self {
        let scratch = Scratch::new();
        let store = Store::join(&scratch.home, NewKeystore::File, "desk", kit, self.control());
        Self { store: store.unwrap(), scratch }
    }

    /// A new device that is in step with this one.
    pub(crate) fn restored(&self, kit: &OwnerSeed) -> Self {
        let device = self.joined(kit);
        device.pull(self);
        self.pull(&device);
        device
    }

    pub(crate) fn agent(&self, space: SpaceId, rights: Rights) -> Self {
        let scratch = Scratch::new();
        let store = Store::enrol(&scratch.home, NewKeystore::File, "agent", self.owner(), |keys| {
            self.admit(&Grant::on_spaces(keys, Role::Agent, vec![space], rights))?;
            Ok(self.control())
        });
        Self { store: store.unwrap(), scratch }
    }

    pub(crate) fn control(&self) -> Vec<ControlRecord> {
        self.control_records().unwrap().into_iter().map(|(_, record)| record).collect()
    }

    /// Every log of `space`, as a remote would hold it.
    pub(crate) fn copies(&self, space: SpaceId) -> Vec<LogCopy> {
        self.sign_heads().unwrap();
        let heads = self.heads().unwrap().into_iter().filter(|head| head.space == space);
        heads
            .map(|head| {
                let mut records = Vec::new();
                self.sealed_records(head.log, 0..head.size, |bytes| {
                    records.push(bytes);
                    Ok::<_, StoreError>(())
                })
                .unwrap();
                LogCopy { head, records }
            })
            .collect()
    }

    pub(crate) fn take(&self, copies: &[LogCopy]) -> Result<u64, StoreError> {
        self.receive(copies.iter().map(|copy| copy.from(0)).collect())
    }

    pub(crate) fn pull(&self, other: &Self) {
        assert_eq!(self.accept_control(other.control()).unwrap().refused, []);
        for (_, space) in other.all_spaces() {
            if self.can_read(space.id) {
                self.take(&other.copies(space.id)).unwrap();
            }
        }
    }

    pub(crate) fn write(&self, space: SpaceId, body: &str) -> Version {
        self.append(space, vec![record(body)]).unwrap()[0]
    }

    pub(crate) fn erase(&self, space: SpaceId, versions: &[Version]) -> Result<(), StoreError> {
        self.append(space, vec![record("gone").erasing(versions.to_vec())]).map(drop)
    }

    pub(crate) fn replace(&self, space: SpaceId, old: Version) -> Result<(), StoreError> {
        self.append(space, vec![NewRecord::new("note", "id", vec![old], vec![].into())]).map(drop)
    }

    pub(crate) fn versions(&self, space: SpaceId) -> BTreeMap<Version, String> {
        let mut versions = BTreeMap::new();
        self.read(space, |record| {
            versions.insert(record.version, String::from_utf8(record.body.to_vec()).unwrap());
            Ok::<_, StoreError>(())
        })
        .unwrap();
        versions
    }

    /// The bodies that count, sorted.
    pub(crate) fn texts(&self, space: SpaceId) -> Vec<String> {
        let mut texts: Vec<_> = self.versions(space).into_values().collect();
        texts.sort();
        texts
    }

    pub(crate) fn sees_revoked(&self, other: &Self) -> bool {
        self.members().iter().any(|member| member.fingerprint == other.device() && member.revoked)
    }
}

#[derive(Clone)]
pub(crate) struct LogCopy {
    pub(crate) head: LogHead,
    pub(crate) records: Vec<Vec<u8>>,
}

impl LogCopy {
    pub(crate) fn from(&self, first: usize) -> Incoming<'_, StoreError> {
        let records = Box::new(self.records[first..].iter().cloned().map(Ok));
        Incoming { head: self.head.clone(), first: first as u64, records }
    }
}

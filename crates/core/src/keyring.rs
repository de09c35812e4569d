//! The epoch keys that one reader can reach, and the spaces that they open.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::authority::Content;
use crate::epoch::{Epoch, EpochKey};
use crate::{Authority, ControlId, OpenSpace, PrivateKeys, SpaceId};

/// One reader's keys. A space that it cannot open is simply not among them.
#[derive(Clone, Default)]
pub struct Keyring {
    keys: BTreeMap<ControlId, Arc<EpochKey>>,
    spaces: BTreeMap<SpaceId, Arc<OpenSpace>>,
}

impl Keyring {
    /// Takes in the keys that `authority` holds for `reader`, and chooses the epochs to seal under.
    ///
    /// Keys are taken from void records too: a member may have sealed under such an epoch before
    /// it heard of the revocation, and a key proves itself by its epoch's check.
    pub fn update(&mut self, authority: &Authority, reader: &PrivateKeys) {
        let fingerprint = reader.public().fingerprint();
        let mut unwrap = |epoch: &Epoch, wrapped: &[u8]| {
            if !self.keys.contains_key(&epoch.id)
                && let Ok(key) = epoch.unwrap_key(authority.owner(), reader, wrapped)
            {
                self.keys.insert(epoch.id, Arc::new(key));
            }
        };
        for (_, entry) in authority.entries() {
            match &entry.content {
                Content::Epoch(epoch) => {
                    epoch.wrap_for(fingerprint).into_iter().for_each(|wrap| unwrap(epoch, wrap));
                }
                Content::Handover(handover) if handover.reader == fingerprint => {
                    (handover.wraps.iter())
                        .filter_map(|(id, wrap)| Some((authority.epoch(*id)?, wrap)))
                        .for_each(|(epoch, wrap)| unwrap(epoch, wrap));
                }
                _ => {}
            }
        }
        self.open_parents(authority);
        self.open_spaces(authority);
    }

    /// The spaces that are open, by id.
    pub fn spaces(&self) -> impl Iterator<Item = &OpenSpace> {
        self.spaces.values().map(Arc::as_ref)
    }

    /// The space `id`, if it is open.
    pub fn space(&self, id: SpaceId) -> Option<&OpenSpace> {
        self.spaces.get(&id).map(Arc::as_ref)
    }

    pub(crate) fn key(&self, epoch: ControlId) -> Option<&EpochKey> {
        self.keys.get(&epoch).map(Arc::as_ref)
    }

    fn open_parents(&mut self, authority: &Authority) {
        let mut children: Vec<_> = self.keys.keys().filter_map(|id| authority.epoch(*id)).collect();
        while let Some(child) = children.pop() {
            for parent in child.parents().filter_map(|id| authority.epoch(id)) {
                if !self.keys.contains_key(&parent.id)
                    && let Ok(key) = parent.key_from(child, &self.keys[&child.id])
                {
                    self.keys.insert(parent.id, Arc::new(key));
                    children.push(parent);
                }
            }
        }
    }

    fn open_spaces(&mut self, authority: &Authority) {
        let mut by_space = BTreeMap::<SpaceId, BTreeMap<_, _>>::new();
        for epoch in authority.epochs() {
            if let Some(key) = self.keys.get(&epoch.id) {
                by_space.entry(epoch.space).or_default().insert(epoch.id, Arc::clone(key));
            }
        }
        let current = authority.current_epochs();
        self.spaces = (by_space.into_iter())
            .filter_map(|(id, keys)| {
                let sealing = keys.keys().copied().find(|epoch| current.contains(epoch));
                let space = OpenSpace::new(authority.epoch(id.first_epoch())?, keys, sealing)?;
                Some((id, Arc::new(space)))
            })
            .collect();
    }
}

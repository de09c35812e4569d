//! Keys that features seal their own objects with, and new epochs on demand.

use std::sync::Arc;

use tacita_core::{Authority, ControlId, PrivateKeys, SealKey, SpaceId};
use zeroize::Zeroizing;

use crate::Store;
use crate::error::Result;

impl Store {
    /// This device's keys, which sign its requests to a server.
    pub fn keys(&self) -> Arc<PrivateKeys> {
        Arc::clone(&self.device.keys)
    }

    /// All that the owner has authorised, as far as this home knows now.
    pub fn authority(&self) -> Authority {
        self.catalog().authority.clone()
    }

    /// A key for `purpose` that every reader of `space` derives alike, for the space's life. A
    /// revoked reader still has it, so it is for ids and not for sealing.
    pub fn space_key(&self, space: SpaceId, purpose: &str) -> Result<Zeroizing<[u8; 32]>> {
        Ok(self.known()?.catalog.space(space)?.key_for(purpose))
    }

    /// A key for `purpose` from an epoch of `space` that is closed to every revoked member, and
    /// that epoch.
    pub fn sealing_key(&self, space: SpaceId, purpose: &str) -> Result<(ControlId, SealKey)> {
        let catalog = self.known()?.catalog;
        catalog.check_standing()?;
        let epoch = match catalog.space(space)?.sealing_epoch() {
            Ok(epoch) => epoch,
            Err(_) => self.change(|change| change.sealing_epoch(space))?,
        };
        Ok((epoch, self.opening_key(space, epoch, purpose)?))
    }

    /// The key that [`sealing_key`](Self::sealing_key) gave with `epoch`.
    pub fn opening_key(&self, space: SpaceId, epoch: ControlId, purpose: &str) -> Result<SealKey> {
        Ok(self.known()?.catalog.space(space)?.seal_key(epoch, purpose)?)
    }

    /// A key that only this device has, for files in the home that can be rebuilt.
    pub fn cache_key(&self, purpose: &str) -> SealKey {
        self.device.identity.seed.seal_key(&format!("cache {purpose}"))
    }

    /// Starts a new epoch in every space, and returns how many spaces there are. What is stored
    /// stays sealed as it is.
    pub fn rotate(&self) -> Result<usize> {
        self.change(|change| {
            let spaces: Vec<_> = change.known.catalog.spaces().map(|space| space.id()).collect();
            spaces.iter().try_for_each(|space| change.rotate(*space)).map(|()| spaces.len())
        })
    }
}

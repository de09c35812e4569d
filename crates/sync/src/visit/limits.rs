//! What a home leaves alone on a remote: closed spaces, drops, and all that its lease forbids.
//!
//! A server refuses these itself. A folder or a bucket does not, so there the daemon is the guard.

use std::collections::HashSet;

use jiff::Timestamp;
use tacita_store::{Denied, Fingerprint, SpaceId, SpaceKind, Store, StoreError};

use super::Visit;
use crate::error::Result;
use crate::layout::Contents;
use crate::link::Listing;
use crate::{ObjectDrops, SyncError, drops};

impl Visit<'_> {
    /// The remote's objects, less the drops. Expired ones are removed first, if this is to `sweep`.
    pub(super) fn list_all(&self, sweep: bool) -> Result<Listing> {
        let mut listing = self.link.list("")?;
        if sweep && self.store.is_admin() {
            // What stays is sealed, and the next sync tries again.
            let _ = ObjectDrops(self.link.objects).sweep(listing.keys());
        }
        listing.retain(|name, _| !name.starts_with(drops::FOLDER));
        Ok(listing)
    }

    /// The listing, less the spaces that are the owner's but not this member's to read.
    pub(super) fn open_contents(&mut self) -> Result<Contents> {
        let closed = self.store.closed_spaces();
        let logs = closed.iter().flat_map(|space| self.store.logs(*space));
        logs.for_each(|log| _ = self.memory.logs.remove(&log.id.to_string()));
        let closed: HashSet<_> = closed.iter().map(ToString::to_string).collect();
        let is_open = |name: &str| name.split_once('/').is_none_or(|it| !closed.contains(it.0));
        let mut contents =
            Contents::of(self.store, self.listing.values().filter(|it| is_open(&it.name)))?;
        // What a member who is no admin claims to have seen must not put the remote at fault.
        let heeded = self.heeded_witnesses();
        contents.witnesses.retain(|space, _| heeded.contains(space));
        Ok(contents)
    }

    /// The spaces of this home's witness, and of the admins'.
    fn heeded_witnesses(&self) -> HashSet<SpaceId> {
        let is_heeded = |member: Fingerprint| {
            member == self.store.device()
                || self.store.access(member).is_none_or(|it| it.was_admin())
        };
        let spaces = self.store.spaces(SpaceKind::Audit).into_iter();
        spaces.filter(|it| it.name.parse().ok().is_none_or(is_heeded)).map(|it| it.id).collect()
    }
}

/// Fails once this home's lease and its days of grace are over.
pub(super) fn check_reading(store: &Store) -> Result<()> {
    let access = store.access(store.device());
    access.map_or(Ok(()), |it| it.check_reading(Timestamp::now().as_second())).map_err(refused)
}

/// Fails once this home's lease is over.
pub fn check_writing(store: &Store) -> Result<()> {
    let access = store.access(store.device());
    access.map_or(Ok(()), |it| it.check_writing(Timestamp::now().as_second())).map_err(refused)
}

fn refused(denied: Denied) -> SyncError {
    let time = |seconds| Timestamp::from_second(seconds).unwrap_or_default();
    match denied {
        Denied::Paused { expired } => SyncError::LeaseOver { ended: time(expired), reads: true },
        Denied::Lapsed { expired } => SyncError::LeaseOver { ended: time(expired), reads: false },
        Denied::Revoked => StoreError::Revoked.into(),
        Denied::NotGranted => StoreError::Forbidden("use the remotes").into(),
    }
}

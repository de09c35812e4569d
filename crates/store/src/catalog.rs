//! A verified view of a home's members, spaces and logs.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use rusqlite::Connection;
use tacita_core::{
    Authority, Fingerprint, Keyring, LogId, OpenSpace, Prefix, Rights, SpaceId, SpaceKind,
};

use crate::device::Device;
use crate::error::Result;
use crate::listing::{self, Listing};
use crate::log::Log;
use crate::{Site, StoreError};

/// What the control records and the list of logs come to. A change makes a new one.
#[derive(Clone)]
pub(crate) struct Catalog {
    pub(crate) device: Arc<Device>,
    pub(crate) listing: Listing,
    pub(crate) authority: Authority,
    pub(crate) keyring: Keyring,
    /// Prefixes that revocations name and that their logs were found to have. Finding that out
    /// reads the whole prefix.
    pub(crate) confirmed: Arc<Mutex<HashSet<(LogId, Prefix)>>>,
}

impl Catalog {
    pub(crate) fn load(db: &Connection, device: &Arc<Device>) -> Result<Self> {
        let unreadable = |error| StoreError::unreadable(Site::Database, error);
        let listing = Listing::load(db, device)?;
        let (root, rest) = listing.control.split_first().ok_or_else(listing::altered)?;
        let mut authority = Authority::new(root, device.owner).map_err(unreadable)?;
        for record in rest {
            authority.accept(record).map_err(unreadable)?;
        }
        let mut keyring = Keyring::default();
        keyring.update(&authority, &device.keys);
        let device = Arc::clone(device);
        Ok(Self { device, listing, authority, keyring, confirmed: Arc::default() })
    }

    /// Catches up with what another process added. Reads one row if that is nothing.
    pub(crate) fn refresh(self: &mut Arc<Self>, db: &Connection) -> Result<()> {
        if !self.listing.is_current(db)? {
            *self = Arc::new(self.reload(db)?);
        }
        Ok(())
    }

    /// Reads and verifies everything anew.
    pub(crate) fn reload(&self, db: &Connection) -> Result<Self> {
        let newer = Self::load(db, &self.device)?;
        if !newer.listing.control.starts_with(&self.listing.control) {
            return Err(StoreError::damaged(Site::Database, "it went back to an earlier state"));
        }
        Ok(newer)
    }

    /// The spaces that features see, by id. One that a revoked admin made too late is among them
    /// only if records that count lie in it.
    pub(crate) fn spaces(&self) -> impl Iterator<Item = &OpenSpace> {
        self.granted().filter(|space| {
            self.authority.vouches_for(space.id())
                || self.logs_in(space.id()).any(|log| {
                    log.limit().is_none_or(|limit| limit.kept.size > 0 || !limit.adopted.is_empty())
                })
        })
    }

    /// The space to write to among those of this kind and name. Every device picks the same,
    /// but a revoked one, which can make no other, takes any.
    pub(crate) fn named(&self, kind: SpaceKind, name: &str) -> Option<SpaceId> {
        (self.granted().filter(|space| space.kind() == kind && space.name() == name))
            .map(OpenSpace::id)
            .find(|space| self.authority.vouches_for(*space) || self.check_standing().is_err())
    }

    /// The old keys of a space stay with a member who may no longer read it, but go unused.
    fn granted(&self) -> impl Iterator<Item = &OpenSpace> {
        let device = self.device.fingerprint();
        self.keyring.spaces().filter(move |it| self.authority.allows(device, Rights::READ, it.id()))
    }

    /// Whether `member` is one of the owner's devices, or was until it was revoked.
    pub(crate) fn is_admin(&self, member: Fingerprint) -> bool {
        self.authority.access(member).is_some_and(|access| access.was_admin())
    }

    pub(crate) fn space(&self, id: SpaceId) -> Result<&OpenSpace> {
        self.keyring.space(id).ok_or(StoreError::UnknownSpace(id))
    }

    pub(crate) fn log(&self, id: LogId) -> Result<Log<'_>> {
        let entry = self.listing.logs.get(&id).ok_or(StoreError::UnknownLog(id))?;
        let space = self.space(entry.space)?;
        // A move between keystores leaves logs that were written here by a former member.
        let is_own = !entry.received && entry.author == self.device.fingerprint();
        Ok(Log { id, space, author: entry.author, is_own, catalog: self })
    }

    pub(crate) fn logs(&self) -> impl Iterator<Item = Log<'_>> {
        self.listing.logs.keys().filter_map(|id| self.log(*id).ok())
    }

    pub(crate) fn logs_in(&self, space: SpaceId) -> impl Iterator<Item = Log<'_>> {
        (self.listing.logs.iter().filter(move |(_, entry)| entry.space == space))
            .filter_map(|(id, _)| self.log(*id).ok())
    }

    /// The log that this home appends to in `space`.
    pub(crate) fn own_log(&self, space: SpaceId) -> Option<Log<'_>> {
        self.logs_in(space).find(|log| log.is_own)
    }

    pub(crate) fn check_standing(&self) -> Result<()> {
        match self.authority.is_revoked(self.device.fingerprint()) {
            true => Err(StoreError::Revoked),
            false => Ok(()),
        }
    }
}

//! One write transaction, and the steps that several operations take in it.

use std::sync::Arc;

use rusqlite::Connection;
use tacita_core::{
    Accepted, ControlId, ControlRecord, Header, LogId, PrivateKeys, Rights, SpaceId, SpaceKind,
    Version,
};
use zeroize::Zeroizing;

use crate::catalog::Catalog;
use crate::error::Result;
use crate::listing::LogEntry;
use crate::store::Known;
use crate::{NewRecord, StoreError, erasure};

/// A transaction with its own copy of what the process knows, which the process takes over only
/// after the commit.
pub(crate) struct Change<'a> {
    pub(crate) db: &'a Connection,
    pub(crate) known: Known,
    /// Whether a body was overwritten, so that older copies of its pages must go too.
    pub(crate) erased: bool,
}

impl Change<'_> {
    pub(crate) fn catalog(&self) -> Arc<Catalog> {
        Arc::clone(&self.known.catalog)
    }

    /// Stores the control record that `sign` makes with this device's keys.
    pub(crate) fn issue(
        &mut self,
        sign: impl FnOnce(&Catalog, &PrivateKeys) -> Result<ControlRecord, tacita_core::Error>,
    ) -> Result<Accepted> {
        let catalog = self.catalog();
        catalog.check_standing()?;
        if !catalog.authority.is_admin(catalog.device.fingerprint()) {
            return Err(StoreError::Forbidden("change members, spaces or keys"));
        }
        self.add_control(sign(&catalog, &catalog.device.keys)?)
    }

    pub(crate) fn add_control(&mut self, record: ControlRecord) -> Result<Accepted> {
        let accepted = Arc::make_mut(&mut self.known.catalog).authority.accept(&record)?;
        self.store_control(vec![record])?;
        Ok(accepted)
    }

    /// Stores records that the authority has just accepted.
    pub(crate) fn store_control(&mut self, records: Vec<ControlRecord>) -> Result<()> {
        let Catalog { device, listing, authority, keyring, .. } =
            Arc::make_mut(&mut self.known.catalog);
        keyring.update(authority, &device.keys);
        listing.add_control(self.db, device, records)
    }

    /// Gives each member the keys that it should have and lacks, as after a device joined while
    /// another was making a space.
    pub(crate) fn hand_over_keys(&mut self) -> Result<()> {
        let catalog = self.catalog();
        let Catalog { device, authority, keyring, .. } = &*catalog;
        if !authority.is_admin(device.fingerprint()) {
            return Ok(());
        }
        for member in authority.members() {
            if let Some(record) = authority.hand_over(&device.keys, keyring, member.fingerprint)? {
                self.add_control(record)?;
            }
        }
        Ok(())
    }

    /// Does for the other members what only an admin can: hands them their keys, and starts a
    /// new epoch wherever one of them would otherwise have none to seal under.
    pub(crate) fn serve_members(&mut self) -> Result<()> {
        let catalog = self.catalog();
        if !catalog.authority.is_admin(catalog.device.fingerprint()) {
            return Ok(());
        }
        let members = catalog.authority.members().into_iter().filter(|member| !member.revoked);
        let dependents: Vec<_> =
            members.map(|it| it.fingerprint).filter(|it| !catalog.is_admin(*it)).collect();
        for space in catalog.spaces().filter(|space| space.sealing_epoch().is_err()) {
            let has_part = |it: &_| catalog.authority.once_allowed(*it, Rights::READ, space.id());
            if dependents.iter().any(has_part) {
                self.rotate(space.id())?;
            }
        }
        self.hand_over_keys()
    }

    /// Stores a first epoch, and an empty log under it.
    pub(crate) fn add_space(&mut self, kind: SpaceKind, name: &str) -> Result<SpaceId> {
        if !self.known.catalog.is_admin(self.known.catalog.device.fingerprint()) {
            return Err(StoreError::Forbidden("write outside the spaces that it was granted"));
        }
        let epoch = self.issue(|catalog, keys| catalog.authority.new_space(keys, kind, name))?;
        let Accepted::Epoch(space) = epoch else { unreachable!("a space begins with an epoch") };
        self.own_log(space)?;
        Ok(space)
    }

    pub(crate) fn rotate(&mut self, space: SpaceId) -> Result<()> {
        self.issue(|catalog, keys| catalog.authority.next_epoch(keys, &catalog.keyring, space))
            .map(drop)
    }

    /// An epoch of `space` that is closed to every revoked member, made now if there is none.
    pub(crate) fn sealing_epoch(&mut self, space: SpaceId) -> Result<ControlId> {
        self.known.catalog.check_standing()?;
        if self.known.catalog.space(space)?.sealing_epoch().is_err() {
            self.rotate(space)?;
        }
        Ok(self.known.catalog.space(space)?.sealing_epoch()?)
    }

    pub(crate) fn append(
        &mut self,
        space: SpaceId,
        records: Vec<NewRecord>,
    ) -> Result<Vec<Version>> {
        let catalog = self.catalog();
        let open = catalog.space(space)?;
        catalog.check_standing()?;
        let may = |right| catalog.authority.allows(catalog.device.fingerprint(), right, space);
        let erases: Vec<_> = records.iter().flat_map(|record| &record.erases).copied().collect();
        if !may(Rights::ADD) {
            return Err(StoreError::Forbidden("add to this space"));
        }
        if !erases.is_empty() && (!may(Rights::DELETE) || open.kind() == SpaceKind::Audit) {
            return Err(StoreError::Forbidden("erase records of this space"));
        }
        let author = catalog.device.fingerprint();
        if !catalog.is_admin(author) {
            let deletes_in = may(Rights::DELETE).then_some(space);
            for version in records.iter().flat_map(|record| &record.replaces) {
                if !erasure::may_replace(self.db, &catalog, author, deletes_in, *version)? {
                    return Err(StoreError::Forbidden("replace another member's record"));
                }
            }
        }
        let versions = self.write(space, records.into_iter().map(|record| record.split(open)))?;
        self.erased |= erasure::erase(self.db, &self.known.catalog, &erases)?;
        Ok(versions)
    }

    /// Seals `records` into this home's log in `space`.
    pub(crate) fn write(
        &mut self,
        space: SpaceId,
        records: impl Iterator<Item = (Header, Zeroizing<Vec<u8>>)>,
    ) -> Result<Vec<Version>> {
        self.sealing_epoch(space)?;
        let id = self.own_log(space)?;
        let log = self.known.catalog.log(id)?;
        let mut tip = log.tip(self.db, self.known.size(id))?;
        let versions = log.append(self.db, &mut tip, records)?;
        self.known.sizes.insert(id, tip.size());
        Ok(versions)
    }

    /// Adds an empty log, or marks an existing one as received.
    pub(crate) fn put_log(&mut self, id: LogId, entry: LogEntry) -> Result<()> {
        let catalog = Arc::make_mut(&mut self.known.catalog);
        let is_new = !catalog.listing.logs.contains_key(&id);
        catalog.listing.put_log(self.db, &catalog.device, id, entry)?;
        if is_new { catalog.log(id)?.create(self.db) } else { Ok(()) }
    }

    fn own_log(&mut self, space: SpaceId) -> Result<LogId> {
        if let Some(log) = self.known.catalog.own_log(space) {
            return Ok(log.id);
        }
        let (id, author) = (LogId::random()?, self.known.catalog.device.fingerprint());
        self.put_log(id, LogEntry { space, author, received: false })?;
        Ok(id)
    }
}

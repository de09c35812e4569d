//! Bringing a view up to the records of its drive and of the folders that are mounted in it.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::sync::Arc;

use tacita_store::{Fingerprint, SpaceId, Store, Version};

use crate::Drive;
use crate::drive::spaces;
use crate::error::{DriveError, Result};
use crate::mount::{Mount, store_of};
use crate::record::Fact;
use crate::view::View;

impl View {
    /// Takes in what is new.
    pub(crate) fn refresh(&mut self, drive: &Drive<'_>) -> Result<()> {
        let mut cursors = self.cursors.values();
        if cursors.any(|(mount, cursor)| store_of(mount.as_deref(), drive.store).outdates(cursor)) {
            *self = Self::default();
        }
        // What came before a failure was not verified.
        self.read_all(drive).inspect_err(|_| *self = Self::default())
    }

    pub(crate) fn placements_of(&self, space: SpaceId) -> Vec<Version> {
        let heads = self.placements.iter().filter(|(_, (placed, _))| *placed == space);
        heads.map(|(version, _)| *version).collect()
    }

    fn read_all(&mut self, drive: &Drive<'_>) -> Result<()> {
        spaces(drive.store, &drive.name)
            .into_iter()
            .try_for_each(|it| self.read(drive.store, it))?;
        let mounts = self.wanted_mounts(drive);
        if !self.mounts.is_empty() && self.mounts != mounts {
            *self = Self::default();
            return self.read_all(drive);
        }
        self.mounts.clone_from(&mounts);
        mounts.iter().try_for_each(|mount| self.read_mounted(drive.store, mount))
    }

    /// Where two devices moved a folder at once, the lower version says where it is.
    fn wanted_mounts(&self, drive: &Drive<'_>) -> Vec<Arc<Mount>> {
        let own = (self.placements.values().filter(|(space, _)| drive.store.can_read(*space))).map(
            |(space, at)| Mount { at: at.clone(), space: *space, guest: None, is_writable: true },
        );
        let mut mounts: Vec<Arc<Mount>> = Vec::new();
        for mount in own.map(Arc::new).chain(drive.received.iter().cloned()) {
            if mounts.iter().all(|known| known.space != mount.space) {
                mounts.push(mount);
            }
        }
        // Should devices have put one inside another, the inner one takes what is saved there.
        mounts.sort_by_key(|mount| std::cmp::Reverse(mount.at.as_str().len()));
        mounts
    }

    fn read(&mut self, store: &Store, space: SpaceId) -> Result<()> {
        let (_, mut cursor) = self.cursors.remove(&space).unwrap_or_default();
        store.read_since(space, &mut cursor, |record| {
            Fact::of(space, record)?.into_iter().for_each(|fact| self.fold(None, fact));
            Ok::<_, DriveError>(())
        })?;
        self.cursors.insert(space, (None, cursor));
        Ok(())
    }

    fn read_mounted(&mut self, own: &Store, mount: &Arc<Mount>) -> Result<()> {
        let store = store_of(Some(mount), own);
        let (_, mut cursor) = self.cursors.remove(&mount.space).unwrap_or_default();
        let names = LazyCell::new(|| names(store));
        store.read_since(mount.space, &mut cursor, |record| {
            let author = record.author;
            let name = names.get(&author).cloned().unwrap_or_else(|| format!("{author:.12}"));
            let fact = Fact::mounted(mount, record, name);
            fact.into_iter().for_each(|fact| self.fold(Some(mount.space), fact));
            Ok::<_, DriveError>(())
        })?;
        self.cursors.insert(mount.space, (Some(Arc::clone(mount)), cursor));
        Ok(())
    }
}

fn names(store: &Store) -> HashMap<Fingerprint, String> {
    store.members().into_iter().filter_map(|it| Some((it.fingerprint, it.name?))).collect()
}

//! Control records, and whose remote this is.

use std::collections::BTreeSet;

use tacita_core::KeyEventKind;
use tacita_store::{ControlRecord, Progress, Store};

use super::Visit;
use crate::error::Result;
use crate::layout::{CONTROL, LARGEST_CONTROL, control_name, is_control_name};
use crate::link::{Link, Listing, side_by_side};
use crate::memory::{self, Remembered, Seen};
use crate::{Caller, FaultKind, Objects, Remote, Remotes, SyncError};

/// Every intact control record there, for a machine that has no home yet. None is verified.
pub fn control_records(objects: &dyn Objects, progress: &Progress) -> Result<Vec<ControlRecord>> {
    let link = Link::new("", objects, progress);
    let read_all = |listing: Listing| {
        let names: Vec<_> = listing.into_keys().filter(|name| is_control_name(name)).collect();
        let records = side_by_side(&names, |name| read(&link, name))?;
        Ok(records.into_iter().filter_map(|(_, record)| record).collect())
    };
    link.list(CONTROL).and_then(read_all).map_err(|error| match error {
        SyncError::Unusable { error, .. } => SyncError::Unreadable(error),
        other => other,
    })
}

/// Makes a new remote's folder or bucket, and marks it as this owner's with the root record. From
/// then on, finding it empty is a fault. Another owner's is refused.
pub fn claim(store: &Store, remote: &Remote, progress: &Progress) -> Result<()> {
    let objects = remote.open(&Caller::device(store))?;
    let mut visit = Visit::without_memory(store, Link::new(remote.name(), &*objects, progress));
    if Remotes::find(store, remote.name()).is_err() {
        memory::forget(store, remote.name())?;
    } else if !Seen::load(store, remote.name())?.is_empty() {
        return visit.link.list(CONTROL).map(drop);
    }
    visit.link.prepare()?;
    visit.listing = visit.link.list(CONTROL)?;
    visit.read_control()?;
    if let Some((name, root)) = held(store)?.first() {
        if !visit.listing.contains_key(name) {
            visit.put(name, root.as_bytes())?;
        }
        let mut seen = Seen::default();
        seen.doubt(name);
        seen.save(store, remote.name())?;
    }
    Ok(())
}

impl Visit<'_> {
    pub(super) fn survey_control(&mut self) -> Result<()> {
        let unknown = self.read_control()?;
        if !unknown.is_empty() {
            self.report.records_received += self.store.accept_control(unknown)?.added as u64;
        }
        self.store.check_standing()?;

        let held: BTreeSet<_> = held(self.store)?.into_iter().map(|(name, _)| name).collect();
        let listed = self.listing.keys().filter(|name| is_control_name(name));
        self.foreign.extend(listed.filter(|name| !held.contains(*name)).cloned());
        self.memory.control = held.iter().filter(|name| self.listing.contains_key(*name)).count();
        for name in &held {
            if self.listing.contains_key(name) {
                self.remember(name);
                if self.damaged.contains(name) {
                    self.altered(name, true);
                }
            } else if self.seen.has(name) {
                self.fault(FaultKind::Lost, name);
            }
        }
        let is_bare = self.listing.keys().all(|name| !self.seen.has(name));
        if is_bare && self.memory.control == 0 && !self.seen.is_empty() {
            self.fault(FaultKind::Emptied, "it holds nothing of what it held");
        }
        Ok(())
    }

    /// Reads those that are new or were touched, and returns the ones that the home lacks.
    fn read_control(&mut self) -> Result<Vec<ControlRecord>> {
        let held: Vec<_> = held(self.store)?.into_iter().map(|(name, _)| name).collect();
        let is_due = |name: &&String| !(held.contains(name) && self.is_vouched_for(name));
        let names: Vec<_> = self
            .listing
            .keys()
            .filter(|name| is_control_name(name))
            .filter(is_due)
            .cloned()
            .collect();
        let mut unknown = Vec::new();
        for (name, record) in side_by_side(&names, |name| read(&self.link, name))? {
            match record {
                None => drop(self.damaged.insert(name.clone())),
                Some(record) if !held.contains(name) => unknown.push(record),
                Some(_) => {}
            }
        }
        let has_ours = held.iter().any(|name| self.listing.contains_key(name));
        if !has_ours && unknown.iter().any(|record| record.claimed_owner().is_some()) {
            return Err(SyncError::OtherOwner(self.link.remote.to_owned()));
        }
        Ok(unknown)
    }

    /// For a remote that takes no other write. The member that damaged it must not thereby put off
    /// its own revocation, and records that the remote never had cover nothing up.
    pub(super) fn send_revocations(&mut self) -> Result<()> {
        let (authority, mut unsent) = (self.store.authority(), held(self.store)?);
        unsent.retain(|(name, _)| {
            !(self.listing.contains_key(name) || self.seen.has(name))
                && self.faults.iter().all(|fault| fault.detail != *name)
        });
        let mut events = unsent.iter().filter_map(|(_, it)| authority.key_event(it.id().ok()?));
        if events.any(|(kind, _)| kind == KeyEventKind::Revocation)
            && self.faults.iter().all(|fault| fault.kind >= FaultKind::Altered)
        {
            // The fault is what to report, and its repair sends these too.
            let _ = unsent.iter().try_for_each(|(name, record)| self.put(name, record.as_bytes()));
        }
        Ok(())
    }

    pub(super) fn send_control(&mut self) -> Result<()> {
        let held = held(self.store)?;
        for (name, record) in &held {
            if !self.listing.contains_key(name) || self.damaged.contains(name) {
                self.put(name, record.as_bytes())?;
            }
        }
        self.memory.control = held.len();
        Ok(())
    }
}

/// The home's control records under their names, the root first.
pub(super) fn held(store: &Store) -> Result<Vec<(String, ControlRecord)>> {
    let records = store.control_records()?.into_iter();
    Ok(records.map(|(_, record)| (control_name(record.as_bytes()), record)).collect())
}

fn read(link: &Link<'_>, name: &str) -> Result<Option<ControlRecord>> {
    let bytes = link.get(name, LARGEST_CONTROL)?;
    Ok(bytes.filter(|bytes| control_name(bytes) == name).map(ControlRecord::from_bytes))
}

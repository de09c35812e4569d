//! The shares that this owner has accepted. They are records, so they reach its other devices and survive a restore.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tacita_store::{Fingerprint, Identity, NewRecord, SpaceKind, Store, StoreError, Version};
use tacita_sync::Remote;
use tacita_sync::joining::Applicant;
use tacita_vault::Value;
use zeroize::Zeroizing;

use crate::Failure;
use crate::protocol::ShareKind;

const SPACE: &str = "shares";
const KIND: &str = "share";

/// The body of a `share` record, whose id is the member's fingerprint. `null` gives the share up.
#[derive(Serialize, Deserialize)]
pub(super) struct Accepted {
    identity: Value,
    pub(super) remote: Remote,
    /// Empty until the share is approved, unless this owner chose one.
    pub(super) name: String,
    /// Known once the share is approved.
    pub(super) kind: Option<ShareKind>,
    /// The id of the code's drop, in hex, by which a second use of the code is known.
    pub(super) invitation: String,
    /// How often it has been given a place. The record with the most counts.
    placed: u32,
    /// The request to join, until it is approved.
    pub(super) applicant: Option<Applicant>,
}

impl Accepted {
    pub(super) fn new(
        identity: &Identity,
        remote: Remote,
        name: String,
        invitation: String,
        applicant: Applicant,
    ) -> Result<Self, Failure> {
        let identity = identity.to_bytes().map_err(StoreError::from)?.into();
        Ok(Self {
            identity,
            remote,
            name,
            kind: None,
            invitation,
            placed: 0,
            applicant: Some(applicant),
        })
    }

    pub(super) fn approved(&self, kind: ShareKind, name: String) -> Self {
        let (identity, remote, invitation) =
            (self.identity.clone(), self.remote.clone(), self.invitation.clone());
        Self {
            identity,
            remote,
            name,
            kind: Some(kind),
            invitation,
            placed: self.placed.saturating_add(1),
            applicant: None,
        }
    }

    pub(super) fn identity(&self) -> Result<Identity, StoreError> {
        Ok(Identity::from_bytes(self.identity.expose())?)
    }
}

/// A share only moves on, from waiting to approved to given up, so of its records the furthest counts.
pub(super) fn read(store: &Store) -> Result<BTreeMap<Fingerprint, Accepted>, Failure> {
    let mut records = records(store)?;
    records.sort_by_key(|(_, version, body)| {
        (body.as_ref().map_or(u32::MAX, |it| it.placed), *version)
    });
    let last = BTreeMap::from_iter(records.into_iter().map(|(id, _, body)| (id, body)));
    Ok(last.into_iter().filter_map(|(id, body)| Some((id, body?))).collect())
}

pub(super) fn write(store: &Store, id: Fingerprint, share: &Accepted) -> Result<(), Failure> {
    let body = serde_json::to_vec(share).expect("a remote's address is text");
    append(store, NewRecord::new(KIND, id.to_string(), Vec::new(), Zeroizing::new(body)))
}

/// Erases the member's keys.
pub(super) fn erase(store: &Store, id: Fingerprint) -> Result<(), Failure> {
    let held = records(store)?.into_iter().filter(|(it, _, body)| *it == id && body.is_some());
    let tombstone = NewRecord::new(KIND, id.to_string(), Vec::new(), b"null".to_vec().into());
    append(store, tombstone.erasing(held.map(|(_, version, _)| version).collect()))
}

/// Takes the accepted shares along to another owner's store.
pub(crate) fn copy_shares(old: &Store, new: &Store) -> Result<(), Failure> {
    read(old)?.iter().try_for_each(|(id, share)| write(new, *id, share))
}

fn append(store: &Store, record: NewRecord) -> Result<(), Failure> {
    store.append(store.space(SpaceKind::Settings, SPACE)?, vec![record])?;
    Ok(())
}

fn records(store: &Store) -> Result<Vec<(Fingerprint, Version, Option<Accepted>)>, Failure> {
    let newer = || Failure::usage("a share was accepted by a newer Tacita", "Upgrade Tacita.");
    let mut records = Vec::new();
    for space in store.spaces(SpaceKind::Settings).into_iter().filter(|it| it.name == SPACE) {
        store.read(space.id, |record| {
            let body = serde_json::from_slice(&record.body).map_err(|_| newer())?;
            records.push((record.id.parse().map_err(|_| newer())?, record.version, body));
            Ok::<_, Failure>(())
        })?;
    }
    Ok(records)
}

//! Decides which control records count: those under a chain of grants that leads to the owner,
//! and that no revocation has cut.
//!
//! The verdict depends on the set of records alone, never on their order, so devices that hold the
//! same records agree.

mod events;
mod issue;
mod minting;
mod standing;
mod terms;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

pub use events::KeyEventKind;
pub use standing::Membership;
use standing::Standing;

use crate::control::{self, Body, Verified};
use crate::epoch::{Epoch, Handover};
use crate::revocation::{Adoption, Revocation};
use crate::{
    ControlId, ControlRecord, Error, Fingerprint, Grant, PublicKeys, Rights, SpaceId, wire,
};

/// Everything that one owner has authorised, built up from the root record by record.
#[derive(Clone)]
pub struct Authority {
    root: ControlId,
    root_record: ControlRecord,
    owner: Arc<PublicKeys>,
    entries: BTreeMap<ControlId, Arc<Entry>>,
    /// Worked out when first needed, and forgotten with each new record.
    standing: OnceLock<Standing>,
}

/// A record whose signer held an admin grant. Whether it counts is for [`Standing`] to say.
pub(crate) struct Entry {
    record: ControlRecord,
    under: ControlId,
    seen: Vec<ControlId>,
    pub(crate) signer: Fingerprint,
    pub(crate) content: Content,
}

pub(crate) enum Content {
    Grant(Box<PublicKeys>, Grant),
    Epoch(Epoch),
    Handover(Handover),
    Revocation(Revocation),
    Adoption(Adoption),
}

/// What an accepted control record turned out to be.
#[derive(Debug, PartialEq, Eq)]
pub enum Accepted {
    /// A grant to the member with this fingerprint.
    Grant(Fingerprint),
    /// A sealing key of this space.
    Epoch(SpaceId),
    /// Keys for a member, a revocation or an adoption.
    Other,
}

/// Proof that a member was let add to a space. Only with it can a checkpoint be verified.
///
/// It outlasts a revocation: [`Authority::limit`] says how much of the member's log counts.
pub struct Author<'a> {
    pub(crate) keys: &'a PublicKeys,
    pub(crate) space: SpaceId,
    grant: ControlId,
}

impl Author<'_> {
    /// The member.
    pub fn fingerprint(&self) -> Fingerprint {
        self.keys.fingerprint()
    }
}

impl Authority {
    /// Starts from `root`, which must be the one that `owner` signed.
    pub fn new(root: &ControlRecord, owner: Fingerprint) -> Result<Self, Error> {
        let record = root.parse()?;
        let Body { kind, under, seen, payload } = &record.body;
        if kind != control::ROOT || under.is_some() || !seen.is_empty() {
            return Err(Error::Malformed("root record"));
        }
        let keys = PublicKeys::from_bundle(payload)?;
        if keys.fingerprint() != owner {
            return Err(Error::Unauthorised("root record"));
        }
        let Verified { id, .. } = record.verify(&keys)?;
        Ok(Self {
            root: id,
            root_record: root.clone(),
            owner: Arc::new(keys),
            entries: BTreeMap::new(),
            standing: OnceLock::new(),
        })
    }

    /// Takes in `record` if the owner, or an admin under the owner, signed it.
    ///
    /// The grant that it was signed under must have been accepted before. The records that it
    /// cites need not be: a chain of grants verifies without them.
    pub fn accept(&mut self, record: &ControlRecord) -> Result<Accepted, Error> {
        let unverified = record.parse()?;
        let under = unverified.body.under.ok_or(Error::Unauthorised(control::WHAT))?;
        let signer = self.admin(under)?;
        let Verified { id, body } = unverified.verify(signer)?;
        let content = Content::parse(id, &body)?;
        let accepted = match &content {
            Content::Grant(keys, _) => Accepted::Grant(keys.fingerprint()),
            Content::Epoch(epoch) => Accepted::Epoch(epoch.space),
            _ => Accepted::Other,
        };
        let (record, signer) = (record.clone(), signer.fingerprint());
        self.entries
            .insert(id, Arc::new(Entry { record, under, seen: body.seen, signer, content }));
        self.standing.take();
        Ok(accepted)
    }

    /// Takes in `records`, given in any order, and returns each one's index with its outcome, in
    /// the order in which they were decided. Those that were known before are left out.
    pub fn accept_all(&mut self, records: &[ControlRecord]) -> Vec<(usize, Result<(), Error>)> {
        let mut outcomes = Vec::new();
        let mut waiting = BTreeMap::<ControlId, Vec<_>>::new();
        for (index, record) in records.iter().enumerate() {
            match record.parse() {
                Ok(parsed) => {
                    let under = parsed.body.under.unwrap_or(self.root);
                    waiting.entry(under).or_default().push((index, parsed.id));
                }
                Err(error) => outcomes.push((index, Err(error))),
            }
        }
        let mut ready: Vec<_> = waiting.keys().copied().filter(|id| self.holds(*id)).collect();
        while let Some(under) = ready.pop() {
            for (index, id) in waiting.remove(&under).unwrap_or_default() {
                if self.record(id) == Some(&records[index]) {
                    continue;
                }
                let outcome = match self.holds(id) {
                    true => Err(Error::Altered("control record's signature")),
                    false => self.accept(&records[index]).map(|_| ready.push(id)),
                };
                outcomes.push((index, outcome));
            }
        }
        let orphans = waiting.into_values().flatten();
        outcomes.extend(orphans.map(|(index, _)| (index, Err(Error::Unauthorised(control::WHAT)))));
        outcomes
    }

    /// The owner's name.
    pub fn owner(&self) -> Fingerprint {
        self.owner.fingerprint()
    }

    /// Every space, whoever can open it.
    pub fn spaces(&self) -> impl Iterator<Item = SpaceId> {
        self.epochs().filter(|it| it.id == it.space.first_epoch()).map(|epoch| epoch.space)
    }

    /// Checks that `member` was granted the right to add to `space`.
    pub fn author(&self, member: Fingerprint, space: SpaceId) -> Result<Author<'_>, Error> {
        (self.authors(space).find(|author| author.fingerprint() == member))
            .ok_or(Error::Unauthorised("log's author"))
    }

    /// Everyone who was ever granted the right to add to `space`.
    pub fn authors(&self, space: SpaceId) -> impl Iterator<Item = Author<'_>> {
        (self.grants().filter(move |(_, _, grant)| grant.allows(Rights::ADD, Some(space))))
            .map(move |(grant, keys, _)| Author { keys, space, grant })
    }

    /// The root, then each grant on the way down to `author`'s.
    pub fn chain(&self, author: &Author<'_>) -> Vec<ControlRecord> {
        self.chain_to(author.grant)
    }

    /// The root, then each grant on the way down to `grant`.
    pub fn chain_to(&self, grant: ControlId) -> Vec<ControlRecord> {
        let mut chain: Vec<_> =
            self.lineage(grant).map(|(_, entry)| entry.record.clone()).collect();
        chain.push(self.root_record.clone());
        chain.reverse();
        chain
    }

    /// The keys of `member`, if it was made an admin.
    pub(crate) fn admin_keys(&self, member: Fingerprint) -> Option<&PublicKeys> {
        (self.grants().find(|(_, keys, grant)| keys.fingerprint() == member && grant.is_admin()))
            .map(|(_, keys, _)| keys)
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (ControlId, &Entry)> {
        self.entries.iter().map(|(id, entry)| (*id, entry.as_ref()))
    }

    pub(crate) fn epoch(&self, id: ControlId) -> Option<&Epoch> {
        match &self.entries.get(&id)?.content {
            Content::Epoch(epoch) => Some(epoch),
            _ => None,
        }
    }

    pub(crate) fn epochs(&self) -> impl Iterator<Item = &Epoch> {
        self.entries.keys().filter_map(|id| self.epoch(*id))
    }

    fn grants(&self) -> impl Iterator<Item = (ControlId, &PublicKeys, &Grant)> {
        self.entries().filter_map(|(id, entry)| match &entry.content {
            Content::Grant(keys, grant) => Some((id, keys.as_ref(), grant)),
            _ => None,
        })
    }

    fn revocations(&self) -> impl Iterator<Item = (ControlId, &Revocation)> {
        self.entries().filter_map(|(id, entry)| match &entry.content {
            Content::Revocation(revocation) => Some((id, revocation)),
            _ => None,
        })
    }

    /// The record `id`, the grant that it was signed under, and so on up to the root.
    fn lineage(&self, id: ControlId) -> impl Iterator<Item = (ControlId, &Entry)> {
        let get = |id| self.entries.get(&id).map(|entry| (id, entry.as_ref()));
        std::iter::successors(get(id), move |(_, entry)| get(entry.under))
    }

    fn record(&self, id: ControlId) -> Option<&ControlRecord> {
        let root = (id == self.root).then_some(&self.root_record);
        root.or_else(|| self.entries.get(&id).map(|entry| &entry.record))
    }

    fn holds(&self, id: ControlId) -> bool {
        self.record(id).is_some()
    }

    /// The records that no other cites, and every one that shuts a reader out.
    fn heads(&self) -> Vec<ControlId> {
        let mut heads: BTreeSet<_> = self.entries.keys().copied().chain([self.root]).collect();
        for cited in self.entries.values().flat_map(|entry| &entry.seen) {
            heads.remove(cited);
        }
        heads.extend(self.revocations().map(|(id, _)| id).chain(self.closures()));
        heads.into_iter().collect()
    }

    fn admin(&self, under: ControlId) -> Result<&PublicKeys, Error> {
        match self.entries.get(&under).map(|entry| &entry.content) {
            Some(Content::Grant(keys, grant)) if grant.is_admin() => Ok(keys),
            None if under == self.root => Ok(&self.owner),
            _ => Err(Error::Unauthorised(control::WHAT)),
        }
    }
}

impl Content {
    fn parse(id: ControlId, Body { kind, payload, .. }: &Body) -> Result<Self, Error> {
        Ok(match kind.as_str() {
            control::GRANT => {
                let grant: Grant = wire::from_cbor(control::GRANT, payload)?;
                if !grant.has_known_rights() {
                    return Err(Error::Unknown("a right in a grant".to_owned()));
                }
                Self::Grant(Box::new(PublicKeys::from_bundle(&grant.subject)?), grant)
            }
            control::EPOCH => Self::Epoch(Epoch::parse(id, payload)?),
            control::HANDOVER => Self::Handover(wire::from_cbor(control::HANDOVER, payload)?),
            control::REVOCATION => Self::Revocation(wire::from_cbor(control::REVOCATION, payload)?),
            control::ADOPTION => Self::Adoption(wire::from_cbor(control::ADOPTION, payload)?),
            kind => return Err(Error::Unknown(format!("the control record kind {kind:?}"))),
        })
    }
}

//! Decides which control records count: those under a chain of grants that leads to the owner.

use std::collections::{BTreeMap, BTreeSet};

use crate::control::{self, Body, Grant, Rights, Verified};
use crate::epoch::{Epoch, EpochBody};
use crate::{
    ControlId, ControlRecord, Error, Fingerprint, OwnerSeed, PrivateKeys, PublicKeys, SpaceId,
    SpaceKind, wire,
};

/// Everything that one owner has authorised, built up from the root record by record.
#[derive(Clone)]
pub struct Authority {
    root: ControlId,
    root_record: ControlRecord,
    owner: PublicKeys,
    members: BTreeMap<ControlId, Member>,
    accepted: BTreeSet<ControlId>,
    cited: BTreeSet<ControlId>,
}

#[derive(Clone)]
struct Member {
    keys: PublicKeys,
    grant: Grant,
    under: ControlId,
    record: ControlRecord,
}

/// What an accepted control record turned out to be.
pub enum Accepted {
    /// A grant to the member with this fingerprint.
    Grant(Fingerprint),
    /// A space's sealing key.
    Epoch(Epoch),
}

/// Proof that a member may add to a space. Only with it can a checkpoint be verified.
pub struct Author<'a> {
    pub(crate) keys: &'a PublicKeys,
    pub(crate) space: SpaceId,
    grant: ControlId,
}

impl Authority {
    /// The first two records of a new owner: the root, and an admin grant to `device`.
    pub fn found(owner: &OwnerSeed, device: &PublicKeys) -> Result<[ControlRecord; 2], Error> {
        let owner = owner.keys();
        let payload = owner.public().bundle().to_vec().into();
        let body = Body { kind: control::ROOT.to_owned(), under: None, seen: Vec::new(), payload };
        let root = ControlRecord::sign(&owner, &body)?;
        let authority = Self::new(&root, owner.public().fingerprint())?;
        let grant = wire::cbor(&Grant::admin_device(device));
        Ok([root, authority.sign(&owner, authority.root, control::GRANT, grant)?])
    }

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
            owner: keys,
            members: BTreeMap::new(),
            accepted: BTreeSet::from([id]),
            cited: BTreeSet::new(),
        })
    }

    /// Takes in `record` if the owner, or an admin under the owner, signed it.
    ///
    /// The grant that it was signed under must have been accepted before. The records that it
    /// cites need not be: a chain of grants verifies without them.
    pub fn accept(&mut self, record: &ControlRecord) -> Result<Accepted, Error> {
        let unverified = record.parse()?;
        let under = unverified.body.under.ok_or(Error::Unauthorised(control::WHAT))?;
        let Verified { id, body } = unverified.verify(self.admin(under)?)?;
        let accepted = match body.kind.as_str() {
            control::GRANT => {
                let grant: Grant = wire::from_cbor("grant", &body.payload)?;
                if !Rights::ALL.include(grant.rights) {
                    return Err(Error::Unknown("a right in a grant".to_owned()));
                }
                let keys = PublicKeys::from_bundle(&grant.subject)?;
                let subject = keys.fingerprint();
                self.members.insert(id, Member { keys, grant, under, record: record.clone() });
                Accepted::Grant(subject)
            }
            control::EPOCH => Accepted::Epoch(Epoch::new(id, self.owner(), &body.payload)?),
            kind => return Err(Error::Unknown(format!("the control record kind {kind:?}"))),
        };
        self.accepted.insert(id);
        self.cited.extend(body.seen);
        Ok(accepted)
    }

    /// The owner's name.
    pub fn owner(&self) -> Fingerprint {
        self.owner.fingerprint()
    }

    /// Signs the first epoch of a new space, wrapped to the owner and to every member who reads
    /// all spaces.
    pub fn new_space(
        &self,
        admin: &PrivateKeys,
        kind: SpaceKind,
        name: &str,
    ) -> Result<ControlRecord, Error> {
        let (under, _) = self
            .grants_to(admin.public().fingerprint())
            .find(|(_, member)| member.grant.is_admin())
            .ok_or(Error::Unauthorised("new space"))?;
        let readers = (self.members.values())
            .filter(|Member { grant, .. }| {
                grant.spaces.is_none() && grant.rights.include(Rights::READ)
            })
            .map(|member| &member.keys);
        let epoch = EpochBody::first(&self.owner, readers, kind, name)?;
        self.sign(admin, under, control::EPOCH, wire::cbor(&epoch))
    }

    /// Checks that `member` may add to `space`.
    pub fn author(&self, member: Fingerprint, space: SpaceId) -> Result<Author<'_>, Error> {
        self.grants_to(member)
            .find(|(_, member)| member.grant.allows(Rights::ADD, space))
            .map(|(grant, member)| Author { keys: &member.keys, space, grant })
            .ok_or(Error::Unauthorised("log's author"))
    }

    /// The root, then each grant on the way down to `author`'s.
    pub fn chain(&self, author: &Author<'_>) -> Vec<ControlRecord> {
        let upwards = std::iter::successors(self.members.get(&author.grant), |member| {
            self.members.get(&member.under)
        });
        let mut chain: Vec<_> = upwards.map(|member| member.record.clone()).collect();
        chain.push(self.root_record.clone());
        chain.reverse();
        chain
    }

    fn grants_to(&self, subject: Fingerprint) -> impl Iterator<Item = (ControlId, &Member)> {
        (self.members.iter())
            .filter(move |(_, member)| member.keys.fingerprint() == subject)
            .map(|(id, member)| (*id, member))
    }

    fn admin(&self, under: ControlId) -> Result<&PublicKeys, Error> {
        match self.members.get(&under) {
            Some(member) if member.grant.is_admin() => Ok(&member.keys),
            None if under == self.root => Ok(&self.owner),
            _ => Err(Error::Unauthorised(control::WHAT)),
        }
    }

    fn sign(
        &self,
        signer: &PrivateKeys,
        under: ControlId,
        kind: &str,
        payload: Vec<u8>,
    ) -> Result<ControlRecord, Error> {
        let seen = self.accepted.difference(&self.cited).copied().collect();
        let body =
            Body { kind: kind.to_owned(), under: Some(under), seen, payload: payload.into() };
        ControlRecord::sign(signer, &body)
    }
}

//! Signing new control records. None counts until it has been accepted like any other.

use std::collections::{BTreeMap, BTreeSet};

use minicbor::Encode;

use super::{Authority, Content};
use crate::control::{self, Body};
use crate::epoch::{Epoch, EpochBody, EpochKey, Handover};
use crate::grant::Amendment;
use crate::revocation::{Adoption, Revocation};
use crate::{
    ControlId, ControlRecord, Error, Fingerprint, Grant, Keyring, LogId, OwnerSeed, Past, Prefix,
    PrivateKeys, PublicKeys, Rights, SpaceId, SpaceKind, wire,
};

impl Authority {
    /// The first two records of a new owner: the root, and an admin grant to `device`.
    pub fn found(owner: &OwnerSeed, device: &PublicKeys) -> Result<[ControlRecord; 2], Error> {
        let owner = owner.keys();
        let payload = owner.public().bundle().to_vec().into();
        let body = Body { kind: control::ROOT.to_owned(), under: None, seen: Vec::new(), payload };
        let root = ControlRecord::sign(&owner, &body)?;
        let authority = Self::new(&root, owner.public().fingerprint())?;
        let grant = authority.grant(&owner, &Grant::admin_device(device))?;
        Ok([root, grant])
    }

    /// Whether records that `signer` signs now will count.
    pub fn is_admin(&self, signer: Fingerprint) -> bool {
        self.mandate(signer).is_some()
    }

    /// Signs `grant`. Its subject gets the keys of existing spaces by [`Self::hand_over`].
    pub fn grant(&self, admin: &PrivateKeys, grant: &Grant) -> Result<ControlRecord, Error> {
        self.sign(admin, control::GRANT, grant)
    }

    /// Signs new terms for `member`, in place of all its grants. What it has done with rights that
    /// it loses stays valid as far as `past` says. It has no effect on an admin.
    pub fn amend(
        &self,
        admin: &PrivateKeys,
        member: Fingerprint,
        rights: BTreeMap<SpaceId, Rights>,
        expires: Option<i64>,
        past: Past,
    ) -> Result<ControlRecord, Error> {
        let (terms, keys) = (self.terms(member).zip(self.keys_of(member)))
            .ok_or(Error::Unauthorised(control::GRANT))?;
        let mut grant = Grant::on_each(keys, terms.access.role, rights).until(expires);
        grant.amends = Some(Amendment { replaces: terms.grants.clone(), past });
        self.grant(admin, &grant)
    }

    /// Signs the first epoch of a new space.
    pub fn new_space(
        &self,
        admin: &PrivateKeys,
        kind: SpaceKind,
        name: &str,
    ) -> Result<ControlRecord, Error> {
        let epoch = EpochBody::first(&self.owner, self.readers(None), kind, name)?;
        self.sign(admin, control::EPOCH, &epoch)
    }

    /// Signs an epoch for the present readers of `space`. It follows, and so merges, the newest
    /// epochs that `keyring` has.
    pub fn next_epoch(
        &self,
        admin: &PrivateKeys,
        keyring: &Keyring,
        space: SpaceId,
    ) -> Result<ControlRecord, Error> {
        let parents = self.newest(keyring, |epoch| epoch.space == space && self.may_pass(epoch));
        let epoch = EpochBody::next(&self.owner, self.readers(Some(space)), space, parents)?;
        self.sign(admin, control::EPOCH, &epoch)
    }

    /// Signs a record that gives `reader` the keys in `keyring` that it should have and lacks, if
    /// there are any.
    pub fn hand_over(
        &self,
        admin: &PrivateKeys,
        keyring: &Keyring,
        reader: Fingerprint,
    ) -> Result<Option<ControlRecord>, Error> {
        let Some((_, keys, _)) = (self.grants())
            .find(|(_, keys, _)| keys.fingerprint() == reader && !self.is_revoked(reader))
        else {
            return Ok(None);
        };
        // Whoever has the owner's keys at hand can read everything as it is.
        let by_owner = admin.public().fingerprint() == self.owner();
        let held = self.reach(|member, _| member == reader, |id| self.counts(id));
        let lacking = self.newest(keyring, |epoch| {
            !held.contains(&epoch.id)
                && self.allows(reader, Rights::READ, epoch.space)
                && (by_owner || self.may_pass(epoch))
        });
        if lacking.is_empty() {
            return Ok(None);
        }
        self.sign(admin, control::HANDOVER, &Handover::new(self.owner(), keys, lacking)?).map(Some)
    }

    /// Like [`Self::hand_over`] with every key that `admin` can reach.
    pub fn hand_over_all(
        &self,
        admin: &PrivateKeys,
        reader: Fingerprint,
    ) -> Result<Option<ControlRecord>, Error> {
        let mut keyring = Keyring::default();
        keyring.update(self, admin);
        self.hand_over(admin, &keyring, reader)
    }

    /// Signs a revocation of `member` that lets `logs` stand, and the member's control records that
    /// count now. Left out are its disputed revocations, and any of `sparing`.
    pub fn revoke(
        &self,
        admin: &PrivateKeys,
        member: Fingerprint,
        logs: BTreeMap<LogId, Prefix>,
        sparing: Fingerprint,
    ) -> Result<ControlRecord, Error> {
        let control = (self.entries())
            .filter(|(id, entry)| entry.signer == member && self.counts(*id))
            .filter(|(id, _)| !self.standing().disputed.contains(id))
            .filter(|(_, entry)| {
                !matches!(&entry.content, Content::Revocation(other) if other.member == sparing)
            })
            .map(|(id, _)| id)
            .collect();
        self.sign(admin, control::REVOCATION, &Revocation { member, control, logs })
    }

    /// Signs a record by which `logs` count although `member`, their author, is revoked.
    pub fn adopt(
        &self,
        admin: &PrivateKeys,
        member: Fingerprint,
        logs: BTreeMap<LogId, Prefix>,
    ) -> Result<ControlRecord, Error> {
        self.sign(admin, control::ADOPTION, &Adoption { member, logs })
    }

    /// An epoch cites every revocation that its signer knew. While one of its citations is
    /// withheld, a seeming reader may be the very member that it was made to shut out.
    fn may_pass(&self, epoch: &Epoch) -> bool {
        self.entries[&epoch.id].seen.iter().all(|cited| self.holds(*cited))
    }

    /// The `wanted` keys of `keyring`, without those that another of them unlocks.
    fn newest<'a>(
        &self,
        keyring: &'a Keyring,
        wanted: impl Fn(&Epoch) -> bool,
    ) -> BTreeMap<ControlId, &'a EpochKey> {
        let mut keys: BTreeMap<_, _> = (self.epochs().filter(|epoch| wanted(epoch)))
            .filter_map(|epoch| Some((epoch.id, keyring.key(epoch.id)?)))
            .collect();
        let unlocked: BTreeSet<_> = (keys.keys().filter(|id| self.counts(**id)))
            .filter_map(|id| self.epoch(*id))
            .flat_map(Epoch::parents)
            .collect();
        keys.retain(|id, _| !unlocked.contains(id));
        keys
    }

    fn readers(&self, space: Option<SpaceId>) -> impl Iterator<Item = &PublicKeys> {
        (self.standing().terms.iter())
            .filter(move |(_, it)| !it.access.revoked && it.access.gives(Rights::READ, space))
            .filter_map(|(member, _)| self.keys_of(*member))
    }

    /// The root, then each grant on the way down to the one that makes `member` an admin.
    pub fn admin_chain(&self, member: Fingerprint) -> Option<Vec<ControlRecord>> {
        self.mandate(member).map(|grant| self.chain_to(grant))
    }

    /// The record under which `signer` is an admin.
    fn mandate(&self, signer: Fingerprint) -> Option<ControlId> {
        if signer == self.owner() {
            return Some(self.root);
        }
        (self.grants().filter(|(id, _, grant)| grant.is_admin() && self.counts(*id)))
            .find(|(_, keys, _)| keys.fingerprint() == signer && !self.is_revoked(signer))
            .map(|(id, ..)| id)
    }

    fn sign(
        &self,
        signer: &PrivateKeys,
        kind: &'static str,
        payload: &impl Encode<()>,
    ) -> Result<ControlRecord, Error> {
        let under = self.mandate(signer.public().fingerprint()).ok_or(Error::Unauthorised(kind))?;
        let (kind, payload) = (kind.to_owned(), wire::cbor(payload).into());
        ControlRecord::sign(signer, &Body { kind, under: Some(under), seen: self.heads(), payload })
    }
}

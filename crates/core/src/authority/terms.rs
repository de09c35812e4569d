//! Which of a member's grants decide what it may do.

use std::collections::{BTreeMap, BTreeSet};

use super::{Authority, Content};
use crate::{Access, ControlId, Fingerprint, Grant, PublicKeys, Rights, Role, SpaceId};

/// The grants that decide for one member, and what they come to.
#[derive(Clone)]
pub(super) struct Terms {
    pub(super) grants: BTreeSet<ControlId>,
    pub(super) access: Access,
}

impl Terms {
    /// For every member. One whose grants are all `void` keeps those, which say what it had.
    pub(super) fn of_all(
        authority: &Authority,
        void: &BTreeSet<ControlId>,
        revoked: &BTreeSet<Fingerprint>,
    ) -> BTreeMap<Fingerprint, Self> {
        let mut by_member = BTreeMap::<_, Vec<_>>::new();
        for (id, keys, grant) in authority.grants() {
            by_member.entry(keys.fingerprint()).or_default().push((id, grant));
        }
        for grants in by_member.values_mut() {
            if grants.iter().any(|(id, _)| !void.contains(id)) {
                grants.retain(|(id, _)| !void.contains(id));
            }
        }
        (by_member.into_iter())
            .map(|(member, grants)| (member, Self::among(grants, void, revoked.contains(&member))))
            .collect()
    }

    fn among(grants: Vec<(ControlId, &Grant)>, void: &BTreeSet<ControlId>, revoked: bool) -> Self {
        // An admin is shut out by a revocation alone, which it can dispute.
        let is_admin = grants.iter().any(|(_, grant)| grant.is_admin());
        let mut amendments = grants.clone();
        amendments.retain(|(id, grant)| grant.amends.is_some() && !is_admin && !void.contains(id));
        let replaced: BTreeSet<_> = (amendments.iter().flat_map(|(_, grant)| &grant.amends))
            .flat_map(|amendment| amendment.replaces.iter().copied())
            .collect();
        amendments.retain(|(id, _)| !replaced.contains(id));
        let amended = !amendments.is_empty();
        let deciding = if amended { amendments } else { grants };
        let role = deciding.first().map_or(Role::Reader, |(_, grant)| grant.role);
        let (grants, bare) = deciding.into_iter().map(|(id, grant)| (id, grant.bare())).unzip();
        Self { grants, access: Access { role, revoked, amended, grants: bare } }
    }
}

impl Authority {
    /// What `member` may do, if it is the owner or was ever granted anything.
    pub fn access(&self, member: Fingerprint) -> Option<Access> {
        if member == self.owner() {
            let grants = vec![Grant::admin_device(&self.owner).bare()];
            return Some(Access { role: Role::Device, revoked: false, amended: false, grants });
        }
        self.terms(member).map(|terms| terms.access.clone())
    }

    /// The keys of the owner, or of anyone who was ever granted anything.
    pub fn keys_of(&self, member: Fingerprint) -> Option<&PublicKeys> {
        if member == self.owner() {
            return Some(&self.owner);
        }
        match &self.entries.get(self.terms(member)?.grants.first()?)?.content {
            Content::Grant(keys, _) => Some(keys),
            _ => None,
        }
    }

    /// Whether `member` has a grant, and has been handed the keys that go with it.
    pub fn is_equipped(&self, member: Fingerprint) -> bool {
        let held = self.reach(|reader, _| reader == member, |id| self.counts(id));
        self.terms(member).is_some_and(|terms| match terms.access.rights() {
            Some(rights) => rights.keys().all(|space| held.contains(&space.first_epoch())),
            None => !held.is_empty(),
        })
    }

    pub(super) fn terms(&self, member: Fingerprint) -> Option<&Terms> {
        self.standing().terms.get(&member)
    }

    /// Whether an amendment keeps `member` from reading `space`.
    pub(super) fn is_closed_to(&self, member: Fingerprint, space: SpaceId) -> bool {
        (self.terms(member))
            .is_some_and(|it| it.access.amended && !it.access.gives(Rights::READ, Some(space)))
    }

    /// The amendments that keep a former reader out of a space.
    pub(super) fn closures(&self) -> impl Iterator<Item = ControlId> {
        (self.grants())
            .filter(|(_, keys, grant)| {
                let was_read = |space: &SpaceId| grant.allows(Rights::READ, Some(*space));
                grant.named().filter(was_read).any(|it| self.is_closed_to(keys.fingerprint(), it))
            })
            .filter_map(|(_, keys, _)| self.terms(keys.fingerprint()))
            .flat_map(|terms| terms.grants.iter().copied())
    }
}

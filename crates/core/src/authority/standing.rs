//! Who is still a member, and which records and epochs that leaves in force.

use std::collections::{BTreeMap, BTreeSet};

use super::terms::Terms;
use super::{Authority, Content};
use crate::revocation::Revocation;
use crate::{ControlId, Fingerprint, Frontier, Limit, LogId, Past, Prefix, Rights, Role, SpaceId};

#[derive(Clone)]
pub(super) struct Standing {
    /// Records that a revocation cut off from the owner.
    void: BTreeSet<ControlId>,
    /// Revocations that count only because nothing says which of them should.
    pub(super) disputed: BTreeSet<ControlId>,
    /// Members who were revoked, or whose every grant is void.
    revoked: BTreeSet<Fingerprint>,
    pub(super) terms: BTreeMap<Fingerprint, Terms>,
}

/// What the control records say of one member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Membership {
    /// Its name.
    pub fingerprint: Fingerprint,
    /// What kind of party it is.
    pub role: Role,
    /// Whether it is shut out.
    pub revoked: bool,
    /// Whether it is shut out only because members have revoked each other.
    pub disputed: bool,
    /// Whether it is the device that made the owner's seed.
    pub founder: bool,
}

impl Standing {
    /// A revocation falls if one that stands has cut off its signer, and stands if none can. Those
    /// left over cut each other off. They all stand, so that no side gains by answering.
    fn of(authority: &Authority) -> Self {
        let revocations: BTreeMap<_, _> = authority.revocations().collect();
        let is_cut_by = |id: ControlId, others: &BTreeSet<ControlId>| {
            others.iter().any(|other| *other != id && authority.cuts_off(revocations[other], id))
        };
        let mut standing: BTreeSet<_> = revocations.keys().copied().collect();
        let disputed = loop {
            let (open, firm): (BTreeSet<_>, BTreeSet<_>) =
                standing.iter().partition(|id| is_cut_by(**id, &standing));
            let before = standing.len();
            standing.retain(|id| !is_cut_by(*id, &firm));
            if standing.len() == before {
                break open;
            }
        };
        let void: BTreeSet<_> = (authority.entries.keys().copied())
            .filter(|id| !standing.contains(id) && is_cut_by(*id, &standing))
            .collect();
        let mut revoked: BTreeSet<_> =
            authority.grants().map(|(_, keys, _)| keys.fingerprint()).collect();
        for (_, keys, _) in authority.grants().filter(|(id, ..)| !void.contains(id)) {
            revoked.remove(&keys.fingerprint());
        }
        revoked.extend(standing.iter().map(|id| revocations[id].member));
        revoked.remove(&authority.owner());
        let terms = Terms::of_all(authority, &void, &revoked);
        Self { void, disputed, revoked, terms }
    }
}

impl Authority {
    /// Everyone who was ever granted anything, by fingerprint.
    pub fn members(&self) -> Vec<Membership> {
        let members: BTreeMap<_, _> = (self.grants())
            .map(|(id, keys, grant)| {
                let fingerprint = keys.fingerprint();
                let entry = &self.entries[&id];
                let membership = Membership {
                    fingerprint,
                    role: grant.role,
                    revoked: self.is_revoked(fingerprint),
                    disputed: self.is_disputed(fingerprint),
                    founder: entry.under == self.root && entry.seen == [self.root],
                };
                (fingerprint, membership)
            })
            .collect();
        members.into_values().collect()
    }

    /// Whether `member` is shut out.
    pub fn is_revoked(&self, member: Fingerprint) -> bool {
        self.standing().revoked.contains(&member)
    }

    /// Whether `member` has `right` on `space`. For one who is shut out, whether it had.
    pub fn allows(&self, member: Fingerprint, right: Rights, space: SpaceId) -> bool {
        self.terms(member).is_some_and(|terms| terms.access.gives(right, Some(space)))
    }

    /// Whether any grant ever gave `member` `right` on `space`.
    pub fn once_allowed(&self, member: Fingerprint, right: Rights, space: SpaceId) -> bool {
        (self.grants())
            .any(|(_, keys, it)| keys.fingerprint() == member && it.allows(right, Some(space)))
    }

    /// The starts of `log` that `author` wrote with the delete right, before it lost that.
    pub fn past_deletions(&self, author: Fingerprint, log: LogId) -> Vec<Prefix> {
        self.pasts(author).filter_map(|past| past.deleted.get(&log).copied()).collect()
    }

    /// How much counts of `log`, which `author` keeps in `space`. `None` is all of it.
    pub fn limit(&self, author: Fingerprint, space: SpaceId, log: LogId) -> Option<Limit> {
        if !self.is_revoked(author) && self.allows(author, Rights::ADD, space) {
            return None;
        }
        let nothing = Prefix::from(&Frontier::default());
        let kept = (self.revocations_of(author))
            .map(|(_, revocation)| revocation.logs.get(&log).copied().unwrap_or(nothing))
            .min_by_key(|prefix| prefix.size)
            .or_else(|| {
                let added = self.pasts(author).filter_map(|past| past.added.get(&log).copied());
                added.max_by_key(|prefix| prefix.size)
            });
        let adopted = self.entries().filter_map(|(id, entry)| match &entry.content {
            Content::Adoption(adoption) if adoption.member == author && self.counts(id) => {
                adoption.logs.get(&log).copied()
            }
            _ => None,
        });
        Some(Limit { kept: kept.unwrap_or(nothing), adopted: adopted.collect() })
    }

    /// Whether `space` was made by someone who was an admin then.
    pub fn vouches_for(&self, space: SpaceId) -> bool {
        self.counts(space.first_epoch())
    }

    /// The epochs to seal under: those that count, that no such epoch follows, and whose keys no
    /// former reader can reach.
    pub(crate) fn current_epochs(&self) -> BTreeSet<ControlId> {
        let is_out = |member, space| self.is_revoked(member) || self.is_closed_to(member, space);
        let exposed = self.reach(is_out, |_| true);
        let counting = || self.epochs().filter(|epoch| self.counts(epoch.id));
        let followed: BTreeSet<_> = counting().flat_map(|epoch| epoch.parents()).collect();
        (counting().map(|epoch| epoch.id))
            .filter(|id| !exposed.contains(id) && !followed.contains(id))
            .collect()
    }

    /// The epochs whose keys the `chosen` members have, by the word of the `believed` records.
    pub(super) fn reach(
        &self,
        chosen: impl Fn(Fingerprint, SpaceId) -> bool,
        believed: impl Fn(ControlId) -> bool,
    ) -> BTreeSet<ControlId> {
        let mut next = Vec::new();
        for (id, entry) in self.entries().filter(|(id, _)| believed(*id)) {
            match &entry.content {
                Content::Epoch(epoch)
                    if epoch.readers().chain([entry.signer]).any(|it| chosen(it, epoch.space)) =>
                {
                    next.push(id);
                }
                Content::Handover(handover) => next.extend(
                    (handover.wraps.keys().filter_map(|id| self.epoch(*id)))
                        .filter(|epoch| chosen(handover.reader, epoch.space))
                        .map(|epoch| epoch.id),
                ),
                _ => {}
            }
        }
        let mut reached = BTreeSet::new();
        while let Some(id) = next.pop() {
            if reached.insert(id) && believed(id) {
                next.extend(self.epoch(id).into_iter().flat_map(|epoch| epoch.parents()));
            }
        }
        reached
    }

    pub(super) fn counts(&self, id: ControlId) -> bool {
        !self.standing().void.contains(&id)
    }

    pub(super) fn standing(&self) -> &Standing {
        self.standing.get_or_init(|| Standing::of(self))
    }

    fn pasts(&self, member: Fingerprint) -> impl Iterator<Item = &Past> {
        (self
            .grants()
            .filter(move |(id, keys, _)| keys.fingerprint() == member && self.counts(*id)))
        .filter_map(|(_, _, grant)| Some(&grant.amends.as_ref()?.past))
    }

    fn is_disputed(&self, member: Fingerprint) -> bool {
        let mut revocations = self.revocations_of(member).peekable();
        revocations.peek().is_some()
            && revocations.all(|(id, _)| self.standing().disputed.contains(&id))
    }

    fn revocations_of(
        &self,
        member: Fingerprint,
    ) -> impl Iterator<Item = (ControlId, &Revocation)> {
        (self.revocations())
            .filter(move |(id, revocation)| revocation.member == member && self.counts(*id))
    }

    /// Whether the way from the record `id` to the owner runs through one that `revocation` voids.
    fn cuts_off(&self, revocation: &Revocation, id: ControlId) -> bool {
        self.lineage(id).any(|(id, entry)| {
            entry.under != self.root
                && entry.signer == revocation.member
                && !revocation.control.contains(&id)
        })
    }
}

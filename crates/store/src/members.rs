//! Letting a member in, shutting one out, and deciding on what it left.

use std::collections::BTreeMap;

use rusqlite::Connection;
use tacita_core::{Fingerprint, Grant, LogId, OwnerSeed, Prefix, Rights, SpaceId, SpaceKind};

use crate::error::Result;
use crate::store::Known;
use crate::{Store, StoreError, erasure};

impl Store {
    /// The members who are not revoked and may add to `space`.
    pub fn writers(&self, space: SpaceId) -> Vec<Fingerprint> {
        let authority = &self.catalog().authority;
        (authority.members().into_iter().filter(|member| !member.revoked))
            .map(|member| member.fingerprint)
            .filter(|member| authority.allows(*member, Rights::ADD, space))
            .collect()
    }

    /// The [writers](Self::writers), and each former one whose records in `space` may yet be
    /// adopted. What any of them may rely on must not be deleted.
    pub fn claimants(&self, space: SpaceId) -> Vec<Fingerprint> {
        let authority = &self.catalog().authority;
        let undecided = (authority.members().into_iter())
            .filter(|it| it.revoked || !authority.allows(it.fingerprint, Rights::ADD, space))
            .map(|member| member.fingerprint)
            .filter(|member| authority.once_allowed(*member, Rights::ADD, space))
            // In doubt, nothing is deleted.
            .filter(|member| self.may_be_adopted(*member, space).unwrap_or(true));
        self.writers(space).into_iter().chain(undecided).collect()
    }

    /// Whether `member` may read `space`, or could until it was revoked.
    pub fn is_reader(&self, member: Fingerprint, space: SpaceId) -> bool {
        self.catalog().authority.allows(member, Rights::READ, space)
    }

    /// Fails if this device is revoked.
    pub fn check_standing(&self) -> Result<()> {
        self.known()?.catalog.check_standing()
    }

    /// Signs `grant`, and hands its subject the keys of the spaces that it may read.
    pub fn admit(&self, grant: &Grant) -> Result<()> {
        self.change(|change| {
            change.issue(|catalog, keys| catalog.authority.grant(keys, grant))?;
            change.hand_over_keys()
        })
    }

    /// Shuts `member` out, and starts a new epoch in each space whose key it has. Of its records,
    /// those that count in this home now go on counting.
    ///
    /// With `kit` the owner signs. No device can answer that, so it settles a dispute, and it
    /// undoes the member's revocation of this device.
    pub fn revoke(&self, member: Fingerprint, kit: Option<&OwnerSeed>) -> Result<()> {
        self.shut_out(member, kit, |_| true)
    }

    /// Revokes a member who is no device, even again, so that only its receipts go on counting.
    /// All else that it wrote is [kept aside](Self::kept_aside), unless that was adopted.
    pub fn discard(&self, member: Fingerprint) -> Result<()> {
        if self.catalog().is_admin(member) {
            return Err(StoreError::Unamendable("is a device, whose records are the owner's own"));
        }
        let receipts = self.spaces(SpaceKind::Audit).into_iter().flat_map(|it| self.logs(it.id));
        let receipts: Vec<_> = receipts.map(|log| log.id).collect();
        self.shut_out(member, None, |log| receipts.contains(log))
    }

    fn shut_out(
        &self,
        member: Fingerprint,
        kit: Option<&OwnerSeed>,
        stands: impl Fn(&LogId) -> bool,
    ) -> Result<()> {
        let owner = kit.map(OwnerSeed::keys);
        if owner.as_ref().is_some_and(|owner| owner.public().fingerprint() != self.owner()) {
            return Err(StoreError::OtherOwner);
        }
        if member == self.device() {
            return Err(StoreError::Forbidden("revoke itself"));
        }
        self.check_member(member)?;
        self.change(|change| {
            let mut logs = holdings(change.db, &change.known, member)?;
            logs.retain(|log, _| stands(log));
            let logs = logs.into_iter().map(|(log, holding)| (log, holding.counted)).collect();
            let authority = &change.catalog().authority;
            match &owner {
                Some(owner) => {
                    change.add_control(authority.revoke(owner, member, logs, self.device())?)?
                }
                None => {
                    change.issue(|_, keys| authority.revoke(keys, member, logs, self.device()))?
                }
            };
            if change.known.catalog.authority.is_admin(self.device()) {
                // The member may have made epochs that were closed to this device.
                if let Some(owner) = &owner
                    && let Some(keys) =
                        change.catalog().authority.hand_over_all(owner, self.device())?
                {
                    change.add_control(keys)?;
                }
                for space in change.catalog().spaces() {
                    change.sealing_epoch(space.id())?;
                }
            }
            change.erased |= erasure::erase_all(change.db, &change.known.catalog)?;
            change.hand_over_keys()
        })
    }

    /// How many of `member`'s records this home holds that do not count.
    pub fn kept_aside(&self, member: Fingerprint) -> Result<u64> {
        self.snapshot(|db, known| {
            Ok(holdings(db, known, member)?.values().map(Holding::aside).sum())
        })
    }

    /// Makes the records that are [kept aside](Self::kept_aside) count, on every device, and
    /// returns their number. The member stays revoked.
    pub fn adopt(&self, member: Fingerprint) -> Result<u64> {
        self.check_member(member)?;
        self.change(|change| {
            let mut logs = holdings(change.db, &change.known, member)?;
            logs.retain(|_, holding| holding.aside() > 0);
            let adopted = logs.values().map(Holding::aside).sum();
            if adopted > 0 {
                let logs = logs.into_iter().map(|(log, holding)| (log, holding.held)).collect();
                change.issue(|catalog, keys| catalog.authority.adopt(keys, member, logs))?;
                change.erased |= erasure::erase_all(change.db, &change.known.catalog)?;
            }
            Ok(adopted)
        })
    }

    /// Says that `member`'s records will not be adopted, so that it is no
    /// [claimant](Self::claimants) on this device. The records stay aside.
    pub fn dismiss(&self, member: Fingerprint) -> Result<()> {
        self.check_member(member)?;
        self.set_note(&dismissal(member), &true)
    }

    fn may_be_adopted(&self, member: Fingerprint, space: SpaceId) -> Result<bool> {
        let held = self.snapshot(|db, known| holdings(db, known, member))?;
        let is_aside = |log: &LogId| held.get(log).is_some_and(|holding| holding.aside() > 0);
        Ok(self.logs(space).iter().any(|log| is_aside(&log.id))
            && self.note::<bool>(&dismissal(member))?.is_none())
    }

    fn check_member(&self, member: Fingerprint) -> Result<()> {
        let members = self.known()?.catalog.authority.members();
        match members.iter().any(|known| known.fingerprint == member) {
            true => Ok(()),
            false => Err(StoreError::UnknownMember(member)),
        }
    }
}

fn dismissal(member: Fingerprint) -> String {
    format!("dismissed {member}")
}

/// What a home has of one log.
pub(crate) struct Holding {
    held: Prefix,
    pub(crate) counted: Prefix,
}

impl Holding {
    fn aside(&self) -> u64 {
        self.held.size - self.counted.size
    }
}

pub(crate) fn holdings(
    db: &Connection,
    known: &Known,
    member: Fingerprint,
) -> Result<BTreeMap<LogId, Holding>> {
    (known.catalog.logs().filter(|log| log.author == member))
        .map(|log| {
            let tip = log.tip(db, known.size(log.id))?;
            let counted = log.tree_at(db, &tip, log.counted(db, &tip)?)?;
            Ok((log.id, Holding { held: (&tip.tree).into(), counted: (&counted).into() }))
        })
        .collect()
}

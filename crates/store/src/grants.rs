//! Members who are no admins: what this home may do, and granting, renewing and narrowing.

use std::collections::BTreeMap;

use tacita_core::{Access, Fingerprint, Past, PublicKeys, Rights, SpaceId, SpaceKind};

use crate::error::Result;
use crate::members::holdings;
use crate::{Store, StoreError};

impl Store {
    /// Whether this home is one of the owner's devices, or was until it was revoked.
    pub fn is_admin(&self) -> bool {
        self.catalog().is_admin(self.device())
    }

    /// Whether this home has `right` on `space`. Its lease does not matter: that limits only what
    /// it does with remotes.
    pub fn may(&self, right: Rights, space: SpaceId) -> bool {
        self.catalog().authority.allows(self.device(), right, space)
    }

    /// Whether this home has `right` on what it stores itself, as every device does.
    pub fn may_keep(&self, right: Rights) -> bool {
        self.is_admin() || self.spaces(SpaceKind::Drive).iter().any(|it| self.may(right, it.id))
    }

    /// What `member` may do, if it is the owner or was ever granted anything.
    pub fn access(&self, member: Fingerprint) -> Option<Access> {
        self.catalog().authority.access(member)
    }

    /// Gives a member who is no admin new terms, in place of all that it had. What it has done so
    /// far stands, as far as this home has it. Each space that it may no longer read gets a new key.
    pub fn amend(
        &self,
        member: Fingerprint,
        rights: BTreeMap<SpaceId, Rights>,
        expires: Option<i64>,
    ) -> Result<()> {
        self.change(|change| {
            let catalog = change.catalog();
            let authority = &catalog.authority;
            if authority.access(member).ok_or(StoreError::UnknownMember(member))?.is_revoked() {
                return Err(StoreError::Unamendable("is revoked for good"));
            }
            if catalog.is_admin(member) {
                return Err(StoreError::Unamendable("is a device, with every right and no lease"));
            }
            let mut past = Past::default();
            for (log, holding) in holdings(change.db, &change.known, member)? {
                let space = catalog.log(log)?.space.id();
                let loses = |right| {
                    authority.allows(member, right, space)
                        && !rights.get(&space).is_some_and(|kept| kept.include(right))
                };
                past.added.extend(loses(Rights::ADD).then_some((log, holding.counted)));
                past.deleted.extend(loses(Rights::DELETE).then_some((log, holding.counted)));
            }
            change.issue(|_, keys| authority.amend(keys, member, rights, expires, past))?;
            change.serve_members()
        })
    }

    /// The members who are no devices, and were ever given `right` on `space`.
    pub fn outsiders(&self, right: Rights, space: SpaceId) -> Vec<Fingerprint> {
        let catalog = self.catalog();
        (catalog.authority.members().into_iter().map(|member| member.fingerprint))
            .filter(|it| {
                !catalog.is_admin(*it) && catalog.authority.once_allowed(*it, right, space)
            })
            .collect()
    }

    /// Whether `keys` are the owner's, or a present or former member's.
    pub fn knows(&self, keys: &PublicKeys) -> bool {
        self.access(keys.fingerprint()).is_some()
    }

    /// The spaces that the owner has, and that this home may not read.
    pub fn closed_spaces(&self) -> Vec<SpaceId> {
        let authority = &self.catalog().authority;
        authority
            .spaces()
            .filter(|it| !authority.allows(self.device(), Rights::READ, *it))
            .collect()
    }
}

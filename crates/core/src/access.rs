//! What a member may do at a given time. Servers and daemons ask here, each with its own clock.
//!
//! Plain grants add up. An amendment states the member's whole terms anew, so it is how rights
//! and time are taken away. Of amendments made at once, only what all of them allow holds.

use std::collections::BTreeMap;

use minicbor::{Decode, Encode};

use crate::{Error, Grant, Rights, Role, SpaceId, wire};

/// How many seconds a member goes on reading after its grant has expired.
pub const READ_GRACE: i64 = 7 * 24 * 60 * 60;

const WHAT: &str = "member's access";
const NEVER: i64 = i64::MAX;

/// What one member's grants come to. It holds no keys, so it is small enough to keep in a row.
#[derive(Clone, Encode, Decode)]
pub struct Access {
    #[n(0)]
    pub(crate) role: Role,
    #[n(1)]
    pub(crate) revoked: bool,
    /// Whether `grants` are amendments, which must all agree.
    #[n(2)]
    pub(crate) amended: bool,
    #[n(3)]
    pub(crate) grants: Vec<Grant>,
}

/// Why a member may not do something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Denied {
    /// It is shut out for good.
    #[error("it is revoked")]
    Revoked,
    /// Its grant has expired. It may still read, for [`READ_GRACE`].
    #[error("its lease has run out, so it may only read")]
    Paused {
        /// When, in Unix seconds.
        expired: i64,
    },
    /// Its grant has expired, and the time to read is over too.
    #[error("its lease has run out")]
    Lapsed {
        /// When, in Unix seconds.
        expired: i64,
    },
    /// Its grants do not give that right on that space.
    #[error("it was not granted that")]
    NotGranted,
}

impl Access {
    /// What [`Self::to_bytes`] gave. Nothing signs it: it is as good as the place that kept it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        wire::from_cbor(WHAT, wire::content(WHAT, bytes)?)
    }

    /// The bytes to keep.
    pub fn to_bytes(&self) -> Vec<u8> {
        wire::versioned(&wire::cbor(self))
    }

    /// What kind of party the member is. The owner's own keys count as a device.
    pub fn role(&self) -> Role {
        self.role
    }

    /// Whether it is shut out.
    pub fn is_revoked(&self) -> bool {
        self.revoked
    }

    /// Whether it was made an admin, whatever has happened since.
    pub fn was_admin(&self) -> bool {
        self.end(Grant::is_admin).is_some()
    }

    /// When its lease runs out, in Unix seconds. `None` is never.
    pub fn expires(&self) -> Option<i64> {
        self.end(|_| true).filter(|end| *end != NEVER)
    }

    /// Its rights on each space, whatever the time. `None` if it reads all, also those made later.
    pub fn rights(&self) -> Option<BTreeMap<SpaceId, Rights>> {
        let on = |space| {
            let held = Rights::ON_A_SPACE.into_iter().filter(|it| self.gives(*it, Some(space)));
            held.fold(Rights::NONE, |all, right| all | right)
        };
        let named = self.grants.iter().flat_map(Grant::named).map(|space| (space, on(space)));
        (!self.gives(Rights::READ, None))
            .then(|| named.filter(|(_, rights)| *rights != Rights::NONE).collect())
    }

    /// Whether it may use `right` on `space` at `now`, in Unix seconds.
    pub fn check(&self, right: Rights, space: SpaceId, now: i64) -> Result<(), Denied> {
        self.check_grants(right, now, |grant| grant.allows(right, Some(space)))
    }

    /// Whether it may use `right` on any space at all.
    pub fn check_anywhere(&self, right: Rights, now: i64) -> Result<(), Denied> {
        self.check_grants(right, now, |grant| grant.allows_anywhere(right))
    }

    /// Whether it may change members, spaces and keys.
    pub fn check_admin(&self, now: i64) -> Result<(), Denied> {
        self.check_grants(Rights::ADMIN, now, Grant::is_admin)
    }

    /// Whether its lease lets it read, whatever the space.
    pub fn check_reading(&self, now: i64) -> Result<(), Denied> {
        self.check_time(Rights::READ, self.expires().unwrap_or(NEVER), now)
    }

    /// Whether its lease lets it write, whatever the space.
    pub fn check_writing(&self, now: i64) -> Result<(), Denied> {
        self.check_time(Rights::ADD, self.expires().unwrap_or(NEVER), now)
    }

    /// Whatever the time. `None` stands for a space that does not exist yet.
    pub(crate) fn gives(&self, right: Rights, space: Option<SpaceId>) -> bool {
        self.end(|grant| grant.allows(right, space)).is_some()
    }

    /// If the grants give what `allows` looks for, when that ends.
    fn end(&self, allows: impl Fn(&Grant) -> bool) -> Option<i64> {
        let ends = self.grants.iter().map(|it| allows(it).then_some(it.expires.unwrap_or(NEVER)));
        if self.amended { ends.min() } else { ends.max() }.flatten()
    }

    fn check_grants(
        &self,
        right: Rights,
        now: i64,
        allows: impl Fn(&Grant) -> bool,
    ) -> Result<(), Denied> {
        self.check_reading(now)?;
        self.check_time(right, self.end(allows).ok_or(Denied::NotGranted)?, now)
    }

    fn check_time(&self, right: Rights, end: i64, now: i64) -> Result<(), Denied> {
        if self.revoked {
            Err(Denied::Revoked)
        } else if now >= end.saturating_add(READ_GRACE) {
            Err(Denied::Lapsed { expired: end })
        } else if now >= end && right != Rights::READ {
            Err(Denied::Paused { expired: end })
        } else {
            Ok(())
        }
    }
}

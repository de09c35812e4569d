//! How much more an account may store.
//!
//! A full account must still be able to make room, to revoke and to be restored, and each of those
//! writes something. So what an object may fill depends on what it is:
//!
//! ```text
//! 0 ──── anything ────┬─ admins' records ─┬─ prunes ─┬─ control records ─┐
//!                     └──────── the reserve ─────────┘ quota             + 4 MiB
//! ```

use tacita_api::Code;
use tacita_api::names::ObjectName;
use tacita_core::{Fingerprint, SpaceId};

use crate::ServerError;
use crate::caller::Standing;
use crate::database::Sql;
use crate::error::{Outcome, require};

/// What the smallest object costs, since each takes a row.
const LEAST_CHARGE: u64 = 256;
const LARGEST_RESERVE: u64 = 16 << 20;
const BEYOND_FOR_CONTROL: u64 = 4 << 20;

/// Bytes that may still be added. `None` is any number.
pub(crate) struct Room(Option<u64>);

pub(super) fn charge(size: u64) -> u64 {
    size.max(LEAST_CHARGE)
}

impl Room {
    pub(super) fn for_object(
        sql: &mut Sql<'_>,
        account: Fingerprint,
        standing: &Standing,
        name: &ObjectName,
    ) -> Result<Self, ServerError> {
        let is_admin = standing.check_admin().is_ok();
        Ok(match name {
            _ if standing.quota.is_none() => Self(None),
            ObjectName::Control(_) => Self::for_control(standing),
            // A prune is recorded in the space of its packs.
            ObjectName::Segment(it) if is_admin && has_packs(sql, account, it.space)? => {
                Self::below(standing, |quota| end_of_reserve(standing, quota))
            }
            ObjectName::Segment(_) | ObjectName::Witness { .. } if is_admin => {
                Self::below(standing, |quota| quota - reserve(quota) / 2)
            }
            _ => Self::below(standing, |quota| quota - reserve(quota)),
        })
    }

    pub(crate) fn for_control(standing: &Standing) -> Self {
        Self::below(standing, |quota| end_of_reserve(standing, quota) + BEYOND_FOR_CONTROL)
    }

    pub(crate) fn check(&self, size: u64) -> Outcome<()> {
        require(self.0.is_none_or(|room| charge(size) <= room), Code::OverQuota)
    }

    fn below(standing: &Standing, ceiling: impl FnOnce(u64) -> u64) -> Self {
        Self(standing.quota.map(|quota| ceiling(quota).saturating_sub(standing.used)))
    }
}

fn reserve(quota: u64) -> u64 {
    LARGEST_RESERVE.min(quota / 16)
}

/// The quota, unless that was set to less than the account held.
fn end_of_reserve(standing: &Standing, quota: u64) -> u64 {
    quota.max(standing.held + reserve(standing.held))
}

fn has_packs(sql: &mut Sql<'_>, account: Fingerprint, space: SpaceId) -> Result<bool, ServerError> {
    let first: Option<(String,)> = sql.maybe(
        "SELECT name FROM objects WHERE account = $1 AND name > $2 AND name < $3 LIMIT 1",
        &[&account, &format!("{space}/packs/"), &format!("{space}/packs0")],
    )?;
    Ok(first.is_some())
}

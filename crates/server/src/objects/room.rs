//! How much more an account may store.

use tacita_api::Code;
use tacita_api::names::ObjectName;

use crate::caller::Standing;
use crate::error::{Outcome, require};

/// What the smallest object costs, since each takes a row.
const LEAST_CHARGE: u64 = 256;
/// A sixteenth of a quota, up to this, is kept for admins' records: pruning must write some.
const KEPT_FOR_RECORDS: u64 = 16 << 20;
/// Control records may pass a quota by this, so that a full account can still revoke and restore.
const BEYOND_FOR_CONTROL: u64 = 4 << 20;

/// Bytes that may still be added. `None` is any number.
pub(crate) struct Room(Option<u64>);

pub(super) fn charge(size: u64) -> u64 {
    size.max(LEAST_CHARGE)
}

impl Room {
    pub(super) fn for_object(standing: &Standing, name: &ObjectName) -> Self {
        match name {
            ObjectName::Control(_) => Self::for_control(standing),
            ObjectName::Segment(_) | ObjectName::Witness { .. }
                if standing.check_admin().is_ok() =>
            {
                Self::below(standing, |quota| quota)
            }
            _ => Self::below(standing, |quota| quota - KEPT_FOR_RECORDS.min(quota / 16)),
        }
    }

    pub(crate) fn for_control(standing: &Standing) -> Self {
        Self::below(standing, |quota| quota.saturating_add(BEYOND_FOR_CONTROL))
    }

    pub(crate) fn check(&self, size: u64) -> Outcome<()> {
        require(self.0.is_none_or(|room| charge(size) <= room), Code::OverQuota)
    }

    fn below(standing: &Standing, ceiling: impl FnOnce(u64) -> u64) -> Self {
        Self(standing.quota.map(|quota| ceiling(quota).saturating_sub(standing.used)))
    }
}

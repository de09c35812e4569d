//! Renewing leases, and changing what an agent may do.

use jiff::{SignedDuration, Timestamp};
use tacita_store::{Member, Progress};
use tacita_sync::joining::{self, JoinError, Remit};
use tacita_sync::{Remotes, SyncError};

use super::Session;
use super::members::fingerprint;
use crate::Failure;
use crate::protocol::{AmendMember, Changed, OwnRights, SyncRemotes};

pub(super) const DAY: i64 = 24 * 60 * 60;
const MOST_DAYS: u32 = 3650;

impl Session<'_> {
    /// It syncs first, so that what the member has sent so far stands, and no other device's
    /// change is undone.
    pub(crate) fn amend_member(
        &self,
        request: AmendMember,
        progress: &Progress,
    ) -> Result<Changed, Failure> {
        let (store, id) = (self.store(), fingerprint(&request.id)?);
        let new_lease = request.lease_days.map(lease_seconds).transpose()?;
        self.sync_now(progress)?;
        let (member, could_read) = (self.member(id)?, self.readable_by(id)?);
        let lease = new_lease.unwrap_or(member.lease);
        let expires = match request.until {
            None if request.renew || new_lease.is_some() => {
                // Without its naming, its lease's length is unknown, which is not to be endless.
                let lease = lease.or((member.name.is_none() && new_lease.is_none())
                    .then_some(joining::DEFAULT_LEASE));
                lease.map(|seconds| Timestamp::now() + SignedDuration::from_secs(seconds))
            }
            None => self.member_info(id)?.expires,
            until => until,
        };
        let remit = self.amended(&member, request)?;
        if !member.revoked {
            self.check_recipient(id, progress)?;
        }
        let verb = if remit.is_some() { "change" } else { "renew" };
        self.record_change(format!("member {verb} {id}"))?;
        // Even unchanged terms are stated anew, and so take in a space that another device made.
        joining::amend(store, id, remit.or_else(|| Remit::of(store, &member)).as_ref(), expires)?;
        if let Some(name) = &member.name {
            store.name_member(id, name, lease)?;
        }
        self.reload()?;
        let (unsent, can_read) = (self.sync_now(progress)?, self.readable_by(id)?);
        let rotate = could_read.into_iter().filter(|label| !can_read.contains(label)).collect();
        Ok(Changed { member: self.member_info(id)?, rotate, unsent })
    }

    /// Syncs with every remote, and says why one is not in step. It fails only if it is cancelled.
    pub(crate) fn sync_now(&self, progress: &Progress) -> Result<Option<Failure>, Failure> {
        if Remotes::list(self.store())?.is_empty() {
            return Ok(None);
        }
        let outcome = self.sync_own(SyncRemotes::default(), progress).and_then(|it| it.verdict());
        progress.check()?;
        Ok(outcome.err())
    }

    /// `None` if `request` leaves the rights alone.
    fn amended(&self, member: &Member, request: AmendMember) -> Result<Option<Remit>, Failure> {
        let AmendMember { rights, projects, memory, .. } = request;
        if rights.is_none() && projects.is_none() && memory.is_none() {
            return Ok(None);
        }
        let old = Remit::of(self.store(), member).ok_or(SyncError::Join(JoinError::NoAgent))?;
        let OwnRights { add, delete, share } =
            rights.unwrap_or(OwnRights { add: old.add, delete: old.delete, share: old.share });
        let (projects, memory) = (projects.unwrap_or(old.projects), memory.unwrap_or(old.memory));
        Ok(Some(Remit { add, delete, share, projects, memory }))
    }
}

/// No days is no lease.
pub(super) fn lease_seconds(days: u32) -> Result<Option<i64>, Failure> {
    if days > MOST_DAYS {
        let message = format!("a lease lasts at most {MOST_DAYS} days");
        return Err(Failure::usage(message, "Choose a shorter one, or none."));
    }
    Ok((days > 0).then_some(i64::from(days) * DAY))
}

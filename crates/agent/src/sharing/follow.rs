//! Keeping the guest stores in step with their owners.

use std::sync::{Arc, MutexGuard};
use std::time::Duration;

use jiff::Timestamp;
use tacita_store::{ControlRecord, Progress, Store, StoreError};
use tacita_sync::joining::JoinError;
use tacita_sync::{Caller, Code, Remotes, Report, SyncError};

use super::received::{Contact, Share, guest_home, sweep};
use crate::daemon::chores::Chore;
use crate::lock::wait_for;
use crate::protocol::{ReceivedShare, SyncShare, Synced, Visited};
use crate::service::Session;
use crate::{Failure, Kind, blob_spaces};

pub(crate) const CHORE: Chore =
    Chore { name: "shares", every: Duration::from_secs(1), run: follow_what_is_due };

/// How often a share that waits for approval asks, until it fails.
const WHILE_WAITING: Duration = Duration::from_secs(30);

impl Session<'_> {
    pub(crate) fn sync_share(
        &self,
        SyncShare(id): SyncShare,
        progress: &Progress,
    ) -> Result<ReceivedShare, Failure> {
        let _turn = self.share_turn(progress)?;
        self.follow(&*self.received().find(&id)?, progress).map(|(share, _)| share.describe())
    }

    /// Syncs every share, and adds what came of each to `synced`.
    pub(crate) fn sync_shares(
        &self,
        synced: &mut Synced,
        progress: &Progress,
    ) -> Result<(), Failure> {
        let _turn = self.share_turn(progress)?;
        sweep(self.store(), &self.received().all())?;
        for id in self.received().all().iter().map(|share| share.id.to_string()) {
            let Ok(share) = self.received().find(&id) else { continue };
            let (share, report) = self.follow(&share, progress)?;
            let (title, error) = (share.title(), share.describe().error);
            if share.is_ended {
                synced.notices.push(format!(
                    "Its owner has ended the share {title}. `tacita share leave` removes what is left of it here."
                ));
            } else if share.accepted.kind.is_none() && error.is_none() {
                synced.notices.push(format!("The share {title} waits for its owner's approval."));
            } else {
                synced.shares.push(Visited {
                    report: Report { remote: format!("share {title}"), ..report },
                    error,
                });
            }
        }
        Ok(())
    }

    /// Syncs one share, and returns it as it then is. What goes wrong at its remote is noted in it.
    pub(super) fn follow(
        &self,
        share: &Share,
        progress: &Progress,
    ) -> Result<(Arc<Share>, Report), Failure> {
        let mut contact = Contact { last_attempt: Some(Timestamp::now()), ..share.contact.clone() };
        let outcome = self.visit_share(share, &mut contact, progress);
        contact.error = outcome.as_ref().err().map(|failure| blame(share, failure));
        let saved = contact.save(self.store(), share.id);
        // However it ended, secrets that arrived are masked.
        self.reload().and(saved)?;
        progress.check()?;
        Ok((self.received().find(&share.id.to_string())?, outcome.unwrap_or_default()))
    }

    pub(super) fn share_turn(&self, progress: &Progress) -> Result<MutexGuard<'_, ()>, Failure> {
        wait_for(&self.received().turn, progress)
    }

    fn visit_share(
        &self,
        share: &Share,
        contact: &mut Contact,
        progress: &Progress,
    ) -> Result<Report, Failure> {
        let (guest, report) = match self.fetch_share(share, progress) {
            Ok(Some(fetched)) => fetched,
            Ok(None) => return Ok(Report::default()),
            Err(error) => {
                contact.is_turned_away |= says_revoked(&error);
                return if contact.is_turned_away {
                    Ok(Report::default())
                } else {
                    Err(error.into())
                };
            }
        };
        contact.is_turned_away = false;
        if share.accepted.kind.is_none() {
            self.settle_in(share, &guest, progress)?;
        }
        report.verdict()?;
        // The owner's prune waits for every writer's word.
        let mut has_cited = false;
        blob_spaces::each(&guest, |_, blobs, roots| {
            has_cited |= blobs.settle(roots)?.appended;
            Ok(())
        })?;
        if has_cited {
            tacita_sync::sync(&guest, share.remote(), progress)?.verdict()?;
        }
        contact.last_sync = Some(Timestamp::now());
        Ok(report)
    }

    /// `None` while the share waits for approval.
    fn fetch_share(
        &self,
        share: &Share,
        progress: &Progress,
    ) -> Result<Option<(Arc<Store>, Report)>, SyncError> {
        let guest = match &share.store {
            Some(guest) => Arc::clone(guest),
            None => {
                let Some(control) = admission(share, progress)? else { return Ok(None) };
                let home = guest_home(self.store(), share.id);
                Arc::new(Store::create_guest(&home, share.accepted.identity()?, &control)?)
            }
        };
        guest.check_standing()?;
        if Remotes::list(&guest)?.is_empty() {
            Remotes::add(&guest, share.remote().clone())?;
        }
        let report = tacita_sync::sync(&guest, share.remote(), progress)?;
        Ok(Some((guest, report)))
    }
}

/// The other owner's control records, once they admit the share's member.
fn admission(share: &Share, progress: &Progress) -> Result<Option<Vec<ControlRecord>>, SyncError> {
    let keys = Arc::new(share.accepted.identity()?.seed.keys());
    let connection = share.remote().open(&Caller::member(share.owner, keys))?;
    match &share.accepted.applicant {
        Some(applicant) => applicant.poll(&*connection, &*connection.drops()),
        None => tacita_sync::control_records(&*connection, progress).map(Some),
    }
}

fn says_revoked(error: &SyncError) -> bool {
    error.code() == Some(Code::Revoked)
        || matches!(
            error,
            SyncError::Store(StoreError::Revoked) | SyncError::Join(JoinError::Revoked)
        )
}

/// The usual remedies are for one's own remotes.
fn blame(share: &Share, failure: &Failure) -> Failure {
    let title = share.title();
    let next_step = match failure.kind {
        _ if share.accepted.kind.is_none() => {
            format!("{} `tacita share leave {title}` gives this request up.", failure.next_step)
        }
        Kind::No => format!(
            "Nothing here was dropped. Its owner can run `tacita check --repair`. If it has moved, run \
             `tacita share remote '{title}' URL`."
        ),
        _ => format!(
            "Try again later. If it has moved or has new credentials, run `tacita share remote '{title}' URL`."
        ),
    };
    Failure::new(failure.kind, format!("the share {title} is not in step: {failure}"), next_step)
}

fn follow_what_is_due(session: &Session<'_>, progress: &Progress) -> Result<(), Failure> {
    if session.received().is_empty() {
        return Ok(());
    }
    let Some(interval) = session.sync_policy()?.share_interval else { return Ok(()) };
    let is_due = |share: &Arc<Share>| {
        let is_waiting = share.accepted.kind.is_none() && share.contact.error.is_none();
        let interval = if is_waiting { interval.min(WHILE_WAITING) } else { interval };
        // A clock that was put back must not put the next sync off.
        let is_old = |time| Timestamp::now().duration_since(time).unsigned_abs() >= interval;
        share.contact.last_attempt.is_none_or(is_old)
    };
    if session.received().all().iter().any(is_due) {
        let _turn = session.share_turn(progress)?;
        sweep(session.store(), &session.received().all())?;
        for share in session.received().all().into_iter().filter(is_due) {
            if session.received().find(&share.id.to_string()).is_ok() {
                session.follow(&share, progress)?;
            }
        }
    }
    Ok(())
}

//! Syncing and anchoring unasked. What goes wrong with a remote shows in its standing.

use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use tacita_store::Progress;
use tacita_sync::Remotes;

use crate::Failure;
use crate::daemon::chores::Chore;
use crate::lock::locked;
use crate::service::Session;

pub(crate) const CHORE: Chore =
    Chore { name: "sync", every: Duration::from_secs(1), run: sync_what_is_due };
/// Runs only when it is woken.
pub(crate) const ANCHOR: Chore =
    Chore { name: "anchor", every: Duration::MAX, run: anchor_everywhere };

/// The longest between two readings of when each remote was last tried.
const LOOK_EVERY: Duration = Duration::from_secs(30);

impl Session<'_> {
    /// Has the timer sync now, unless it is off. This does not wait.
    pub(crate) fn sync_soon(&self) {
        self.syncing().asked.store(true, Relaxed);
        self.wake(CHORE.name);
    }

    fn is_time_to_look(&self, interval: Duration) -> bool {
        let mut last = locked(&self.syncing().last_look);
        let is_time = last.is_none_or(|last| last.elapsed() >= interval.min(LOOK_EVERY));
        *last = is_time.then(Instant::now).or(*last);
        is_time
    }
}

fn sync_what_is_due(session: &Session<'_>, progress: &Progress) -> Result<(), Failure> {
    let asked = session.syncing().asked.swap(false, Relaxed);
    let Some(interval) = session.sync_policy()?.interval else { return Ok(()) };
    if !asked && !session.is_time_to_look(interval) {
        return Ok(());
    }
    let _turn = session.take_turn(progress)?;
    // A clock that was put back must not put the next sync off.
    let is_old = |time| Timestamp::now().duration_since(time).unsigned_abs() >= interval;
    let mut due = Vec::new();
    for standing in session.replicas()?.remotes {
        if asked || standing.last_attempt.is_none_or(is_old) {
            due.push(Remotes::find(session.store(), &standing.name)?);
        }
    }
    if due.is_empty() { Ok(()) } else { session.sync_with(&due, progress).map(drop) }
}

/// It takes no turn and has a thread for each remote, so that no upload or time-out delays it.
fn anchor_everywhere(session: &Session<'_>, progress: &Progress) -> Result<(), Failure> {
    let remotes = Remotes::list(session.store())?;
    thread::scope(|scope| {
        remotes.iter().try_for_each(|remote| {
            let anchor = move || {
                if tacita_sync::anchor(session.store(), remote, progress).is_err() {
                    session.sync_soon();
                }
            };
            let spawned = thread::Builder::new().spawn_scoped(scope, anchor);
            spawned.map(drop).map_err(|error| Failure::io("start a thread", &error))
        })
    })
}

//! Snapshots that nobody asks for, and what keeps their number and size bounded.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use tacita_snapshot::{Cause, Plan, Retention, Source, Watch};
use tacita_store::{Progress, Rights};
use tacita_sync::{Remote, Remotes};

use crate::Failure;
use crate::daemon::chores::Chore;
use crate::lock::locked;
use crate::protocol::SnapshotsOf;
use crate::service::Session;

pub(crate) const CHORE: Chore =
    Chore { name: "snapshots", every: Duration::from_secs(1), run: watch };

/// How often all is looked at anyway, since events can be lost.
const RESCAN: Duration = Duration::from_secs(60 * 60);
/// The same after a failure, or while something cannot be watched.
const RETRY: Duration = Duration::from_secs(5 * 60);
const PRUNE_EVERY: SignedDuration = SignedDuration::from_hours(24);
const PRUNED_NOTE: &str = "snapshots pruned";

/// The daemon's watch over the tracked paths.
#[derive(Default)]
pub(crate) struct Watching {
    /// Counts changes to which paths are tracked, and is held during one.
    pub(super) edits: Mutex<u64>,
    /// With the count that it was made at. There is no round while nothing is watched.
    round: Mutex<Option<(u64, Option<Round>)>>,
}

struct Round {
    watch: Watch,
    rest: Duration,
    rescan: Instant,
    outcome: Result<(), Failure>,
}

/// Snapshots all tracked paths once a watched one has changed and come to rest.
fn watch(session: &Session<'_>, progress: &Progress) -> Result<(), Failure> {
    let watching = session.watching();
    let edits = *locked(&watching.edits);
    let mut state = locked(&watching.round);
    if state.as_ref().is_none_or(|(seen, _)| *seen != edits) {
        *state = Some((edits, Round::begin(session)?));
    }
    let Some((_, Some(round))) = &mut *state else {
        session.idle(CHORE.name);
        return Ok(());
    };
    if round.watch.take_rested(round.rest) || Instant::now() >= round.rescan {
        let is_watched = round.watch.renew();
        round.outcome = session.sources(&[], &[]).and_then(|sources| {
            session.snapshot_unasked(
                SnapshotsOf::Owner,
                Plan { sources, ..Plan::default() },
                progress,
            )
        });
        round.rescan =
            Instant::now() + if is_watched && round.outcome.is_ok() { RESCAN } else { RETRY };
    }
    // A failure stands until a later snapshot succeeds.
    round.outcome.clone()
}

impl Round {
    fn begin(session: &Session<'_>) -> Result<Option<Self>, Failure> {
        let mut watched = session.tracked()?;
        watched.retain(|it| it.rest_seconds.is_some());
        let Some(rest) = watched.iter().filter_map(|it| it.rest_seconds).min() else {
            return Ok(None);
        };
        let sources = watched.into_iter().map(|it| Source::new(&it.path, it.excludes));
        let remotes = Remotes::list(session.store())?;
        let mut skipped = Vec::from_iter(remotes.iter().filter_map(Remote::real_folder));
        skipped.push(session.home().path().to_owned());
        Ok(Some(Self {
            watch: Watch::new(sources.collect::<Result<_, _>>()?, &skipped),
            rest: Duration::from_secs(rest),
            rescan: Instant::now() + RESCAN,
            outcome: Ok(()),
        }))
    }
}

impl Session<'_> {
    /// Stores a snapshot if anything has changed, and thins this device's earlier automatic ones.
    /// Fails if anything could not be read.
    pub(crate) fn snapshot_unasked(
        &self,
        of: SnapshotsOf,
        plan: Plan<'_>,
        progress: &Progress,
    ) -> Result<(), Failure> {
        let created = self.store_snapshot(of, Plan { automatic: true, ..plan }, progress)?;
        if created.is_new && self.store().may_keep(Rights::DELETE) {
            self.thin(of, progress)?;
        }
        // A log that is always growing is no reason to call the owner.
        match created.problems.iter().find(|problem| !matches!(problem.cause, Cause::Changing)) {
            None => Ok(()),
            Some(problem) => Err(Failure::no(
                format!("the last snapshot lacks {}: {}", problem.path.display(), problem.cause),
                problem.cause.next_step(),
            )),
        }
    }

    fn thin(&self, of: SnapshotsOf, progress: &Progress) -> Result<(), Failure> {
        let (store, snapshots) = (self.store(), self.snapshots(of)?);
        let own = snapshots.list().iter().filter(|it| it.automatic && it.device == store.device());
        let expired = Retention::AUTOMATIC.expired(own, &TimeZone::system());
        if expired.is_empty() {
            return Ok(());
        }
        snapshots.forget(&expired)?;
        let (now, pruned) = (Timestamp::now(), store.note::<Timestamp>(PRUNED_NOTE)?);
        if pruned.is_none_or(|pruned| now.duration_since(pruned).abs() >= PRUNE_EVERY) {
            self.begin_prune(progress)?;
            store.set_note(PRUNED_NOTE, &now)?;
        }
        Ok(())
    }
}

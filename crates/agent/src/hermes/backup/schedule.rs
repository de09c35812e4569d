//! When each Hermes home on this device is snapshotted.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tacita_store::Progress;

use super::plan;
use crate::Failure;
use crate::protocol::{GetHermesSchedule, HermesSchedule, RawPath, ScheduleHermes, SnapshotsOf};
use crate::service::Session;

pub(crate) const SCHEDULES: &str = "hermes schedules";
/// Apart from the schedules, so that the chore never writes over a change to those.
const RUNS: &str = "hermes snapshot runs";
const RETRY: SignedDuration = SignedDuration::from_mins(15);

#[derive(Serialize, Deserialize)]
struct Scheduled {
    home: RawPath,
    schedule: HermesSchedule,
    since: Timestamp,
}

/// The last look at a home. One that finds no change leaves no snapshot to tell of it.
#[derive(Clone, Serialize, Deserialize)]
struct Run {
    home: RawPath,
    time: Timestamp,
    failure: Option<Failure>,
}

impl Default for HermesSchedule {
    fn default() -> Self {
        Self { every_hours: 1, conversations: false }
    }
}

impl Session<'_> {
    pub(crate) fn hermes_schedule(
        &self,
        GetHermesSchedule(home): GetHermesSchedule,
    ) -> Result<Option<HermesSchedule>, Failure> {
        Ok(self.scheduled()?.iter().find(|it| it.home == home).map(|it| it.schedule))
    }

    pub(crate) fn schedule_hermes(
        &self,
        ScheduleHermes(home, schedule): ScheduleHermes,
    ) -> Result<(), Failure> {
        let mut all = self.scheduled()?;
        all.retain(|it| it.home != home);
        all.extend(schedule.map(|schedule| Scheduled { home, schedule, since: Timestamp::now() }));
        Ok(self.store().set_note(SCHEDULES, &all)?)
    }

    fn run_scheduled(&self, it: &Scheduled, progress: &Progress) -> Result<(), Failure> {
        self.snapshot_unasked(
            SnapshotsOf::Hermes,
            plan(&it.home, it.schedule.conversations)?,
            progress,
        )
    }

    fn scheduled(&self) -> Result<Vec<Scheduled>, Failure> {
        Ok(self.store().note(SCHEDULES)?.unwrap_or_default())
    }
}

/// The chore. A failure stands until a later run succeeds, also over a restart.
pub(crate) fn keep_schedules(session: &Session<'_>, progress: &Progress) -> Result<(), Failure> {
    let before: Vec<Run> = session.store().note(RUNS)?.unwrap_or_default();
    let (mut runs, mut has_run) = (Vec::new(), false);
    for it in session.scheduled()? {
        let last = before.iter().find(|run| run.home == it.home && run.time >= it.since).cloned();
        let mut run =
            last.unwrap_or_else(|| Run { home: it.home.clone(), time: it.since, failure: None });
        let every = SignedDuration::from_hours(it.schedule.every_hours.into());
        let time = Timestamp::now();
        if time.duration_since(run.time).abs() >= if run.failure.is_some() { RETRY } else { every }
        {
            run = Run { time, failure: session.run_scheduled(&it, progress).err(), ..run };
            progress.check()?;
            has_run = true;
        }
        runs.push(run);
    }
    if has_run {
        session.store().set_note(RUNS, &runs)?;
    }
    runs.into_iter().find_map(|run| run.failure).map_or(Ok(()), Err)
}

//! The whole agent: snapshots of a Hermes home, labelled with the agent's name, and their restore.

mod databases;
mod layout;
mod schedule;

use std::path::{Path, PathBuf};

use tacita_snapshot::{Plan, Restore, Snapshot, Snapshots, Source, Substitute};
use tacita_store::Progress;

use self::databases::Databases;
pub(crate) use self::schedule::{SCHEDULES, keep_schedules};
use super::install::HermesHome;
use crate::protocol::{
    GetHermesSchedule, HermesRestored, HermesSchedule, RawPath, RestoreHermes, ScheduleHermes,
    SnapshotHermes, SnapshotMade, SnapshotsOf,
};
use crate::service::Session;
use crate::{Failure, snapshots};

/// Not an agent's name, so that such a snapshot is never taken for the agent's latest.
const UNDO_LABEL: &str = "before a restore";

impl Session<'_> {
    pub(crate) fn snapshot_hermes(
        &self,
        request: SnapshotHermes,
        progress: &Progress,
    ) -> Result<SnapshotMade, Failure> {
        let schedule = self.hermes_schedule(GetHermesSchedule(request.home.clone()))?;
        let conversations = request.conversations || schedule.is_some_and(|it| it.conversations);
        let plan = plan(&request.home, conversations)?;
        Ok(self.store_snapshot(SnapshotsOf::Hermes, plan, progress)?.into())
    }

    pub(crate) fn restore_hermes(
        &self,
        request: RestoreHermes,
        progress: &Progress,
    ) -> Result<HermesRestored, Failure> {
        let RestoreHermes { home, id, overwrite } = request;
        let (snapshots, real) = (self.snapshots(SnapshotsOf::Hermes)?, real(&home));
        let mut snapshot = snapshots.find(&id)?.clone();
        let ([root], Some(parent), Some(name)) =
            (&mut snapshot.roots[..], real.parent(), real.file_name())
        else {
            let message = format!("the snapshot cannot become {}", real.display());
            return Err(Failure::usage(message, "Set HERMES_HOME to a folder of Hermes's own."));
        };
        root.name = name.into();
        let conversations = layout::has_conversations(&root.excludes);

        let mut undo = None;
        if overwrite && real.is_dir() {
            undo = Some(self.keep_for_undo(&home, conversations, progress)?);
            clear_database_logs(&snapshots, &snapshot, parent, progress)?;
        }
        let restore = Restore { overwrite, ..Restore::to(parent) };
        let restored = snapshots::restore(&snapshots, &snapshot, &restore, progress)?;
        // Half an agent must not become its newest snapshot.
        if restored.problems.is_empty()
            && self.hermes_schedule(GetHermesSchedule(home.clone()))?.is_none()
        {
            let schedule = HermesSchedule { conversations, ..HermesSchedule::default() };
            self.schedule_hermes(ScheduleHermes(home, Some(schedule)))?;
        }
        Ok(HermesRestored { restored, undo })
    }

    fn keep_for_undo(
        &self,
        home: &RawPath,
        conversations: bool,
        progress: &Progress,
    ) -> Result<String, Failure> {
        let plan = Plan { label: Some(UNDO_LABEL.to_owned()), ..plan(home, conversations)? };
        let created = self.store_snapshot(SnapshotsOf::Hermes, plan, progress)?;
        match created.problems.first() {
            None => Ok(created.snapshot.id),
            Some(problem) => Err(Failure::no(
                format!(
                    "nothing was restored, since {} could not be saved first: {}",
                    problem.path.display(),
                    problem.cause
                ),
                "Move it out of Hermes's home, then try again.",
            )),
        }
    }
}

fn plan(home: &Path, conversations: bool) -> Result<Plan<'static>, Failure> {
    Ok(Plan {
        sources: vec![Source::new(&real(home), layout::excludes(conversations))?],
        label: Some(HermesHome::at(home.to_owned()).agent()?.to_string()),
        substitute: Some(&Databases),
        ..Plan::default()
    })
}

/// A home is often a link to another disk.
fn real(home: &Path) -> PathBuf {
    home.canonicalize().unwrap_or_else(|_| home.to_owned())
}

fn clear_database_logs(
    snapshots: &Snapshots<'_>,
    snapshot: &Snapshot,
    to: &Path,
    progress: &Progress,
) -> Result<(), Failure> {
    snapshots.each_file(snapshot, progress, |path, _| {
        let path = to.join(path);
        let is_reached_directly = || path.parent().is_some_and(|folder| real(folder) == folder);
        if !Databases.may_apply(&path) || !is_reached_directly() {
            return Ok(());
        }
        let failed = |error| Failure::io(format!("remove the log of {}", path.display()), &error);
        databases::remove_companions(&path).map_err(failed)
    })
}

//! The owner's snapshots. They reach any path, so no agent may ask for them by path.

mod automatic;
mod diff;
mod tracked;

use std::path::PathBuf;

use jiff::tz::TimeZone;
use tacita_snapshot::{
    Cause, Created, HERMES, OWNER, Plan, Problem, Restore, Snapshot, Snapshots, Source,
};
use tacita_store::{Fingerprint, Progress, agent_snapshots};
use tacita_sync::{Remote, Remotes};

pub(crate) use self::automatic::{CHORE, Watching};
pub(crate) use self::diff::hunks;
pub(crate) use self::tracked::TRACKED;
use crate::Failure;
use crate::protocol::{
    CreateSnapshot, EntryProblem, ForgetSnapshots, ListSnapshotFiles, ListSnapshots, RawPath,
    RestoreSnapshot, SnapshotChoice, SnapshotFile, SnapshotInfo, SnapshotMade, SnapshotRestored,
    SnapshotsOf,
};
use crate::service::Session;

const LONGEST_LABEL: usize = 200;
/// More would not fit in one reply.
const MOST_NAMED: usize = 250_000;

impl Session<'_> {
    pub(crate) fn create_snapshot(
        &self,
        request: CreateSnapshot,
        progress: &Progress,
    ) -> Result<SnapshotMade, Failure> {
        let CreateSnapshot { paths, excludes, label, reread } = request;
        if label.as_ref().is_some_and(|label| label.chars().count() > LONGEST_LABEL) {
            let message = format!("a label has at most {LONGEST_LABEL} characters");
            return Err(Failure::usage(message, "Shorten it."));
        }
        let sources = self.sources(&paths, &excludes)?;
        if sources.is_empty() {
            return Err(Failure::usage(
                "no path was given, and none is tracked",
                "Name a path, or run `tacita snapshot track PATH` first.",
            ));
        }
        let plan = Plan { sources, label, reread, ..Plan::default() };
        Ok(self.store_snapshot(SnapshotsOf::Owner, plan, progress)?.into())
    }

    /// Snapshots the tracked paths, if there are any.
    pub(crate) fn snapshot_tracked(
        &self,
        progress: &Progress,
    ) -> Result<Option<SnapshotMade>, Failure> {
        let has_any = !self.tracked()?.is_empty();
        has_any.then(|| self.create_snapshot(CreateSnapshot::default(), progress)).transpose()
    }

    pub(crate) fn list_snapshots(
        &self,
        ListSnapshots(of): ListSnapshots,
    ) -> Result<Vec<SnapshotInfo>, Failure> {
        Ok(self.snapshots(of)?.list().iter().map(SnapshotInfo::from).collect())
    }

    pub(crate) fn list_snapshot_files(
        &self,
        ListSnapshotFiles(of, id): ListSnapshotFiles,
        progress: &Progress,
    ) -> Result<Vec<SnapshotFile>, Failure> {
        let (snapshots, mut files) = (self.snapshots(of)?, Vec::new());
        snapshots.each_file(snapshots.find(&id)?, progress, |path, file| {
            if files.len() == MOST_NAMED {
                let message = format!(
                    "the snapshot has more than {MOST_NAMED} files, which is more than are listed"
                );
                return Err(Failure::usage(
                    message,
                    "Restore the folder that you want, with --path.",
                ));
            }
            files.push(SnapshotFile { path: RawPath(path.to_owned()), bytes: file.len() });
            Ok(())
        })?;
        Ok(files)
    }

    pub(crate) fn restore_snapshot(
        &self,
        request: RestoreSnapshot,
        progress: &Progress,
    ) -> Result<SnapshotRestored, Failure> {
        let RestoreSnapshot { of, id, to, only, overwrite } = request;
        let snapshots = self.snapshots(of)?;
        let only = only.into_iter().map(|path| path.0).collect();
        restore(&snapshots, snapshots.find(&id)?, &Restore { to: to.0, only, overwrite }, progress)
    }

    pub(crate) fn forget_snapshots(
        &self,
        request: ForgetSnapshots,
    ) -> Result<Vec<SnapshotInfo>, Failure> {
        let snapshots = self.snapshots(request.of)?;
        let mut chosen = match &request.which {
            SnapshotChoice::Named(ids) => {
                ids.iter().map(|id| snapshots.find(id)).collect::<Result<_, _>>()?
            }
            SnapshotChoice::Expired(rules) => rules.expired(snapshots.list(), &TimeZone::system()),
        };
        chosen.sort_by_key(|snapshot| (snapshot.time, &snapshot.id));
        chosen.dedup_by_key(|snapshot| &snapshot.id);
        if !request.dry_run {
            snapshots.forget(&chosen)?;
        }
        Ok(chosen.into_iter().map(SnapshotInfo::from).collect())
    }

    pub(crate) fn snapshots(&self, of: SnapshotsOf) -> Result<Snapshots<'_>, Failure> {
        let own = self.enrolled().map(ToString::to_string);
        let (agent, hermes) = match of {
            SnapshotsOf::Owner => (own, false),
            SnapshotsOf::Hermes => (own, true),
            SnapshotsOf::Agent { member, hermes } => {
                let name = self.member_info(Fingerprint::from_bytes(member))?.name;
                (Some(name.unwrap_or_default()), hermes)
            }
        };
        let shelf = if hermes { HERMES } else { OWNER };
        let name = agent.map_or_else(|| shelf.to_owned(), |agent| agent_snapshots(&agent, shelf));
        Ok(Snapshots::open(self.store(), &name)?)
    }

    pub(crate) fn store_snapshot(
        &self,
        of: SnapshotsOf,
        plan: Plan<'_>,
        progress: &Progress,
    ) -> Result<Created, Failure> {
        Ok(self
            .snapshots(of)?
            .create(Plan { skipped: self.remote_folders()?, ..plan }, progress)?)
    }

    /// `paths`, or else the tracked ones. A tracked path keeps its own excludes either way.
    fn sources(&self, paths: &[RawPath], excludes: &[String]) -> Result<Vec<Source>, Failure> {
        let tracked = self.tracked()?;
        let source = |path: &RawPath| {
            let own = tracked.iter().find(|it| it.path == *path).map_or(&[][..], |it| &it.excludes);
            Ok(Source::new(path, [own, excludes].concat())?)
        };
        if paths.is_empty() {
            return tracked.iter().map(|it| source(&it.path)).collect();
        }
        paths.iter().map(|path| require_present(path).and_then(|()| source(path))).collect()
    }

    /// A remote inside a source would be stored in itself, and grow with each snapshot.
    fn remote_folders(&self) -> Result<Vec<PathBuf>, Failure> {
        Ok(Remotes::list(self.store())?.iter().flat_map(Remote::own_folders).collect())
    }
}

pub(crate) fn restore(
    snapshots: &Snapshots<'_>,
    snapshot: &Snapshot,
    restore: &Restore,
    progress: &Progress,
) -> Result<SnapshotRestored, Failure> {
    let restored = snapshots.restore(snapshot, restore, progress)?;
    Ok(SnapshotRestored {
        id: snapshot.id.clone(),
        files: restored.files,
        bytes: restored.bytes,
        simplified: restored.simplified,
        problems: described(restored.problems),
        snapshot: snapshot.into(),
    })
}

/// A path that was mistyped stores nothing. One that only cannot be read makes a partial snapshot.
fn require_present(path: &RawPath) -> Result<(), Failure> {
    match path.symlink_metadata() {
        Err(error) if error.kind() != std::io::ErrorKind::PermissionDenied => {
            Err(Failure::io(format!("read {}", path.display()), &error))
        }
        _ => Ok(()),
    }
}

fn described(problems: Vec<Problem>) -> Vec<EntryProblem> {
    let describe = |Problem { path, cause }| EntryProblem {
        path: RawPath(path),
        reason: Cause::to_string(&cause),
        next_step: cause.next_step(),
    };
    problems.into_iter().take(MOST_NAMED).map(describe).collect()
}

impl From<&Snapshot> for SnapshotInfo {
    fn from(snapshot: &Snapshot) -> Self {
        Self {
            id: snapshot.id.clone(),
            time: snapshot.time,
            paths: snapshot.roots.iter().map(|root| RawPath(root.path.clone())).collect(),
            names: snapshot.roots.iter().map(|root| RawPath(root.name.clone())).collect(),
            device: snapshot.device_name.clone(),
            files: snapshot.files,
            bytes: snapshot.bytes,
            partial: snapshot.is_partial(),
            automatic: snapshot.automatic,
            label: snapshot.label.clone(),
        }
    }
}

impl From<Created> for SnapshotMade {
    fn from(Created { snapshot, bytes_added, problems, .. }: Created) -> Self {
        Self { snapshot: (&snapshot).into(), bytes_added, problems: described(problems) }
    }
}

//! The tracked paths. They are this device's own, since a path means nothing on another.

use tacita_snapshot::Source;

use super::require_present;
use crate::Failure;
use crate::lock::locked;
use crate::protocol::{SnapshotsOf, TrackPaths, TrackedPath, UntrackPaths};
use crate::service::Session;

/// The name of their note.
pub(crate) const TRACKED: &str = "tracked paths";

impl Session<'_> {
    pub(crate) fn track_paths(
        &self,
        TrackPaths(paths): TrackPaths,
    ) -> Result<Vec<TrackedPath>, Failure> {
        let snapshots = self.snapshots(SnapshotsOf::Owner)?;
        for TrackedPath { path, excludes, .. } in &paths {
            require_present(path)?;
            snapshots.admit(&Source::new(path, excludes.clone())?)?;
        }
        self.change_tracked(|tracked| {
            for new in paths {
                tracked.retain(|old| old.path != new.path);
                tracked.push(new);
            }
            Ok(())
        })
    }

    pub(crate) fn untrack_paths(
        &self,
        UntrackPaths(paths): UntrackPaths,
    ) -> Result<Vec<TrackedPath>, Failure> {
        self.change_tracked(|tracked| {
            if let Some(path) = paths.iter().find(|path| tracked.iter().all(|it| it.path != **path))
            {
                let message = format!("{} is not tracked", path.display());
                return Err(Failure::usage(
                    message,
                    "`tacita snapshot track` lists the paths that are.",
                ));
            }
            tracked.retain(|it| !paths.contains(&it.path));
            Ok(())
        })
    }

    pub(super) fn tracked(&self) -> Result<Vec<TrackedPath>, Failure> {
        Ok(self.store().note(TRACKED)?.unwrap_or_default())
    }

    fn change_tracked(
        &self,
        change: impl FnOnce(&mut Vec<TrackedPath>) -> Result<(), Failure>,
    ) -> Result<Vec<TrackedPath>, Failure> {
        let mut edits = locked(&self.watching().edits);
        let before = self.tracked()?;
        let mut tracked = before.clone();
        change(&mut tracked)?;
        // Paths compare equal without their final slash, which decides whether a link is followed.
        let is_respelled =
            |(a, b): (&TrackedPath, &TrackedPath)| a.path.as_os_str() != b.path.as_os_str();
        if tracked != before || tracked.iter().zip(&before).any(is_respelled) {
            self.store().set_note(TRACKED, &tracked)?;
            *edits += 1;
            self.wake(super::CHORE.name);
        }
        Ok(tracked)
    }
}

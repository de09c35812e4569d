//! The spaces that hold file content, each with what keeps that content alive.

use tacita_blobs::{Blobs, Roots};
use tacita_store::{Fingerprint, Progress, SpaceId, SpaceKind, Store};

use crate::Failure;
use crate::protocol::{ContentPruned, PruneContent};
use crate::service::Session;

/// The note of the members whom a prune awaits, so that `status` need not read the packs' records.
const AWAITED: &str = "prune awaits";

/// Visits every space of snapshots and every drive. One that fails does not keep the others
/// from their turn; the first failure is returned.
pub(crate) fn each(
    store: &Store,
    mut each: impl FnMut(SpaceId, &Blobs<'_>, Roots<'_>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mut outcome = Ok(());
    for kind in [SpaceKind::Snapshots, SpaceKind::Drive] {
        for space in store.spaces(kind).into_iter().map(|space| space.id) {
            let visited = Blobs::open(store, space).map_err(Failure::from).and_then(|blobs| {
                each(space, &blobs, &|blobs, marker| match kind {
                    SpaceKind::Drive => tacita_drive::mark(store, space, marker),
                    _ => tacita_snapshot::mark(store, space, blobs, marker),
                })
            });
            outcome = outcome.and(visited);
        }
    }
    outcome
}

impl Session<'_> {
    pub(crate) fn each_blob_space(
        &self,
        visit: impl FnMut(SpaceId, &Blobs<'_>, Roots<'_>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        each(self.store(), visit)
    }

    pub(crate) fn prune_content(
        &self,
        _: PruneContent,
        progress: &Progress,
    ) -> Result<ContentPruned, Failure> {
        let (mut total, mut awaited) = (ContentPruned::default(), Vec::new());
        self.each_blob_space(|_, blobs, roots| {
            let pruned = blobs.prune(roots, progress)?;
            total.bytes_freed += pruned.bytes_freed;
            total.bytes_waiting += pruned.bytes_waiting;
            awaited.extend(pruned.awaited);
            Ok(())
        })?;
        self.note_awaited(&awaited)?;
        Ok(ContentPruned { awaited: self.prune_awaits()?, ..total })
    }

    /// By name, as of the last prune or sync.
    pub(crate) fn prune_awaits(&self) -> Result<Vec<String>, Failure> {
        Ok(self.store().note(AWAITED)?.unwrap_or_default())
    }

    pub(crate) fn note_awaited(&self, awaited: &[Fingerprint]) -> Result<(), Failure> {
        let members =
            self.store().members().into_iter().filter(|it| awaited.contains(&it.fingerprint));
        let names =
            Vec::from_iter(members.map(|it| it.name.unwrap_or_else(|| it.fingerprint.to_string())));
        if names != self.prune_awaits()? {
            self.store().set_note(AWAITED, &names)?;
        }
        Ok(())
    }
}

//! The spaces that hold file content, each with what keeps that content alive.

use tacita_blobs::{Blobs, Pack, Roots, inventory};
use tacita_store::{Fingerprint, Progress, Rights, SpaceId, SpaceKind, Store, StoreError};
use tacita_sync::Remotes;

use crate::Failure;
use crate::protocol::{ContentPruned, PruneContent, SyncRemotes};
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

    /// If nothing but a sync stands between a prune and its end, it makes that sync.
    pub(crate) fn prune_content(
        &self,
        _: PruneContent,
        progress: &Progress,
    ) -> Result<ContentPruned, Failure> {
        if !self.store().may_keep(Rights::DELETE) {
            return Err(StoreError::Forbidden("delete what it has stored").into());
        }
        let (before, _) = self.pack_bytes()?;
        let begun = self.begin_prune(progress)?;
        if begun.bytes_waiting == 0 || !begun.awaited.is_empty() || !self.has_remotes()? {
            return Ok(begun);
        }
        // A remote's failure leaves the packs waiting, and `status` tells of it.
        self.sync_own(SyncRemotes::default(), progress)?;
        let (after, bytes_waiting) = self.pack_bytes()?;
        let bytes_freed = before.saturating_sub(after);
        Ok(ContentPruned { bytes_freed, bytes_waiting, awaited: self.prune_awaits()? })
    }

    /// With a remote, the packs go at a later sync.
    pub(crate) fn begin_prune(&self, progress: &Progress) -> Result<ContentPruned, Failure> {
        let (mut total, mut awaited) = (ContentPruned::default(), Vec::new());
        let has_remotes = self.has_remotes()?;
        self.each_blob_space(|_, blobs, roots| {
            let prune = if has_remotes { Blobs::condemn } else { Blobs::prune };
            let pruned = prune(blobs, roots, progress)?;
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
        let names = Vec::from_iter(members.map(|member| {
            let name = member.name.unwrap_or_else(|| member.fingerprint.to_string());
            match member.revoked {
                true => format!("{name} (revoked: `tacita member adopt` or `dismiss` it instead)"),
                false => name,
            }
        }));
        if names != self.prune_awaits()? {
            self.store().set_note(AWAITED, &names)?;
        }
        Ok(())
    }

    fn has_remotes(&self) -> Result<bool, Failure> {
        Ok(!Remotes::list(self.store())?.is_empty())
    }

    /// The size of all packs, and of the condemned ones among them.
    fn pack_bytes(&self) -> Result<(u64, u64), Failure> {
        let size = |packs: &[Pack]| packs.iter().map(|pack| pack.size).sum::<u64>();
        let (mut live, mut condemned) = (0, 0);
        self.each_blob_space(|space, _, _| {
            let listed = inventory(self.store(), space)?;
            live += size(&listed.live);
            condemned += size(&listed.condemned);
            Ok(())
        })?;
        Ok((live + condemned, condemned))
    }
}

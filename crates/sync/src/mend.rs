//! Mending a damaged home from its remotes.

use tacita_blobs::{MAX_PACK, PackId, SPACE_KINDS, adopt_pack, inventory, read_pack};
use tacita_store::{Class, Progress, SpaceId, Store, Unit};

use crate::error::Result;
use crate::layout::pack_name;
use crate::link::Link;
use crate::visit::Visit;
use crate::{Caller, Objects, Remote, SyncError};

/// What [`mend_home`] did. A check afterwards says what is left.
#[derive(Debug, Default)]
pub struct HomeMended {
    /// Records taken from a remote.
    pub records: u64,
    /// Records that were damaged, and that no remote had.
    pub records_lost: u64,
    /// Packs taken from a remote.
    pub packs: u64,
    /// Why a remote could not help.
    pub obstacles: Vec<SyncError>,
}

/// Replaces each damaged log and pack in the home with a good copy from any of `remotes`.
pub fn mend_home(store: &Store, remotes: &[Remote], progress: &Progress) -> Result<HomeMended> {
    let mut mended = HomeMended::default();
    let mut opened = Vec::new();
    for remote in remotes {
        let connection = mended.tolerate(remote.open(&Caller::device(store)))?;
        opened.extend(connection.map(|objects| (remote.name(), objects)));
    }
    let sources: Vec<_> = opened.iter().map(|(name, objects)| (*name, &**objects)).collect();
    mend_logs(store, &sources, progress, &mut mended)?;
    store.mend_indexes()?;
    let mut links: Vec<_> =
        sources.iter().map(|(name, it)| Link::new(name, *it, progress)).collect();
    for space in SPACE_KINDS.into_iter().flat_map(|kind| store.spaces(kind)) {
        mend_packs(store, space.id, &mut links, progress, &mut mended)?;
    }
    Ok(mended)
}

fn mend_logs(
    store: &Store,
    sources: &[(&str, &dyn Objects)],
    progress: &Progress,
    mended: &mut HomeMended,
) -> Result<()> {
    let damaged = store.damaged_logs()?;
    let mut visits = Vec::new();
    for (name, objects) in sources.iter().filter(|_| !damaged.is_empty()) {
        let mut visit = Visit::without_memory(store, Link::new(name, *objects, progress));
        visits.extend(mended.tolerate(visit.list_logs())?.map(|logs| (visit, logs)));
    }
    for (log, _) in damaged {
        let mut copies = Vec::new();
        for (visit, logs) in &mut visits {
            if let Some((place, segments)) = logs.iter().find(|(place, _)| place.1 == log) {
                copies.extend(mended.tolerate(visit.download(*place, segments, 0))?.flatten());
            }
        }
        // What lies beyond the copy may be given up, so the longest goes first.
        copies.sort_by_key(|copy| std::cmp::Reverse(copy.head.size));
        for copy in copies {
            if let Some(done) = mended.tolerate(store.mend(copy.incoming()?))? {
                mended.records += done.replaced;
                mended.records_lost += done.lost;
                break;
            }
        }
    }
    Ok(())
}

fn mend_packs(
    store: &Store,
    space: SpaceId,
    links: &mut Vec<Link<'_>>,
    progress: &Progress,
    mended: &mut HomeMended,
) -> Result<()> {
    let listed = match inventory(store, space) {
        Err(error) if error.class() == Class::Damaged => return Ok(()),
        listed => listed?,
    };
    let packs = [listed.live, listed.condemned].concat();
    progress.begin("Mending", Unit::Bytes, Some(packs.iter().map(|pack| pack.size).sum()));
    for pack in packs {
        progress.advance(pack.size)?;
        if read_pack(store.home(), space, pack.id).is_ok() {
            continue;
        }
        let mut index = 0;
        while let Some(link) = links.get(index) {
            match mended.tolerate(link.get(&pack_name(space, pack.id), MAX_PACK))? {
                None => drop(links.remove(index)),
                Some(Some(bytes)) if PackId::of(&bytes) == pack.id => {
                    adopt_pack(store.home(), space, pack.id, &bytes)?;
                    mended.packs += 1;
                    break;
                }
                Some(_) => index += 1,
            }
        }
    }
    Ok(())
}

impl HomeMended {
    /// One remote's failure leaves the others to try.
    fn tolerate<T>(&mut self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(error) if !error.is_cancellation() => self.obstacles.push(error),
            outcome => return outcome.map(Some),
        }
        Ok(None)
    }
}

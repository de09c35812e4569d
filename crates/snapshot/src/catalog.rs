//! The snapshots that a space's records come to.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use tacita_blobs::{BlobError, Blobs, Marker};
use tacita_store::{NewRecord, SpaceId, SpaceKind, Store, Version};

use crate::entry::Entry;
use crate::error::Result;
use crate::listing::{read_index, read_page};
use crate::{Snapshot, SnapshotError, snapshot};

/// The space of the owner's own snapshots.
pub const OWNER: &str = "owner";
/// The space of the snapshots of Hermes's homes.
pub const HERMES: &str = "hermes";

const FORGOTTEN: &str = "forgotten snapshots";

/// The snapshots of every device in the spaces of one name, as they were when it was opened.
pub struct Snapshots<'a> {
    pub(crate) store: &'a Store,
    pub(crate) name: String,
    list: Vec<Snapshot>,
    /// By id.
    places: HashMap<String, Place>,
}

#[derive(Clone, Copy)]
struct Place {
    space: SpaceId,
    version: Version,
}

struct Live {
    snapshot: Snapshot,
    place: Place,
    /// Its time, or that of one before it in its log, should a clock have been put back.
    order: (Timestamp, u64),
}

impl<'a> Snapshots<'a> {
    /// The names that [`open`](Self::open) finds something under.
    pub fn names(store: &Store) -> Vec<String> {
        let mut names =
            Vec::from_iter(store.spaces(SpaceKind::Snapshots).into_iter().map(|space| space.name));
        names.dedup();
        names
    }

    /// Reads the records, and no content. It makes no space.
    pub fn open(store: &'a Store, name: &str) -> Result<Self> {
        let mut all = Vec::new();
        for space in store.spaces(SpaceKind::Snapshots).iter().filter(|space| space.name == name) {
            all.extend(live(store, space.id)?);
        }
        all.sort_by(|a, b| (a.order, &a.snapshot.id).cmp(&(b.order, &b.snapshot.id)));
        let places = all.iter().map(|live| (live.snapshot.id.clone(), live.place)).collect();
        let list = all.into_iter().map(|live| live.snapshot).collect();
        Ok(Self { store, name: name.to_owned(), list, places })
    }

    /// Oldest first.
    pub fn list(&self) -> &[Snapshot] {
        &self.list
    }

    /// By `latest`, an id, or the start of one.
    pub fn find(&self, wanted: &str) -> Result<&Snapshot> {
        let start = wanted.trim().to_ascii_lowercase();
        if start == "latest" {
            return self.list.last().ok_or(SnapshotError::NoSnapshots);
        }
        let mut found =
            self.list.iter().filter(|it| !start.is_empty() && it.id.starts_with(&start));
        match (found.next(), found.next()) {
            (Some(snapshot), None) => Ok(snapshot),
            (Some(_), Some(_)) => Err(SnapshotError::Ambiguous(start)),
            (None, _) => Err(SnapshotError::Unknown(wanted.to_owned())),
        }
    }

    /// Erases the records of `snapshots`. Their content stays until a prune.
    pub fn forget(&self, snapshots: &[&Snapshot]) -> Result<()> {
        let mut by_space = HashMap::<SpaceId, Vec<Version>>::new();
        for snapshot in snapshots {
            let place = self.place(snapshot)?;
            by_space.entry(place.space).or_default().push(place.version);
        }
        for (space, versions) in by_space {
            let tombstone = NewRecord::new(FORGOTTEN, "", versions.clone(), Vec::new().into());
            self.store.append(space, vec![tombstone.erasing(versions)])?;
        }
        Ok(())
    }

    pub(crate) fn space_of(&self, snapshot: &Snapshot) -> Result<SpaceId> {
        Ok(self.place(snapshot)?.space)
    }

    pub(crate) fn blobs_of(&self, snapshot: &Snapshot) -> Result<Blobs<'a>> {
        Ok(Blobs::open(self.store, self.space_of(snapshot)?)?)
    }

    fn place(&self, snapshot: &Snapshot) -> Result<Place> {
        let place = self.places.get(&snapshot.id).copied();
        place.ok_or_else(|| SnapshotError::Unknown(snapshot.id.clone()))
    }
}

/// Marks all that the snapshots in `space` reach. A listing that cannot be read is an error, since
/// what it reaches would pass for unused.
pub fn mark(
    store: &Store,
    space: SpaceId,
    blobs: &Blobs<'_>,
    marker: &mut Marker<'_>,
) -> Result<(), BlobError> {
    // Not what the marker calls new: a file may have the very bytes of a page.
    let mut read = HashSet::new();
    let mut mark_all = || {
        for root in live(store, space)?.iter().flat_map(|live| &live.snapshot.roots) {
            marker.keep(&root.listing)?;
            for page in read_index(blobs, &root.listing)? {
                if read.insert(page) {
                    marker.keep(&page)?;
                    for data in read_page(blobs, &page)?.iter().filter_map(Entry::data) {
                        marker.keep(&data.content)?;
                    }
                }
            }
        }
        Ok(())
    };
    mark_all().map_err(|error| match error {
        SnapshotError::Blobs(error) => error,
        SnapshotError::Store(error) => error.into(),
        other => BlobError::Roots(other.to_string()),
    })
}

fn live(store: &Store, space: SpaceId) -> Result<Vec<Live>> {
    let (mut found, mut replaced, mut clocks) = (Vec::new(), HashSet::new(), HashMap::new());
    store.read(space, |record| {
        if record.kind == FORGOTTEN {
            replaced.extend(record.replaces);
        } else if record.kind == snapshot::KIND {
            let snapshot = match Snapshot::from_record(&record) {
                // What an agent's machine wrote must not hide its other snapshots.
                Err(_) if !record.by_admin => return Ok(()),
                snapshot => snapshot?,
            };
            let clock = clocks.entry(snapshot.device).or_insert(snapshot.time);
            *clock = snapshot.time.max(*clock);
            let place = Place { space, version: record.version };
            found.push(Live { snapshot, place, order: (*clock, record.position) });
        }
        Ok::<_, SnapshotError>(())
    })?;
    found.retain(|live| !replaced.contains(&live.place.version));
    Ok(found)
}

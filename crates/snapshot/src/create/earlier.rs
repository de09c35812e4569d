//! Telling, from the snapshot before, which files need not be read.

use std::iter::{Flatten, Peekable};

use jiff::Timestamp;
use tacita_blobs::Blobs;
use tacita_platform::at::FileType;

use crate::Root;
use crate::disk::{Found, Status};
use crate::entry::Entry;
use crate::listing::Listing;

/// How long two changes can share one time, in nanoseconds: on a disk that keeps whole seconds, or
/// pairs of them, and on one that keeps the ticks of the kernel's clock.
const COARSE_TICK: i128 = 2_100_000_000;
const FINE_TICK: i128 = 25_000_000;

/// An earlier listing, read in step with the walk. A lost page only means reading its files again.
pub(super) struct Earlier<'a>(Option<(Peekable<Flatten<Listing<'a>>>, Timestamp)>);

impl<'a> Earlier<'a> {
    pub(super) fn new(blobs: &'a Blobs<'a>, root: Option<(&'a Root, Timestamp)>) -> Self {
        Self(
            root.map(|(root, time)| {
                (Listing::new(blobs, &root.listing).flatten().peekable(), time)
            }),
        )
    }

    /// The entry that still describes `found`.
    pub(super) fn unchanged(&mut self, found: &Found) -> Option<Entry> {
        let (entries, time) = self.0.as_mut()?;
        while entries.next_if(|entry| entry.path < found.path).is_some() {}
        let entry = entries.next_if(|entry| entry.path == found.path)?;
        is_unchanged(&entry, *time, &found.status).then_some(entry)
    }
}

/// Whether a file is still as in the snapshot that was begun at `time`.
///
/// One that had changed just before could have changed again, after it was read, within one tick.
pub(crate) fn is_unchanged(entry: &Entry, time: Timestamp, status: &Status) -> bool {
    let stamp = status.stamp();
    let tick = if stamp.changed.nanoseconds == 0 { COARSE_TICK } else { FINE_TICK };
    status.kind == FileType::RegularFile
        && entry.stamp == Some(stamp)
        && entry.attributes.modified == status.modified
        && entry.data().is_some_and(|data| data.size() == status.size)
        && stamp.changed.as_nanoseconds() + tick < time.as_nanosecond()
}

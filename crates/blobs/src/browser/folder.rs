//! A browser keeps no packs. They go to a shelf as they fill, and are read from there in parts.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

use tacita_pack::PackId;
use tacita_store::{Home, Progress, SpaceId};

use crate::Blobs;
use crate::error::Result;

thread_local! {
    static SHELF: RefCell<Option<Rc<dyn Shelf>>> = RefCell::default();
    static WRITERS: Cell<usize> = const { Cell::new(0) };
}

/// Where packs are. Nothing that it answers is trusted. A pack that it lacks, or that ends too
/// soon, is [`Lost`](crate::BlobError::Lost).
pub trait Shelf {
    /// An empty buffer for the next pack: if there is one, that of a pack which has left.
    fn buffer(&self) -> Vec<u8>;

    /// Takes a pack, which need not be stored before the next [`flush`](Self::flush).
    fn put(&self, space: SpaceId, id: PackId, bytes: Vec<u8>) -> Result<()>;

    /// Succeeds only if every pack that was put is stored durably.
    fn flush(&self) -> Result<()>;

    /// A pack's length now, and not as remembered.
    fn size(&self, space: SpaceId, id: PackId) -> Result<u64>;

    /// Fills `buffer` from a pack. What follows is likely to be read next.
    fn read_at(&self, space: SpaceId, id: PackId, buffer: &mut [u8], offset: u64) -> Result<()>;

    /// The same for a pack's header, index or footer, which every reader of the space needs.
    fn read_outline_at(
        &self,
        space: SpaceId,
        id: PackId,
        buffer: &mut [u8],
        offset: u64,
    ) -> Result<()>;

    /// Drops whatever is remembered of a pack, since some of it was wrong.
    fn forget(&self, id: PackId);
}

/// Sets the shelf of every [`Blobs`] that is opened from now on, or takes it away.
pub fn keep_packs_on(shelf: Option<Rc<dyn Shelf>>) {
    SHELF.set(shelf);
}

/// One space's part of the shelf.
#[derive(Clone)]
pub(crate) struct Folder {
    pub(crate) shelf: Rc<dyn Shelf>,
    pub(crate) space: SpaceId,
}

/// Counts a writer for as long as it lives.
pub(crate) struct Lock(());

impl Folder {
    pub(crate) fn of(_: &Home, space: SpaceId) -> Self {
        let shelf = SHELF.with_borrow(Clone::clone).expect("a store is opened with its shelf");
        Self { shelf, space }
    }

    pub(crate) fn pack(&self, _: PackId) -> Self {
        self.clone()
    }

    /// No pack has a file here.
    pub(crate) fn present(&self) -> Result<HashSet<PackId>> {
        Ok(HashSet::new())
    }

    /// There is no prune to wait for: the devices that hold the packs do the pruning.
    pub(crate) fn lock_shared(&self, _: &Progress) -> Result<Lock> {
        WRITERS.set(WRITERS.get() + 1);
        Ok(Lock(()))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        WRITERS.set(WRITERS.get() - 1);
    }
}

impl Blobs<'_> {
    /// Promises to reuse no pack that is condemned now, which lets another device's prune go on.
    /// It waits for a time when no writer is at work, and says whether it made a record.
    pub fn settle(&self) -> Result<bool> {
        if WRITERS.get() > 0 { Ok(false) } else { self.append_citation() }
    }

    /// Drafts are in memory, so a failed writer leaves none.
    pub(crate) fn tidy(&self) -> Result<()> {
        Ok(())
    }
}

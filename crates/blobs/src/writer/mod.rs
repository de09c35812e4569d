//! Storing streams, and committing the records that cite them.

mod lane;
#[cfg_attr(target_family = "wasm", path = "../browser/outbox.rs")]
mod outbox;

use std::collections::BTreeSet;
use std::io::Read;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};
use std::{fmt, iter};

use tacita_pack::{Batch, ChunkId, MAX_CHUNK, PackKey, Splitter};
use tacita_store::{Class, NewRecord, Progress, Version};

use self::lane::Lane;
use self::outbox::Outbox;
use crate::blobs::PACK_KEY;
use crate::content::Lists;
use crate::error::Result;
use crate::folder::Lock;
use crate::index::Index;
use crate::ledger::Standing;
use crate::pack_parts::unless_lost;
use crate::pool::{Pool, locked};
use crate::soundness::Soundness;
use crate::{BlobError, Blobs, Content};

const BATCHES_READ_AHEAD: usize = 2;

/// Stores content, from any number of threads at once. No prune runs here while it lives.
///
/// A record may cite a [`Content`] only if the writer that commits it has put, reused or carried
/// that content. After a failure of the store, every later call fails in the same way.
pub struct Writer<'a> {
    pub(crate) blobs: &'a Blobs<'a>,
    progress: &'a Progress,
    index: Arc<Index>,
    /// For each pack of the index, whether its chunks may be cited if it is sound.
    is_staying: Vec<bool>,
    soundness: Soundness<'a>,
    key: PackKey,
    /// A tree, since a hash table takes three times its size while it grows.
    written: Mutex<BTreeSet<ChunkId>>,
    /// Shared from claiming a chunk until it is in a lane. Another thread may have cited it
    /// meanwhile, so a commit waits for that.
    storing: RwLock<()>,
    lanes: Pool<Lane>,
    batches: Pool<Batch>,
    outbox: Outbox<'a>,
    failure: OnceLock<(String, String, Class)>,
    /// Last, so that the drafts are gone before it is released.
    _hold: Hold<'a>,
}

/// What [`Writer::commit`] made durable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Committed {
    /// The versions of the records given, in order.
    pub versions: Vec<Version>,
    /// The size of all the packs that this writer has added.
    pub bytes_added: u64,
}

impl Blobs<'_> {
    /// Starts writing, once no prune is running here.
    pub fn writer<'a>(&'a self, progress: &'a Progress) -> Result<Writer<'a>> {
        self.tidy()?;
        let lock = self.folder.lock_shared(progress)?;
        // Read under the lock, so that this device cites no condemnation that the writer missed.
        Writer::new(self, progress, self.current_index()?, lock)
    }
}

impl<'a> Writer<'a> {
    pub(crate) fn new(
        blobs: &'a Blobs<'a>,
        progress: &'a Progress,
        index: Arc<Index>,
        lock: Lock,
    ) -> Result<Self> {
        let (epoch, key) = blobs.store.sealing_key(blobs.space, PACK_KEY)?;
        Ok(Self {
            blobs,
            progress,
            is_staying: index.packs.iter().map(|p| p.listing.standing == Standing::Live).collect(),
            soundness: Soundness::new(blobs, Arc::clone(&index)),
            index,
            key: PackKey::new(blobs.space, epoch, key),
            written: Mutex::default(),
            storing: RwLock::default(),
            lanes: Pool::default(),
            batches: Pool::default(),
            outbox: Outbox::new(blobs),
            failure: OnceLock::new(),
            _hold: Hold { blobs, lock: Some(lock) },
        })
    }

    /// Stores all of `source`, and advances the progress by its bytes.
    pub fn put(&self, source: &mut dyn Read) -> Result<Content> {
        self.put_counting(source, self.progress)
    }

    /// Stores `bytes`, which the progress does not count.
    pub fn put_bytes(&self, mut bytes: &[u8]) -> Result<Content> {
        match bytes.len() {
            0 => Ok(Content::default()),
            length @ ..=MAX_CHUNK => Ok(Content::of_chunk(self.put_chunk(bytes)?, length)),
            _ => self.put_counting(&mut bytes, &Progress::default()),
        }
    }

    /// Whether `content` may be cited as it is. If not, it must be put again.
    pub fn reuse(&self, content: &Content) -> Result<bool> {
        self.check()?;
        if content.is_empty() || self.has_put(content) {
            return Ok(true);
        }
        if !self.holds(content.id()) {
            return Ok(false);
        }
        let Some(parts) = unless_lost(self.blobs.parts(content))? else { return Ok(false) };
        parts.iter().try_fold(true, |all, part| Ok(all && self.reuse(part)?))
    }

    /// Makes `content` safe to cite without its source, by storing again each chunk that is only
    /// in a condemned or damaged pack. Fails if one has no good copy at all.
    pub fn carry(&self, content: &Content) -> Result<()> {
        if content.is_empty() || self.has_put(content) {
            return Ok(());
        }
        self.blobs.parts(content)?.iter().try_for_each(|part| self.carry(part))?;
        self.carry_chunk(content.id())
    }

    /// Makes all that was put durable and readable, and returns the bytes added so far.
    pub fn flush(&self) -> Result<u64> {
        Ok(self.commit(Vec::new())?.bytes_added)
    }

    /// Makes all that was put durable, and then appends `records` together with the packs' own.
    pub fn commit(&self, records: Vec<NewRecord>) -> Result<Committed> {
        let _alone = self.storing.write().unwrap_or_else(PoisonError::into_inner);
        self.for_good(|| {
            Lane::finish_all(self.lanes.take_all(), &self.key, &self.outbox)?;
            let versions = self.outbox.commit(records, &self.soundness)?;
            Ok(Committed { versions, bytes_added: self.outbox.bytes_added() })
        })
    }

    /// Keeps the writer from relying on a pack that is about to be condemned.
    pub(crate) fn avoid(&mut self, slot: usize) {
        self.is_staying[slot] = false;
    }

    pub(crate) fn can_rely_on(&self, slot: usize) -> bool {
        self.is_staying[slot] && self.soundness.is_sound(slot)
    }

    /// Whether the chunk will have a good copy in a live pack after the next commit.
    pub(crate) fn holds(&self, id: ChunkId) -> bool {
        self.index.copies(id).iter().any(|copy| self.can_rely_on(copy.slot()))
            || locked(&self.written).contains(&id)
    }

    pub(crate) fn carry_chunk(&self, id: ChunkId) -> Result<()> {
        self.check()?;
        if self.holds(id) {
            return Ok(());
        }
        self.blobs.with_chunk(id, |chunk| self.store(id, chunk))
    }

    /// A list is written only after its parts are safe, so it answers for them.
    fn has_put(&self, content: &Content) -> bool {
        locked(&self.written).contains(&content.id())
    }

    fn put_counting(&self, source: &mut dyn Read, counter: &Progress) -> Result<Content> {
        let mut splitter = Splitter::new(&self.blobs.chunker, source);
        let batches = iter::from_fn(|| {
            (!splitter.is_done()).then(|| {
                let mut batch = self.batches.take().unwrap_or_default();
                splitter.fill(&mut batch).map(|()| batch).map_err(BlobError::Source)
            })
        });
        let put_batch = |batch: Batch| {
            let put = |chunk: &[u8]| Ok(Content::of_chunk(self.put_chunk(chunk)?, chunk.len()));
            let parts = batch.chunks().map(put).collect::<Result<Vec<_>>>();
            self.batches.put(batch);
            parts
        };
        let mut lists = Lists::new(|list| self.put_chunk(list));
        self.blobs.writers.run(batches, BATCHES_READ_AHEAD, put_batch, |parts| {
            counter.advance(parts.iter().map(Content::len).sum())?;
            parts.into_iter().try_for_each(|part| lists.push(part))
        })?;
        lists.finish()
    }

    pub(crate) fn put_chunk(&self, chunk: &[u8]) -> Result<ChunkId> {
        self.check()?;
        let id = self.blobs.ids.id(chunk);
        if !self.holds(id) {
            self.store(id, chunk)?;
        }
        Ok(id)
    }

    fn store(&self, id: ChunkId, chunk: &[u8]) -> Result<()> {
        let _storing = self.storing.read().unwrap_or_else(PoisonError::into_inner);
        if !locked(&self.written).insert(id) {
            return Ok(());
        }
        self.for_good(|| {
            let new_lane = || Lane::new((self.blobs.compressor)(), &self.key);
            let mut lane = self.lanes.take().unwrap_or_else(new_lane);
            lane.add(id, chunk, &self.key, &self.outbox)?;
            self.lanes.put(lane);
            self.outbox.checkpoint_if_due(&self.soundness)
        })
    }

    /// Runs a step whose failure loses chunks that may have been cited, and so ends the writer.
    /// That includes a failed fsync, which would succeed the second time without the data.
    fn for_good<T>(&self, step: impl FnOnce() -> Result<T>) -> Result<T> {
        self.check().and_then(|()| step()).inspect_err(|error| {
            self.failure.get_or_init(|| (error.to_string(), error.next_step(), error.class()));
        })
    }

    fn check(&self) -> Result<()> {
        self.progress.check()?;
        match self.failure.get().cloned() {
            Some((cause, next_step, class)) => {
                Err(BlobError::Abandoned { cause, next_step, class })
            }
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Writer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").field("blobs", self.blobs).finish_non_exhaustive()
    }
}

/// The folder's lock, and the tidying after it that gives a full disk its space back at once.
struct Hold<'a> {
    blobs: &'a Blobs<'a>,
    lock: Option<Lock>,
}

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        self.lock.take();
        let _ = self.blobs.tidy();
    }
}

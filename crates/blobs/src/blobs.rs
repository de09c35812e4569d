//! A space's keys, and what is known so far about its packs.

use std::fmt;
use std::sync::{Arc, Mutex};

use tacita_pack::{Chunker, Compressor, Decoder, IdKey, Zstd};
use tacita_store::{SpaceId, Store};

use crate::error::Result;
use crate::folder::Folder;
use crate::index::Index;
use crate::ledger::Ledger;
use crate::pool::{Pool, locked};
use crate::reading::OpenFiles;
use crate::workers::Workers;

/// The purpose of the epoch's key that seals packs.
pub(crate) const PACK_KEY: &str = "packs";

/// The stored content of one space. Any number of threads may use it at once.
///
/// Opening reads nothing. The packs' indexes are read at the first need, and again when a chunk
/// is not where they said.
pub struct Blobs<'a> {
    pub(crate) store: &'a Store,
    pub(crate) space: SpaceId,
    pub(crate) folder: Folder,
    pub(crate) chunker: Chunker,
    pub(crate) ids: IdKey,
    pub(crate) compressor: fn() -> Box<dyn Compressor>,
    pub(crate) decoders: Pool<Decoder>,
    pub(crate) files: OpenFiles,
    /// Two sets, so that content can be read while it is written elsewhere.
    pub(crate) readers: Workers,
    pub(crate) writers: Workers,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    ledger: Ledger,
    index: Option<Arc<Index>>,
}

impl<'a> Blobs<'a> {
    /// The content of `space`.
    pub fn open(store: &'a Store, space: SpaceId) -> Result<Self> {
        Ok(Self {
            store,
            space,
            folder: Folder::of(store.home(), space),
            chunker: Chunker::new(&*store.space_key(space, "chunker")?),
            ids: IdKey::new(&*store.space_key(space, "chunk ids")?),
            compressor: || Box::new(Zstd::default()),
            decoders: Pool::default(),
            files: OpenFiles::default(),
            readers: Workers::default(),
            writers: Workers::default(),
            known: Mutex::default(),
        })
    }

    /// Has writers use another compressor, as a test of their checks does.
    pub fn with_compressor(self, compressor: fn() -> Box<dyn Compressor>) -> Self {
        Self { compressor, ..self }
    }

    /// Consults the space's records as they are now.
    pub(crate) fn with_ledger<T>(&self, consult: impl FnOnce(&Ledger) -> T) -> Result<T> {
        let known = &mut *locked(&self.known);
        self.catch_up(known)?;
        Ok(consult(&known.ledger))
    }

    /// Cites the condemnations that this device has not, and says whether there were any.
    pub(crate) fn append_citation(&self) -> Result<bool> {
        let device = self.store.device();
        match self.with_ledger(|ledger| ledger.citation(device))? {
            Some(citation) if self.store.writers(self.space).contains(&device) => {
                self.store.append(self.space, vec![citation])?;
                Ok(true)
            }
            _ => Ok(false),
        }
    }

    /// The index as it was last read.
    pub(crate) fn index(&self) -> Result<Arc<Index>> {
        let known = locked(&self.known).index.clone();
        known.map_or_else(|| self.current_index(), Ok)
    }

    /// The index of the packs that the log lists now.
    pub(crate) fn current_index(&self) -> Result<Arc<Index>> {
        let known = &mut *locked(&self.known);
        self.catch_up(known)?;
        let index = match known.index.take() {
            Some(index) => index,
            None => Arc::new(Index::load(self, &known.ledger)?),
        };
        Ok(Arc::clone(known.index.insert(index)))
    }

    /// The same, with nothing taken from memory: files may have been lost or mended since.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn reread_index(&self) -> Result<Arc<Index>> {
        locked(&self.known).index = None;
        self.files.close_all();
        self.current_index()
    }

    /// Removes what failed and killed writers left, unless one is still at work.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn tidy(&self) -> Result<()> {
        if self.folder.has_drafts()?
            && let Some(lock) = self.folder.try_lock_exclusive()?
        {
            self.sweep(&lock)?;
        }
        Ok(())
    }

    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn sweep(&self, lock: &crate::folder::Exclusive) -> Result<()> {
        self.with_ledger(|ledger| self.folder.sweep(lock, |pack| ledger.lists(pack)))?
    }

    fn catch_up(&self, known: &mut Known) -> Result<()> {
        let changed = known.ledger.catch_up(self.store, self.space);
        if !matches!(changed, Ok(false)) {
            known.index = None;
        }
        changed.map(drop)
    }
}

impl fmt::Debug for Blobs<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Blobs").field("space", &self.space).finish_non_exhaustive()
    }
}

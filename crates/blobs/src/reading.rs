//! Reading content back, from any good copy of each chunk.

use std::collections::VecDeque;
use std::io::Write;
use std::iter;
use std::sync::{Arc, Mutex};

use tacita_pack::{ChunkId, Decoder, PackId};
use tacita_store::Progress;

use crate::error::Result;
use crate::folder::Folder;
use crate::index::{Index, Location};
use crate::pack_file::PackFile;
use crate::pool::locked;
use crate::{BlobError, Blobs, Content};

const CHUNKS_READ_AHEAD: usize = 8;
const OPEN_FILES: usize = 32;

impl Blobs<'_> {
    /// Writes `content` to `sink`, and advances `progress` by its bytes.
    ///
    /// Each chunk is checked against its id before any of it is written. Only `Ok` says that
    /// all of them were.
    pub fn read(&self, content: &Content, sink: &mut dyn Write, progress: &Progress) -> Result<()> {
        let mut pending = Vec::from_iter((!content.is_empty()).then_some(*content));
        let chunks = iter::from_fn(|| self.next_chunk(&mut pending).transpose());
        let fetch = |chunk| self.fetch_data(chunk);
        self.readers.run(chunks, CHUNKS_READ_AHEAD, fetch, |decoder| {
            sink.write_all(decoder.chunk()).map_err(BlobError::Sink)?;
            progress.advance(decoder.chunk().len() as u64)?;
            self.decoders.put(decoder);
            Ok(())
        })
    }

    /// All of `content`, if it is no longer than `limit`.
    pub fn read_to_vec(&self, content: &Content, limit: usize) -> Result<Vec<u8>> {
        let length = (usize::try_from(content.len()).ok().filter(|&length| length <= limit))
            .ok_or(BlobError::TooLarge { limit })?;
        let mut bytes = Vec::with_capacity(length);
        self.read(content, &mut bytes, &Progress::default())?;
        Ok(bytes)
    }

    /// What the list `content` names, in order. Data names nothing.
    pub(crate) fn parts(&self, content: &Content) -> Result<Vec<Content>> {
        if !content.is_list() {
            return Ok(Vec::new());
        }
        self.with_chunk(content.id(), |list| content.parts(list))
    }

    pub(crate) fn with_chunk<T>(
        &self,
        id: ChunkId,
        f: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<T> {
        let decoder = self.fetch(id)?;
        let outcome = f(decoder.chunk());
        self.decoders.put(decoder);
        outcome
    }

    /// Takes the next chunk of data from a stack of parts, opening lists on the way.
    pub(crate) fn next_chunk(&self, pending: &mut Vec<Content>) -> Result<Option<Content>> {
        while let Some(list) = pending.pop_if(|part| part.is_list()) {
            pending.extend(self.parts(&list)?.into_iter().rev());
        }
        Ok(pending.pop())
    }

    /// A decoder that holds `chunk`, which is as long as its list says.
    pub(crate) fn fetch_data(&self, chunk: Content) -> Result<Decoder> {
        match self.fetch(chunk.id())? {
            decoder if decoder.chunk().len() as u64 == chunk.len() => Ok(decoder),
            _ => Err(BlobError::Malformed("chunk's length")),
        }
    }

    /// A decoder that holds the chunk.
    fn fetch(&self, id: ChunkId) -> Result<Decoder> {
        let mut decoder = self.decoders.take().unwrap_or_default();
        let mut index = self.index()?;
        while let Err(error) = self.decode_any(&index, id, &mut decoder) {
            // The chunk may be newer than the index, or a prune may have moved it.
            let current = self.current_index()?;
            if Arc::ptr_eq(&current, &index) {
                return Err(error);
            }
            index = current;
        }
        Ok(decoder)
    }

    fn decode_any(&self, index: &Index, id: ChunkId, decoder: &mut Decoder) -> Result<()> {
        let mut failure = BlobError::Lost { pack: None };
        for copy in index.copies(id) {
            match self.decode(index, copy, decoder) {
                Ok(()) => return Ok(()),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    fn decode(&self, index: &Index, copy: &Location, decoder: &mut Decoder) -> Result<()> {
        let pack = &index.packs[copy.slot()];
        let key = pack.key.as_ref().expect("a pack with entries was opened");
        let file = self.files.open(&self.folder, pack.listing.pack.id)?;
        // A repair replaces the file, which a handle kept open would not show.
        file.decode(key, &self.ids, &copy.entry, decoder).inspect_err(|_| self.files.close_all())
    }
}

/// The packs last opened, since neighbouring small files lie in the same few.
#[derive(Default)]
pub(crate) struct OpenFiles(Mutex<VecDeque<Arc<PackFile>>>);

impl OpenFiles {
    pub(crate) fn close_all(&self) {
        locked(&self.0).clear();
    }

    fn open(&self, folder: &Folder, id: PackId) -> Result<Arc<PackFile>> {
        let mut files = locked(&self.0);
        if let Some(file) = files.iter().find(|file| file.id == id) {
            return Ok(Arc::clone(file));
        }
        let file = Arc::new(PackFile::open(folder.pack(id), id)?);
        files.truncate(OPEN_FILES - 1);
        files.push_front(Arc::clone(&file));
        Ok(file)
    }
}

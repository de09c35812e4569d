//! Makes a pack a chunk at a time, holding little of it.

use crate::layout::{FOOTER, HEADER, INDEX_ENTRY, OVERHEAD, Part};
use crate::{Encoded, Entry, MAX_CHUNK, MAX_PACK, PackError, PackHasher, PackId, PackKey};

/// A pack of this size takes one more chunk at most.
const FULL: usize = MAX_PACK as usize - MAX_CHUNK - OVERHEAD - INDEX_ENTRY;
const SMALLEST_PACK: usize = 4 << 10;
/// Bytes leave in multiples of this, which suits both BLAKE3's vectors and the page cache.
const STEP: usize = 64 << 10;
const WORTH_A_WRITE: usize = 4 * STEP;

/// One pack after another, all under the same key. After an error it must be dropped.
pub struct Builder {
    /// The bytes that have not left yet. Never empty.
    pending: Vec<u8>,
    drained: usize,
    hasher: PackHasher,
    index: Vec<u8>,
}

impl Builder {
    /// An empty pack.
    pub fn new(key: &PackKey) -> Self {
        Self { pending: key.header(), drained: 0, hasher: PackHasher::default(), index: Vec::new() }
    }

    /// Whether it holds no chunk.
    pub fn is_empty(&self) -> bool {
        self.index.is_empty()
    }

    /// Whether it must be finished before the next chunk.
    pub fn is_full(&self) -> bool {
        self.unpadded_size() >= FULL
    }

    /// Seals one more chunk.
    pub fn add(&mut self, key: &PackKey, chunk: &Encoded<'_>) -> Result<(), PackError> {
        let offset = (self.drained + self.pending.len()) as u32;
        key.seal(Part::Chunk(chunk.id), chunk.bytes, &mut self.pending)?;
        let sealed = (chunk.bytes.len() + OVERHEAD) as u32;
        Entry { id: chunk.id, offset, sealed, length: chunk.length }.write(&mut self.index);
        Ok(())
    }

    /// Takes over the chunks of `other`, if none has left it and there is room.
    pub fn absorb(&mut self, other: &mut Self) {
        if other.drained == 0 && self.unpadded_size() + other.unpadded_size() < FULL {
            self.pending.extend(other.pending.drain(HEADER..));
            self.index.append(&mut other.index);
        }
    }

    /// Gives the pack's next bytes to `write`, if enough have gathered.
    pub fn drain<E>(&mut self, write: impl FnOnce(&[u8]) -> Result<(), E>) -> Result<(), E> {
        if self.pending.len() > WORTH_A_WRITE {
            let ready = &self.pending[..(self.pending.len() - 1) / STEP * STEP];
            self.hasher.update(ready);
            write(ready)?;
            self.drained += ready.len();
            self.pending.drain(..ready.len());
        }
        Ok(())
    }

    /// Gives the rest of the pack to `write`, returns its id and size, and starts the next pack.
    pub fn finish<E: From<PackError>>(
        &mut self,
        key: &PackKey,
        write: impl FnOnce(&[u8]) -> Result<(), E>,
    ) -> Result<(PackId, u64), E> {
        let size = padme(self.unpadded_size().max(SMALLEST_PACK));
        let count = (self.index.len() / INDEX_ENTRY) as u32;
        key.seal(Part::Padding, &vec![0; size - self.unpadded_size()], &mut self.pending)?;
        key.seal(Part::Index, &self.index, &mut self.pending)?;
        key.seal(Part::Footer, &count.to_be_bytes(), &mut self.pending)?;
        self.hasher.update(&self.pending);
        write(&self.pending)?;

        self.pending.clear();
        self.pending.extend(key.header());
        self.index.clear();
        self.drained = 0;
        Ok((std::mem::take(&mut self.hasher).finish(), size as u64))
    }

    fn unpadded_size(&self) -> usize {
        self.drained + self.pending.len() + OVERHEAD + (OVERHEAD + self.index.len()) + FOOTER
    }
}

/// Rounds up so that a size has no more significant bits than its exponent has.
fn padme(size: usize) -> usize {
    let exponent = size.ilog2();
    size.next_multiple_of(1 << (exponent - exponent.ilog2() - 1))
}

//! Finding and checking the parts of a pack, wherever its bytes are.

use std::collections::HashSet;

use tacita_pack::{Decoder, Entry, HEADER, IdKey, PackError, PackHasher, PackKey};
use tacita_store::ControlId;

use crate::error::Result;
use crate::index::IndexedPack;
use crate::pack_file::PackFile;
use crate::{BlobError, Blobs};

const HASHED_AT_ONCE: u64 = 256 << 10;

impl PackFile {
    pub(crate) fn epoch(&self) -> Result<ControlId> {
        let mut header = [0; HEADER];
        self.read_outline_at(&mut header, 0)?;
        tacita_pack::epoch_of(&header).or_else(|error| {
            // A flipped version byte must not pass for a later release's work.
            if let PackError::Newer(_) = error {
                self.check_hash()?;
            }
            Err(self.named(error.into()))
        })
    }

    pub(crate) fn index(&self, key: &PackKey, size: u64) -> Result<Vec<Entry>> {
        tacita_pack::read_index(key, size, |buffer, offset| self.read_outline_at(buffer, offset))
            .map_err(|error| self.named(error))
    }

    pub(crate) fn decode(
        &self,
        key: &PackKey,
        ids: &IdKey,
        entry: &Entry,
        decoder: &mut Decoder,
    ) -> Result<()> {
        (decoder.decode(key, ids, entry, |buffer, offset| self.read_at(buffer, offset)))
            .map_err(|error| self.named(error))
    }

    /// Reads every byte, and compares their hash with the pack's name.
    pub(crate) fn check_hash(&self) -> Result<()> {
        let size = self.size()?;
        if size > tacita_pack::MAX_PACK {
            return Err(self.damaged());
        }
        let mut buffer = vec![0; size.min(HASHED_AT_ONCE) as usize];
        let mut hasher = PackHasher::default();
        for offset in (0..size).step_by(HASHED_AT_ONCE as usize) {
            let piece = &mut buffer[..(size - offset).min(HASHED_AT_ONCE) as usize];
            self.read_at(piece, offset)?;
            hasher.update(piece);
        }
        if hasher.finish() == self.id { Ok(()) } else { Err(self.damaged()) }
    }

    fn named(&self, error: BlobError) -> BlobError {
        match error {
            BlobError::Lost { .. } => self.damaged(),
            other => other,
        }
    }
}

impl Blobs<'_> {
    /// The offsets of the chunks in `file` that are not what its index says.
    pub(crate) fn undecodable(&self, pack: &IndexedPack, file: &PackFile) -> Result<HashSet<u32>> {
        let key = pack.key.as_ref().ok_or_else(|| file.damaged())?;
        let mut decoder = self.decoders.take().unwrap_or_default();
        let mut offsets = HashSet::new();
        for entry in file.index(key, pack.listing.pack.size)? {
            if unless_lost(file.decode(key, &self.ids, &entry, &mut decoder))?.is_none() {
                offsets.insert(entry.offset);
            }
        }
        self.decoders.put(decoder);
        Ok(offsets)
    }
}

/// Tells a loss, which the caller can work around, from a failure.
pub(crate) fn unless_lost<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(BlobError::Lost { .. }) => Ok(None),
        other => other.map(Some),
    }
}

//! From a sealed chunk back to plaintext that has been checked against its id.

use std::ops::Range;

use zstd::zstd_safe::DCtx;

use crate::layout::Part;
use crate::{Entry, IdKey, MAX_CHUNK, PackError, PackKey};

/// Opens one chunk after another, and holds the last.
#[derive(Default)]
pub struct Decoder {
    decompressor: DCtx<'static>,
    sealed: Vec<u8>,
    decompressed: Vec<u8>,
    held: Held,
}

#[derive(Default)]
enum Held {
    #[default]
    Nothing,
    InPlace(Range<usize>),
    Decompressed(usize),
}

impl Decoder {
    /// Opens, decompresses and re-hashes the chunk at `entry`. `read_at` fills a buffer from an
    /// offset in its pack.
    pub fn decode<E: From<PackError>>(
        &mut self,
        key: &PackKey,
        ids: &IdKey,
        entry: &Entry,
        read_at: impl FnOnce(&mut [u8], u64) -> Result<(), E>,
    ) -> Result<(), E> {
        self.held = Held::Nothing;
        let (length, sealed) = (entry.length as usize, entry.sealed as usize);
        if length > MAX_CHUNK || sealed > 2 * MAX_CHUNK {
            return Err(PackError::Damaged.into());
        }
        let buffer = first(&mut self.sealed, 1 + sealed);
        read_at(&mut buffer[1..], entry.offset.into())?;
        let encoded = key.open(Part::Chunk(entry.id), buffer)?;
        let held = if encoded.len() == length {
            Held::InPlace(encoded)
        } else {
            // The room given bounds the work, whatever the frame claims.
            let room = first(&mut self.decompressed, length);
            if self.decompressor.decompress(room, &buffer[encoded]) != Ok(length) {
                return Err(PackError::Damaged.into());
            }
            Held::Decompressed(length)
        };
        if ids.id(self.bytes(&held)) != entry.id {
            return Err(PackError::Damaged.into());
        }
        self.held = held;
        Ok(())
    }

    /// The chunk last decoded. It is empty after an error.
    pub fn chunk(&self) -> &[u8] {
        self.bytes(&self.held)
    }

    fn bytes(&self, held: &Held) -> &[u8] {
        match held {
            Held::Nothing => &[],
            Held::InPlace(range) => &self.sealed[range.clone()],
            Held::Decompressed(length) => &self.decompressed[..*length],
        }
    }
}

/// The first `length` bytes of `buffer`, which grows if it must.
fn first(buffer: &mut Vec<u8>, length: usize) -> &mut [u8] {
    if buffer.len() < length {
        *buffer = vec![0; length.next_power_of_two()];
    }
    &mut buffer[..length]
}

//! The parts of a pack, and how to find them.
//!
//! ```text
//! version ‖ epoch ‖ chunk ‖ … ‖ chunk ‖ padding ‖ index ‖ footer
//! ```
//!
//! Each part after the epoch is sealed, and stored without the seal's version byte: a known byte
//! in front of every chunk would let a remote test a guess at their sizes.

use std::ops::Range;

use tacita_core::{ControlId, FORMAT_VERSION, SealKey, SpaceId};

use crate::{ChunkId, MAX_CHUNK, PackError};

/// No pack is larger.
pub const MAX_PACK: u64 = 16 << 20;
/// The length of the version and the epoch.
pub const HEADER: usize = 1 + 32;

/// What sealing adds to a part.
pub(crate) const OVERHEAD: usize = SealKey::OVERHEAD - 1;
pub(crate) const INDEX_ENTRY: usize = 32 + 4 + 4;
pub(crate) const FOOTER: usize = OVERHEAD + 4;

/// Where one chunk lies in its pack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The chunk.
    pub id: ChunkId,
    /// Where its sealed form starts.
    pub offset: u32,
    /// The length of its sealed form.
    pub sealed: u32,
    /// The length of its plaintext.
    pub length: u32,
}

impl Entry {
    pub(crate) fn write(&self, index: &mut Vec<u8>) {
        index.extend_from_slice(&self.id.0);
        index.extend_from_slice(&self.sealed.to_be_bytes());
        index.extend_from_slice(&self.length.to_be_bytes());
    }

    fn read(bytes: &[u8], offset: u32) -> Option<Self> {
        let (id, rest) = bytes.split_first_chunk()?;
        let (sealed, length) = rest.split_first_chunk()?;
        let (sealed, length) =
            (u32::from_be_bytes(*sealed), u32::from_be_bytes(length.try_into().ok()?));
        let encoded = (sealed as usize).checked_sub(OVERHEAD)?;
        (length as usize <= MAX_CHUNK && (1..=length as usize).contains(&encoded)).then_some(Self {
            id: ChunkId(*id),
            offset,
            sealed,
            length,
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Part {
    Chunk(ChunkId),
    Padding,
    Index,
    Footer,
}

/// Seals and opens the packs of one epoch of one space.
pub struct PackKey {
    space: SpaceId,
    epoch: ControlId,
    key: SealKey,
}

impl PackKey {
    /// Binds `key` to its space and epoch.
    pub fn new(space: SpaceId, epoch: ControlId, key: SealKey) -> Self {
        Self { space, epoch, key }
    }

    pub(crate) fn header(&self) -> Vec<u8> {
        [&[FORMAT_VERSION][..], self.epoch.as_bytes()].concat()
    }

    /// Appends a sealed part to `pack`, whose last byte lends its place to the seal's version.
    pub(crate) fn seal(
        &self,
        part: Part,
        plain: &[u8],
        pack: &mut Vec<u8>,
    ) -> Result<(), PackError> {
        let last = pack.pop().expect("a builder always holds back some bytes");
        let borrowed = pack.len();
        self.key.seal_into(&self.context(part), plain, pack).map_err(PackError::Seal)?;
        pack[borrowed] = last;
        Ok(())
    }

    /// Opens the part that fills `buffer` from its second byte on, and says where the plaintext is.
    pub(crate) fn open(&self, part: Part, buffer: &mut [u8]) -> Result<Range<usize>, PackError> {
        buffer[0] = FORMAT_VERSION;
        let base = buffer.as_ptr().addr();
        let plain =
            self.key.open_in_place(&self.context(part), buffer).map_err(|_| PackError::Damaged)?;
        let start = plain.as_ptr().addr() - base;
        Ok(start..start + plain.len())
    }

    fn context(&self, part: Part) -> Vec<u8> {
        let (kind, id): (u8, &[u8]) = match &part {
            Part::Chunk(id) => (0, &id.0),
            Part::Padding => (1, &[]),
            Part::Index => (2, &[]),
            Part::Footer => (3, &[]),
        };
        [self.space.as_bytes(), self.epoch.as_bytes(), &[kind][..], id].concat()
    }
}

/// The epoch whose key opens the pack that starts with `header`.
pub fn epoch_of(header: &[u8; HEADER]) -> Result<ControlId, PackError> {
    match *header {
        [FORMAT_VERSION, epoch @ ..] => Ok(ControlId::from_bytes(epoch)),
        [0, ..] => Err(PackError::Damaged),
        [version, ..] => Err(PackError::Newer(version)),
    }
}

/// Lists the chunks of a pack of `size` bytes. `read_at` fills a buffer from an offset in it.
pub fn read_index<E: From<PackError>>(
    key: &PackKey,
    size: u64,
    mut read_at: impl FnMut(&mut [u8], u64) -> Result<(), E>,
) -> Result<Vec<Entry>, E> {
    if size > MAX_PACK {
        return Err(PackError::Damaged.into());
    }
    let mut end = size as usize;
    let mut part_before = |part, sealed: usize| -> Result<Vec<u8>, E> {
        end = end.checked_sub(sealed).ok_or(PackError::Damaged)?;
        let mut buffer = vec![0; 1 + sealed];
        read_at(&mut buffer[1..], end as u64)?;
        let plain = key.open(part, &mut buffer)?;
        Ok(buffer[plain].to_vec())
    };
    let count = part_before(Part::Footer, FOOTER)?.try_into().map_err(|_| PackError::Damaged)?;
    let length = (u32::from_be_bytes(count) as usize).saturating_mul(INDEX_ENTRY);
    let index = part_before(Part::Index, length.saturating_add(OVERHEAD))?;

    let mut offset = HEADER as u32;
    let entries = index.chunks_exact(INDEX_ENTRY).map(|bytes| {
        let entry = Entry::read(bytes, offset)?;
        offset += entry.sealed;
        (offset as usize + OVERHEAD <= end).then_some(entry)
    });
    Ok(entries.collect::<Option<_>>().ok_or(PackError::Damaged)?)
}

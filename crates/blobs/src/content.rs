//! The name of a stored stream: one chunk, or a tree of lists of chunks.

use minicbor::{Decode, Encode};
use serde::{Deserialize, Serialize};
use tacita_pack::ChunkId;

use crate::BlobError;
use crate::error::Result;

/// With lists of 32 entries, this many levels hold 8 PiB.
pub(crate) const DEEPEST: u8 = 7;
const SHORTEST_LIST: usize = 32;
const LONGEST_LIST: usize = 4096;
const LIST_ENTRY: usize = 32 + 8;

/// A stored stream of bytes. In one space, equal bytes give an equal `Content`.
///
/// It is as private as a chunk id: keep it inside sealed objects. The default is the empty stream.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Encode, Decode, Serialize, Deserialize,
)]
pub struct Content {
    #[n(0)]
    length: u64,
    /// How many levels of lists lie above the data.
    #[n(1)]
    depth: u8,
    #[cbor(n(2), with = "minicbor::bytes")]
    #[serde(with = "hex::serde")]
    id: [u8; 32],
}

impl Content {
    /// The number of bytes.
    pub fn len(&self) -> u64 {
        self.length
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    pub(crate) fn of_chunk(id: ChunkId, length: usize) -> Self {
        Self { length: length as u64, depth: 0, id: id.0 }
    }

    pub(crate) fn id(&self) -> ChunkId {
        ChunkId(self.id)
    }

    pub(crate) fn depth(&self) -> u8 {
        self.depth
    }

    pub(crate) fn is_list(&self) -> bool {
        self.depth > 0
    }

    /// The parts of this list, given its chunk.
    pub(crate) fn parts(&self, list: &[u8]) -> Result<Vec<Self>> {
        let part = |entry: &[u8]| {
            let (id, length) = entry.split_first_chunk()?;
            let length = u64::from_be_bytes(length.try_into().ok()?);
            let depth = self.depth.checked_sub(1).filter(|&depth| depth < DEEPEST)?;
            (length > 0).then_some(Self { length, depth, id: *id })
        };
        let total = |parts: &[Self]| parts.iter().map(|part| u128::from(part.length)).sum::<u128>();
        (list.chunks(LIST_ENTRY).map(part).collect::<Option<Vec<_>>>())
            .filter(|parts| total(parts) == self.length.into())
            .ok_or(BlobError::Malformed("list of chunks"))
    }
}

/// Gathers a stream's chunks into lists, holding one unfinished list for each level.
///
/// Ids decide where a list ends, so an edit changes only the lists above it.
pub(crate) struct Lists<F> {
    levels: Vec<Vec<Content>>,
    store: F,
}

impl<F: Fn(&[u8]) -> Result<ChunkId>> Lists<F> {
    pub(crate) fn new(store: F) -> Self {
        Self { levels: Vec::new(), store }
    }

    pub(crate) fn push(&mut self, part: Content) -> Result<()> {
        let depth = usize::from(part.depth);
        if depth == self.levels.len() {
            self.levels.push(Vec::new());
        }
        let level = &mut self.levels[depth];
        level.push(part);
        if level.len() == LONGEST_LIST || (level.len() >= SHORTEST_LIST && part.id[0] == 0) {
            self.close(depth)?;
        }
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Result<Content> {
        let mut depth = 0;
        loop {
            match &self.levels[depth..] {
                [] => return Ok(Content::default()),
                [top] if top.len() == 1 => return Ok(top[0]),
                [level, ..] if level.is_empty() => {}
                _ => self.close(depth)?,
            }
            depth += 1;
        }
    }

    fn close(&mut self, depth: usize) -> Result<()> {
        let (mut list, mut length) = (Vec::new(), 0);
        for part in self.levels[depth].drain(..) {
            list.extend_from_slice(&part.id);
            list.extend_from_slice(&part.length.to_be_bytes());
            length += part.length;
        }
        let id = (self.store)(&list)?;
        self.push(Content { length, depth: depth as u8 + 1, id: id.0 })
    }
}

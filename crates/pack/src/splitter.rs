//! Cuts a stream into batches of whole chunks, however its reader divides it.

use std::io::{self, Read};

use crate::{Chunker, MAX_CHUNK};

const BATCH: usize = 4 * MAX_CHUNK;

/// Consecutive chunks of a stream, in a buffer that can be filled again.
pub struct Batch {
    bytes: Vec<u8>,
    /// Where each chunk ends.
    cuts: Vec<usize>,
}

impl Default for Batch {
    fn default() -> Self {
        Self { bytes: vec![0; BATCH], cuts: Vec::new() }
    }
}

impl Batch {
    /// The chunks, in order.
    pub fn chunks(&self) -> impl Iterator<Item = &[u8]> {
        let starts = std::iter::once(&0).chain(&self.cuts);
        starts.zip(&self.cuts).map(|(&start, &end)| &self.bytes[start..end])
    }
}

/// One stream on its way into batches.
pub struct Splitter<'a> {
    chunker: &'a Chunker,
    source: &'a mut dyn Read,
    /// What was read after the last cut.
    carried: Vec<u8>,
    is_done: bool,
}

impl<'a> Splitter<'a> {
    /// Starts at the beginning of `source`.
    pub fn new(chunker: &'a Chunker, source: &'a mut dyn Read) -> Self {
        Self { chunker, source, carried: Vec::new(), is_done: false }
    }

    /// Whether the last chunk has been given out.
    pub fn is_done(&self) -> bool {
        self.is_done
    }

    /// Replaces the content of `batch` with the next chunks. An empty stream has none.
    pub fn fill(&mut self, batch: &mut Batch) -> io::Result<()> {
        let mut filled = self.carried.len();
        batch.bytes[..filled].copy_from_slice(&self.carried);
        while filled < BATCH && !self.is_done {
            match self.source.read(&mut batch.bytes[filled..]) {
                Ok(0) => self.is_done = true,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        batch.cuts.clear();
        let undecided = if self.is_done { 0 } else { MAX_CHUNK };
        let mut start = 0;
        while filled - start > undecided {
            start += self.chunker.cut(&batch.bytes[start..filled]);
            batch.cuts.push(start);
        }
        self.carried.clear();
        self.carried.extend_from_slice(&batch.bytes[start..filled]);
        Ok(())
    }
}

//! The part of a stream that is still in memory.

use std::ops::Range;

use zeroize::Zeroizing;

/// Bytes that may be secret.
pub(crate) type Secret = Zeroizing<Vec<u8>>;

/// Makes room without the stray copy that a `Vec` leaves when it grows.
pub(crate) fn reserve(buffer: &mut Secret, more: usize) {
    if buffer.capacity() - buffer.len() < more {
        let mut larger = Vec::with_capacity((buffer.len() + more).max(buffer.capacity() * 2));
        larger.extend_from_slice(buffer);
        *buffer = Zeroizing::new(larger);
    }
}

pub(crate) fn append(buffer: &mut Secret, bytes: &[u8]) {
    reserve(buffer, bytes.len());
    buffer.extend_from_slice(bytes);
}

/// The latest bytes of a stream, addressed by their offset in the whole of it.
#[derive(Default)]
pub(crate) struct Window {
    bytes: Secret,
    start: u64,
    /// No more bytes will come.
    pub(crate) ended: bool,
}

impl Window {
    /// How far a reader may look behind the offset that it asked to keep.
    const CONTEXT: u64 = 64;

    pub(crate) fn start(&self) -> u64 {
        self.start
    }

    pub(crate) fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    pub(crate) fn push(&mut self, bytes: &[u8]) {
        append(&mut self.bytes, bytes);
    }

    pub(crate) fn get(&self, span: Range<u64>) -> &[u8] {
        &self.bytes[(span.start - self.start) as usize..(span.end - self.start) as usize]
    }

    pub(crate) fn after(&self, offset: u64) -> &[u8] {
        self.get(offset..self.end())
    }

    /// Up to `len` bytes that end at `offset`.
    pub(crate) fn before(&self, offset: u64, len: u64) -> &[u8] {
        self.get(offset.saturating_sub(len).max(self.start)..offset)
    }

    /// Drops what lies before `offset`, once that is at least as much as must be moved.
    pub(crate) fn keep_from(&mut self, offset: u64) {
        let unused = offset.saturating_sub(self.start + Self::CONTEXT) as usize;
        if unused * 2 >= self.bytes.len() {
            self.bytes.drain(..unused);
            self.start += unused as u64;
        }
    }
}

//! Writing a large file past the system's cache, which would cost more time than decrypting it
//! does, and push out what other programs have there.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::ops::Range;

use super::special;

/// Smaller files gain more from leaving the wait for the disk to the system.
const SMALLEST: u64 = 16 << 20;
/// The next piece is decoded while one is written, so it should fit what is read ahead.
const PIECE: usize = 2 << 20;
const ALIGNMENT: usize = 4096;

/// Writes a new file from its start. Only a flush writes the end.
pub(crate) struct Direct<'a> {
    file: &'a File,
    buffer: Vec<u8>,
    /// What is yet to be written. It starts at an aligned address.
    pending: Range<usize>,
}

impl<'a> Direct<'a> {
    /// `None` where that does not pay.
    pub(crate) fn new(file: &'a File, size: u64) -> Option<Self> {
        (size >= SMALLEST && special::bypass_cache(file)).then(|| {
            let buffer = vec![0; ALIGNMENT + PIECE];
            let address = buffer.as_ptr().addr();
            let start = address.next_multiple_of(ALIGNMENT) - address;
            Self { file, buffer, pending: start..start }
        })
    }

    fn write_pending(&mut self) -> io::Result<()> {
        let mut rest = &self.buffer[self.pending.clone()];
        match self.file.write(rest) {
            Ok(written) => rest = &rest[written..],
            // The disk wants another alignment, or this is the file's odd end.
            Err(error) if error.kind() == ErrorKind::InvalidInput => {}
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        if !rest.is_empty() {
            special::use_cache(self.file)?;
            self.file.write_all(rest)?;
        }
        self.pending.end = self.pending.start;
        Ok(())
    }
}

impl Write for Direct<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.pending.len() == PIECE {
            self.write_pending()?;
        }
        let taken = bytes.len().min(PIECE - self.pending.len());
        self.buffer[self.pending.end..][..taken].copy_from_slice(&bytes[..taken]);
        self.pending.end += taken;
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.write_pending()
    }
}

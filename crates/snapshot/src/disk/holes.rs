//! Sparse files. Holes are neither read nor written, so their size costs nothing.

use std::fs::File;
use std::io::{self, Read, Write};

use tacita_platform::at::{Errno, SeekFrom, seek};
use tacita_platform::file::FileExt;

use super::{Status, special};
use crate::entry::Hole;

/// Further ones are stored as zeros, so that an entry stays small.
const MOST_HOLES: usize = 1 << 16;
const WRITE_BACK: u64 = 4 << 20;

/// The holes of `file`, as far as its disk tells.
pub(crate) fn find(file: &File, status: &Status) -> Vec<Hole> {
    let (mut holes, mut from) = (Vec::new(), 0);
    while status.may_have_holes()
        && holes.len() < MOST_HOLES
        && let Ok(offset) = seek(file, SeekFrom::Hole(from))
        && (from..status.size).contains(&offset)
    {
        from = match seek(file, SeekFrom::Data(offset)) {
            Ok(data) if data > offset => data.min(status.size),
            Err(Errno::NXIO) => status.size,
            _ => break,
        };
        holes.push(Hole { offset, length: from - offset });
    }
    holes
}

/// A position in a file, which steps over its holes.
pub(crate) struct Cursor<'a> {
    holes: &'a [Hole],
    position: u64,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(holes: &'a [Hole]) -> Self {
        Self { holes, position: 0 }
    }

    /// Steps over any holes that begin here, and says how far that was.
    pub(crate) fn skip(&mut self) -> u64 {
        let start = self.position;
        while let Some((hole, rest)) = self.holes.split_first()
            && hole.offset <= self.position
        {
            (self.position, self.holes) = (hole.offset + hole.length, rest);
        }
        self.position - start
    }

    /// How many of `wanted` bytes lie before the next hole.
    pub(crate) fn room(&self, wanted: usize) -> usize {
        let room = self.holes.first().map_or(u64::MAX, |hole| hole.offset - self.position);
        wanted.min(room.try_into().unwrap_or(usize::MAX))
    }

    pub(crate) fn advance(&mut self, bytes: usize) -> usize {
        self.position += bytes as u64;
        bytes
    }
}

/// Reads or writes what lies outside a file's holes, as one stream.
pub(crate) struct Dense<'a> {
    file: &'a File,
    cursor: Cursor<'a>,
    written_back: u64,
}

impl<'a> Dense<'a> {
    pub(crate) fn new(file: &'a File, holes: &'a [Hole]) -> Self {
        Self { file, cursor: Cursor::new(holes), written_back: 0 }
    }
}

impl Read for Dense<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.cursor.skip();
        let room = self.cursor.room(buffer.len());
        let read = self.file.read_at(&mut buffer[..room], self.cursor.position)?;
        Ok(self.cursor.advance(read))
    }
}

impl Write for Dense<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.cursor.skip();
        let position = self.cursor.position;
        if position - self.written_back >= WRITE_BACK {
            special::start_writing(self.file, self.written_back, position - self.written_back);
            self.written_back = position;
        }
        let written = self.file.write_at(&bytes[..self.cursor.room(bytes.len())], position)?;
        Ok(self.cursor.advance(written))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

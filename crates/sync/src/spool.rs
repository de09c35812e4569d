//! Where a download waits until it is whole: a file with no name.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use tacita_store::Home;

pub(crate) struct Spool(File);

impl Spool {
    pub(crate) fn new(home: &Home) -> io::Result<Self> {
        tempfile::tempfile_in(home.path()).map(Self)
    }

    pub(crate) fn writer(&mut self) -> impl Write {
        BufWriter::new(&self.0)
    }

    /// From the start.
    pub(crate) fn reader(&self) -> io::Result<impl Read> {
        (&self.0).rewind().map(|()| BufReader::new(&self.0))
    }
}

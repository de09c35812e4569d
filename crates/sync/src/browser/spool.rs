//! Where a download waits until it is whole: in a browser, memory.

use std::io::{self, Read, Write};

use tacita_store::Home;

pub(crate) struct Spool(Vec<u8>);

impl Spool {
    pub(crate) fn new(_: &Home) -> io::Result<Self> {
        Ok(Self(Vec::new()))
    }

    pub(crate) fn writer(&mut self) -> impl Write {
        &mut self.0
    }

    pub(crate) fn reader(&self) -> io::Result<impl Read> {
        Ok(&self.0[..])
    }
}

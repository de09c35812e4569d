//! The reading end of a child's output.

use std::io::{self, PipeReader, Read};
use std::time::Instant;

use tacita_platform::pipe::await_input;

use crate::run::{BACKLOG, GRACE, SILENCE};

/// Reads until every writer has closed, or the child is well over.
pub(crate) struct Tap<'a> {
    source: PipeReader,
    /// Is closed when the child has ended.
    ended: &'a PipeReader,
    grace_ends: Option<Instant>,
    backlog: usize,
}

impl<'a> Tap<'a> {
    pub(crate) fn new(source: PipeReader, ended: &'a PipeReader) -> Self {
        Self { source, ended, grace_ends: None, backlog: BACKLOG }
    }
}

impl Read for Tap<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let now = Instant::now();
        if self.grace_ends.is_none() && await_input(self.ended, now)? {
            self.grace_ends = Some(now + GRACE);
        }
        if self.backlog == 0
            || !await_input(&self.source, self.grace_ends.unwrap_or(now + SILENCE))?
        {
            return self.grace_ends.map(|_| 0).ok_or(io::ErrorKind::Interrupted.into());
        }
        let count = self.source.read(buffer)?;
        if self.grace_ends.is_some_and(|end| end < now) {
            self.backlog = self.backlog.saturating_sub(count);
        }
        Ok(count)
    }
}

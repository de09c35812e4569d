//! The reading end of a child's output.

use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Instant;

use rustix::event::{PollFd, PollFlags};
use rustix::io::Errno;
use tacita_platform::poll::wait_for;

use crate::run::{BACKLOG, GRACE, SILENCE};

/// Reads until every writer has closed, the destination has, or the child is well over.
pub(crate) struct Tap<'a> {
    source: OwnedFd,
    /// Becomes readable when the child has ended.
    ended: BorrowedFd<'a>,
    destination: Option<BorrowedFd<'a>>,
    grace_ends: Option<Instant>,
    backlog: usize,
}

impl<'a> Tap<'a> {
    pub(crate) fn new(source: impl Into<OwnedFd>, ended: &'a impl AsFd) -> Self {
        let ended = ended.as_fd();
        Self { source: source.into(), ended, destination: None, grace_ends: None, backlog: BACKLOG }
    }

    /// Ends as soon as `destination` has no reader, so that the child's next write fails as well.
    pub(super) fn until_closed(self, destination: BorrowedFd<'a>) -> Self {
        Self { destination: Some(destination), ..self }
    }

    /// Waits for something to read. False means that nothing more will be.
    fn wait(&mut self) -> io::Result<bool> {
        loop {
            let mut watched = vec![PollFd::new(&self.source, PollFlags::IN)];
            watched.extend(
                self.destination.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::empty())),
            );
            if self.grace_ends.is_none() {
                watched.push(PollFd::from_borrowed_fd(self.ended, PollFlags::IN));
            }
            let deadline = self.grace_ends.unwrap_or_else(|| Instant::now() + SILENCE);
            if !wait_for(&mut watched, Some(deadline))? && self.grace_ends.is_none() {
                return Err(io::ErrorKind::Interrupted.into());
            }

            let mut ready = watched.iter().map(|fd| !fd.revents().is_empty());
            let readable = ready.next() == Some(true);
            if self.destination.is_some() && ready.next() == Some(true) {
                return Ok(false);
            }
            match ready.next() {
                Some(true) => self.grace_ends = Some(Instant::now() + GRACE),
                _ => return Ok(readable),
            }
        }
    }
}

impl Read for Tap<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.backlog > 0 && self.wait()? {
            match rustix::io::read(self.source.as_fd(), &mut *buffer) {
                Ok(count) => {
                    if self.grace_ends.is_some_and(|end| end < Instant::now()) {
                        self.backlog = self.backlog.saturating_sub(count);
                    }
                    return Ok(count);
                }
                Err(Errno::INTR | Errno::AGAIN) => {}
                // This is how a pseudo-terminal says that it is closed.
                Err(Errno::IO) => break,
                Err(error) => return Err(error.into()),
            }
        }
        Ok(0)
    }
}

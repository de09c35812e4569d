//! Waiting for input, but not for ever.

use std::io;
use std::os::fd::AsFd;
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// Waits until a read would not block. False if `deadline` came first.
pub fn await_input(source: &impl AsFd, deadline: Instant) -> io::Result<bool> {
    let ready = rustix::io::retry_on_intr(|| {
        let left = Timespec::try_from(deadline.saturating_duration_since(Instant::now())).ok();
        poll(&mut [PollFd::new(source, PollFlags::IN)], left.as_ref())
    })?;
    Ok(ready > 0)
}

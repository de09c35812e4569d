//! Waiting for several descriptors at once.

use std::io;
use std::time::Instant;

use rustix::event::{PollFd, Timespec, poll};

/// Polls through interruptions. False if `deadline` came first.
pub fn wait_for(watched: &mut [PollFd<'_>], deadline: Option<Instant>) -> io::Result<bool> {
    let ready = rustix::io::retry_on_intr(|| {
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        poll(watched, left.and_then(|left| Timespec::try_from(left).ok()).as_ref())
    })?;
    Ok(ready > 0)
}

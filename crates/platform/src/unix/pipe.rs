//! Waiting for input, but not for ever.

use std::io;
use std::os::fd::AsFd;
use std::time::Instant;

use rustix::event::{PollFd, PollFlags};

use super::poll::wait_for;

/// Waits until a read would not block. False if `deadline` came first.
pub fn await_input(source: &impl AsFd, deadline: Instant) -> io::Result<bool> {
    wait_for(&mut [PollFd::new(source, PollFlags::IN)], Some(deadline))
}

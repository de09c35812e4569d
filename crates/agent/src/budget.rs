//! How fast a sandbox may have text scrubbed. Masking confirms a right guess, so guessing has to be slow.
//!
//! One message can hold many guesses, so bytes count as well as calls. A caller over the limit waits, and is not
//! refused: an honest agent then only slows down.

use std::sync::Mutex;
use std::time::{Duration, Instant};
#[cfg(unix)]
use std::{io, os::unix::net::UnixStream};

use crate::lock::locked;

const BYTES_PER_SECOND: f64 = (4 << 20) as f64;
/// In bytes. It makes 32 calls a second.
pub(crate) const CALL: usize = 128 << 10;
/// How much unused time can be saved up.
const BURST: Duration = Duration::from_secs(8);

/// Shared by all the connections of one wrap.
pub(crate) struct Budget {
    paid_until: Mutex<Instant>,
}

impl Budget {
    pub(crate) fn new() -> Self {
        Self { paid_until: Mutex::new(Instant::now()) }
    }

    /// Waits until `bytes` more are due. Fails if `caller` is closed meanwhile.
    #[cfg(unix)]
    pub(crate) fn spend(&self, bytes: usize, caller: &UnixStream) -> io::Result<()> {
        use rustix::event::{PollFd, PollFlags, Timespec, poll};
        use rustix::io::retry_on_intr;

        let now = Instant::now();
        let due = now + self.reserve(bytes, now);
        let mut closed = [PollFd::new(caller, PollFlags::empty())];
        let left = || Timespec::try_from(due.saturating_duration_since(Instant::now())).ok();
        if due > now && retry_on_intr(|| poll(&mut closed, left().as_ref()))? > 0 {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        Ok(())
    }

    /// The same for a caller that does its own waiting: returns for how long.
    pub(crate) fn charge(&self, bytes: usize) -> Duration {
        self.reserve(bytes, Instant::now())
    }

    /// Returns how long to wait.
    fn reserve(&self, bytes: usize, now: Instant) -> Duration {
        let mut paid_until = locked(&self.paid_until);
        *paid_until =
            now.max(*paid_until) + Duration::from_secs_f64(bytes as f64 / BYTES_PER_SECOND);
        paid_until.duration_since(now).saturating_sub(BURST)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_free_and_the_rest_waits_its_turn() {
        let budget = Budget::new();
        let now = Instant::now();
        let waits = Vec::from_iter((0..256 + 64).map(|_| budget.reserve(CALL, now)));
        assert_eq!(waits[255], Duration::ZERO);
        assert_eq!(waits[255 + 32], Duration::from_secs(1));
        assert_eq!(waits[255 + 64], Duration::from_secs(2));

        // A long rest saves up one burst, and no more.
        let later = now + Duration::from_secs(3600);
        assert_eq!(budget.reserve(36 << 20, later), Duration::from_secs(1));
    }
}

//! The signals that this process catches on the child's behalf.

use std::ffi::c_int;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;

use rustix::process::Signal;
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::SignalOnly;
use tacita_platform::signal;

use super::os;

pub(super) struct Signals {
    delivery: SignalDelivery<UnixStream, SignalOnly>,
    /// Those that were ignored at the start, as under `nohup`. The child inherits that.
    pub(super) ignored: Vec<c_int>,
}

impl Signals {
    pub(super) fn catch() -> io::Result<Self> {
        let caught = signal::taken().map(Signal::as_raw);
        let ignored = caught.clone().filter(|&signal| os::is_ignored(signal)).collect();
        let (read, write) = UnixStream::pair()?;
        Ok(Self { delivery: SignalDelivery::with_pipe(read, write, SignalOnly, caught)?, ignored })
    }

    /// Those that came since the last call.
    pub(super) fn take(&mut self) -> Vec<Signal> {
        self.delivery.pending().filter_map(Signal::from_named_raw).collect()
    }
}

impl AsFd for Signals {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.delivery.get_read().as_fd()
    }
}

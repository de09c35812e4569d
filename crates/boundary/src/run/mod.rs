//! Starts a command with secrets in its environment, and passes all it prints through a [`Relay`].

mod captured;
mod error;
mod launch;
mod secret_file;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;
mod variables;

use std::io::{self, Read, Write};
use std::time::Duration;

pub use captured::{Captured, run_captured, run_captured_while};
pub use error::RunError;
pub use launch::Launch;
pub use system::run;
pub use variables::{Variables, fits_environment};

/// How long processes that outlive the child may go on writing.
const GRACE: Duration = Duration::from_secs(1);

/// How long a read blocks before the relay gets a chance to notice that it has failed.
const SILENCE: Duration = Duration::from_secs(1);

/// The most that a pipe can hold. A slow reader still gets that much once the grace is over.
const BACKLOG: usize = 1024 * 1024;

/// One stream of a child's output.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    /// Standard output. It carries standard error too when both go to one place.
    Stdout,
    /// Standard error.
    Stderr,
    /// Whatever the child writes to its terminal.
    Terminal,
}

/// What stands between a child's output and its reader.
pub trait Relay: Sync {
    /// Copies `from` to `to`, scrubbed, and returns at the end of `from`.
    ///
    /// Each channel gets a thread of its own. An error stops the child. While the child is
    /// silent, a read fails with `Interrupted` once a second, so that a failed relay can return.
    fn relay(
        &self,
        channel: Channel,
        from: &mut (dyn Read + Send),
        to: &mut dyn Write,
    ) -> io::Result<()>;
}

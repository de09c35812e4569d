//! Starts a command with secrets in its environment, and passes all it prints through a [`Relay`].
//!
//! The child always leads a session of its own. No signal reaches it except through this process,
//! so each arrives once, and it has no way to the real terminal that goes round the relay.

mod attached;
mod captured;
mod child;
mod error;
mod launch;
mod os;
mod secret_file;
mod signals;
mod tap;
mod terminal;
mod variables;

use std::io::{self, Read, Write};

pub use attached::run;
pub use captured::{Captured, run_captured, run_captured_while};
pub use error::RunError;
pub use launch::Launch;
pub(crate) use tap::wait_for;
pub use variables::{Variables, fits_environment};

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

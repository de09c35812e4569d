//! Sockets that have a path, and so only the users who can reach it.

pub use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;

/// A short path for this user's sockets. It does not depend on `$TMPDIR`: every client must arrive
/// at the same place, whatever its environment.
pub fn short_folder() -> PathBuf {
    format!("/tmp/tacita-{}", rustix::process::geteuid().as_raw()).into()
}

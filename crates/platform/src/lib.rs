//! Files, sockets and processes, alike on Unix and on Windows.
//!
//! Each module is written twice, with the same names. The Unix side says what they promise, and the
//! Windows side where it differs. Only Unix has `poll` and `signal`.
//! `docs/platforms.md` has what follows from that for a user.

#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;

pub use self::system::{access, at, file, folder, name, peer, pipe, process, socket};
#[cfg(unix)]
pub use self::system::{poll, signal};

/// What tells a file from others, and from its own earlier states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status {
    /// The numbers of its disk and of the file there.
    pub identity: (u64, u64),
    /// How many names it has.
    pub names: u64,
    /// In bytes.
    pub size: u64,
    /// When its content was written, in seconds since 1970 and nanoseconds.
    pub modified: (i64, i64),
    /// When anything about it changed. Copying a file does not carry this over.
    pub changed: (i64, i64),
}

//! A server's public log of keys, and what a client checks in it. `docs/key-log.md` specifies it.

mod entry;
mod fault;
mod watch;

pub use tacita_core::{KeyEventKind, KeyLogHead};

pub use self::entry::KeyEntry;
pub use self::fault::{LogFault, Source};
pub use self::watch::{KeyLog, Watch, Watching};

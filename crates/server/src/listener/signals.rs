//! What an operator can tell a running server.

pub(super) use self::system::*;

#[cfg(unix)]
mod system {
    use std::io;

    pub(crate) use tokio::signal::unix::Signal as Hangups;
    use tokio::signal::unix::{Signal, SignalKind, signal};

    pub(crate) fn catch() -> io::Result<(Signal, Signal, Hangups)> {
        let (terminate, interrupt) = (SignalKind::terminate(), SignalKind::interrupt());
        Ok((signal(terminate)?, signal(interrupt)?, signal(SignalKind::hangup())?))
    }
}

#[cfg(windows)]
mod system {
    use std::io;

    pub(crate) use tokio::signal::windows::CtrlBreak as Hangups;
    use tokio::signal::windows::{CtrlC, CtrlShutdown, ctrl_break, ctrl_c, ctrl_shutdown};

    pub(crate) fn catch() -> io::Result<(CtrlShutdown, CtrlC, Hangups)> {
        Ok((ctrl_shutdown()?, ctrl_c()?, ctrl_break()?))
    }
}

//! Masking a failure that arose outside the daemon, where the stored values are not known.

use std::time::Duration;

use tacita_platform::socket::UnixStream;
use tacita_store::Home;

use super::{receive, send};
use crate::daemon::address::socket_path;
use crate::protocol::{Call, Caller, MaskFailure};
use crate::wrap::socket_inside;
use crate::{Failure, scrubber_without_home};

/// The failure may be that the daemon does not answer.
const PATIENCE: Duration = Duration::from_secs(5);

/// `failure` without the stored values, if a daemon runs, and without what looks like a secret.
pub fn masked(failure: &Failure) -> Failure {
    by_daemon(failure).unwrap_or_else(|| failure.scrubbed(&scrubber_without_home()))
}

fn by_daemon(failure: &Failure) -> Option<Failure> {
    // A command in a sandbox holds placeholders, and cannot read the home.
    let home = Home::locate().ok().filter(|it| socket_inside().is_none() && it.is_initialised())?;
    let socket = UnixStream::connect(socket_path(&home).ok()?).ok()?;
    socket.set_read_timeout(Some(PATIENCE)).ok()?;
    send(&socket, &Caller::default(), MaskFailure::NAME, &MaskFailure(failure.clone())).ok()?;
    receive(&socket).ok()
}

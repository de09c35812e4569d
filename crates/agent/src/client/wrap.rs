//! The two ends of a wrap: the connection that keeps it open, and the way to the daemon from inside.

use std::path::Path;
use std::sync::Mutex;

use tacita_platform::socket::UnixStream;
use tacita_store::Home;

use super::{Client, lost, receive, send};
use crate::Failure;
use crate::protocol::{Call, Caller, Hello, OpenWrap, WrapNews, WrapSetup, frame};

/// The daemon serves a wrap for as long as this is open.
pub(crate) struct Lifeline(UnixStream);

impl Client {
    pub(crate) fn open_wrap(&self, request: &OpenWrap) -> Result<(Lifeline, WrapSetup), Failure> {
        let socket = self.redial()?;
        send(&socket, &self.caller, "wrap", request)?;
        let setup = receive(&socket)?;
        Ok((Lifeline(socket), setup))
    }

    /// Connects to a wrap's restricted socket. There is no home to look at, and no daemon to start.
    pub(super) fn from_inside(path: &Path, home: &Home, caller: &Caller) -> Result<Self, Failure> {
        let socket = UnixStream::connect(path).map_err(|error| lost(&error))?;
        // A socket that is full says why, and hangs up.
        let sent = send(&socket, caller, Hello::NAME, &Hello);
        let daemon = receive(&socket).and_then(|daemon| sent.map(|()| daemon))?;
        Ok(Self { socket: Mutex::new(socket), home: home.clone(), caller: caller.clone(), daemon })
    }
}

impl Lifeline {
    #[cfg(unix)]
    pub(crate) fn hand_over(&self, doors: &tacita_sandbox::Doors) -> std::io::Result<()> {
        frame::write_json(&mut &self.0, &WrapNews::Listening)?;
        doors.send(&self.0)
    }

    pub(crate) fn report_end(&self, exit: i32) {
        // If the daemon is gone, `await_receipt` says so.
        _ = frame::write_json(&mut &self.0, &WrapNews::Ended(exit));
    }

    /// Returns once the reported end is receipted, or as soon as the daemon is lost.
    pub(crate) fn await_receipt(&self) -> Result<(), Failure> {
        receive(&self.0)
    }
}

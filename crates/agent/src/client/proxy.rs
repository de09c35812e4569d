//! The model proxy in the foreground. It holds no stored value: each request goes through the daemon.

use std::convert::Infallible;
use std::net::{SocketAddr, TcpListener};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tacita_platform::socket::UnixStream;
use tacita_proxy::model::{Cleared, Gate, Outgoing, Proxy, Refusal, Settings, Upstream};
use tacita_scrub::Placeholder;
use tacita_store::Home;
use zeroize::Zeroizing;

use super::{Client, lost, receive, send};
use crate::daemon::runtime::runtime;
use crate::lock::locked;
use crate::protocol::{Caller, ClearRequest, ClearedHead, frame};
use crate::{Failure, routes};

/// Enough for the largest body on a busy machine.
const PATIENCE: Duration = Duration::from_secs(120);

/// Gives the passphrase when the daemon has to be started again.
type Unlock = fn() -> Result<Zeroizing<String>, Failure>;

impl Client {
    /// Serves a model proxy for ever. `announce` gets its address once it is listening.
    pub fn serve_proxy(
        self,
        address: SocketAddr,
        settings: Settings,
        unlock: Unlock,
        announce: impl FnOnce(SocketAddr) -> Result<(), Failure>,
    ) -> Result<Infallible, Failure> {
        let cannot = |error| {
            Failure::denied(
                format!("cannot listen on {address}: {error}"),
                "Choose another port, or 0 for any.",
            )
        };
        let listener = TcpListener::bind(address).map_err(cannot)?;
        let address = listener.set_nonblocking(true).and(listener.local_addr()).map_err(cannot)?;
        routes::check(&settings, address.port())?;

        let Self { home, caller, .. } = self;
        let upstream = settings.upstream.clone();
        let gate = DaemonGate { home, caller, upstream, unlock, idle: Mutex::default() };
        runtime()?.block_on(async {
            let listener = tokio::net::TcpListener::from_std(listener).map_err(cannot)?;
            announce(address)?;
            Ok(Proxy::new(settings, gate).listen(listener).await)
        })
    }
}

struct DaemonGate {
    home: Home,
    caller: Caller,
    upstream: Upstream,
    unlock: Unlock,
    idle: Mutex<Vec<UnixStream>>,
}

impl Gate for DaemonGate {
    fn clear(&self, request: Outgoing) -> Result<Cleared, Refusal> {
        // A connection that lay idle may be to a daemon that has ended.
        let idle = self.idle().pop();
        let answer = match idle.map(|socket| self.ask(socket, &request)) {
            Some(Ok(answer)) => Ok(answer),
            _ => self.dial().and_then(|socket| self.ask(socket, &request)),
        };
        answer.map_err(routes::unavailable)?
    }

    fn key(&self, placeholder: &Placeholder) -> Result<Zeroizing<Vec<u8>>, Refusal> {
        Err(Refusal::NoKey {
            cause: "the credential is a placeholder, and a foreground proxy holds no keys"
                .to_owned(),
            next_step: format!(
                "Send the key itself, or use `tacita route add --key {}`.",
                placeholder.label()
            ),
        })
    }
}

impl DaemonGate {
    fn dial(&self) -> Result<UnixStream, Failure> {
        let client = Client::connect(&self.home, self.caller.clone(), self.unlock)?;
        let socket = client.socket.into_inner().unwrap_or_else(PoisonError::into_inner);
        let limited =
            socket.set_read_timeout(Some(PATIENCE)).and(socket.set_write_timeout(Some(PATIENCE)));
        limited.map(|()| socket).map_err(|error| lost(&error))
    }

    fn ask(
        &self,
        socket: UnixStream,
        request: &Outgoing,
    ) -> Result<Result<Cleared, Refusal>, Failure> {
        let opening = ClearRequest { upstream: self.upstream.clone(), head: request.head.clone() };
        send(&socket, &self.caller, "clear_request", &opening)?;
        frame::write(&mut &socket, &request.body).map_err(|error| lost(&error))?;
        let answer = match receive::<Result<ClearedHead, Refusal>>(&socket)? {
            Ok(ClearedHead { head, body_changed: false }) => {
                Ok(Outgoing { head, body: request.body.clone() })
            }
            Ok(ClearedHead { head, body_changed: true }) => {
                let mut body = Vec::new();
                frame::read(&mut &socket, &mut body).map_err(|error| lost(&error))?;
                Ok(Outgoing { head, body: body.into() })
            }
            Err(refusal) => Err(refusal),
        };
        self.idle().push(socket);
        Ok(answer.map(Cleared::by_another_process))
    }

    fn idle(&self) -> MutexGuard<'_, Vec<UnixStream>> {
        locked(&self.idle)
    }
}

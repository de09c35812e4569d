//! Takes connections for one upstream.

use std::convert::Infallible;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::sync::{OnceCell, Semaphore};

use super::peer::Peer;
use super::{Gate, Mount, Refusal, Upstream, exchange};
use tacita_net::{Client, Egress};

/// How long a connection may take over a request's head, or lie idle.
const HEAD_PATIENCE: Duration = Duration::from_secs(30);
/// Bounds a head, and what each connection buffers.
const BUFFER: usize = 64 << 10;
const MAX_CONNECTIONS: usize = 2048;
/// Each may hold a decompressor's window, and copies of a body.
const MAX_JOBS: usize = 4;

/// What a proxy does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// The only place that requests go to.
    pub upstream: Upstream,
    /// `MOUNT/p` goes to `UPSTREAM/p`.
    pub mount: Mount,
    /// Headers that pass unmasked, beside the usual ones for a provider's key.
    pub credential_headers: Vec<String>,
    /// The way to the upstream.
    pub egress: Egress,
}

/// A model proxy. Clones share their connections to the upstream.
#[derive(Clone)]
pub struct Proxy {
    pub(super) settings: Arc<Settings>,
    pub(super) gate: Arc<dyn Gate>,
    client: Arc<OnceCell<Client>>,
}

impl Proxy {
    /// Reads and opens nothing until the first request.
    pub fn new(settings: Settings, gate: impl Gate) -> Self {
        Self { settings: Arc::new(settings), gate: Arc::new(gate), client: Arc::default() }
    }

    /// Serves a loopback port until the future is dropped. Other users of the machine are not supplied with a key.
    pub async fn listen(self, listener: TcpListener) -> Infallible {
        let room = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        loop {
            let place = Arc::clone(&room).acquire_owned().await;
            let Ok((stream, client)) = listener.accept().await else {
                // Out of descriptors: give others time to finish.
                tokio::time::sleep(Duration::from_millis(50)).await;
                continue;
            };
            let (Ok(server), Ok(())) = (stream.local_addr(), stream.set_nodelay(true)) else {
                continue;
            };
            let peer = Peer::Loopback { client, server, is_owner: OnceLock::new() };
            let serving = self.clone().serve_peer(stream, peer);
            tokio::spawn(async move {
                serving.await;
                drop(place);
            });
        }
    }

    /// Serves one connection that is known to be the owner's, such as one from inside a sandbox.
    pub async fn serve(self, stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static) {
        self.serve_peer(stream, Peer::Owner).await;
    }

    async fn serve_peer(
        self,
        stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        peer: Peer,
    ) {
        let peer = Arc::new(peer);
        let service = service_fn(move |request| {
            let answer = exchange::answer(self.clone(), Arc::clone(&peer), request);
            async { Ok::<_, Infallible>(answer.await) }
        });
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(HEAD_PATIENCE).max_buf_size(BUFFER);
        // A client that breaks off has nobody left to tell.
        let _ = builder.serve_connection(TokioIo::new(stream), service).with_upgrades().await;
    }

    pub(super) async fn client(&self) -> Result<&Client, Refusal> {
        let settings = Arc::clone(&self.settings);
        self.client.get_or_try_init(|| blocking(move || Ok(Client::new(&settings.egress)?))).await
    }
}

/// Runs work that computes or waits on a disk, away from the threads that move bytes.
pub(super) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    static JOBS: Semaphore = Semaphore::const_new(MAX_JOBS);
    let turn = JOBS.acquire().await;
    let job = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        work()
    });
    job.await.map_err(|_| Refusal::Unavailable {
        cause: "checking the request failed".to_owned(),
        next_step: "Try again; `tacita doctor` says more if it keeps happening.".to_owned(),
    })?
}

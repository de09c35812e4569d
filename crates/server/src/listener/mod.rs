//! What stands between the network and the routes: TLS, limits, time-outs, logs, metrics and shutdown.
//!
//! ```text
//! connections ─▶ tls ─▶ HTTP/1.1 ─▶ front ─▶ the service's routes, /healthz, /metrics, the pages
//!  (clients)           (pace)     (rate, logs, metrics)
//! ```

mod chores;
mod clients;
mod connections;
mod error;
mod front;
mod health;
mod logs;
mod metrics;
mod pace;
mod rate;
mod signals;
mod tls;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tacita_platform::process;
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::{self, Runtime};
use tokio::sync::watch;
use tokio::task::JoinSet;

pub use self::clients::TrustedProxy;
use self::connections::Door;
pub use self::error::ListenError;
pub use self::logs::LogLevel;
use self::logs::Logs;
use self::metrics::Metrics;
use self::tls::Certificate;
pub use self::tls::TlsFiles;
use crate::Service;

const BACKLOG: u32 = 4096;
const BLOCKING_THREADS: usize = 64;
const METRICS_CONNECTIONS: usize = 16;
/// Its socket, and the file that it is sending or receiving.
const FILES_OF_A_CONNECTION: u64 = 2;
/// For the database, S3 and the listeners.
const SPARE_FILES: u64 = 192;

/// How to listen.
#[derive(Clone, Debug)]
pub struct Options {
    /// Where clients connect.
    pub address: SocketAddr,
    /// Where `/metrics` is served to anyone who can connect.
    pub metrics_address: Option<SocketAddr>,
    /// Without it, HTTP is plain.
    pub tls: Option<TlsFiles>,
    /// Whether clients use another address than this, so that a local peer may be anyone's proxy.
    pub has_public_url: bool,
    /// Whose word on a request's sender is taken.
    pub trusted_proxies: Vec<TrustedProxy>,
    /// The requests that one member may make in a second. 0 turns all rate limits off.
    pub rate_limit: u32,
    /// Further connections wait to be accepted.
    pub most_connections: usize,
    /// How long a client may keep the server waiting, and how long a shutdown waits for requests.
    pub patience: Duration,
    /// The least that is logged.
    pub log_level: LogLevel,
}

/// Bound ports that are not served yet.
pub struct Listener {
    options: Options,
    api: TcpListener,
    private: Option<TcpListener>,
    certificate: Option<Arc<Certificate>>,
    metrics: Arc<Metrics>,
    runtime: Runtime,
    _logs: Logs,
}

/// Where a server that is ready can be reached.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Ready {
    /// The API and the pages.
    pub url: String,
    /// The metrics, if they have a port of their own.
    pub metrics: Option<String>,
}

impl Listener {
    /// Takes the ports, and starts this process's logs.
    pub fn bind(mut options: Options) -> Result<Self, ListenError> {
        let certificate = options.tls.clone().map(Certificate::load).transpose()?;
        let metrics = Arc::new(Metrics::new());
        let logs = Logs::start(options.log_level, metrics.dropped_lines.clone())?;
        options.most_connections = connections_within_file_limit(options.most_connections);
        let runtime = runtime::Builder::new_multi_thread()
            .max_blocking_threads(BLOCKING_THREADS)
            .enable_all()
            .build()?;
        let (api, private) = {
            let _inside = runtime.enter();
            (bind(options.address)?, options.metrics_address.map(bind).transpose()?)
        };
        Ok(Self { options, api, private, certificate, metrics, runtime, _logs: logs })
    }

    /// Serves until SIGTERM or SIGINT, and then until the requests under way are answered.
    pub fn serve(
        self,
        service: &Service,
        announce: impl FnOnce(&Ready),
    ) -> Result<(), ListenError> {
        let ready = self.ready()?;
        let Self { options, api, private, certificate, metrics, runtime, _logs } = self;
        let served = runtime.block_on(async {
            let (mut terminate, mut interrupt, hangups) = signals::catch()?;
            let mut asked_to_stop = async || {
                tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
            };
            tokio::spawn(chores::renew(certificate.clone(), hangups));
            tokio::spawn(chores::sweep(service.clone(), Arc::clone(&metrics)));

            let (stop, stopping) = watch::channel(false);
            let mut doors = JoinSet::new();
            if let Some(private) = private {
                let router = front::private(service, &metrics);
                let options = Options { most_connections: METRICS_CONNECTIONS, ..options.clone() };
                doors.spawn(
                    Door::new(router, None, options, Default::default())
                        .serve(private, stopping.clone()),
                );
            }
            let router = front::public(service, &options, &metrics);
            let tls = certificate.map(Certificate::acceptor);
            let door = Door::new(router, tls, options.clone(), metrics.connections.clone());
            doors.spawn(door.serve(api, stopping));

            warn_of_gaps(&options);
            let version = env!("CARGO_PKG_VERSION");
            tracing::info!(url = ready.url, metrics = ready.metrics, version, "listening");
            announce(&ready);

            asked_to_stop().await;
            tracing::info!(connections = metrics.connections.get(), "stopping");
            stop.send_replace(true);
            let cut_off = || tracing::warn!(connections = metrics.connections.get(), "cut off");
            tokio::select! {
                _ = doors.join_all() => tracing::info!("stopped"),
                () = tokio::time::sleep(options.patience) => cut_off(),
                () = asked_to_stop() => cut_off(),
            }
            Ok(())
        });
        // Whatever still runs has acknowledged nothing, and is as safe to lose as in a crash.
        runtime.shutdown_timeout(Duration::from_secs(1));
        served
    }

    fn ready(&self) -> io::Result<Ready> {
        let scheme = if self.certificate.is_some() { "https" } else { "http" };
        let private = self.private.as_ref().map(TcpListener::local_addr).transpose()?;
        Ok(Ready {
            url: format!("{scheme}://{}", self.api.local_addr()?),
            metrics: private.map(|address| format!("http://{address}/metrics")),
        })
    }
}

fn bind(address: SocketAddr) -> Result<TcpListener, ListenError> {
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // On Windows it would let this share a port that is in use.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    listen().map_err(|cause| ListenError::Bind { address, cause })
}

/// Raises the limit on open files, which often starts at 1,024, as far as `wanted` connections need.
fn connections_within_file_limit(wanted: usize) -> usize {
    let needed = wanted as u64 * FILES_OF_A_CONNECTION + SPARE_FILES;
    process::raise_file_limit(needed);
    let Some(files) = process::file_limit().filter(|&files| files < needed) else { return wanted };
    let connections = (files.saturating_sub(SPARE_FILES) / FILES_OF_A_CONNECTION).max(1) as usize;
    if connections < wanted {
        tracing::warn!(connections, files, "the limit on open files allows fewer connections");
    }
    connections
}

fn warn_of_gaps(options: &Options) {
    if options.tls.is_none() && !options.has_public_url && !options.address.ip().is_loopback() {
        tracing::warn!(
            "clients refuse plain HTTP from other machines: pass --tls-cert and --tls-key, \
             or --public-url behind a reverse proxy"
        );
    }
    if !tacita_pages::is_built() {
        tracing::info!(next_step = tacita_pages::HOW_TO_BUILD, "this binary has no web app");
    }
}

//! Opening one connection.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use hyper::header::{HOST, PROXY_AUTHORIZATION};
use hyper::{Request, upgrade};
use hyper_util::rt::TokioIo;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::timeout;
use tokio_rustls::TlsConnector;

use crate::egress::{OuterProxy, Routes};
use crate::{Egress, Endpoint, NetError, Origin, Trust, full};

/// For the look-up, the connection, the outer proxy and the handshake together.
const CONNECT_TIME: Duration = Duration::from_secs(10);
/// How long one address has before the next is tried beside it (RFC 8305).
const HEAD_START: Duration = Duration::from_millis(250);

pub trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}

/// An open connection, with or without TLS.
pub type Stream = Box<dyn Duplex>;

/// Gives the addresses to dial for an endpoint. It may block.
pub type Locate = Arc<dyn Fn(&Endpoint) -> Result<Vec<IpAddr>, NetError> + Send + Sync>;

/// Asks the system's resolver.
pub fn look_up(endpoint: &Endpoint) -> Result<Vec<IpAddr>, NetError> {
    match endpoint.host.address() {
        Some(address) => Ok(vec![address]),
        None if endpoint.host.is_loopback() => {
            Ok(vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()])
        }
        None => {
            let found = (endpoint.host.bare(), endpoint.port)
                .to_socket_addrs()
                .map_err(|error| unreachable(endpoint, error))?;
            Ok(found.map(|address| address.ip()).collect())
        }
    }
}

/// Opens connections.
#[derive(Clone)]
pub struct Dialer {
    routes: Arc<Routes>,
    tls: TlsConnector,
    locate: Locate,
}

impl Dialer {
    /// `locate` is asked about destinations only: the outer proxy is the owner's own choice.
    /// One that goes by `egress`, and finds direct servers with `locate`.
    pub fn new(egress: &Egress, trust: Trust, locate: Locate) -> Self {
        Self {
            routes: Arc::new(Routes::new(egress)),
            tls: Arc::new(trust.into_config()).into(),
            locate,
        }
    }

    /// A connection that carries any bytes to `endpoint`.
    pub async fn tunnel(&self, endpoint: &Endpoint) -> Result<Stream, NetError> {
        in_time(endpoint, self.reach(endpoint)).await
    }

    /// A connection for HTTP requests to `origin`. It ends at the [`Self::forwarder`], if there is one.
    pub(crate) async fn connect(&self, origin: &Origin) -> Result<Stream, NetError> {
        let endpoint = &origin.endpoint;
        in_time(endpoint, async {
            match self.forwarder(origin)? {
                Some(proxy) => self.reach_proxy(&proxy).await,
                None if origin.tls => self.secure(self.reach(endpoint).await?, endpoint).await,
                None => open(endpoint, Arc::clone(&self.locate)).await,
            }
        })
        .await
    }

    /// The outer proxy that takes whole requests for `origin`, as proxies do for plain HTTP.
    pub(crate) fn forwarder(&self, origin: &Origin) -> Result<Option<OuterProxy>, NetError> {
        if origin.tls { Ok(None) } else { self.routes.proxy_for(origin) }
    }

    async fn reach(&self, endpoint: &Endpoint) -> Result<Stream, NetError> {
        match self.routes.proxy_for(&Origin { endpoint: endpoint.clone(), tls: true })? {
            Some(proxy) => ask_for_tunnel(self.reach_proxy(&proxy).await?, proxy, endpoint).await,
            None => open(endpoint, Arc::clone(&self.locate)).await,
        }
    }

    async fn reach_proxy(
        &self,
        OuterProxy { origin, .. }: &OuterProxy,
    ) -> Result<Stream, NetError> {
        let stream = open(&origin.endpoint, Arc::new(look_up)).await?;
        if origin.tls { self.secure(stream, &origin.endpoint).await } else { Ok(stream) }
    }

    async fn secure(&self, stream: Stream, endpoint: &Endpoint) -> Result<Stream, NetError> {
        let name = ServerName::try_from(endpoint.host.bare()).map_err(|_| NetError::BadAddress)?;
        match self.tls.connect(name, stream).await {
            Ok(secured) => Ok(Box::new(secured)),
            Err(error) => {
                Err(NetError::Tls { endpoint: endpoint.clone(), cause: error.to_string() })
            }
        }
    }
}

async fn in_time(
    endpoint: &Endpoint,
    work: impl Future<Output = Result<Stream, NetError>>,
) -> Result<Stream, NetError> {
    timeout(CONNECT_TIME, work).await.map_err(|_| NetError::TimedOut(endpoint.clone()))?
}

/// Dials exactly the addresses that `locate` gave, so a second look-up cannot answer otherwise.
async fn open(endpoint: &Endpoint, locate: Locate) -> Result<Stream, NetError> {
    let wanted = endpoint.clone();
    let addresses = spawn_blocking(move || locate(&wanted))
        .await
        .map_err(|error| unreachable(endpoint, error))??;
    let stream = first_to_answer(addresses, endpoint.port)
        .await
        .map_err(|error| unreachable(endpoint, error))?;
    stream.set_nodelay(true).map_err(|error| unreachable(endpoint, error))?;
    Ok(Box::new(stream))
}

async fn first_to_answer(addresses: Vec<IpAddr>, port: u16) -> io::Result<TcpStream> {
    let mut waiting = addresses.into_iter();
    let mut attempts = JoinSet::new();
    let mut failure = None;
    loop {
        if let Some(address) = waiting.next() {
            attempts.spawn(TcpStream::connect((address, port)));
        }
        match timeout(HEAD_START, attempts.join_next()).await {
            Ok(Some(attempt)) => match attempt? {
                Ok(stream) => return Ok(stream),
                Err(error) => failure = failure.or(Some(error)),
            },
            Ok(None) => {
                return Err(failure.unwrap_or_else(|| io::Error::other("it has no address")));
            }
            Err(_still_trying) => {}
        }
    }
}

async fn ask_for_tunnel(
    stream: Stream,
    proxy: OuterProxy,
    endpoint: &Endpoint,
) -> Result<Stream, NetError> {
    let mut request = Request::connect(endpoint.to_string()).header(HOST, endpoint.to_string());
    if let Some(authorization) = proxy.authorization {
        request = request.header(PROXY_AUTHORIZATION, authorization);
    }
    let request = request.body(full("")).map_err(|_| NetError::BadAddress)?;
    let broken = |error| unreachable(&proxy.origin.endpoint, error);
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(stream)).await.map_err(broken)?;
    tokio::spawn(connection.with_upgrades());
    let response = sender.send_request(request).await.map_err(broken)?;
    if !response.status().is_success() {
        return Err(NetError::ProxyRefused {
            endpoint: endpoint.clone(),
            status: response.status().as_u16(),
        });
    }
    Ok(Box::new(TokioIo::new(upgrade::on(response).await.map_err(broken)?)))
}

fn unreachable(endpoint: &Endpoint, cause: impl fmt::Display) -> NetError {
    NetError::Unreachable { endpoint: endpoint.clone(), cause: cause.to_string() }
}

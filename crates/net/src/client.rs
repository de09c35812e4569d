//! Sending requests over kept-alive connections.

use std::error::Error;
use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use hyper::body::Incoming;
use hyper::header::PROXY_AUTHORIZATION;
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper::{Request, Response, Uri};
use hyper_util::client::legacy::connect::{Connected, Connection};
use hyper_util::client::legacy::{self as pool};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};

use crate::dial::Stream;
use crate::{Body, Dialer, Egress, Endpoint, NetError, Origin, Trust, look_up};

/// Shorter than most servers' own patience, so that a request seldom meets a connection that is closing.
const IDLE_TIME: Duration = Duration::from_secs(30);
const IDLE_PER_HOST: usize = 16;

/// An HTTP/1.1 client that follows no redirect and decodes nothing. Clones share their connections.
#[derive(Clone)]
pub struct Client {
    pool: pool::Client<Connector, Body>,
    dialer: Dialer,
}

impl Client {
    /// Reads the trusted roots, so it blocks for a moment.
    pub fn new(egress: &Egress) -> Result<Self, NetError> {
        Ok(Self::over(Dialer::new(egress, Trust::load(egress)?, Arc::new(look_up))))
    }

    /// A client whose connections `dialer` makes.
    pub fn over(dialer: Dialer) -> Self {
        let pool = pool::Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE_TIME)
            .pool_max_idle_per_host(IDLE_PER_HOST)
            .build(Connector(dialer.clone()));
        Self { pool, dialer }
    }

    /// Sends a request whose URI is absolute, and returns once the response's head has come.
    pub async fn send(&self, mut request: Request<Body>) -> Result<Response<Incoming>, NetError> {
        let origin = Origin::of(request.uri())?;
        if let Some(authorization) =
            self.dialer.forwarder(&origin)?.and_then(|proxy| proxy.authorization)
        {
            request.headers_mut().insert(PROXY_AUTHORIZATION, authorization);
        }
        self.pool.request(request).await.map_err(|error| explain(&error, origin.endpoint))
    }
}

fn explain(error: &(dyn Error + 'static), endpoint: Endpoint) -> NetError {
    let root = std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    root.downcast_ref()
        .cloned()
        .unwrap_or_else(|| NetError::Broken { endpoint, cause: root.to_string() })
}

#[derive(Clone)]
struct Connector(Dialer);

impl tower_service::Service<Uri> for Connector {
    type Response = Link;
    type Error = NetError;
    type Future = Pin<Box<dyn Future<Output = Result<Link, NetError>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), NetError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, uri: Uri) -> Self::Future {
        let dialer = self.0.clone();
        Box::pin(async move {
            let origin = Origin::of(&uri)?;
            let forwarded = dialer.forwarder(&origin)?.is_some();
            Ok(Link { io: TokioIo::new(dialer.connect(&origin).await?), forwarded })
        })
    }
}

/// A stream that tells the pool whether requests on it need their whole URL.
struct Link {
    io: TokioIo<Stream>,
    forwarded: bool,
}

impl Connection for Link {
    fn connected(&self) -> Connected {
        Connected::new().proxy(self.forwarded)
    }
}

impl Read for Link {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: ReadBufCursor<'_>,
    ) -> Poll<io::Result<()>> {
        // Many servers close without TLS's farewell. A body with a length or chunks is still seen to be cut short.
        Pin::new(&mut self.io).poll_read(cx, buffer).map(|read| match read {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(()),
            read => read,
        })
    }
}

impl Write for Link {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write_vectored(cx, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.io.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_shutdown(cx)
    }
}

//! A connection's life: accepted if there is room, served, and closed so that its last answer arrives.

use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use http::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use prometheus_client::metrics::gauge::Gauge;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

use super::Options;
use super::clients::{Seats, is_trusted};
use super::pace::{PacedBody, PacedWrites, Stalled};

/// Two signatures take 7 kB of it.
const LARGEST_HEAD: usize = 16 << 10;
/// What a connection buffers in each direction: one TLS record. Strangers can fill it on every connection.
const BUFFER: usize = 16 << 10;
/// A closing connection is let go once its client has been silent for this long.
const LINGER: Duration = Duration::from_secs(2);

/// The other end of a request's connection.
#[derive(Clone, Copy)]
pub(super) struct Peer(pub(super) IpAddr);

/// One port's way to its routes.
pub(super) struct Door {
    routes: TowerToHyperService<Router>,
    tls: Option<TlsAcceptor>,
    options: Options,
    open: Gauge,
}

impl Door {
    pub(super) fn new(
        router: Router,
        tls: Option<TlsAcceptor>,
        options: Options,
        open: Gauge,
    ) -> Arc<Self> {
        Arc::new(Self { routes: TowerToHyperService::new(router), tls, options, open })
    }

    /// Returns once `stopping` is set and every connection has closed.
    pub(super) async fn serve(
        self: Arc<Self>,
        listener: TcpListener,
        mut stopping: watch::Receiver<bool>,
    ) {
        let most = self.options.most_connections;
        let (room, seats) = (Arc::new(Semaphore::new(most)), Seats::new(most.div_ceil(2)));
        loop {
            let next = async { (Arc::clone(&room).acquire_owned().await, listener.accept().await) };
            let (place, accepted) = tokio::select! {
                next = next => next,
                () = stopped(&mut stopping) => break,
            };
            let Ok((stream, peer)) = accepted else {
                // Out of descriptors: give others time to finish.
                sleep(Duration::from_millis(50)).await;
                continue;
            };
            let peer = peer.ip().to_canonical();
            let seat = seats.take(peer.into());
            // A proxy speaks for many.
            if seat.is_none()
                && !peer.is_loopback()
                && !is_trusted(&self.options.trusted_proxies, peer)
            {
                continue;
            }
            let (door, mut stopping) = (Arc::clone(&self), stopping.clone());
            tokio::spawn(async move {
                let _held = (place, seat, Counted::new(&door.open));
                door.attend(stream, Peer(peer), &mut stopping).await;
            });
        }
        drop(listener);
        let _ = room.acquire_many(most as u32).await;
    }

    async fn attend(
        &self,
        mut socket: TcpStream,
        peer: Peer,
        stopping: &mut watch::Receiver<bool>,
    ) {
        let patience = self.options.patience;
        let _ = socket.set_nodelay(true);
        let stream = PacedWrites::new(&mut socket, patience);
        match &self.tls {
            None => self.converse(stream, peer, stopping).await,
            Some(tls) => {
                let handshake = tokio::select! {
                    handshake = timeout(patience, tls.accept(stream)) => handshake,
                    () = stopped(stopping) => return,
                };
                let Ok(Ok(stream)) = handshake else { return };
                self.converse(stream, peer, stopping).await;
            }
        }
        tokio::select! {
            _ = timeout(patience, linger(&mut socket)) => {}
            () = stopped(stopping) => {}
        }
    }

    async fn converse(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin,
        peer: Peer,
        stopping: &mut watch::Receiver<bool>,
    ) {
        let patience = self.options.patience;
        let service = service_fn(|request: Request<Incoming>| {
            let stalled = Stalled::default();
            let mut request = request.map(|body| PacedBody::new(body, patience, stalled.clone()));
            request.extensions_mut().insert(peer);
            request.extensions_mut().insert(stalled);
            self.routes.call(request)
        });
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(patience);
        http.max_header_size(LARGEST_HEAD).max_buf_size(BUFFER);
        // Or a client could start work, hang up, and be counted in no limit.
        http.half_close(true);
        let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
        // A client that breaks off has nobody left to tell.
        tokio::select! {
            _ = connection.as_mut() => return,
            () = stopped(stopping) => connection.as_mut().graceful_shutdown(),
        }
        let _ = connection.await;
    }
}

async fn stopped(stopping: &mut watch::Receiver<bool>) {
    let _ = stopping.wait_for(|&stop| stop).await;
}

/// Discards what the client still sends. Closing on unread bytes resets the connection, and a client that
/// was refused in the middle of an upload would never learn why.
async fn linger(socket: &mut TcpStream) {
    let _ = socket.shutdown().await;
    let mut discarded = vec![0; 16 << 10];
    while let Ok(Ok(1..)) = timeout(LINGER, socket.read(&mut discarded)).await {}
}

/// One more on a gauge, until it is dropped.
struct Counted<'a>(&'a Gauge);

impl<'a> Counted<'a> {
    fn new(gauge: &'a Gauge) -> Self {
        gauge.inc();
        Self(gauge)
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.dec();
    }
}

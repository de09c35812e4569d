//! One client's connection: its requests, and the tunnel that it may become.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::upgrade::OnUpgrade;
use hyper::{Method, Request, Response};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncBufReadExt, BufReader, copy_bidirectional_with_sizes};
use tokio::time::{sleep, timeout};

use super::hosts::Reach;
use super::{Broker, Refusal, exchange};
use tacita_net::{Body, Endpoint, Origin, Stream, full, split_port};

/// How long a client may take over a handshake or a request's head, or stay silent between requests.
const PATIENCE: Duration = Duration::from_secs(60);
const TUNNEL_BUFFER: usize = 32 << 10;
/// The first byte of a TLS handshake, which starts no HTTP method.
const TLS_HANDSHAKE: u8 = 0x16;

/// What a connection goes on to do once it has stopped speaking HTTP.
pub(super) type Sequel = Pin<Box<dyn Future<Output = ()> + Send>>;

/// A response, and what follows it if it ends HTTP on its connection.
pub(super) type Answer = (Response<Body>, Option<Sequel>);

/// Inside a tunnel, `inside` is the destination of every request, whatever the request says.
pub(super) fn serve(broker: Broker, client: Stream, inside: Option<Origin>) -> Sequel {
    Box::pin(async move {
        let next = Arc::new(Mutex::new(None));
        let service = service_fn(|request| {
            let (broker, inside, next) = (broker.clone(), inside.clone(), Arc::clone(&next));
            async move {
                let (response, sequel) = answer(&broker, inside, request).await;
                *next.lock().unwrap_or_else(PoisonError::into_inner) = sequel;
                Ok::<_, Infallible>(response)
            }
        });
        let served = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(PATIENCE)
            .preserve_header_case(true)
            .title_case_headers(true)
            .auto_date_header(false)
            .serve_connection(TokioIo::new(client), service)
            .with_upgrades()
            .await;
        let sequel = next.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let (Ok(()), Some(sequel)) = (served, sequel) {
            sequel.await;
        }
    })
}

async fn answer(broker: &Broker, inside: Option<Origin>, request: Request<Incoming>) -> Answer {
    // Waiting here holds no thread, so a client that floods and hangs up slows only itself.
    let delay = broker.0.keeper.delay();
    if !delay.is_zero() {
        sleep(delay).await;
    }
    let (endpoint, outcome) = match destination(broker, inside, &request) {
        Some(Destination::Tunnel(endpoint)) => {
            (Some(endpoint.clone()), connect(broker, endpoint, request).await)
        }
        Some(Destination::Route(endpoint)) => {
            (Some(endpoint), exchange::pass(broker, request).await)
        }
        Some(Destination::Server(origin)) => {
            (Some(origin.endpoint.clone()), exchange::forward(broker, origin, request).await)
        }
        None => (None, Err(Refusal::BadDestination)),
    };
    match outcome {
        Ok(answer) => answer,
        Err(refusal) => {
            broker.note_refusal(endpoint.as_ref(), &refusal).await;
            (refusal.into_response(), None)
        }
    }
}

enum Destination {
    Tunnel(Endpoint),
    Server(Origin),
    Route(Endpoint),
}

fn destination(
    broker: &Broker,
    inside: Option<Origin>,
    request: &Request<Incoming>,
) -> Option<Destination> {
    match (request.method() == Method::CONNECT, inside) {
        (true, None) => {
            let (host, port) = split_port(request.uri().authority()?.as_str()).ok()?;
            Some(Destination::Tunnel(Endpoint { host, port: port? }))
        }
        (true, Some(_)) => None,
        (false, Some(origin)) => Some(Destination::Server(origin)),
        (false, None) => match Origin::of(request.uri()).ok()? {
            origin if broker.0.hosts.is_route(&origin.endpoint) => {
                Some(Destination::Route(origin.endpoint))
            }
            origin => Some(Destination::Server(origin)),
        },
    }
}

/// A CONNECT carries no placeholder, so only its endpoint is judged. The requests inside are judged in their turn.
async fn connect(
    broker: &Broker,
    endpoint: Endpoint,
    request: Request<Incoming>,
) -> Result<Answer, Refusal> {
    let judged = endpoint.clone();
    let client = hyper::upgrade::on(request);
    let sequel: Sequel = match broker.blocking(move |shared| shared.hosts.judge(&judged)).await? {
        Reach::Allowed => Box::pin(tunnel(client, broker.0.dialer.tunnel(&endpoint).await?)),
        Reach::Bound => Box::pin(intercept(broker.clone(), client, endpoint)),
    };
    Ok((Response::new(full("")), Some(sequel)))
}

async fn tunnel(client: OnUpgrade, mut server: Stream) {
    if let Ok(client) = client.await {
        // Either side learns of an error by its connection closing.
        let _ = copy_bidirectional_with_sizes(
            &mut TokioIo::new(client),
            &mut server,
            TUNNEL_BUFFER,
            TUNNEL_BUFFER,
        )
        .await;
    }
}

async fn intercept(broker: Broker, client: OnUpgrade, endpoint: Endpoint) {
    if let Ok(Some((client, tls))) = timeout(PATIENCE, open(&broker, client, &endpoint)).await {
        serve(broker, client, Some(Origin { endpoint, tls })).await;
    }
}

/// The client's side of a tunnel in plain text, and whether it speaks TLS.
async fn open(broker: &Broker, client: OnUpgrade, endpoint: &Endpoint) -> Option<(Stream, bool)> {
    let mut client = BufReader::new(TokioIo::new(client.await.ok()?));
    if *client.fill_buf().await.ok()?.first()? != TLS_HANDSHAKE {
        return Some((Box::new(client), false));
    }
    let acceptor = broker.0.authority.acceptor(&endpoint.host)?;
    Some((Box::new(acceptor.accept(client).await.ok()?), true))
}

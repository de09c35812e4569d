//! What every request passes on its way in and out.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::HttpBody;
use axum::extract::{MatchedPath, Request, State};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::get;
use axum::{Extension, Router};
use http::header::{CONNECTION, FORWARDED, RETRY_AFTER, STRICT_TRANSPORT_SECURITY, VIA};
use http::{HeaderMap, HeaderValue, Method};
use tacita_api::Code;
use tacita_api::names::LARGEST_OBJECT;
use tacita_pages::Backend;

use super::Options;
use super::clients::{FORWARDED_FOR, sender};
use super::connections::Peer;
use super::health;
use super::metrics::Metrics;
use super::pace::Stalled;
use super::rate::RateLimits;
use crate::{Service, refuse};

const SIGNED_ROUTES: &str = "/v1/accounts/";
const A_YEAR_OF_TLS: HeaderValue = HeaderValue::from_static("max-age=31536000");

struct Front {
    options: Options,
    limits: Option<RateLimits>,
    metrics: Arc<Metrics>,
}

/// The port that clients use.
pub(super) fn public(service: &Service, options: &Options, metrics: &Arc<Metrics>) -> Router {
    let limits = RateLimits::new(options.rate_limit);
    let front = Arc::new(Front { options: options.clone(), limits, metrics: Arc::clone(metrics) });
    let own = Router::new()
        .route("/healthz", health::route(service))
        .route("/metrics", get(local_metrics).with_state(Arc::clone(&front)))
        .method_not_allowed_fallback(async || refuse(Code::WrongMethod));
    service.router().merge(own).fallback(page).layer(middleware::from_fn_with_state(front, pass))
}

/// The port that monitoring uses.
pub(super) fn private(service: &Service, metrics: &Arc<Metrics>) -> Router {
    let metrics = Arc::clone(metrics);
    Router::new()
        .route("/healthz", health::route(service))
        .route("/metrics", get(async move || metrics.exposition()))
}

/// Only for this machine, and only while nothing suggests that a proxy on it brings others here.
async fn local_metrics(
    State(front): State<Arc<Front>>,
    Extension(Peer(peer)): Extension<Peer>,
    headers: HeaderMap,
) -> Response {
    let is_proxied = front.options.has_public_url
        || !front.options.trusted_proxies.is_empty()
        || [FORWARDED_FOR, FORWARDED.as_str(), VIA.as_str(), "x-real-ip"]
            .iter()
            .any(|&name| headers.contains_key(name));
    if peer.is_loopback() && !is_proxied {
        front.metrics.exposition()
    } else {
        refuse(Code::NoRoute)
    }
}

async fn page(request: Request) -> Response {
    tacita_pages::respond(
        Backend::Server,
        request.method(),
        request.uri().path(),
        request.headers(),
    )
    .unwrap_or_else(|| refuse(Code::NoRoute))
}

/// Of a request only its method and its route's template are kept: paths name accounts, objects and drops.
async fn pass(
    State(front): State<Arc<Front>>,
    Extension(peer): Extension<Peer>,
    Extension(stalled): Extension<Stalled>,
    request: Request,
    next: Next,
) -> Response {
    let started = Instant::now();
    let method = known(request.method());
    let route = request.extensions().get::<MatchedPath>().cloned();
    let has_body = !request.body().is_end_stream();

    let mut response = front.within_limits(peer, request, next).await;
    if stalled.happened() && !response.status().is_success() {
        response = refuse(Code::TooSlow);
    }
    if has_body && !response.status().is_success() {
        // The rest of the body is unread, so no further request can follow it.
        response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    if route.is_some() || !response.status().is_success() {
        tacita_pages::protect(response.headers_mut());
    }
    if front.options.tls.is_some() {
        response.headers_mut().insert(STRICT_TRANSPORT_SECURITY, A_YEAR_OF_TLS);
    }

    let route = route.as_ref().map_or("other", MatchedPath::as_str);
    front.metrics.answered(method, route, response.status(), started.elapsed());
    log(method, route, &response, started.elapsed());
    response
}

impl Front {
    async fn within_limits(&self, Peer(peer): Peer, request: Request, next: Next) -> Response {
        let client = sender(&self.options.trusted_proxies, peer, request.headers());
        let signer = claimed_signer(&request).map(str::to_owned);
        if let Some(Err(wait)) = self.limits.as_ref().map(|it| it.admit(client, signer.as_deref()))
        {
            let mut refusal = refuse(Code::TooMany);
            refusal.headers_mut().insert(RETRY_AFTER, (wait.as_secs() + 1).into());
            return refusal;
        }
        if request.body().size_hint().lower() > LARGEST_OBJECT {
            return refuse(Code::TooLarge);
        }
        let response = next.run(request).await;
        if let (Some(limits), Some(signer)) = (&self.limits, signer) {
            limits.settle(client, &signer, response.extensions().get().copied());
        }
        response
    }
}

/// Enough to tell honest members apart. Who disguises the field is still counted with their address.
fn claimed_signer(request: &Request) -> Option<&str> {
    let is_checked = request.uri().path().starts_with(SIGNED_ROUTES);
    let input = request.headers().get("signature-input").filter(|_| is_checked)?;
    let input = input.to_str().unwrap_or_default();
    let rest = input.split_once(";keyid=\"").map_or("", |(_, rest)| rest);
    rest.split('"').next()
}

/// A method is the client's own text, and must not become a label.
fn known(method: &Method) -> &'static str {
    let usual = ["GET", "PUT", "POST", "DELETE", "HEAD", "OPTIONS"];
    usual.into_iter().find(|name| method == name).unwrap_or("other")
}

fn log(method: &str, route: &str, response: &Response, taken: Duration) {
    let status = response.status().as_u16();
    let code = response.extensions().get::<Code>().and_then(|code| serde_json::to_value(code).ok());
    let code = code.as_ref().and_then(|code| code.as_str());
    let ms = taken.as_micros() as f64 / 1000.0;
    if response.status().is_server_error() {
        tracing::warn!(method, route, status, code, ms, "request");
    } else if matches!(route, "/healthz" | "/metrics") {
        tracing::debug!(method, route, status, code, ms, "request");
    } else {
        tracing::info!(method, route, status, code, ms, "request");
    }
}

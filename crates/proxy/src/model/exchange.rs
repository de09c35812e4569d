//! One request, from the client to the upstream.

use std::sync::Arc;
use std::time::Duration;

use hyper::body::Incoming;
use hyper::header::{CONNECTION, HeaderName, HeaderValue, UPGRADE};
use hyper::http::request::Parts;
use hyper::upgrade::OnUpgrade;
use hyper::{Request, Response, StatusCode};

use super::credential::Credential;
use super::peer::Peer;
use super::refusal::Dialect;
use super::server::blocking;
use super::{Cleared, Head, Outgoing, Proxy, Refusal, admission, answer, receive, websocket};
use tacita_net::{self as net, Body, NetError};

/// A model may think for long before the first byte of an answer that is not streamed.
const UPSTREAM_PATIENCE: Duration = Duration::from_secs(3600);
const UNREAD: &str = "its answer could not be read";

pub(super) async fn answer(
    proxy: Proxy,
    peer: Arc<Peer>,
    request: Request<Incoming>,
) -> Response<Body> {
    let dialect = Dialect::of(&request);
    let (parts, mut body) = request.into_parts();
    forward(&proxy, peer, parts, &mut body).await.unwrap_or_else(|refusal| {
        if refusal != Refusal::Stalled {
            tokio::spawn(receive::discard(body));
        }
        refusal.response(dialect)
    })
}

async fn forward(
    proxy: &Proxy,
    peer: Arc<Peer>,
    mut parts: Parts,
    body: &mut Incoming,
) -> Result<Response<Body>, Refusal> {
    let (head, mut credential) = admission::admit(&parts, &proxy.settings)?;
    let in_flight = proxy.gate.in_flight();
    let body = receive::body(&parts.headers, body).await?;
    if credential.has_placeholder() {
        let gate = Arc::clone(&proxy.gate);
        let supply = move || match peer.is_owner() {
            true => credential.supplied_by(&*gate),
            false => Err(Refusal::OtherUser),
        };
        credential = blocking(supply).await?;
    }
    // The original stays until the answer comes, and with it the room that it took.
    let cleared = clear(proxy, Outgoing { head: head.clone(), body: body.clone() }).await?;
    let was_masked = *cleared.head() != head || *cleared.body() != body;

    let upgrade = parts
        .extensions
        .remove::<OnUpgrade>()
        .filter(|_| crate::upgrade::is_websocket(&parts.headers));
    let exchange = Exchange { proxy, parts: &parts, credential, upgrades: upgrade.is_some() };
    let mut response = exchange.send(&cleared).await?;
    if answer::may_refuse_thinking(&cleared, &response) {
        response = exchange.retry_if_stale(&cleared, response).await?;
    }
    let keys = exchange.credential.supplied();
    if let Some(keys) = &keys {
        let hidden = keys.hide(response, proxy.settings.upstream.endpoint()).await;
        response = hidden.ok_or_else(|| broken(proxy, UNREAD))?;
    }
    if response.status() == StatusCode::SWITCHING_PROTOCOLS {
        let upgrade = upgrade
            .ok_or_else(|| broken(proxy, "it changed to a protocol that was not asked for"))?;
        let upstream = hyper::upgrade::on(&mut response);
        let relay =
            websocket::relay(proxy.clone(), cleared.head().path.clone(), keys, upgrade, upstream);
        tokio::spawn(async move {
            relay.await;
            drop(in_flight);
        });
        return Ok(response);
    }

    Ok(answer::pass_back(response, &proxy.settings, was_masked, in_flight))
}

pub(super) async fn clear(proxy: &Proxy, request: Outgoing) -> Result<Cleared, Refusal> {
    let gate = Arc::clone(&proxy.gate);
    blocking(move || gate.clear(request)).await
}

struct Exchange<'a> {
    proxy: &'a Proxy,
    parts: &'a Parts,
    credential: Credential,
    upgrades: bool,
}

impl Exchange<'_> {
    /// The only call to the upstream. Of the client's request it takes the method and the credential alone.
    async fn send(&self, cleared: &Cleared) -> Result<Response<Body>, Refusal> {
        let Head { path, mut query, headers, .. } = cleared.head().clone();
        let mut request = Request::new(net::full(cleared.body().clone()));
        for (name, value) in headers {
            let header = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
            let (name, value) = header.ok_or(Refusal::BadHead)?;
            request.headers_mut().append(name, value);
        }
        if self.parts.headers.contains_key(hyper::header::CONTENT_LENGTH) {
            request
                .headers_mut()
                .insert(hyper::header::CONTENT_LENGTH, cleared.body().len().into());
        }
        if self.upgrades {
            request.headers_mut().insert(CONNECTION, HeaderValue::from_static("Upgrade"));
            request.headers_mut().insert(UPGRADE, HeaderValue::from_static("websocket"));
        }
        self.credential.put(request.headers_mut(), query.as_mut());

        let upstream = &self.proxy.settings.upstream;
        let query = query.map(|query| format!("?{query}")).unwrap_or_default();
        *request.uri_mut() =
            format!("{upstream}{path}{query}").parse().map_err(|_| Refusal::BadHead)?;
        *request.method_mut() = self.parts.method.clone();
        let sent =
            tokio::time::timeout(UPSTREAM_PATIENCE, self.proxy.client().await?.send(request));
        let response =
            sent.await.map_err(|_| NetError::TimedOut(upstream.endpoint().clone()))??;
        Ok(response.map(net::boxed))
    }

    /// Newer models bind their thinking to all that came before it. So once a value in the history is stored, the
    /// masked history is refused at every turn. Only the provider knows whether that happened: thinking that was
    /// made after the mask is still good, and dropping it unasked would make every such conversation worse.
    async fn retry_if_stale(
        &self,
        sent: &Cleared,
        refused: Response<Body>,
    ) -> Result<Response<Body>, Refusal> {
        let Some(refused) = answer::read_whole(refused).await else {
            return Err(broken(self.proxy, UNREAD));
        };
        if answer::blames_thinking(&refused) {
            let head = Head { has_stale_thinking: true, ..sent.head().clone() };
            let again = clear(self.proxy, Outgoing { head, body: sent.body().clone() }).await?;
            if again.body() != sent.body() {
                return self.send(&again).await;
            }
        }
        Ok(refused.map(net::full))
    }
}

fn broken(proxy: &Proxy, cause: &str) -> Refusal {
    let endpoint = proxy.settings.upstream.endpoint().clone();
    NetError::Broken { endpoint, cause: cause.to_owned() }.into()
}

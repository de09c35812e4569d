//! Which requests are taken at all, and what of their heads goes on.

use hyper::header::{self, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, Uri};

use super::credential::Credential;
use super::upstream::climbs;
use super::{Head, Refusal, Settings};
use tacita_net as net;

const METHODS: [Method; 7] = [
    Method::GET,
    Method::HEAD,
    Method::POST,
    Method::PUT,
    Method::PATCH,
    Method::DELETE,
    Method::OPTIONS,
];

/// They describe the body as it came, or the way here. Without an offer of extensions, WebSocket messages come
/// uncompressed.
const DROPPED: [&str; 9] = [
    "host",
    "content-length",
    "content-encoding",
    "content-md5",
    "content-digest",
    "digest",
    "expect",
    "trailer",
    "sec-websocket-extensions",
];

/// Parts the credential from the rest of the head.
pub(super) fn admit(request: &Parts, settings: &Settings) -> Result<(Head, Credential), Refusal> {
    if !METHODS.contains(&request.method) {
        return Err(Refusal::BadMethod);
    }
    if !is_local(request) {
        return Err(Refusal::Foreign);
    }
    let path = request.uri.path();
    if !path.starts_with('/') || climbs(path) {
        return Err(Refusal::BadHead);
    }
    let path = settings.mount.strip_from(path).ok_or(Refusal::NotMounted)?.to_owned();

    let mut headers = request.headers.clone();
    net::strip_hop_by_hop(&mut headers);
    let mut query = request.uri.query().map(str::to_owned);
    let credential = Credential::take(&mut headers, query.as_mut(), &settings.credential_headers);
    let kept = headers.iter().filter(|(name, _)| !DROPPED.contains(&name.as_str()));
    let headers = kept.map(|(name, value)| {
        let value = str::from_utf8(value.as_bytes()).map_err(|_| Refusal::BadHead)?;
        Ok((name.to_string(), value.to_owned()))
    });
    let headers = headers.collect::<Result<_, Refusal>>()?;
    Ok((Head { path, query, headers, has_stale_thinking: false }, credential))
}

/// A web page can reach loopback, also under a name of its own, but its browser then says whose page it is.
fn is_local(request: &Parts) -> bool {
    let is_loopback = |uri: &Uri| {
        uri.host()
            .and_then(|host| host.parse::<net::Host>().ok())
            .is_some_and(|host| host.is_loopback())
    };
    let names_loopback =
        |value: &HeaderValue| Uri::try_from(value.as_bytes()).is_ok_and(|uri| is_loopback(&uri));
    let all = |name| request.headers.get_all(name).iter().all(names_loopback);
    let is_cross_site =
        request.headers.get("sec-fetch-site").is_some_and(|site| site == "cross-site");
    let target_is_local = request.uri.host().is_none() || is_loopback(&request.uri);
    all(header::HOST) && all(header::ORIGIN) && target_is_local && !is_cross_site
}

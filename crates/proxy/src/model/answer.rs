//! The upstream's answer. Its body is passed on as it arrives.

use std::time::Duration;

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::header::{HeaderValue, LOCATION};
use hyper::{Response, StatusCode, Version};
use memchr::memmem;
use tokio::time::{Instant, timeout_at};

use super::{Cleared, Settings};
use tacita_net::coding::Coding;
use tacita_net::{self as net, Body};

const MAX_ERROR: usize = 1 << 20;
const ERROR_PATIENCE: Duration = Duration::from_secs(30);

pub(super) fn pass_back(
    mut response: Response<Body>,
    settings: &Settings,
    was_masked: bool,
    in_flight: Box<dyn Send>,
) -> Response<Body> {
    *response.version_mut() = Version::HTTP_11;
    net::strip_hop_by_hop(response.headers_mut());
    if response.status().is_redirection() {
        confine_redirect(&mut response, settings, was_masked);
    }
    response.map(|body| {
        net::boxed(body.map_err(move |error| {
            // The body owns this closure, and so keeps the request in flight until it is dropped.
            let _ = &in_flight;
            error
        }))
    })
}

/// After a 307 or 308 a client sends its own, unmasked request again. So a redirect below the upstream is made to
/// lead back here, and one that would take a secret elsewhere loses its `Location`.
fn confine_redirect(response: &mut Response<Body>, settings: &Settings, was_masked: bool) {
    let repeats = matches!(response.status().as_u16(), 307 | 308);
    let Some(location) = response.headers_mut().remove(LOCATION) else { return };
    let target = location.to_str().unwrap_or("//");
    let is_path = target.starts_with('/') && !target.starts_with("//");
    let url = format!("{}{target}", if is_path { settings.upstream.origin() } else { "" });
    let below = settings.upstream.strip_from(&url).filter(|rest| !rest.starts_with("//"));
    let here =
        below.and_then(|rest| HeaderValue::try_from(format!("{}{rest}", settings.mount)).ok());
    match here.filter(|here| !here.is_empty()) {
        Some(here) => response.headers_mut().insert(LOCATION, here),
        None if repeats && was_masked && !is_path => {
            response.headers_mut().insert("tacita-withheld-location", location)
        }
        None => response.headers_mut().insert(LOCATION, location),
    };
}

pub(super) fn may_refuse_thinking(request: &Cleared, response: &Response<Body>) -> bool {
    let holds = |text: &str| memmem::find(request.body(), text.as_bytes()).is_some();
    response.status() == StatusCode::BAD_REQUEST
        && (holds("\"signature\"") || holds("\"redacted_thinking\""))
        && (holds("{{SECRET:") || holds("[Tacita withheld"))
}

pub(super) async fn read_whole(response: Response<Body>) -> Option<Response<Bytes>> {
    let (parts, mut body) = response.into_parts();
    let (mut bytes, deadline) = (Vec::new(), Instant::now() + ERROR_PATIENCE);
    while let Some(frame) = timeout_at(deadline, body.frame()).await.ok()? {
        bytes.extend_from_slice(&frame.ok()?.into_data().unwrap_or_default());
        if bytes.len() > MAX_ERROR {
            return None;
        }
    }
    Some(Response::from_parts(parts, bytes.into()))
}

pub(super) fn blames_thinking(error: &Response<Bytes>) -> bool {
    decoded(error)
        .is_some_and(|text| memmem::find(&text.to_ascii_lowercase(), b"thinking").is_some())
}

pub(super) fn decoded(response: &Response<Bytes>) -> Option<Bytes> {
    match Coding::of(response.headers()).ok()?.filter(|_| !response.body().is_empty()) {
        Some(coding) => coding.decode(response.body(), MAX_ERROR).ok().map(Bytes::from),
        None => Some(response.body().clone()),
    }
}

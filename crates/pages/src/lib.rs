//! The built web app, and the headers that it is served with.
//!
//! The app names its files relatively and keeps its place in the fragment, so it works under any path prefix.

mod assets;

use std::borrow::Cow;

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use http::header::{
    ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, HeaderName, VARY,
};
use http::{HeaderMap, HeaderValue, Method, StatusCode};

/// What to tell someone whose binary lacks the app.
pub const HOW_TO_BUILD: &str =
    "Run `cargo xtask install` in Tacita's source folder: it builds the pages and embeds them.";

/// The script that draws PDFs. It is loaded by a sandboxed frame, which has no origin.
pub const VIEWER: &str = "/viewer.js";

const INDEX: &str = "index.html";

/// Nothing inline, and nothing from elsewhere. Blobs are previews.
const POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; \
    img-src 'self' blob: data:; font-src 'self'; connect-src 'self'; worker-src 'self'; \
    manifest-src 'self'; frame-src 'self' blob:; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'";

const PROTECTIONS: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("permissions-policy", "camera=(), geolocation=(), microphone=(), payment=(), usb=()"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
];

/// Who serves the app, which it reads from `backend.json`.
#[derive(Clone, Copy, Debug)]
pub enum Backend {
    /// `tacita ui`
    Local,
    /// `tacita server`
    Server,
}

/// Whether this binary has the app.
pub fn is_built() -> bool {
    assets::compressed(INDEX).or_else(|| assets::plain(INDEX)).is_some()
}

/// The answer to a request for one of the app's files, or `None` if it asks for something else.
pub fn respond(
    backend: Backend,
    method: &Method,
    path: &str,
    headers: &HeaderMap,
) -> Option<Response> {
    if method != Method::GET && method != Method::HEAD {
        return None;
    }
    let mut response = match path.strip_prefix('/')? {
        "" | INDEX => file(INDEX, headers).unwrap_or_else(|| {
            let message = format!("This Tacita was built without its pages.\n{HOW_TO_BUILD}\n");
            (StatusCode::NOT_FOUND, message).into_response()
        }),
        name @ "backend.json" => described(name, Cow::from(backend.json().as_bytes())),
        name => file(name, headers)?,
    };
    protect(response.headers_mut());
    if path == VIEWER {
        response.headers_mut().remove("cross-origin-resource-policy");
    }
    Some(response)
}

/// Adds the content security policy and its companions, where a response has none of its own.
pub fn protect(headers: &mut HeaderMap) {
    for (name, value) in PROTECTIONS {
        headers.entry(HeaderName::from_static(name)).or_insert(HeaderValue::from_static(value));
    }
}

impl Backend {
    fn json(self) -> &'static str {
        match self {
            Self::Local => r#"{"backend":"local"}"#,
            Self::Server => r#"{"backend":"server"}"#,
        }
    }
}

fn file(name: &str, headers: &HeaderMap) -> Option<Response> {
    let compressed = accepts_brotli(headers).then(|| assets::compressed(name)).flatten();
    let Some(compressed) = compressed else { return Some(described(name, assets::plain(name)?)) };
    let mut response = described(name, compressed);
    response.headers_mut().insert(CONTENT_ENCODING, HeaderValue::from_static("br"));
    Some(response)
}

fn described(name: &str, bytes: Cow<'static, [u8]>) -> Response {
    let headers = [
        (CONTENT_TYPE, assets::media_type(name)),
        (CACHE_CONTROL, assets::caching(name)),
        (VARY, "accept-encoding"),
    ];
    (headers, Body::from(bytes)).into_response()
}

fn accepts_brotli(headers: &HeaderMap) -> bool {
    let lines = headers.get_all(ACCEPT_ENCODING).iter().filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| line.split(',')).any(|offer| {
        let (coding, weight) = offer.split_once(';').unwrap_or((offer, ""));
        let weight = weight.trim().strip_prefix("q=").and_then(|it| it.parse::<f32>().ok());
        coding.trim().eq_ignore_ascii_case("br") && weight.is_none_or(|it| it > 0.0)
    })
}

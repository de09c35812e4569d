//! Where a proxy's requests go, and below which path it takes them.

use std::fmt;
use std::str::FromStr;

use hyper::Uri;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use tacita_net::{Endpoint, Origin};

/// A provider's base URL, with no final slash.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Upstream {
    endpoint: Endpoint,
    origin: String,
    path: String,
}

/// The path that a proxy's own URL ends in: empty, or like `/a/b`. Some hosts tell providers apart by it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Mount(String);

/// Why a URL was not taken. It is not quoted, since it may hold a password.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("that is not an http:// or https:// URL without a user, a query or `..`")]
pub struct UrlError;

impl UrlError {
    /// The remedy.
    pub fn next_step(self) -> &'static str {
        "Write it like https://api.openai.com/v1, and let the client send its key."
    }
}

impl Upstream {
    /// Its host and port.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// Its scheme, host and port, as a URL.
    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// Whether it is spoken to over TLS.
    pub fn has_tls(&self) -> bool {
        self.origin.starts_with("https:")
    }

    /// Its path: empty, or like `/v1`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What follows this URL in `url`, if `url` is at or below it.
    pub(super) fn strip_from<'a>(&self, url: &'a str) -> Option<&'a str> {
        below(url.strip_prefix(&self.origin)?, &self.path)
    }
}

impl Mount {
    /// What follows the mount in `path`.
    pub(super) fn strip_from<'a>(&self, path: &'a str) -> Option<&'a str> {
        below(path, &self.0)
    }
}

fn below<'a>(path: &'a str, base: &str) -> Option<&'a str> {
    path.strip_prefix(base).filter(|rest| rest.is_empty() || rest.starts_with(['/', '?']))
}

/// Whether a server could read `path` as leading upwards, in any of the ways that servers do.
pub(super) fn climbs(path: &str) -> bool {
    let decoded = percent_decode_str(path).decode_utf8_lossy();
    decoded.split(['/', '\\']).any(|segment| segment.split(';').next() == Some(".."))
}

impl FromStr for Upstream {
    type Err = UrlError;

    fn from_str(text: &str) -> Result<Self, UrlError> {
        let uri: Uri = text.trim().parse().map_err(|_| UrlError)?;
        let has_user = uri.authority().is_some_and(|authority| authority.as_str().contains('@'));
        if has_user || text.contains(['?', '#']) || climbs(uri.path()) {
            return Err(UrlError);
        }
        let origin = Origin::of(&uri).map_err(|_| UrlError)?;
        let scheme = if origin.tls { "https" } else { "http" };
        Ok(Self {
            origin: format!("{scheme}://{}", origin.authority()),
            endpoint: origin.endpoint,
            path: uri.path().trim_end_matches('/').to_owned(),
        })
    }
}

impl TryFrom<String> for Upstream {
    type Error = UrlError;

    fn try_from(text: String) -> Result<Self, UrlError> {
        text.parse()
    }
}

impl From<Upstream> for String {
    fn from(upstream: Upstream) -> Self {
        upstream.to_string()
    }
}

impl fmt::Display for Upstream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.origin, self.path)
    }
}

impl TryFrom<String> for Mount {
    type Error = UrlError;

    fn try_from(path: String) -> Result<Self, UrlError> {
        let is_plain =
            path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte));
        let is_whole = path.is_empty() || path.starts_with('/') && !path.ends_with('/');
        if is_plain && is_whole && !climbs(&path) { Ok(Self(path)) } else { Err(UrlError) }
    }
}

impl fmt::Display for Mount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

//! A server's address, in the one spelling that signatures cover.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use http::Uri;
use serde::{Deserialize, Serialize};

const LONGEST: usize = 512;

/// `https://host[:port][/prefix]`, or the same with `http://` on loopback.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ServerUrl {
    secure: bool,
    /// In lower case, and without the scheme's usual port.
    authority: String,
    /// Empty, or with a slash at its start and none at its end.
    prefix: String,
}

/// Why text is no server's address. It never repeats the text, which may hold a password.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadUrl(pub &'static str);

impl ServerUrl {
    /// The URL of `target`, a path from `/v1` on with its query.
    pub fn join(&self, target: &str) -> String {
        format!("{self}{target}")
    }

    /// The host, with its port unless that is the usual one.
    pub fn authority(&self) -> &str {
        &self.authority
    }

    /// The path under which the server lies.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    /// Whether it is reached over TLS.
    pub fn is_secure(&self) -> bool {
        self.secure
    }
}

impl FromStr for ServerUrl {
    type Err = BadUrl;

    fn from_str(text: &str) -> Result<Self, BadUrl> {
        const NO_URL: BadUrl = BadUrl("a server's address looks like https://HOST[:PORT][/PATH]");
        let text = text.trim();
        if text.contains(['@', '?', '#']) {
            return Err(BadUrl("a server's address has no user name, query or fragment"));
        }
        let uri: Uri = text.parse().ok().filter(|_| text.len() <= LONGEST).ok_or(NO_URL)?;
        let (secure, usual_port) = match uri.scheme_str().map(str::to_ascii_lowercase).as_deref() {
            Some("https") => (true, 443),
            Some("http") => (false, 80),
            _ => return Err(NO_URL),
        };
        let given = uri.authority().filter(|it| !it.host().is_empty()).ok_or(NO_URL)?;
        let host = given.host().to_ascii_lowercase();
        if !secure && !is_loopback(&host) {
            return Err(BadUrl("http:// is accepted on loopback only, so use https://"));
        }
        // The library takes the host from the start and the port from the end, whatever lies between.
        let port = match &given.as_str()[host.len()..] {
            "" => Some(usual_port),
            rest => rest.strip_prefix(':').and_then(|port| port.parse::<u16>().ok()),
        };
        let port = port.ok_or(BadUrl("the port is not a number up to 65535"))?;
        let authority = if port == usual_port { host } else { format!("{host}:{port}") };
        let prefix = uri.path().trim_end_matches('/');
        if !prefix.is_ascii() || prefix.split('/').skip(1).any(|it| matches!(it, "" | "." | "..")) {
            return Err(BadUrl("a server's path is ASCII, with no empty part, `.` or `..`"));
        }
        Ok(Self { secure, authority, prefix: prefix.to_owned() })
    }
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || address.is_ok_and(|it| it.to_canonical().is_loopback())
}

impl fmt::Display for ServerUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = if self.secure { "https" } else { "http" };
        write!(f, "{scheme}://{}{}", self.authority, self.prefix)
    }
}

impl TryFrom<String> for ServerUrl {
    type Error = BadUrl;

    fn try_from(text: String) -> Result<Self, BadUrl> {
        text.parse()
    }
}

impl From<ServerUrl> for String {
    fn from(url: ServerUrl) -> Self {
        url.to_string()
    }
}

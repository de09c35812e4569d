//! A client's side of one exchange: the request that it sends, and what it makes of the answer.
//!
//! A server is not trusted, so its own words are never shown. Only its code is read.

use std::time::UNIX_EPOCH;

use http::{Request, Response, StatusCode, header};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tacita_core::Fingerprint;

use crate::address::ServerUrl;
use crate::routes::Payload;
use crate::signature::{MAX_SKEW, Signer};
use crate::{Code, Refusal, Route};

/// What is escaped in a path or a query. Proxies leave the rest as it is.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-');

/// A request, before it is signed. Each try needs signatures of its own.
#[derive(Clone)]
pub struct Call<'a> {
    route: Route,
    target: String,
    body: &'a [u8],
    range: Option<String>,
}

impl<'a> Call<'a> {
    /// A call about `account`, and about its object or drop `item` if the route takes one.
    pub fn new(route: Route, account: Fingerprint, item: &str) -> Self {
        Self { target: route.path(account, &escape(item)), ..Self::public(route, "") }
    }

    /// A call of a route that names no account.
    pub fn public(route: Route, item: &str) -> Self {
        Self { route, target: route.public_path(&escape(item)), body: &[], range: None }
    }

    /// Adds a field to the query.
    pub fn query(mut self, name: &str, value: impl ToString) -> Self {
        let separator = if self.target.contains('?') { '&' } else { '?' };
        self.target += &format!("{separator}{name}={}", escape(&value.to_string()));
        self
    }

    /// Sets the body.
    pub fn body(self, body: &'a [u8]) -> Self {
        Self { body, ..self }
    }

    /// Asks for the bytes of an object from `first` to `last`, both included.
    pub fn range(self, first: u64, last: u64) -> Self {
        Self { range: Some(format!("bytes={first}-{last}")), ..self }
    }

    /// Whether its route needs signatures.
    pub fn is_signed(&self) -> bool {
        self.route.describe().signed
    }

    /// The request, signed at the Unix time `now`.
    pub fn signed(&self, by: &Signer<'_>, now: i64) -> Result<Request<&'a [u8]>, Rebuff> {
        let headers = by.headers(&self.route.method(), &self.target, self.body, now);
        self.request(by.url, headers.map_err(|_| Rebuff::Unsendable)?)
    }

    /// The request, from anybody.
    pub fn unsigned(&self, url: &ServerUrl) -> Result<Request<&'a [u8]>, Rebuff> {
        self.request(url, Vec::new())
    }

    fn request(
        &self,
        url: &ServerUrl,
        mut headers: Vec<(&'static str, String)>,
    ) -> Result<Request<&'a [u8]>, Rebuff> {
        let kind = match self.route.describe().request {
            Payload::Json(_) => Some("application/json"),
            Payload::Bytes => Some("application/octet-stream"),
            _ => None,
        };
        headers.extend(kind.map(|kind| ("content-type", kind.to_owned())));
        headers.extend(self.range.clone().map(|range| ("range", range)));
        let request = Request::builder().method(self.route.method()).uri(url.join(&self.target));
        let request = headers.into_iter().fold(request, |it, (name, value)| it.header(name, value));
        request.body(self.body).map_err(|_| Rebuff::Unsendable)
    }
}

fn escape(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

/// The body of a success, or why `response` is none. `now` is when the request was signed.
pub fn read_answer(response: Response<Vec<u8>>, now: i64) -> Result<Vec<u8>, Rebuff> {
    if response.status().is_success() {
        return Ok(response.into_body());
    }
    let ahead = date_of(&response).map(|theirs| now.saturating_sub(theirs));
    if let Some(seconds) = retry_after(&response) {
        return Err(Rebuff::Busy { seconds });
    }
    Err(match (serde_json::from_slice::<Refusal>(response.body()).map(|it| it.code), ahead) {
        (Ok(Code::Stale), Some(ahead)) if ahead.abs() > MAX_SKEW / 2 => Rebuff::Clock { ahead },
        (Ok(code), _) => Rebuff::Refused(code),
        (Err(_), _) => Rebuff::Status(response.status()),
    })
}

/// In seconds. A proxy may say so too.
fn retry_after(response: &Response<Vec<u8>>) -> Option<u32> {
    let wait = response.headers().get(header::RETRY_AFTER)?;
    wait.to_str().ok()?.parse().ok().filter(|_| matches!(response.status().as_u16(), 429 | 503))
}

fn date_of(response: &Response<Vec<u8>>) -> Option<i64> {
    let date = httpdate::parse_http_date(response.headers().get(header::DATE)?.to_str().ok()?);
    date.ok()?.duration_since(UNIX_EPOCH).ok()?.as_secs().try_into().ok()
}

/// Why a call came to nothing, though the network worked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rebuff {
    /// The server said no.
    #[error("{}", .0.message())]
    Refused(Code),
    /// One of the two clocks is wrong.
    #[error(
        "this machine's clock is {} {} the server's, and signed requests allow {} minutes",
        span(ahead.unsigned_abs()), if *ahead > 0 { "ahead of" } else { "behind" }, MAX_SKEW / 60
    )]
    Clock {
        /// By how many seconds this machine is ahead.
        ahead: i64,
    },
    /// The server, or a proxy, asks for a pause.
    #[error("the server is busy, and asks for a pause of {seconds} s")]
    Busy {
        /// How long.
        seconds: u32,
    },
    /// Something other than Tacita answered, such as a proxy.
    #[error("the answer was HTTP {0}, and not from a Tacita server")]
    Status(StatusCode),
    /// The answer is not what the route gives.
    #[error("the answer is not one that a Tacita server gives")]
    Garbled,
    /// The server is not the one that was first met at its address.
    #[error("the server's key was swapped: it was {pinned:.16}, and is now {found:.16}")]
    OtherKey {
        /// The key that it had.
        pinned: Fingerprint,
        /// The key that it shows.
        found: Fingerprint,
    },
    /// The request could not be made or signed.
    #[error("the request could not be signed")]
    Unsendable,
}

impl Rebuff {
    /// Whether the same call may succeed in a moment.
    pub fn is_passing(self) -> bool {
        match self {
            Self::Refused(code) => matches!(
                code,
                Code::Unavailable
                    | Code::TooMany
                    | Code::TooSlow
                    | Code::Replayed
                    | Code::WrongDigest
            ),
            Self::Busy { .. } => true,
            Self::Status(status) => matches!(status.as_u16(), 408 | 429 | 500 | 502..=504),
            _ => false,
        }
    }

    /// The line printed under the message.
    pub fn next_step(self) -> &'static str {
        match self {
            Self::Refused(code) => code.next_step(),
            Self::Busy { .. } => "Try again then. If it goes on, tell the server's operator.",
            Self::Clock { .. } => {
                "Set this machine's date, time and time zone. If they are right, tell the server's \
                 operator."
            }
            Self::Status(status) => match status.as_u16() {
                300..=399 => "Redirects are not followed. Give the address that it leads to.",
                413 => "Its operator must let the reverse proxy pass bodies of 81 MiB.",
                431 | 494 => "Its operator must let the reverse proxy pass 8 kB of headers.",
                500..=599 => "The server behind a proxy may be down. Try again later.",
                _ => "Check the address, and any proxy on the way.",
            },
            Self::Garbled => "Check the address, and any proxy on the way.",
            Self::OtherKey { .. } => {
                "Nothing was sent to it. Ask its operator whether it was set up anew. Only if so, \
                 remove the remote with `tacita remote rm`, and log in again."
            }
            Self::Unsendable => "Try again.",
        }
    }
}

fn span(seconds: u64) -> String {
    match (seconds + 30) / 60 {
        minutes @ ..120 => format!("{minutes} minutes"),
        minutes @ ..2880 => format!("{} hours", (minutes + 30) / 60),
        minutes => format!("{} days", (minutes + 720) / 1440),
    }
}

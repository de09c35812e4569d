//! Who gets in: this origin's own pages, in a browser that has spent a link.

use std::collections::HashSet;
use std::net::SocketAddr;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use http::header::{AUTHORIZATION, HOST, ORIGIN};
use http::{HeaderMap, HeaderValue};
use tacita_agent::Failure;
use zeroize::Zeroizing;

use crate::browser;
use crate::reply::Refusal;
use crate::tickets::{Tickets, random};

/// Passkeys need a name, and this one is secure without TLS.
pub(crate) const HOST_NAME: &str = "localhost";

const LINK_LIFE: Duration = Duration::from_secs(10 * 60);

/// Whom a link lets in.
pub(crate) enum For {
    Anyone,
    /// A program of the same user, so that the link can be an argument, which all users see.
    ThisUser,
}

pub(crate) struct Door {
    port: u16,
    host: String,
    pub(crate) origin: String,
    links: Tickets<For>,
    tokens: Mutex<HashSet<blake3::Hash>>,
}

impl Door {
    pub(crate) fn new(port: u16) -> Self {
        // Browsers leave out the default port.
        let host = if port == 80 { HOST_NAME.to_owned() } else { format!("{HOST_NAME}:{port}") };
        let (origin, links, tokens) =
            (format!("http://{host}"), Tickets::default(), Mutex::default());
        Self { port, host, origin, links, tokens }
    }

    /// The key is in the fragment, so that no preview or prefetch of the address uses it up.
    pub(crate) fn link(
        &self,
        to: For,
        section: Option<&str>,
    ) -> Result<Zeroizing<String>, Failure> {
        let key = self.links.issue(to, LINK_LIFE)?;
        let section = section.map(|name| format!("&to={name}")).unwrap_or_default();
        Ok(Zeroizing::new(format!("{}/#link={}{section}", self.origin, *key)))
    }

    /// Another `Host` is a name that was rebound to this machine, and another `Origin` is another site's script.
    pub(crate) fn check_origin(&self, path: &str, headers: &HeaderMap) -> Result<(), Refusal> {
        let is =
            |own: &str, given: &HeaderValue| given.as_bytes().eq_ignore_ascii_case(own.as_bytes());
        let is_viewers = |given: &HeaderValue| path == tacita_pages::VIEWER && given == "null";
        let is_own = headers.contains_key(HOST)
            && headers.get_all(HOST).iter().all(|given| is(&self.host, given))
            && headers
                .get_all(ORIGIN)
                .iter()
                .all(|given| is(&self.origin, given) || is_viewers(given));
        if is_own { Ok(()) } else { Err(Refusal::Foreign { origin: self.origin.clone() }) }
    }

    /// Spends a link's key on a token, which is good until this process ends.
    pub(crate) fn enter(&self, key: &str, peer: SocketAddr) -> Result<Zeroizing<String>, Refusal> {
        match self.links.claim(key.trim()).ok_or(Refusal::UsedLink)? {
            For::ThisUser if !browser::is_this_user(peer, self.port) => Err(Refusal::OtherUser),
            For::ThisUser | For::Anyone => {
                let token = random()?;
                self.tokens().insert(blake3::hash(token.as_bytes()));
                Ok(token)
            }
        }
    }

    pub(crate) fn check_token(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let token =
            headers.get(AUTHORIZATION).and_then(|it| it.as_bytes().strip_prefix(b"Bearer "));
        let is_known = token.is_some_and(|token| self.tokens().contains(&blake3::hash(token)));
        if is_known { Ok(()) } else { Err(Refusal::NoLink) }
    }

    fn tokens(&self) -> MutexGuard<'_, HashSet<blake3::Hash>> {
        self.tokens.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

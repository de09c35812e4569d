//! Keeps a key that came from the vault out of the answer. The client sent a placeholder, and must not learn the key.
//!
//! Errors quote keys, and so do some gateways' pages about them. A model never sees one, so its output stays as it is.

use std::sync::Arc;

use hyper::ext::ReasonPhrase;
use hyper::header::{CONTENT_ENCODING, CONTENT_LENGTH, HeaderValue};
use hyper::{Response, StatusCode};
use tacita_scrub::{Scrubber, Values};
use tokio_tungstenite::tungstenite::Message;
use zeroize::Zeroizing;

use super::answer::{decoded, read_whole};
use crate::broker::{scrub_body, scrub_message};
use tacita_net::{self as net, Body, Endpoint};

/// A shorter key, such as a local server's `not-needed`, may be words that a model writes by chance.
const SHORTEST_IN_OUTPUT: usize = 16;

/// The keys that one request was given.
pub(super) struct Keys {
    scrubber: Scrubber,
    searches_output: bool,
}

impl Keys {
    /// `None` if there are none.
    pub(super) fn of(keys: &[(String, Zeroizing<Vec<u8>>)]) -> Option<Self> {
        let longest = keys.iter().map(|(_, key)| key.len()).max()?;
        let values =
            Values::compile(keys.iter().map(|(label, key)| (label.as_str(), key.as_slice())));
        Some(Self {
            scrubber: Scrubber::new(vec![Arc::new(values)]),
            searches_output: longest >= SHORTEST_IN_OUTPUT,
        })
    }

    /// `None` for an answer that cannot be searched.
    pub(super) async fn hide(
        &self,
        mut response: Response<Body>,
        from: &Endpoint,
    ) -> Option<Response<Body>> {
        response.extensions_mut().remove::<ReasonPhrase>();
        for value in response.headers_mut().values_mut() {
            *value = HeaderValue::from_bytes(self.scrubber.scrub(value.as_bytes()).text.as_bytes())
                .ok()?;
        }
        match response.status() {
            StatusCode::SWITCHING_PROTOCOLS => Some(response),
            // A range could hold too little of a key to be recognised.
            StatusCode::PARTIAL_CONTENT => None,
            status if !status.is_success() => self.hide_in_error(response).await,
            _ if !self.searches_output => Some(response),
            _ => {
                let (mut head, body) = response.into_parts();
                let body =
                    scrub_body(&mut head.headers, body, self.scrubber.clone(), from.clone())?;
                Some(Response::from_parts(head, body))
            }
        }
    }

    /// `None` for a message that cannot be passed on.
    pub(super) fn hide_in_message(&self, message: Message) -> Option<Message> {
        if self.searches_output { scrub_message(&self.scrubber, message) } else { Some(message) }
    }

    /// An error that quotes no key goes back as it came.
    async fn hide_in_error(&self, response: Response<Body>) -> Option<Response<Body>> {
        let mut response = read_whole(response).await?;
        let scrubbed = self.scrubber.scrub(&decoded(&response)?);
        if !scrubbed.findings.is_empty() {
            response.headers_mut().remove(CONTENT_ENCODING);
            response.headers_mut().remove(CONTENT_LENGTH);
            *response.body_mut() = scrubbed.text.into_bytes().into();
        }
        Some(response.map(net::full))
    }
}

//! The one way from a request as it came to a request that may be sent.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use tacita_scrub::{Finding, Placeholder, Scrubber};
use zeroize::Zeroizing;

use super::{Masker, Memo, Refusal};

/// Whoever holds the values. It is called on threads that may block.
pub trait Gate: Send + Sync + 'static {
    /// Masks a request with the secrets of this moment, and returns once its receipt is durable.
    fn clear(&self, request: Outgoing) -> Result<Cleared, Refusal>;

    /// The value for a placeholder in the credential, if the owner bound it to this proxy's upstream.
    fn key(&self, placeholder: &Placeholder) -> Result<Zeroizing<Vec<u8>>, Refusal>;

    /// Something that the proxy keeps from a request's start to its answer's end. This must not block.
    fn in_flight(&self) -> Box<dyn Send> {
        Box::new(())
    }
}

/// All of a request but its body and its credential. It has no `Debug`: it may hold a value.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    /// Below the upstream's URL.
    pub(super) path: String,
    pub(super) query: Option<String>,
    pub(super) headers: Vec<(String, String)>,
    /// The provider has refused this request's signed thinking.
    pub(super) has_stale_thinking: bool,
}

/// A request, or a WebSocket message, that may still hold secrets.
pub struct Outgoing {
    /// Where it goes.
    pub head: Head,
    /// Decompressed.
    pub body: Bytes,
}

/// A request that has been masked. The proxy sends nothing else.
pub struct Cleared(Outgoing);

impl Outgoing {
    /// Masks the path, the query, the headers and the body.
    pub fn clear(
        self,
        scrubber: Scrubber,
        memo: &Memo,
    ) -> Result<(Cleared, Vec<Finding>), Refusal> {
        let Self { mut head, body } = self;
        let mut masker = Masker::remembering(scrubber, memo);
        let masked = match head.has_stale_thinking {
            true => masker.without_stale_thinking(&body)?,
            false => masker.body(head.content_type(), &body)?,
        };
        for part in [Some(&mut head.path), head.query.as_mut()].into_iter().flatten() {
            replace(masker.url(part)?, part)?;
        }
        for (name, value) in &mut head.headers {
            if masker.plain(name)?.is_some() {
                return Err(Refusal::Unmaskable);
            }
            replace(masker.plain(value)?, value)?;
        }
        Ok((Cleared(Self { head, body: masked.map_or(body, Bytes::from) }), masker.into_findings()))
    }
}

impl Cleared {
    /// For a [`Gate`] that has [`Outgoing::clear`] run in another process: takes that process's answer as it is.
    pub fn by_another_process(answer: Outgoing) -> Self {
        Self(answer)
    }

    /// The masked path, query and headers.
    pub fn head(&self) -> &Head {
        &self.0.head
    }

    /// The very bytes that are sent.
    pub fn body(&self) -> &Bytes {
        &self.0.body
    }
}

impl Head {
    /// The path below the upstream's URL.
    pub fn path(&self) -> &str {
        &self.path
    }

    fn content_type(&self) -> &str {
        self.headers.iter().find(|(name, _)| name == "content-type").map_or("", |(_, value)| value)
    }
}

fn replace(masked: Option<Vec<u8>>, text: &mut String) -> Result<(), Refusal> {
    if let Some(masked) = masked {
        *text = String::from_utf8(masked).map_err(|_| Refusal::BadHead)?;
    }
    Ok(())
}

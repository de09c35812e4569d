//! The provider's own key. It is never masked, never shown to the gate, and never recorded.

use hyper::HeaderMap;
use hyper::header::{HeaderName, HeaderValue};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use tacita_scrub::Placeholder;
use zeroize::Zeroizing;

use super::supplied::Keys;
use super::{Gate, Refusal};

const HEADERS: [&str; 4] = ["authorization", "x-api-key", "x-goog-api-key", "api-key"];
const PARAMETER: &str = "key=";

/// The keys that came from the vault, by label.
type Supplied = Vec<(String, Zeroizing<Vec<u8>>)>;

/// It has no `Debug`.
pub(super) struct Credential {
    headers: Vec<(HeaderName, HeaderValue)>,
    /// Percent-encoded.
    parameter: Option<Zeroizing<String>>,
    supplied: Supplied,
}

impl Credential {
    /// Takes it out of a request. In the query, an empty `key=` keeps its place.
    pub(super) fn take(
        headers: &mut HeaderMap,
        query: Option<&mut String>,
        also: &[String],
    ) -> Self {
        let names = HEADERS.into_iter().chain(also.iter().map(String::as_str));
        let names = names.filter_map(|name| HeaderName::try_from(name).ok());
        let headers =
            names.filter_map(|name| headers.remove(&name).map(|value| (name, value))).collect();
        let parameter = query.and_then(|query| {
            let start = parameter_start(query)?;
            let end = query[start..].find('&').map_or(query.len(), |length| start + length);
            Some(Zeroizing::new(query.drain(start..end).collect()))
        });
        Self { headers, parameter, supplied: Vec::new() }
    }

    pub(super) fn has_placeholder(&self) -> bool {
        let has_one = |text: &[u8]| Placeholder::find_all(text).next().is_some();
        self.headers.iter().any(|(_, value)| has_one(value.as_bytes()))
            || self.parameter.as_ref().is_some_and(|key| has_one(&decoded(key)))
    }

    /// Puts values in the place of placeholders. This may block.
    pub(super) fn supplied_by(mut self, gate: &dyn Gate) -> Result<Self, Refusal> {
        for (_, value) in &mut self.headers {
            if let Some(supplied) = resolve(value.as_bytes(), gate, &mut self.supplied)? {
                *value = HeaderValue::from_bytes(&supplied).map_err(|_| Refusal::NoKey {
                    cause: "the stored key has a character that no header can hold".to_owned(),
                    next_step: "Store it again, on one line.".to_owned(),
                })?;
            }
        }
        if let Some(key) = &mut self.parameter
            && let Some(supplied) = resolve(&decoded(key), gate, &mut self.supplied)?
        {
            *key = percent_encode(&supplied, NON_ALPHANUMERIC).to_string().into();
        }
        Ok(self)
    }

    /// The keys that the client does not have. `None` if it sent its own.
    pub(super) fn supplied(&self) -> Option<Keys> {
        Keys::of(&self.supplied)
    }

    /// Puts it back into a request that has been cleared.
    pub(super) fn put(&self, headers: &mut HeaderMap, query: Option<&mut String>) {
        for (name, value) in &self.headers {
            let mut value = value.clone();
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        if let (Some(query), Some(key)) = (query, &self.parameter)
            && let Some(start) = parameter_start(query)
        {
            query.insert_str(start, key);
        }
    }
}

/// Where the value of the first `key` starts.
fn parameter_start(query: &str) -> Option<usize> {
    let mut names = query.match_indices(PARAMETER).map(|(at, _)| at);
    Some(names.find(|&at| at == 0 || query[..at].ends_with('&'))? + PARAMETER.len())
}

fn decoded(key: &str) -> Zeroizing<Vec<u8>> {
    Zeroizing::new(percent_decode_str(key).collect())
}

fn resolve(
    text: &[u8],
    gate: &dyn Gate,
    supplied: &mut Supplied,
) -> Result<Option<Zeroizing<Vec<u8>>>, Refusal> {
    let Some((span, placeholder)) = Placeholder::find_all(text).next() else { return Ok(None) };
    let key = gate.key(&placeholder)?;
    let resolved = [&text[..span.start], &key, &text[span.end..]].concat();
    supplied.push((placeholder.label().to_owned(), key));
    Ok(Some(resolved.into()))
}

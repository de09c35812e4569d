//! Takes secrets out of a request, and changes no other byte.
//!
//! Nothing is parsed into a tree and written out again. Each layer of escapes is decoded only to be searched, and what
//! is found is carried back to offsets in the original. So key order, duplicate keys, the spelling of numbers and
//! unknown fields all survive, and the same request always gives the same bytes, as prompt caches need.

mod ahead;
mod chat;
mod content;
mod edit;
mod intact;
mod join_code;
mod json;
mod memo;
mod multipart;
mod search;
mod url;
mod walk;

use std::sync::Arc;

use tacita_scrub::{Finding, Scrubber, Values};

pub use self::chat::SecretCommand;
use self::edit::Edit;
use self::intact::{Item, Place};
pub(super) use self::json::MAX_DEPTH;
pub use self::json::opening as json_end;
pub use self::memo::Memo;
pub(super) use self::search::MAX_MASKS;
use self::search::Search;
use self::walk::{Thinking, Walk};
use super::Refusal;

/// What a JSON text is, for a host that shows it before it is sent. Its arrays and objects keep their lengths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Document {
    /// The arguments of a call to a provider's library.
    Call,
    /// What a tool returned.
    ToolResult,
}

/// Masks the pieces of one request, and keeps what it found for the one receipt.
///
/// Each method gives `None` for a piece that is clean.
pub struct Masker {
    search: Search,
    findings: Vec<Finding>,
}

type Masked = Result<Option<Vec<u8>>, Refusal>;

impl Masker {
    /// A masker that has found nothing yet.
    pub fn new(scrubber: Scrubber) -> Self {
        Self::remembering(scrubber, &Memo::default())
    }

    /// The same, sharing what it learns with other requests.
    pub fn remembering(scrubber: Scrubber, memo: &Memo) -> Self {
        let clean = memo.of(&scrubber);
        Self { search: Search::new(scrubber, clean), findings: Vec::new() }
    }

    /// One for each placeholder that was put in.
    pub fn into_findings(self) -> Vec<Finding> {
        self.findings
    }

    /// Masks every string and number of a JSON text.
    pub fn json(&mut self, text: &str, document: Document) -> Masked {
        let (place, thinking) = match document {
            Document::Call => (Place::Call, Thinking::Keep),
            Document::ToolResult => (Place::Item(Item::ROOT), Thinking::Absent),
        };
        self.twice(text.as_bytes(), |search, text| {
            json::check(text)?;
            Walk::new(search, text, thinking).document(place)
        })
    }

    /// Masks a body of any type, or refuses one that cannot be read.
    pub(super) fn body(&mut self, content_type: &str, body: &[u8]) -> Masked {
        self.twice(body, |search, body| content::body(search, content_type, body))
    }

    /// Drops the signed thinking that follows the first mask of a JSON body.
    pub(super) fn without_stale_thinking(&mut self, body: &[u8]) -> Masked {
        self.once(body, |search, body| {
            json::check(body)?;
            let thinking = Thinking::DropFrom(walk::first_mask(body));
            Walk::new(search, body, thinking).document(Place::Request)
        })
    }

    /// Masks a URL's path or query.
    pub(super) fn url(&mut self, part: &str) -> Masked {
        self.once(part.as_bytes(), url::target)
    }

    /// Masks a text as it stands.
    pub(super) fn plain(&mut self, text: &str) -> Masked {
        self.once(text.as_bytes(), Search::plain)
    }

    /// A secret that its name gives away in one string may stand bare in another.
    fn twice(&mut self, input: &[u8], find: impl Find) -> Masked {
        let before = self.findings.len();
        let Some(masked) = self.once(input, &find)? else { return Ok(None) };
        let Some(values) = strong_values(&self.findings[before..]) else { return Ok(Some(masked)) };
        let mut again = Self::new(Scrubber::new(vec![Arc::new(values)]));
        let masked = again.once(&masked, find)?.unwrap_or(masked);
        self.findings.append(&mut again.findings);
        Ok(Some(masked))
    }

    fn once(&mut self, input: &[u8], find: impl Find) -> Masked {
        let edits = find(&mut self.search, input)?;
        Ok((!edits.is_empty()).then(|| edit::apply(input, edits, &mut self.findings)))
    }
}

trait Find: Fn(&mut Search, &[u8]) -> Found {}
impl<F: Fn(&mut Search, &[u8]) -> Found> Find for F {}

type Found = Result<Vec<Edit>, Refusal>;

fn strong_values(findings: &[Finding]) -> Option<Values> {
    let strong = findings.iter().filter_map(|found| {
        let detected = found.detected.as_ref().filter(|detected| detected.strong)?;
        Some((found.placeholder.label(), detected.value.as_slice()))
    });
    let distinct = std::collections::BTreeSet::from_iter(strong);
    (!distinct.is_empty()).then(|| Values::compile(distinct))
}

#[cfg(test)]
mod tests;

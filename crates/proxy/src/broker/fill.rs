//! Putting values in the place of placeholders.

use std::ops::Range;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use hyper::header::HeaderValue;
use hyper::{HeaderMap, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use tacita_scrub::{Form, Placeholder};
use zeroize::Zeroizing;

use super::grant::Grant;
use super::{Keeper, Refusal, Usage};
use tacita_net::Origin;

const MAX_PLACEHOLDERS: usize = 64;
const MAX_VALUE: usize = 32 << 10;

/// All but RFC 3986's unreserved characters.
pub(super) const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// A path may hold a colon as it is, and Telegram's tokens have one.
const RESERVED_IN_PATH: &AsciiSet = &RESERVED.remove(b':');

type Text = Zeroizing<Vec<u8>>;

/// Where in a request a placeholder stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spot {
    Header,
    /// In credentials that are then written in base64.
    Basic,
    Path,
    Query,
}

impl Spot {
    fn usage(self) -> Usage {
        match self {
            Self::Header | Self::Basic => Usage::Header,
            Self::Path => Usage::Path,
            Self::Query => Usage::Query,
        }
    }
}

/// What one request was given, and what it went without.
#[derive(Default)]
pub(super) struct Ledger {
    pub(super) grants: Vec<Grant>,
    pub(super) withheld: Vec<Refusal>,
}

impl Ledger {
    pub(super) fn labels(&self) -> Vec<String> {
        self.grants.iter().map(|grant| grant.label().to_owned()).collect()
    }
}

/// Fills in one request to one origin.
pub(super) struct Filler<'a> {
    pub(super) keeper: &'a dyn Keeper,
    origin: &'a Origin,
    seen: usize,
    ledger: Ledger,
}

impl<'a> Filler<'a> {
    pub(super) fn new(keeper: &'a dyn Keeper, origin: &'a Origin) -> Self {
        Self { keeper, origin, seen: 0, ledger: Ledger::default() }
    }

    pub(super) fn headers(&mut self, headers: &mut HeaderMap) -> Result<(), Refusal> {
        for header in headers.values_mut() {
            let filled = match basic_credentials(header) {
                Some(credentials) => self.basic(credentials)?,
                None => self.text(header.as_bytes(), Spot::Header)?,
            };
            if let Some(filled) = filled {
                *header = HeaderValue::from_maybe_shared(Bytes::from_owner(filled))
                    .map_err(|_| Refusal::BadDestination)?;
                header.set_sensitive(true);
            }
        }
        Ok(())
    }

    /// The whole URL to request: the origin, with the path and query of `uri`.
    pub(super) fn uri(&mut self, uri: &Uri) -> Result<Uri, Refusal> {
        let (origin, path) = (self.origin.to_string(), uri.path().as_bytes());
        if !path.starts_with(b"/") {
            return Err(Refusal::BadDestination);
        }
        let (mark, query) = uri.query().map_or(("", ""), |query| ("?", query));
        let filled_path = self.text(path, Spot::Path)?;
        let filled_query = self.text(query.as_bytes(), Spot::Query)?;
        let parts = [
            origin.as_bytes(),
            filled_path.as_ref().map_or(path, |filled| filled),
            mark.as_bytes(),
            filled_query.as_ref().map_or(query.as_bytes(), |filled| filled),
        ];
        Uri::from_maybe_shared(Bytes::from_owner(Zeroizing::new(parts.concat())))
            .map_err(|_| Refusal::BadDestination)
    }

    /// Asks for one secret. `None` means that the request goes on without it.
    pub(super) fn grant(&mut self, label: &str, usage: Usage) -> Result<Option<Grant>, Refusal> {
        let secret = self
            .keeper
            .secret(label)?
            .ok_or_else(|| Refusal::UnknownSecret { name: label.to_owned() });
        match secret.and_then(|secret| secret.grant(self.origin, usage)) {
            Ok(grant) => Ok(Some(grant)),
            Err(refusal) if refusal.spares_request() => {
                self.withhold(refusal);
                Ok(None)
            }
            Err(refusal) => Err(refusal),
        }
    }

    pub(super) fn withhold(&mut self, refusal: Refusal) {
        if self.ledger.withheld.iter().all(|earlier| earlier.note(None) != refusal.note(None)) {
            self.ledger.withheld.push(refusal);
        }
    }

    /// Enters a use, for the receipt.
    pub(super) fn spend(&mut self, grant: Grant) {
        if self.ledger.grants.iter().all(|earlier| earlier.label() != grant.label()) {
            self.ledger.grants.push(grant);
        }
    }

    pub(super) fn finish(self) -> Ledger {
        self.ledger
    }

    fn basic(&mut self, mut credentials: Vec<u8>) -> Result<Option<Text>, Refusal> {
        // Given a lone placeholder as the user, a client takes its colon for the one before the password.
        if memchr::memchr_iter(b':', &credentials).count()
            == Placeholder::find_all(&credentials).count()
        {
            credentials.push(b':');
        }
        let Some(filled) = self.text(&credentials, Spot::Basic)? else {
            return Ok(None);
        };
        let encoded = Zeroizing::new(STANDARD.encode(&filled));
        Ok(Some(Zeroizing::new([b"Basic ", encoded.as_bytes()].concat())))
    }

    /// `text` with its placeholders filled in, or `None` if none was.
    fn text(&mut self, text: &[u8], spot: Spot) -> Result<Option<Text>, Refusal> {
        let mut values = Vec::new();
        for Found { span, placeholder, escaped } in find(text) {
            self.seen += 1;
            if self.seen > MAX_PLACEHOLDERS {
                return Err(Refusal::TooManyPlaceholders(MAX_PLACEHOLDERS));
            }
            let Some(grant) = self.grant(placeholder.label(), spot.usage())? else { continue };
            let value = spell(&grant, placeholder.form(), spot, escaped).filter(|value| {
                value.len() <= MAX_VALUE && (spot != Spot::Header || fits_header(value))
            });
            values.push((
                span,
                value.ok_or_else(|| Refusal::UnfitValue { name: grant.label().to_owned() })?,
            ));
            self.spend(grant);
        }
        Ok((!values.is_empty()).then(|| splice(text, &values)))
    }
}

fn basic_credentials(header: &HeaderValue) -> Option<Vec<u8>> {
    let (scheme, encoded) = header.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("basic").then(|| STANDARD.decode(encoded.trim()).ok())?
}

/// A line end would start a header of the value's choosing.
fn fits_header(value: &[u8]) -> bool {
    !value.iter().any(|&byte| byte.is_ascii_control() && byte != b'\t')
}

/// The value as the server should get it. In a URL it is always escaped, so that it stays one segment or parameter.
///
/// The client chooses the form, and a server may repeat what it gets. The scrubber cannot see through every stack of
/// encodings, so a value gets one at most. The exception is base64 in a URL, which it knows.
fn spell(grant: &Grant, form: Form, spot: Spot, escaped: bool) -> Option<Text> {
    let bare = match form {
        Form::Password => form.encode(grant.expose())?,
        Form::Html => return None,
        _ => Zeroizing::new(grant.expose().to_vec()),
    };
    let written = form.encode(grant.expose())?;
    let spelled = match spot {
        _ if form == Form::Url => written.clone(),
        Spot::Header | Spot::Basic if !escaped => written.clone(),
        Spot::Path => percent_encoded(&written, RESERVED_IN_PATH),
        _ => percent_encoded(&written, RESERVED),
    };
    let is_known = match spot {
        Spot::Basic => spelled == bare,
        _ => written == bare || spelled == written || form == Form::Base64,
    };
    is_known.then_some(spelled)
}

fn percent_encoded(value: &[u8], reserved: &'static AsciiSet) -> Text {
    // Sized once, since growing would leave a copy behind.
    let mut encoded = Zeroizing::new(Vec::with_capacity(value.len() * 3));
    encoded.extend(percent_encode(value, reserved).flat_map(str::bytes));
    encoded
}

fn splice(text: &[u8], values: &[(Range<usize>, Text)]) -> Text {
    let mut pieces = Vec::new();
    let mut copied = 0;
    for (span, value) in values {
        pieces.extend([&text[copied..span.start], value]);
        copied = span.end;
    }
    pieces.push(&text[copied..]);
    Zeroizing::new(pieces.concat())
}

struct Found {
    span: Range<usize>,
    placeholder: Placeholder,
    /// Some of it was percent-encoded.
    escaped: bool,
}

/// The placeholders in `text`, whichever of their characters a client chose to percent-encode.
fn find(text: &[u8]) -> Vec<Found> {
    let (mut decoded, mut starts) = (Vec::new(), Vec::new());
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        let mut escape = [0];
        let is_escape = byte == b'%'
            && text
                .get(at + 1..at + 3)
                .is_some_and(|digits| hex::decode_to_slice(digits, &mut escape).is_ok());
        decoded.push(if is_escape { escape[0] } else { byte });
        starts.push(at);
        at += if is_escape { 3 } else { 1 };
    }
    starts.push(text.len());
    let found = Placeholder::find_all(&decoded).map(|(plain, placeholder)| {
        let span = starts[plain.start]..starts[plain.end];
        Found { escaped: span.len() != plain.len(), span, placeholder }
    });
    found.collect()
}

//! AWS Signature Version 4, for a client that signs with a placeholder as its secret key.
//!
//! The broker works the signature out with each signing key's placeholder. The one that gives the client's signature
//! says which key is meant, and proves that the two agree on the canonical request. Then it signs with the value.

use aws_lc_rs::digest::{SHA256, digest};
use aws_lc_rs::hmac;
use http_body_util::{BodyExt, Limited};
use hyper::HeaderMap;
use hyper::body::{Body as _, Incoming};
use hyper::header::{AUTHORIZATION, HeaderValue};
use hyper::http::request::Parts;
use percent_encoding::{percent_decode_str, percent_encode};
use tacita_scrub::{Form, Placeholder};
use tokio::sync::{Semaphore, SemaphorePermit};
use zeroize::Zeroizing;

use super::fill::{Filler, RESERVED};
use super::grant::Grant;
use super::{Refusal, Usage};
use tacita_net::{Body, boxed, full};

const ALGORITHM: &str = "AWS4-HMAC-SHA256";
const PAYLOAD_HEADER: &str = "x-amz-content-sha256";
const MAX_HELD_BODY: usize = 32 << 20;
/// A body up to this size is held without waiting for a slot.
const SMALL_BODY: u64 = 256 << 10;
/// Far more than any client signs. Each name costs a look-up and a copy of its header.
const MAX_SIGNED_HEADERS: usize = 100;

/// What an `Authorization` header says.
pub(super) struct Claim {
    key_id: String,
    /// `DATE/REGION/SERVICE/aws4_request`
    scope: String,
    headers: Vec<String>,
    signature: String,
}

impl Claim {
    pub(super) fn of(headers: &HeaderMap) -> Option<Self> {
        let fields = headers.get(AUTHORIZATION)?.to_str().ok()?.strip_prefix(ALGORITHM)?;
        let field = |name: &str| {
            fields.split(',').find_map(|field| field.trim().strip_prefix(name)?.strip_prefix('='))
        };
        let credential = field("Credential")?;
        // From the right, since the key's id may be a placeholder with a project in it.
        let (slash, _) = credential.rmatch_indices('/').nth(3)?;
        let headers: Vec<_> = field("SignedHeaders")?.split(';').map(str::to_owned).collect();
        let well_formed =
            headers.len() <= MAX_SIGNED_HEADERS && headers.is_sorted_by(|one, next| one < next);
        well_formed.then_some(Self {
            key_id: credential[..slash].to_owned(),
            scope: credential[slash + 1..].to_owned(),
            headers,
            signature: field("Signature")?.to_owned(),
        })
    }
}

/// A body, and its hash as the signature covers it.
pub(super) struct Payload<'a> {
    pub(super) hash: String,
    pub(super) body: Body,
    pub(super) slot: Option<SemaphorePermit<'a>>,
}

/// A body streams if the client states its hash, as S3's do. Any other is read whole.
pub(super) async fn payload<'a>(
    headers: &HeaderMap,
    body: Incoming,
    slots: &'a Semaphore,
) -> Result<Payload<'a>, Refusal> {
    if let Some(stated) = headers.get(PAYLOAD_HEADER).and_then(|hash| hash.to_str().ok()) {
        return Ok(Payload { hash: stated.to_owned(), body: boxed(body), slot: None });
    }
    let is_small = body.size_hint().upper().is_some_and(|size| size <= SMALL_BODY);
    let slot = if is_small { None } else { slots.acquire().await.ok() };
    let whole = Limited::new(body, MAX_HELD_BODY).collect().await;
    let bytes = whole
        .map_err(|_| Refusal::UnsignableBody("it is over 32 MiB, or was cut short"))?
        .to_bytes();
    let hashed = bytes.clone();
    let hash =
        tokio::task::spawn_blocking(move || sha256(&hashed)).await.map_err(|_| Refusal::Ending)?;
    Ok(Payload { hash, body: full(bytes), slot })
}

/// A request that claims to be signed.
pub(super) struct Signed {
    pub(super) claim: Claim,
    pub(super) payload_hash: String,
}

/// S3 signs a path as it is sent. The other services tidy it and encode it a second time.
#[derive(Clone, Copy)]
enum PathStyle {
    AsSent,
    Normalised,
}

/// Leave to sign one request.
pub(super) struct Signer {
    signed: Signed,
    style: PathStyle,
    grant: Grant,
}

impl Signed {
    /// `None` for a request that goes on with the signature that it has.
    pub(super) fn recognise(
        self,
        head: &Parts,
        filler: &mut Filler<'_>,
    ) -> Result<Option<Signer>, Refusal> {
        let labels = filler.keeper.signing_labels()?;
        let found = [PathStyle::AsSent, PathStyle::Normalised].into_iter().find_map(|style| {
            let text = self.text_to_sign(head, style);
            let made_it = |label: &&String| {
                self.signature(Placeholder::new(label, Form::Plain).to_string().as_bytes(), &text)
                    == self.claim.signature
            };
            Some((style, labels.iter().find(made_it)?))
        });
        let Some((style, label)) = found else {
            filler.withhold(Refusal::ForeignSignature);
            return Ok(None);
        };
        if self.payload_hash.starts_with("STREAMING-AWS4") {
            return Err(Refusal::UnsignableBody("each of its chunks has a signature of its own"));
        }
        Ok(filler.grant(label, Usage::Signature)?.map(|grant| Signer {
            signed: self,
            style,
            grant,
        }))
    }

    fn text_to_sign(&self, head: &Parts, style: PathStyle) -> Vec<u8> {
        let path = canonical_path(head.uri.path(), style);
        let query = canonical_query(head.uri.query().unwrap_or_default());
        let headers = Zeroizing::new(
            self.claim
                .headers
                .iter()
                .flat_map(|name| canonical_header(&head.headers, name))
                .collect::<Vec<_>>(),
        );
        let names = self.claim.headers.join(";");
        let lines: [&[u8]; 6] = [
            head.method.as_str().as_bytes(),
            path.as_bytes(),
            query.as_bytes(),
            &headers,
            names.as_bytes(),
            self.payload_hash.as_bytes(),
        ];
        let request_hash = sha256(&Zeroizing::new(lines.join(&b'\n')));
        let time = head
            .headers
            .get("x-amz-date")
            .or_else(|| head.headers.get("date"))
            .map_or(&[][..], HeaderValue::as_bytes);
        [ALGORITHM.as_bytes(), time, self.claim.scope.as_bytes(), request_hash.as_bytes()]
            .join(&b'\n')
    }

    fn signature(&self, secret: &[u8], text: &[u8]) -> String {
        let mac = |key: &[u8], text: &[u8]| {
            Zeroizing::new(
                hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), text).as_ref().to_vec(),
            )
        };
        let root = Zeroizing::new([b"AWS4", secret].concat());
        let key = self.claim.scope.split('/').fold(root, |key, part| mac(&key, part.as_bytes()));
        hex::encode(mac(&key, text))
    }
}

impl Signer {
    /// Signs the request as it now stands, with its other placeholders filled in.
    pub(super) fn sign(self, head: &mut Parts, filler: &mut Filler<'_>) -> Result<(), Refusal> {
        let Self { mut signed, style, grant } = self;
        let unfit = || Refusal::UnfitValue { name: grant.label().to_owned() };
        let key_id = Claim::of(&head.headers).ok_or_else(unfit)?.key_id;
        signed.claim.headers.retain(|name| head.headers.contains_key(name.as_str()));
        let signature = signed.signature(grant.expose(), &signed.text_to_sign(head, style));
        let (scope, names) = (&signed.claim.scope, signed.claim.headers.join(";"));
        let header = format!(
            "{ALGORITHM} Credential={key_id}/{scope}, SignedHeaders={names}, Signature={signature}"
        );
        head.headers.insert(AUTHORIZATION, HeaderValue::try_from(header).map_err(|_| unfit())?);
        filler.spend(grant);
        Ok(())
    }
}

fn canonical_path(path: &str, style: PathStyle) -> String {
    if matches!(style, PathStyle::AsSent) {
        return path.to_owned();
    }
    let mut segments = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(percent_encode(segment.as_bytes(), RESERVED).to_string()),
        }
    }
    let end = if path.ends_with('/') && !segments.is_empty() { "/" } else { "" };
    format!("/{}{end}", segments.join("/"))
}

fn canonical_query(query: &str) -> String {
    let respell = |text: &str| {
        percent_encode(&percent_decode_str(&text.replace('+', " ")).collect::<Vec<_>>(), RESERVED)
            .to_string()
    };
    let pairs = query
        .split('&')
        .filter(|pair| !pair.is_empty())
        .map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    let mut pairs: Vec<_> = pairs.map(|(name, value)| (respell(name), respell(value))).collect();
    pairs.sort();
    pairs.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("&")
}

fn canonical_header(headers: &HeaderMap, name: &str) -> Vec<u8> {
    let squeeze = |value: &HeaderValue| {
        value
            .as_bytes()
            .split(u8::is_ascii_whitespace)
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(&b' ')
    };
    let values = headers.get_all(name).iter().map(squeeze).collect::<Vec<_>>().join(&b',');
    [name.as_bytes(), b":", &values, b"\n"].concat()
}

fn sha256(bytes: &[u8]) -> String {
    hex::encode(digest(&SHA256, bytes))
}

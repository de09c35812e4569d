//! Requests signed twice, as RFC 9421 describes: with ES256, and with ML-DSA-87.
//!
//! Both signatures cover the same components, and their key id holds the signer's fingerprint, so
//! each covers the other's key. There is one profile, and nothing is negotiated.
//!
//! A reverse proxy may change `Host` and strip a prefix. So a request states the address that its
//! signer used, from which `@authority` and `@path` are rebuilt, and the key that it pinned for the
//! server, which makes the request worthless on any other.

mod claim;
mod digest;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::Method;
use tacita_core::{Fingerprint, PrivateKeys, RequestAlgorithm};

pub use self::claim::{Audience, Claim, SignatureError, Verified};
pub use self::digest::{BodyCheck, ContentDigest};
use crate::address::ServerUrl;

/// How many seconds a request's time may differ from the server's.
pub const MAX_SKEW: i64 = 300;

const SIGNATURE: &str = "signature";
const SIGNATURE_INPUT: &str = "signature-input";
const CONTENT_DIGEST: &str = "content-digest";
const ADDRESS: &str = "tacita-address";
const SERVER: &str = "tacita-server";
const COMPONENTS: [&str; 7] =
    ["@method", "@authority", "@path", "@query", CONTENT_DIGEST, ADDRESS, SERVER];

/// One of the two signatures.
struct Label {
    name: &'static str,
    /// As IANA's registry and C2SP spell it.
    alg: &'static str,
    algorithm: RequestAlgorithm,
}

const LABELS: [Label; 2] = [
    Label { name: "es256", alg: "ecdsa-p256-sha256", algorithm: RequestAlgorithm::Es256 },
    Label { name: "ml-dsa-87", alg: "ml-dsa-87", algorithm: RequestAlgorithm::MlDsa87 },
];

/// A member of an account, speaking to one server.
#[derive(Clone, Copy)]
pub struct Signer<'a> {
    /// The member's keys, or the owner's.
    pub keys: &'a PrivateKeys,
    /// The owner's fingerprint.
    pub account: Fingerprint,
    /// The fingerprint of the server's key.
    pub server: Fingerprint,
    /// Where the request is sent.
    pub url: &'a ServerUrl,
}

impl Signer<'_> {
    /// The headers that sign one request at the Unix time `now`. They are good once.
    ///
    /// `target` is the path from `/v1` on, with its query, exactly as it is sent.
    pub fn headers(
        &self,
        method: &Method,
        target: &str,
        body: &[u8],
        now: i64,
    ) -> Result<Vec<(&'static str, String)>, tacita_core::Error> {
        let mut nonce = [0; 16];
        getrandom::fill(&mut nonce).map_err(|_| tacita_core::Error::NoRandomness)?;
        let covered = Covered {
            method: method.clone(),
            url: self.url.clone(),
            target: target.to_owned(),
            digest: ContentDigest::of(body),
            server: self.server,
            account: self.account,
            signer: self.keys.public().fingerprint(),
            created: now,
            nonce,
        };
        let (mut inputs, mut signatures) = (Vec::new(), Vec::new());
        for label in &LABELS {
            let signature = self.keys.sign_request(label.algorithm, &covered.base(label))?;
            inputs.push(format!("{}={}", label.name, covered.parameters(label)));
            signatures.push(format!("{}=:{}:", label.name, BASE64_STANDARD.encode(signature)));
        }
        Ok(vec![
            (CONTENT_DIGEST, covered.digest.to_string()),
            (ADDRESS, self.url.to_string()),
            (SERVER, self.server.to_string()),
            (SIGNATURE_INPUT, inputs.join(", ")),
            (SIGNATURE, signatures.join(", ")),
        ])
    }
}

/// All that the two signatures vouch for.
#[derive(Debug)]
struct Covered {
    method: Method,
    url: ServerUrl,
    target: String,
    digest: ContentDigest,
    server: Fingerprint,
    account: Fingerprint,
    signer: Fingerprint,
    created: i64,
    nonce: [u8; 16],
}

impl Covered {
    fn parameters(&self, label: &Label) -> String {
        let Self { created, account, signer, .. } = self;
        let (components, nonce) = (COMPONENTS.join("\" \""), hex::encode(self.nonce));
        format!(
            "(\"{components}\");created={created};nonce=\"{nonce}\";keyid=\"{account}/{signer}\";\
             alg=\"{}\";tag=\"tacita\"",
            label.alg
        )
    }

    fn base(&self, label: &Label) -> String {
        let (path, query) = self.target.split_once('?').unwrap_or((&self.target, ""));
        let values = [
            self.method.to_string(),
            self.url.authority().to_owned(),
            format!("{}{path}", self.url.prefix()),
            format!("?{query}"),
            self.digest.to_string(),
            self.url.to_string(),
            self.server.to_string(),
        ];
        signature_base(COMPONENTS.into_iter().zip(values), &self.parameters(label))
    }
}

/// The text that is signed, as section 2.5 of the RFC builds it from components and their values.
pub fn signature_base<'a>(
    components: impl IntoIterator<Item = (&'a str, String)>,
    parameters: &str,
) -> String {
    let lines = components.into_iter().map(|(name, value)| format!("\"{name}\": {value}\n"));
    lines.chain([format!("\"@signature-params\": {parameters}")]).collect()
}

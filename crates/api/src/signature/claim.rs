//! The server's side: reading what a request claims, then verifying it.

use http::{HeaderMap, Method};
use sfv::{Dictionary, FieldType, ListEntry, Parser};
use tacita_core::{Fingerprint, PublicKeys};

use super::{
    ADDRESS, CONTENT_DIGEST, ContentDigest, Covered, LABELS, Label, MAX_SKEW, SERVER, SIGNATURE,
    SIGNATURE_INPUT,
};
use crate::address::ServerUrl;

const LONGEST_FIELD: usize = 8 << 10;

type Result<T> = std::result::Result<T, SignatureError>;

/// A request with two signatures, of which nothing is believed yet.
#[derive(Debug)]
pub struct Claim {
    /// The account in whose control records the signer's keys should be.
    pub account: Fingerprint,
    /// Who says that it signed.
    pub signer: Fingerprint,
    covered: Covered,
    signatures: [Vec<u8>; 2],
}

/// The server that a request must have been meant for.
#[derive(Clone, Copy, Debug)]
pub struct Audience<'a> {
    /// The fingerprint of its key.
    pub server: Fingerprint,
    /// Its addresses. If none is given, any passes.
    pub urls: &'a [ServerUrl],
}

/// A fresh request whose two signatures hold. Its nonce and its body are still to be checked.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Verified {
    /// The account that it names.
    pub account: Fingerprint,
    /// Who signed it.
    pub signer: Fingerprint,
    /// What the body must hash to.
    pub digest: ContentDigest,
}

/// Why a request does not count as signed. None says which of the two signatures failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe each")]
pub enum SignatureError {
    #[error("the request is not signed")]
    Unsigned,
    #[error("the request lacks one of its two signatures, ES256 and ML-DSA-87")]
    OneSignature,
    #[error("the request's signature headers are malformed")]
    Malformed,
    /// `skew` is how many seconds the request is ahead of the server.
    #[error("the request's time differs from the server's by {} seconds", skew.unsigned_abs())]
    Stale { skew: i64 },
    #[error("the request was signed for a server with another key")]
    OtherServer,
    #[error("the request was signed for an address that is not this server's")]
    OtherAddress,
    #[error("the request's signatures do not verify")]
    Invalid,
    #[error("the request's body is not the one that was signed")]
    WrongDigest,
}

impl SignatureError {
    /// The line printed under the message.
    pub fn next_step(self) -> &'static str {
        match self {
            Self::Unsigned | Self::OneSignature | Self::Malformed => {
                "Sign it as docs/api.md describes. A proxy must pass the Signature, \
                 Signature-Input, Content-Digest and Tacita-* headers unchanged."
            }
            Self::Stale { .. } => "Set the clock of the machine that is wrong, and try again.",
            Self::OtherServer => "Check the address, and ask whether the server was set up anew.",
            Self::OtherAddress => "Use the address that the server's operator gave out.",
            Self::Invalid | Self::WrongDigest => {
                "Check that no proxy changes the request's path, query or body."
            }
        }
    }
}

impl Claim {
    /// Reads a request's head. `target` is its path from `/v1` on, with the query, undecoded.
    pub fn read(method: &Method, target: &str, headers: &HeaderMap) -> Result<Self> {
        if !headers.contains_key(SIGNATURE) {
            return Err(SignatureError::Unsigned);
        }
        let inputs = dictionary(headers, SIGNATURE_INPUT)?;
        let signatures = dictionary(headers, SIGNATURE)?;
        let [first, second] =
            LABELS.map(|label| inputs.get(label.name).zip(signatures.get(label.name)));
        let (first, second) = first.zip(second).ok_or(SignatureError::OneSignature)?;
        let read = || {
            let covered = covered(method, target, headers, first.0)?;
            let signatures =
                [signature(&covered, &LABELS[0], first)?, signature(&covered, &LABELS[1], second)?];
            Some(Self { account: covered.account, signer: covered.signer, covered, signatures })
        };
        read().ok_or(SignatureError::Malformed)
    }

    /// Checks the time alone, which costs no look-up of keys.
    pub fn check_fresh(&self, now: i64) -> Result<()> {
        match self.covered.created.saturating_sub(now) {
            skew if (-MAX_SKEW..=MAX_SKEW).contains(&skew) => Ok(()),
            skew => Err(SignatureError::Stale { skew }),
        }
    }

    /// A second request of this signer with this nonce is a replay.
    pub fn nonce(&self) -> [u8; 16] {
        self.covered.nonce
    }

    /// The last Unix second in which the request is fresh.
    pub fn expires(&self) -> i64 {
        self.covered.created.saturating_add(MAX_SKEW)
    }

    /// Checks that `keys` signed the request twice, for `audience`, and about `now`.
    pub fn verify(&self, keys: &PublicKeys, audience: &Audience<'_>, now: i64) -> Result<Verified> {
        let Covered { account, signer, digest, server, ref url, .. } = self.covered;
        self.check_fresh(now)?;
        if server != audience.server {
            return Err(SignatureError::OtherServer);
        }
        if !audience.urls.is_empty() && !audience.urls.contains(url) {
            return Err(SignatureError::OtherAddress);
        }
        let holds = |(label, signature): (&Label, &Vec<u8>)| {
            keys.verify_request(label.algorithm, &self.covered.base(label), signature).is_ok()
        };
        if keys.fingerprint() != signer || !LABELS.iter().zip(&self.signatures).all(holds) {
            return Err(SignatureError::Invalid);
        }
        Ok(Verified { account, signer, digest })
    }
}

fn covered(
    method: &Method,
    target: &str,
    headers: &HeaderMap,
    input: &ListEntry,
) -> Option<Covered> {
    let ListEntry::InnerList(input) = input else { return None };
    let text = |name: &str| Some(input.params.get(name)?.as_string()?.as_str());
    let (account, signer) = text("keyid")?.split_once('/')?;
    Some(Covered {
        method: method.clone(),
        url: field(headers, ADDRESS)?.parse().ok()?,
        target: target.to_owned(),
        digest: ContentDigest::parse(&field(headers, CONTENT_DIGEST)?)?,
        server: field(headers, SERVER)?.parse().ok()?,
        account: account.parse().ok()?,
        signer: signer.parse().ok()?,
        created: input.params.get("created")?.as_integer()?.into(),
        nonce: hex::FromHex::from_hex(text("nonce")?).ok()?,
    })
}

/// A signature's bytes, if its input is exactly the profile's for `covered`.
fn signature(
    covered: &Covered,
    label: &Label,
    (input, signature): (&ListEntry, &ListEntry),
) -> Option<Vec<u8>> {
    let ListEntry::Item(signature) = signature else { return None };
    let fits = vec![input.clone()].serialize()? == covered.parameters(label);
    signature.bare_item.as_byte_sequence().filter(|_| fits).map(<[u8]>::to_vec)
}

fn dictionary(headers: &HeaderMap, name: &str) -> Result<Dictionary> {
    let parsed = field(headers, name).and_then(|text| Parser::new(&text).parse().ok());
    parsed.ok_or(SignatureError::Malformed)
}

/// A field's lines, joined as HTTP joins them.
fn field(headers: &HeaderMap, name: &str) -> Option<String> {
    let lines: Option<Vec<_>> = headers.get_all(name).iter().map(|it| it.to_str().ok()).collect();
    Some(lines?.join(", ")).filter(|text| text.len() <= LONGEST_FIELD)
}

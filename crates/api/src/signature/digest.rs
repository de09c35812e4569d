//! `Content-Digest` of RFC 9530, which ties a body to its request's signatures.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use super::SignatureError;

/// The SHA-256 of a request's body. A request without one has that of no bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ContentDigest([u8; 32]);

impl ContentDigest {
    /// The digest of `body`.
    pub fn of(body: &[u8]) -> Self {
        Self(Sha256::digest(body).into())
    }

    /// The hash itself.
    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }

    /// Checks that `body` is the one that was signed.
    pub fn check(self, body: &[u8]) -> Result<(), SignatureError> {
        let mut check = BodyCheck::new(self);
        check.update(body);
        check.finish()
    }

    pub(super) fn parse(header: &str) -> Option<Self> {
        let encoded = header.strip_prefix("sha-256=:")?.strip_suffix(':')?;
        BASE64_STANDARD.decode(encoded).ok()?.try_into().ok().map(Self)
    }
}

impl fmt::Display for ContentDigest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sha-256=:{}:", BASE64_STANDARD.encode(self.0))
    }
}

/// Checks a body as it streams past.
#[derive(Debug)]
#[must_use]
pub struct BodyCheck {
    signed: ContentDigest,
    hasher: Sha256,
}

impl BodyCheck {
    /// For a body that should have the digest `signed`.
    pub fn new(signed: ContentDigest) -> Self {
        Self { signed, hasher: Sha256::new() }
    }

    /// Takes the next bytes.
    pub fn update(&mut self, bytes: &[u8]) {
        self.hasher.update(bytes);
    }

    /// Checks that the bytes were exactly the signed body.
    pub fn finish(self) -> Result<(), SignatureError> {
        let found = ContentDigest(self.hasher.finalize().into());
        if found == self.signed { Ok(()) } else { Err(SignatureError::WrongDigest) }
    }
}

//! An ES256 key: derived from a seed, or held by a token.

use std::sync::Arc;

use p256::ecdsa::signature::{Signer, Verifier};
use p256::ecdsa::{Signature, SigningKey, VerifyingKey};
use sha2::{Digest, Sha256};

use crate::Error;
use crate::secret::Secret;

type Sign = dyn Fn(&[u8; 32]) -> Result<Vec<u8>, String> + Send + Sync;

/// An ES256 key whose private half is out of reach.
#[derive(Clone)]
pub struct HeldKey {
    public: VerifyingKey,
    sign: Arc<Sign>,
}

impl HeldKey {
    /// `point` is the public half in SEC1. `sign` turns a SHA-256 digest into `r ‖ s`, or says why not.
    pub fn new(
        point: &[u8],
        sign: impl Fn(&[u8; 32]) -> Result<Vec<u8>, String> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let public = VerifyingKey::from_sec1_bytes(point);
        Ok(Self { public: public.or(Err(Error::Malformed("token's key")))?, sign: Arc::new(sign) })
    }

    /// A bad signature would damage a log for good, so the holder's answer is checked.
    pub(super) fn sign(&self, message: &[u8]) -> Result<Signature, Error> {
        let answer = (self.sign)(&Sha256::digest(message).into()).map_err(Error::Unsigned)?;
        (Signature::from_slice(&answer).ok())
            .filter(|signature| self.public.verify(message, signature).is_ok())
            .ok_or_else(|| Error::Unsigned("the token's signature does not verify".to_owned()))
    }

    /// Passes if the holder really signs with this key.
    pub fn prove(&self) -> Result<(), Error> {
        self.sign(b"tacita v1 trial signature\0").map(drop)
    }
}

pub(super) enum Es256 {
    Derived(Box<SigningKey>),
    Held(Box<HeldKey>),
}

impl Es256 {
    pub(super) fn derive(seed: &Secret) -> Self {
        // One candidate in 2^32 is not a valid scalar.
        (0..=u8::MAX)
            .map(|attempt| seed.derive("tacita v1 es256 key", &[attempt]))
            .find_map(|scalar| SigningKey::from_slice(scalar.expose()).ok())
            .map(|key| Self::Derived(Box::new(key)))
            .expect("one of 256 candidates is a valid scalar")
    }

    pub(super) fn public(&self) -> VerifyingKey {
        match self {
            Self::Derived(key) => *key.verifying_key(),
            Self::Held(key) => key.public,
        }
    }

    pub(super) fn sign(&self, message: &[u8]) -> Result<Signature, Error> {
        match self {
            Self::Derived(key) => Ok(key.sign(message)),
            Self::Held(key) => key.sign(message),
        }
    }
}

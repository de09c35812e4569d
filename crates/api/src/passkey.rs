//! Passkeys as a proof that a person agreed: ES256 assertions of WebAuthn Level 3, section 7.2.
//!
//! No attestation is asked for, so a new passkey is taken on the word of the page that made it. Counters are not
//! compared: synced passkeys keep none, and each challenge is good once.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use p256::ecdsa::signature::Verifier;
use p256::ecdsa::{Signature, VerifyingKey};
use p256::pkcs8::DecodePublicKey;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The person touched the authenticator, and it checked who they are.
const PRESENT_AND_VERIFIED: u8 = 0b101;
const LONGEST_ID: usize = 1023;

/// A credential, as the page reads it from `navigator.credentials.create`. In JSON, bytes are base64url.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passkey {
    /// `rawId`
    #[serde(with = "base64url")]
    pub id: Vec<u8>,
    /// `getPublicKey()`, which is a SubjectPublicKeyInfo.
    #[serde(with = "base64url")]
    pub public_key: Vec<u8>,
}

/// The result of `navigator.credentials.get`. In JSON, bytes are base64url.
#[derive(Serialize, Deserialize)]
pub struct Assertion {
    /// `rawId`
    #[serde(with = "base64url")]
    pub id: Vec<u8>,
    /// `authenticatorData`
    #[serde(with = "base64url")]
    pub authenticator_data: Vec<u8>,
    /// `clientDataJSON`
    #[serde(with = "base64url")]
    pub client_data: Vec<u8>,
    /// `signature`, in DER.
    #[serde(with = "base64url")]
    pub signature: Vec<u8>,
}

/// What an assertion must have been made for.
pub struct Ceremony<'a> {
    /// The page's, such as `http://localhost:8080`.
    pub origin: &'a str,
    /// The origin's host name.
    pub relying_party: &'a str,
    /// Random, and never used again.
    pub challenge: &'a [u8],
}

/// Only [`Assertion::verify`] makes one.
#[derive(Debug)]
pub struct Agreed(());

/// Why a passkey or its assertion does not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PasskeyError {
    /// Its key is not on P-256, or its id is out of bounds.
    #[error("that is not an ES256 passkey")]
    Unsupported,
    /// It is none of those given.
    #[error("that passkey is not one of yours")]
    Unknown,
    /// The signature is wrong.
    #[error("the passkey's signature does not verify")]
    Signature,
    /// It is for another challenge, site or purpose.
    #[error("the passkey answered another request")]
    OtherRequest,
    /// The authenticator did not check who held it.
    #[error("the passkey was used without its PIN or fingerprint")]
    Unverified,
}

#[derive(Deserialize)]
struct ClientData {
    #[serde(rename = "type")]
    purpose: String,
    #[serde(with = "base64url")]
    challenge: Vec<u8>,
    origin: String,
    #[serde(default, rename = "crossOrigin")]
    is_framed: bool,
}

impl Passkey {
    /// Refuses one that could never verify.
    pub fn check(&self) -> Result<(), PasskeyError> {
        let has_id = (1..=LONGEST_ID).contains(&self.id.len());
        self.key().and(has_id.then_some(()).ok_or(PasskeyError::Unsupported))
    }

    fn key(&self) -> Result<VerifyingKey, PasskeyError> {
        VerifyingKey::from_public_key_der(&self.public_key).map_err(|_| PasskeyError::Unsupported)
    }
}

impl Assertion {
    /// Checks that the holder of one of `passkeys` agreed to `ceremony`.
    pub fn verify(
        &self,
        passkeys: &[Passkey],
        ceremony: &Ceremony<'_>,
    ) -> Result<Agreed, PasskeyError> {
        let passkey = passkeys.iter().find(|it| it.id == self.id).ok_or(PasskeyError::Unknown)?;
        let signed =
            [&self.authenticator_data[..], &Sha256::digest(&self.client_data)[..]].concat();
        let key = passkey.key()?;
        (Signature::from_der(&self.signature).and_then(|it| key.verify(&signed, &it)))
            .map_err(|_| PasskeyError::Signature)?;

        let is_ours = |client: ClientData| {
            client.purpose == "webauthn.get"
                && client.challenge == ceremony.challenge
                && client.origin == ceremony.origin
                && !client.is_framed
        };
        let after_party = (self.authenticator_data)
            .strip_prefix(&Sha256::digest(ceremony.relying_party)[..])
            .filter(|_| serde_json::from_slice(&self.client_data).is_ok_and(is_ours));
        match after_party {
            Some([flags, ..]) if flags & PRESENT_AND_VERIFIED == PRESENT_AND_VERIFIED => {
                Ok(Agreed(()))
            }
            Some(_) => Err(PasskeyError::Unverified),
            None => Err(PasskeyError::OtherRequest),
        }
    }
}

mod base64url {
    use serde::{Deserializer, Serializer, de};

    use super::{BASE64_URL_SAFE_NO_PAD, Deserialize, Engine};

    pub(super) fn serialize<S: Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&BASE64_URL_SAFE_NO_PAD.encode(bytes))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u8>, D::Error> {
        BASE64_URL_SAFE_NO_PAD.decode(String::deserialize(from)?).map_err(de::Error::custom)
    }
}

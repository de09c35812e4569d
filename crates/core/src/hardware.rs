//! What a key file records of the hardware that guards it.

use minicbor::{Decode, Encode};

/// The wrapping key, as a PKCS#11 token encrypted it.
#[derive(Clone, Encode, Decode)]
pub struct TokenGuard {
    /// The path of the module.
    #[cbor(n(0), with = "minicbor::bytes")]
    pub module: Vec<u8>,
    /// The token's label.
    #[n(1)]
    pub label: String,
    /// Its serial number.
    #[n(2)]
    pub serial: String,
    /// Whether another tool made the keys.
    #[n(3)]
    pub adopted: bool,
    /// The id of the RSA key.
    #[cbor(n(4), with = "minicbor::bytes")]
    pub wrapping_id: Vec<u8>,
    /// Whether OAEP uses SHA-1, and not SHA-256.
    #[n(5)]
    pub sha1: bool,
    /// The ciphertext.
    #[cbor(n(6), with = "minicbor::bytes")]
    pub wrapped: Vec<u8>,
    /// The device's ES256 key, if the token has that too.
    #[n(7)]
    pub signing: Option<TokenKey>,
}

/// An ES256 key on a token.
#[derive(Clone, Encode, Decode)]
pub struct TokenKey {
    /// Its id.
    #[cbor(n(0), with = "minicbor::bytes")]
    pub id: Vec<u8>,
    /// Its public half, in SEC1.
    #[cbor(n(1), with = "minicbor::bytes")]
    pub point: Vec<u8>,
}

/// The wrapping key, encrypted to a key in the Secure Enclave.
#[derive(Clone, Encode, Decode)]
pub struct EnclaveGuard {
    /// That key's label.
    #[n(0)]
    pub label: String,
    /// The ciphertext.
    #[cbor(n(1), with = "minicbor::bytes")]
    pub wrapped: Vec<u8>,
}

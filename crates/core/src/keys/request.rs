//! Signatures on HTTP requests. RFC 9421 has each algorithm sign a bare signature base.
//!
//! Every other message that these keys sign begins with `tacita v1 `. A base is signed or verified
//! only if it begins with `"@method": `, so neither kind of signature can pass for the other.

use p256::ecdsa::signature::Verifier;

use super::{PrivateKeys, PublicKeys};
use crate::Error;

const WHAT: &str = "request";
const BASE_BEGINS: &str = "\"@method\": ";

/// One of the two algorithms that each request is signed with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestAlgorithm {
    /// ECDSA on P-256 with SHA-256, as `r ‖ s`.
    Es256,
    /// Pure ML-DSA-87, with an empty context.
    MlDsa87,
}

impl PrivateKeys {
    /// Signs an RFC 9421 signature base whose first component is the method.
    pub fn sign_request(&self, algorithm: RequestAlgorithm, base: &str) -> Result<Vec<u8>, Error> {
        let base = checked(base)?;
        match algorithm {
            RequestAlgorithm::Es256 => Ok(self.es256.sign(base)?.to_bytes().to_vec()),
            RequestAlgorithm::MlDsa87 => (self.ml_dsa.expanded_key())
                .sign_randomized(base, &[], &mut getrandom::SysRng)
                .map(|signature| signature.encode().to_vec())
                .map_err(|_| Error::NoRandomness),
        }
    }
}

impl PublicKeys {
    /// Checks one of a request's signatures. Either `s` of ES256 passes, as the RFC has it: a
    /// replay is told by its nonce, never by its signature's bytes.
    pub fn verify_request(
        &self,
        algorithm: RequestAlgorithm,
        base: &str,
        signature: &[u8],
    ) -> Result<(), Error> {
        let base = checked(base)?;
        let holds = match algorithm {
            RequestAlgorithm::Es256 => p256::ecdsa::Signature::from_slice(signature)
                .is_ok_and(|signature| self.es256.verify(base, &signature).is_ok()),
            RequestAlgorithm::MlDsa87 => (signature.try_into().ok())
                .and_then(ml_dsa::Signature::decode)
                .is_some_and(|signature| self.ml_dsa().verify_with_context(base, &[], &signature)),
        };
        if holds { Ok(()) } else { Err(Error::BadSignature(WHAT)) }
    }
}

fn checked(base: &str) -> Result<&[u8], Error> {
    if base.starts_with(BASE_BEGINS) { Ok(base.as_bytes()) } else { Err(Error::Malformed(WHAT)) }
}

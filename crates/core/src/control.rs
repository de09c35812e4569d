//! Control records: who may do what, and under which keys.
//!
//! They are signed but not sealed, so that a server can enforce them, and so they hold no names.

use minicbor::bytes::ByteVec;
use minicbor::{Decode, Encode};

use crate::keys::{Purpose, SIGNATURE};
use crate::{ControlId, Error, Fingerprint, PrivateKeys, PublicKeys, wire};

pub(crate) const WHAT: &str = "control record";

/// A control record as it is stored. Only an [`Authority`](crate::Authority) can vouch for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ControlRecord(Vec<u8>);

impl ControlRecord {
    /// Takes stored bytes, unchecked.
    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }

    /// The bytes to store.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The record's name. That it has one says nothing of its signatures.
    pub fn id(&self) -> Result<ControlId, Error> {
        Ok(self.parse()?.id)
    }

    /// The owner whose root this claims to be, if it is a root.
    pub fn claimed_owner(&self) -> Option<Fingerprint> {
        let body = self.parse().ok().filter(|record| record.body.kind == ROOT)?.body;
        PublicKeys::from_bundle(&body.payload).ok().map(|keys| keys.fingerprint())
    }

    pub(crate) fn sign(signer: &PrivateKeys, body: &Body) -> Result<Self, Error> {
        let mut bytes = wire::versioned(&wire::cbor(body));
        bytes.extend(signer.sign(Purpose::Control, &bytes)?);
        Ok(Self(bytes))
    }

    pub(crate) fn parse(&self) -> Result<Unverified<'_>, Error> {
        wire::content(WHAT, &self.0)?;
        let (signed, signature) =
            self.0.split_last_chunk::<SIGNATURE>().ok_or(Error::Malformed(WHAT))?;
        let body = wire::from_cbor(WHAT, wire::content(WHAT, signed)?)?;
        let id = ControlId::from_bytes(blake3::derive_key("tacita v1 control id", signed));
        Ok(Unverified { id, body, signed, signature })
    }
}

/// A record parsed just far enough to find its signer.
pub(crate) struct Unverified<'a> {
    pub(crate) id: ControlId,
    pub(crate) body: Body,
    signed: &'a [u8],
    signature: &'a [u8],
}

impl Unverified<'_> {
    pub(crate) fn verify(self, signer: &PublicKeys) -> Result<Verified, Error> {
        signer.verify(Purpose::Control, self.signed, self.signature)?;
        Ok(Verified { id: self.id, body: self.body })
    }
}

/// A record whose signatures hold.
pub(crate) struct Verified {
    pub(crate) id: ControlId,
    pub(crate) body: Body,
}

#[derive(Encode, Decode)]
pub(crate) struct Body {
    #[n(0)]
    pub(crate) kind: String,
    /// The root or grant whose subject signed. Only the root has none.
    #[n(1)]
    pub(crate) under: Option<ControlId>,
    /// The control records that the signer knew and that no other record cited, and all
    /// revocations.
    #[n(2)]
    pub(crate) seen: Vec<ControlId>,
    #[n(3)]
    pub(crate) payload: ByteVec,
}

pub(crate) const ROOT: &str = "root";
pub(crate) const GRANT: &str = "grant";
pub(crate) const EPOCH: &str = "epoch";
pub(crate) const HANDOVER: &str = "handover";
pub(crate) const REVOCATION: &str = "revocation";
pub(crate) const ADOPTION: &str = "adoption";

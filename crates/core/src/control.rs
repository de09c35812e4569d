//! Control records: who may do what, and under which keys.
//!
//! They are signed but not sealed, so that a server can enforce them, and so they hold no names.

use minicbor::bytes::ByteVec;
use minicbor::{Decode, Encode};

use crate::keys::{Purpose, SIGNATURE};
use crate::{ControlId, Error, PrivateKeys, PublicKeys, SpaceId, wire};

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
    /// The control records that the signer knew and that no other record cited.
    #[n(2)]
    pub(crate) seen: Vec<ControlId>,
    #[n(3)]
    pub(crate) payload: ByteVec,
}

pub(crate) const ROOT: &str = "root";
pub(crate) const GRANT: &str = "grant";
pub(crate) const EPOCH: &str = "epoch";

#[derive(Clone, Encode, Decode)]
pub(crate) struct Grant {
    /// The member's public key bundle.
    #[n(0)]
    pub(crate) subject: ByteVec,
    #[n(1)]
    pub(crate) role: Role,
    /// `None` is every space, also those made later.
    #[n(2)]
    pub(crate) spaces: Option<Vec<SpaceId>>,
    /// Unix seconds. Daemons and servers enforce it; verification reads no clock.
    #[n(3)]
    pub(crate) expires: Option<i64>,
    #[n(4)]
    pub(crate) rights: Rights,
}

impl Grant {
    pub(crate) fn admin_device(device: &PublicKeys) -> Self {
        Self {
            subject: device.bundle().to_vec().into(),
            role: Role::Device,
            spaces: None,
            expires: None,
            rights: Rights::ALL,
        }
    }

    pub(crate) fn is_admin(&self) -> bool {
        self.spaces.is_none() && self.rights.include(Rights::ADMIN)
    }

    pub(crate) fn allows(&self, right: Rights, space: SpaceId) -> bool {
        self.rights.include(right)
            && self.spaces.as_ref().is_none_or(|spaces| spaces.contains(&space))
    }
}

#[derive(Clone, Copy, Encode, Decode)]
#[cbor(index_only)]
pub(crate) enum Role {
    #[n(0)]
    Device,
    #[n(1)]
    Agent,
    #[n(2)]
    Reader,
    #[n(3)]
    Person,
}

/// A set of rights. From the lowest bit: read, add, delete, share, admin.
#[derive(Clone, Copy, Encode, Decode)]
#[cbor(transparent)]
pub(crate) struct Rights(#[n(0)] u8);

impl Rights {
    pub(crate) const READ: Self = Self(1);
    pub(crate) const ADD: Self = Self(1 << 1);
    const ADMIN: Self = Self(1 << 4);
    pub(crate) const ALL: Self = Self(0b1_1111);

    pub(crate) fn include(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

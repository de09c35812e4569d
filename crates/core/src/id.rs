//! Public names for things, each a type of its own so that none stands in for another.

use std::fmt;
use std::str::FromStr;

use minicbor::{Decode, Encode};

use crate::{Error, wire};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $size:literal, $what:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
        #[cbor(transparent)]
        pub struct $name(#[cbor(n(0), with = "minicbor::bytes")] [u8; $size]);

        impl $name {
            /// The id with these bytes.
            pub fn from_bytes(bytes: [u8; $size]) -> Self {
                Self(bytes)
            }

            /// The id as it is stored.
            pub fn as_bytes(&self) -> &[u8; $size] {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&hex::encode(self.0))
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({self})", stringify!($name))
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                hex::FromHex::from_hex(text).map(Self).map_err(|_| Error::Malformed($what))
            }
        }
    };
}

id! {
    /// Names an owner or a member: the hash of its public keys, shown as 64 hex digits.
    Fingerprint, 32, "fingerprint"
}
id! {
    /// Names a control record: the hash of its signed body, without the signatures.
    ControlId, 32, "control record id"
}
id! {
    /// Names a space: the id of its first epoch.
    SpaceId, 32, "space id"
}
id! {
    /// Names one author's log in one space. It is random, so a forked log can be replaced.
    LogId, 16, "log id"
}
id! {
    /// Names one record for good: its Merkle leaf hash. The order says nothing about age.
    Version, 32, "record version"
}
id! {
    /// Finds a record by a key without showing the key.
    LookupTag, 16, "lookup tag"
}

impl SpaceId {
    pub(crate) fn first_epoch(self) -> ControlId {
        ControlId(self.0)
    }
}

impl LogId {
    /// The id for a new log.
    pub fn random() -> Result<Self, Error> {
        wire::random().map(Self)
    }
}

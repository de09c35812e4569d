//! The seeds of an owner, a server and a publisher. Each is a type of its own, so that none stands in for another.

use super::PrivateKeys;
use crate::secret::Secret;
use crate::{Error, Fingerprint};

macro_rules! seed {
    ($(#[$doc:meta])* $name:ident, $context:literal) => {
        $(#[$doc])*
        pub struct $name(pub(crate) Secret);

        impl $name {
            /// A new one.
            pub fn random() -> Result<Self, Error> {
                Secret::random().map(Self)
            }

            /// The seed that [`Self::expose`] gave.
            pub fn from_bytes(bytes: &[u8; 32]) -> Self {
                Self(Secret::from_bytes(bytes))
            }

            /// The bytes to keep.
            pub fn expose(&self) -> &[u8; 32] {
                self.0.expose()
            }

            /// Its holder's keys.
            pub fn keys(&self) -> PrivateKeys {
                PrivateKeys::derive(&self.0.derive($context, &[]))
            }
        }
    };
}

seed! {
    /// The owner's seed, which a recovery kit holds. It enrols devices, settles their disputes, and can open every space.
    OwnerSeed, "tacita v1 owner keys"
}

seed! {
    /// A server's seed. Its keys sign the heads of its key log, and open nothing.
    ServerSeed, "tacita v1 server keys"
}

seed! {
    /// A publisher's seed. Its keys sign documents, and open nothing.
    PublisherSeed, "tacita v1 publisher keys"
}

impl OwnerSeed {
    /// The owner's name.
    pub fn fingerprint(&self) -> Fingerprint {
        self.keys().public().fingerprint()
    }
}

//! What a device derives its keys from.

use super::es256::Es256;
use super::{HeldKey, PrivateKeys};
use crate::secret::Secret;
use crate::{Error, SealKey};

/// A device's seed, which never leaves the device.
pub struct DeviceSeed {
    /// Gives the keys that protect the home's own files, and at first the member's keys too.
    pub(crate) home: Secret,
    /// Gives the member's keys, once they have been [renewed](Self::renewed).
    pub(crate) member: Option<Secret>,
    held: Option<HeldKey>,
}

impl DeviceSeed {
    /// A new device.
    pub fn random() -> Result<Self, Error> {
        Ok(Self::new(Secret::random()?, None))
    }

    pub(crate) fn new(home: Secret, member: Option<Secret>) -> Self {
        Self { home, member, held: None }
    }

    /// The seed of a new member in the same home.
    pub fn renewed(&self) -> Result<Self, Error> {
        Ok(Self::new(Secret::from_bytes(self.home.expose()), Some(Secret::random()?)))
    }

    /// Puts `held`, if there is one, in place of the derived ES256 key.
    pub fn signing_with(self, held: Option<HeldKey>) -> Self {
        Self { held, ..self }
    }

    /// Whether the ES256 key is a [`HeldKey`].
    pub fn is_held(&self) -> bool {
        self.held.is_some()
    }

    /// The device's keys.
    pub fn keys(&self) -> PrivateKeys {
        let seed = self.member.as_ref().unwrap_or(&self.home).derive("tacita v1 member keys", &[]);
        match &self.held {
            Some(held) => PrivateKeys::around(Es256::Held(Box::new(held.clone())), &seed),
            None => PrivateKeys::derive(&seed),
        }
    }

    /// A key for `purpose` that no other device has.
    pub fn seal_key(&self, purpose: &str) -> SealKey {
        SealKey(self.home.derive("tacita v1 device purpose key", purpose.as_bytes()))
    }
}

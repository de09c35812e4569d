//! The storage behind every symmetric key and seed.

use zeroize::Zeroizing;

use crate::Error;

/// 256 secret bits. They are boxed, so that a move leaves no copy, and wiped on drop.
///
/// There is no `Debug` or `Clone`, and so none can be derived for a key that holds one.
pub(crate) struct Secret(Box<Zeroizing<[u8; 32]>>);

impl Secret {
    pub(crate) fn random() -> Result<Self, Error> {
        let mut secret = Self::zeroed();
        getrandom::fill(secret.expose_mut()).map_err(|_| Error::NoRandomness)?;
        Ok(secret)
    }

    pub(crate) fn from_slice(what: &'static str, bytes: &[u8]) -> Result<Self, Error> {
        bytes.try_into().map(Self::from_bytes).map_err(|_| Error::Malformed(what))
    }

    pub(crate) fn from_bytes(bytes: &[u8; 32]) -> Self {
        let mut secret = Self::zeroed();
        secret.expose_mut().copy_from_slice(bytes);
        secret
    }

    pub(crate) fn zeroed() -> Self {
        Self(Box::default())
    }

    /// BLAKE3's `derive_key` of this secret followed by `label`. A context serves one purpose.
    pub(crate) fn derive(&self, context: &'static str, label: &[u8]) -> Self {
        let mut hasher = Zeroizing::new(blake3::Hasher::new_derive_key(context));
        hasher.update(self.expose()).update(label);
        let mut derived = Self::zeroed();
        Zeroizing::new(hasher.finalize_xof()).fill(derived.expose_mut());
        derived
    }

    pub(crate) fn expose(&self) -> &[u8; 32] {
        &self.0
    }

    pub(crate) fn expose_mut(&mut self) -> &mut [u8; 32] {
        &mut self.0
    }
}

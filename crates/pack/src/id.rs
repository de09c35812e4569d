//! The names of chunks, which take a key to compute, and of packs, which anyone can check.

use std::fmt;
use std::str::FromStr;

use minicbor::{Decode, Encode};
use zeroize::Zeroizing;

/// Names a chunk: the keyed hash of its plaintext. It appears only inside sealed objects.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
#[cbor(transparent)]
pub struct ChunkId(#[cbor(n(0), with = "minicbor::bytes")] pub [u8; 32]);

impl fmt::Debug for ChunkId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ChunkId(..)")
    }
}

/// The key of a space's chunk ids. Without it, an id confirms no guess at a chunk.
pub struct IdKey(Box<Zeroizing<[u8; 32]>>);

impl IdKey {
    /// The key with these bytes.
    pub fn new(key: &[u8; 32]) -> Self {
        let mut boxed = Box::<Zeroizing<[u8; 32]>>::default();
        boxed.copy_from_slice(key);
        Self(boxed)
    }

    /// The id of `chunk`.
    pub fn id(&self, chunk: &[u8]) -> ChunkId {
        ChunkId(blake3::keyed_hash(&self.0, chunk).into())
    }
}

/// Names a pack: the hash of its ciphertext, shown as 64 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
#[cbor(transparent)]
pub struct PackId(#[cbor(n(0), with = "minicbor::bytes")] [u8; 32]);

impl PackId {
    /// The id of the pack with these bytes.
    pub fn of(pack: &[u8]) -> Self {
        let mut hasher = PackHasher::default();
        hasher.update(pack);
        hasher.finish()
    }
}

impl fmt::Display for PackId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl fmt::Debug for PackId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PackId({self})")
    }
}

impl FromStr for PackId {
    type Err = tacita_core::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        hex::FromHex::from_hex(text).map(Self).map_err(|_| tacita_core::Error::Malformed("pack id"))
    }
}

/// Computes a [`PackId`] piece by piece.
pub struct PackHasher(blake3::Hasher);

impl Default for PackHasher {
    fn default() -> Self {
        Self(blake3::Hasher::new_derive_key("tacita v1 pack id"))
    }
}

impl PackHasher {
    /// Takes the pack's next bytes.
    pub fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    /// The id of the bytes so far.
    pub fn finish(&self) -> PackId {
        PackId(self.0.finalize().into())
    }
}

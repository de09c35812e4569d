//! A device's memory of its own state. A MAC takes a microsecond where a signature takes a
//! millisecond, so every append can afford one.

use crate::DeviceSeed;
use crate::secret::Secret;

/// What a MAC vouches for. Each subject has a key of its own.
#[derive(Clone, Copy)]
pub enum MacSubject {
    /// How far one log reaches.
    Tip,
    /// Which control records and logs exist.
    Manifest,
    /// The names of its notes, and which notes exist.
    Note,
}

/// A key with which a device authenticates notes to itself.
pub struct MacKey(Secret);

impl MacKey {
    /// The device's key for `subject`.
    pub fn new(seed: &DeviceSeed, subject: MacSubject) -> Self {
        let context = match subject {
            MacSubject::Tip => "tacita v1 tip mac key",
            MacSubject::Manifest => "tacita v1 manifest mac key",
            MacSubject::Note => "tacita v1 note mac key",
        };
        Self(seed.home.derive(context, &[]))
    }

    /// The MAC of `fields`. Each is preceded by its length, so their borders count.
    pub fn mac<'a>(&self, fields: impl IntoIterator<Item = &'a [u8]>) -> Mac {
        let mut hasher = zeroize::Zeroizing::new(blake3::Hasher::new_keyed(self.0.expose()));
        for field in fields {
            hasher.update(&(field.len() as u64).to_be_bytes()).update(field);
        }
        Mac(hasher.finalize())
    }
}

/// A MAC. Comparing two takes constant time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mac(blake3::Hash);

impl Mac {
    /// A stored MAC, unchecked.
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes.into())
    }

    /// The bytes to store.
    pub fn as_bytes(&self) -> &[u8; 32] {
        self.0.as_bytes()
    }
}

//! From a passphrase to a key, by Argon2id.

use std::fmt;
use std::ops::RangeInclusive;

use argon2::{Algorithm, Argon2, Block, Params};
use minicbor::{Decode, Encode};
use unicode_normalization::UnicodeNormalization;
use zeroize::Zeroizing;

use crate::secret::Secret;
use crate::{Error, WrappingKey, wire};

/// A passphrase in Unicode's form NFKC, so that every keyboard types the same one.
#[derive(Clone)]
pub struct Passphrase(Zeroizing<String>);

impl Passphrase {
    /// Normalises `text`. Nothing is trimmed.
    pub fn new(text: &str) -> Self {
        // Sized first, because a string that grows leaves copies behind.
        let length = text.nfkc().map(char::len_utf8).sum();
        let mut normal = Zeroizing::new(String::with_capacity(length));
        normal.extend(text.nfkc());
        Self(normal)
    }

    /// The text, for a token that takes it as its PIN.
    pub fn expose(&self) -> &str {
        &self.0
    }

    /// Whether it has no characters.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Debug for Passphrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Passphrase(..)")
    }
}

/// The salt and costs with which a key file's passphrase is stretched.
#[derive(Clone, Encode, Decode)]
pub struct Stretching {
    #[n(0)]
    memory_kib: u32,
    #[n(1)]
    passes: u32,
    #[n(2)]
    lanes: u32,
    #[cbor(n(3), with = "minicbor::bytes")]
    salt: [u8; 16],
}

impl Stretching {
    // A file may ask neither for a cheap guess nor for the machine's whole memory.
    const MEMORY_KIB: RangeInclusive<u32> = 64 << 10..=2 << 20;
    const PASSES: RangeInclusive<u32> = 3..=16;
    const LANES: RangeInclusive<u32> = 1..=16;

    /// A new salt, with 128 MiB and three passes.
    pub fn random() -> Result<Self, Error> {
        Ok(Self::salted_by(&wire::random::<16>()?))
    }

    /// The same costs, with a salt that follows from `unique`.
    pub fn salted_by(unique: &[u8]) -> Self {
        let mut salt = [0; 16];
        salt.copy_from_slice(&blake3::derive_key("tacita v1 salt", unique)[..16]);
        Self { memory_kib: 128 << 10, passes: 3, lanes: 4, salt }
    }

    /// Derives the key.
    pub fn stretch(&self, passphrase: &Passphrase) -> Result<WrappingKey, Error> {
        const MALFORMED: Error = Error::Malformed("passphrase's cost");
        if !(Self::MEMORY_KIB.contains(&self.memory_kib)
            && Self::PASSES.contains(&self.passes)
            && Self::LANES.contains(&self.lanes))
        {
            return Err(MALFORMED);
        }
        let params =
            Params::new(self.memory_kib, self.passes, self.lanes, None).or(Err(MALFORMED))?;
        let mut memory = Zeroizing::new(vec![Block::default(); params.block_count()]);
        let mut key = Secret::zeroed();
        Argon2::new(Algorithm::Argon2id, argon2::Version::V0x13, params)
            .hash_password_into_with_memory(
                passphrase.0.as_bytes(),
                &self.salt,
                key.expose_mut(),
                memory.as_mut_slice(),
            )
            .map_err(|_| Error::TooLarge("passphrase"))?;
        Ok(WrappingKey(key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unicode_forms_of_one_passphrase_are_equal() {
        assert_eq!(Passphrase::new("caf\u{e9} \u{fb01}n").0, Passphrase::new("cafe\u{301} fin").0);
    }

    #[test]
    fn costs_are_bounded_both_ways() {
        let usual = Stretching::random().unwrap();
        for stretching in [
            Stretching { memory_kib: 8 << 10, ..usual },
            Stretching { memory_kib: u32::MAX, ..usual },
            Stretching { passes: 1, ..usual },
            Stretching { passes: u32::MAX, ..usual },
            Stretching { lanes: 0, ..usual },
        ] {
            assert!(matches!(stretching.stretch(&Passphrase::new("a")), Err(Error::Malformed(_))));
        }
    }
}

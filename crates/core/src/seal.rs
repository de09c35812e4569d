//! XChaCha20-Poly1305, made key-committing.
//!
//! Poly1305 alone lets one ciphertext open under two keys. So the key and a random nonce are
//! hashed into a cipher key and a commitment, and the commitment is compared before opening.

use chacha20poly1305::{AeadInOut, KeyInit, XChaCha20Poly1305};
use zeroize::Zeroizing;

use crate::secret::Secret;
use crate::{Error, wire};

/// The largest header or body of a record, in bytes.
pub const MAX_PART: usize = 32 << 20;

const NONCE: usize = 24;
const PREAMBLE: usize = 1 + NONCE + blake3::OUT_LEN;
const TAG: usize = 16;
const LENGTH: usize = 4;
const LARGEST_PADDING_STEP: usize = 64 << 10;

/// A key with which a feature seals objects of its own.
pub struct SealKey(pub(crate) Secret);

impl SealKey {
    /// How much longer a sealed object is than its plaintext.
    pub const OVERHEAD: usize = PREAMBLE + TAG;

    const WHAT: &str = "sealed object";

    /// The key with these bytes.
    pub fn from_bytes(bytes: &[u8; 32]) -> Self {
        Self(Secret::from_bytes(bytes))
    }

    /// Seals `plaintext`, which will open under the same `context` alone. Nothing is padded.
    pub fn seal(&self, context: &[u8], plaintext: &[u8]) -> Result<Vec<u8>, Error> {
        seal(&self.0, context, plaintext)
    }

    /// Like [`seal`](Self::seal), appending to `output`.
    pub fn seal_into(
        &self,
        context: &[u8],
        plaintext: &[u8],
        output: &mut Vec<u8>,
    ) -> Result<(), Error> {
        seal_into(&self.0, context, plaintext, output)
    }

    /// The plaintext of `sealed`, if it is unchanged.
    pub fn open(&self, context: &[u8], sealed: &[u8]) -> Result<Zeroizing<Vec<u8>>, Error> {
        open(Self::WHAT, &self.0, context, sealed)
    }

    /// Like [`open`](Self::open), leaving the plaintext inside `sealed`.
    pub fn open_in_place<'a>(
        &self,
        context: &[u8],
        sealed: &'a mut [u8],
    ) -> Result<&'a [u8], Error> {
        open_in_place(Self::WHAT, &self.0, context, sealed)
    }
}

/// Seals `plaintext` as `version ‖ nonce ‖ commitment ‖ ciphertext ‖ tag`.
pub(crate) fn seal(key: &Secret, context: &[u8], plaintext: &[u8]) -> Result<Vec<u8>, Error> {
    let mut sealed = Vec::new();
    seal_into(key, context, plaintext, &mut sealed)?;
    Ok(sealed)
}

fn seal_into(
    key: &Secret,
    context: &[u8],
    plaintext: &[u8],
    sealed: &mut Vec<u8>,
) -> Result<(), Error> {
    let nonce = wire::random::<NONCE>()?;
    let (cipher, commitment) = expand(key, &nonce);
    // Sized once, so that growing cannot leave plaintext behind.
    sealed.reserve(plaintext.len() + SealKey::OVERHEAD);
    sealed.push(wire::FORMAT_VERSION);
    sealed.extend_from_slice(&nonce);
    sealed.extend_from_slice(commitment.as_bytes());
    let start = sealed.len();
    sealed.extend_from_slice(plaintext);
    let tag = cipher
        .encrypt_inout_detached(
            &nonce.into(),
            &wire::versioned(context),
            (&mut sealed[start..]).into(),
        )
        .expect("a part is far below the cipher's limit of 256 GiB");
    sealed.extend_from_slice(&tag);
    Ok(())
}

pub(crate) fn open(
    what: &'static str,
    key: &Secret,
    context: &[u8],
    sealed: &[u8],
) -> Result<Zeroizing<Vec<u8>>, Error> {
    let mut buffer = Zeroizing::new(sealed.to_vec());
    let length = open_in_place(what, key, context, &mut buffer)?.len();
    buffer.drain(..PREAMBLE);
    buffer.truncate(length);
    Ok(buffer)
}

fn open_in_place<'a>(
    what: &'static str,
    key: &Secret,
    context: &[u8],
    sealed: &'a mut [u8],
) -> Result<&'a [u8], Error> {
    wire::content(what, sealed)?;
    let (nonce, rest) = sealed[1..].split_first_chunk_mut().ok_or(Error::Malformed(what))?;
    let (commitment, rest) = rest.split_first_chunk_mut().ok_or(Error::Malformed(what))?;
    let (text, tag) = rest.split_last_chunk_mut::<TAG>().ok_or(Error::Malformed(what))?;
    let (cipher, expected) = expand(key, nonce);
    if expected != blake3::Hash::from_bytes(*commitment) {
        return Err(Error::Altered(what));
    }
    let context = wire::versioned(context);
    cipher
        .decrypt_inout_detached(&(*nonce).into(), &context, (&mut *text).into(), &(*tag).into())
        .map_err(|_| Error::Altered(what))?;
    Ok(text)
}

fn expand(key: &Secret, nonce: &[u8; NONCE]) -> (XChaCha20Poly1305, blake3::Hash) {
    let cipher_key = key.derive("tacita v1 seal cipher key", nonce);
    let commitment = key.derive("tacita v1 seal commitment", nonce);
    (XChaCha20Poly1305::new(cipher_key.expose().into()), (*commitment.expose()).into())
}

/// Joins `pieces` behind their total length, and fills up with zeros to at least `minimum` bytes:
/// to a power of two, and past 64 KiB to a multiple of that.
pub(crate) fn pad(
    what: &'static str,
    minimum: usize,
    pieces: &[&[u8]],
) -> Result<Zeroizing<Vec<u8>>, Error> {
    let length: usize = pieces.iter().map(|piece| piece.len()).sum();
    if length > MAX_PART {
        return Err(Error::TooLarge(what));
    }
    let size = match LENGTH + length {
        small @ ..=LARGEST_PADDING_STEP => small.next_power_of_two().max(minimum),
        large => large.next_multiple_of(LARGEST_PADDING_STEP),
    };
    let mut padded = Zeroizing::new(Vec::with_capacity(size));
    padded.extend_from_slice(&(length as u32).to_be_bytes());
    for piece in pieces {
        padded.extend_from_slice(piece);
    }
    padded.resize(size, 0);
    Ok(padded)
}

pub(crate) fn unpad<'a>(what: &'static str, padded: &'a [u8]) -> Result<&'a [u8], Error> {
    let (length, rest) = padded.split_first_chunk().ok_or(Error::Malformed(what))?;
    rest.get(..u32::from_be_bytes(*length) as usize).ok_or(Error::Malformed(what))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_key_context_and_bytes_open() {
        let key = Secret::random().unwrap();
        let sealed = seal(&key, b"here", b"plain").unwrap();
        assert_eq!(*open("part", &key, b"here", &sealed).unwrap(), b"plain");
        assert_ne!(sealed, seal(&key, b"here", b"plain").unwrap());
        assert!(open("part", &key, b"there", &sealed).is_err());
        assert!(open("part", &Secret::random().unwrap(), b"here", &sealed).is_err());
        for index in 0..sealed.len() {
            let mut flipped = sealed.clone();
            flipped[index] ^= 0x10;
            assert!(open("part", &key, b"here", &flipped).is_err(), "byte {index}");
            assert!(open("part", &key, b"here", &sealed[..index]).is_err(), "cut at {index}");
        }
    }

    #[test]
    fn a_newer_version_is_refused_by_name() {
        let error = open("part", &Secret::zeroed(), &[], &[2]).unwrap_err();
        assert_eq!(error, Error::NewerVersion { what: "part", version: 2 });
    }

    #[test]
    fn padding_rounds_up_and_comes_off() {
        let sizes = [(0, 512), (508, 512), (509, 1024), (65_532, 65_536), (140_000, 196_608)];
        for (length, size) in sizes {
            let content = vec![0; length];
            let padded = pad("part", 512, &[&content]).unwrap();
            assert_eq!(padded.len(), size);
            assert_eq!(unpad("part", &padded).unwrap(), content);
        }
        assert!(unpad("part", &[0, 0, 0, 2, 0]).is_err());
        assert_eq!(pad("part", 512, &[&vec![0; MAX_PART], &[0]]), Err(Error::TooLarge("part")));
    }
}

//! The framing that every stored object shares: a version byte, then its content.

use minicbor::{Decode, Encode};

use crate::Error;

/// The format version that this release reads and writes.
pub const FORMAT_VERSION: u8 = 1;

pub(crate) fn cbor(value: &impl Encode<()>) -> Vec<u8> {
    minicbor::to_vec(value).expect("writing to a vector cannot fail")
}

/// Decodes `bytes` if they are exactly what [`cbor`] gives for the result.
///
/// The decoder alone skips fields that it does not know, and one of those might restrict a grant.
pub(crate) fn from_cbor<'a, T: Decode<'a, ()> + Encode<()>>(
    what: &'static str,
    bytes: &'a [u8],
) -> Result<T, Error> {
    let value = minicbor::decode(bytes).map_err(|_| Error::Malformed(what))?;
    let mut expected = Expected(bytes);
    match minicbor::encode(&value, &mut expected) {
        Ok(()) if expected.0.is_empty() => Ok(value),
        _ => Err(Error::Malformed(what)),
    }
}

/// A writer that compares instead of copying, since the bytes may hold a key.
struct Expected<'a>(&'a [u8]);

impl minicbor::encode::Write for Expected<'_> {
    type Error = ();

    fn write_all(&mut self, bytes: &[u8]) -> Result<(), ()> {
        self.0 = self.0.strip_prefix(bytes).ok_or(())?;
        Ok(())
    }
}

pub(crate) fn versioned(content: &[u8]) -> Vec<u8> {
    [&[FORMAT_VERSION], content].concat()
}

/// Checks the version byte and returns what follows it.
pub(crate) fn content<'a>(what: &'static str, object: &'a [u8]) -> Result<&'a [u8], Error> {
    match object {
        [FORMAT_VERSION, content @ ..] => Ok(content),
        [] | [0, ..] => Err(Error::Malformed(what)),
        [version, ..] => Err(Error::NewerVersion { what, version: *version }),
    }
}

pub(crate) fn random<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|_| Error::NoRandomness)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, Encode, Decode)]
    struct One(#[n(0)] u8);

    #[test]
    fn only_the_one_encoding_is_read() {
        assert_eq!(from_cbor("item", &[0x81, 7]), Ok(One(7)));
        let (extra_field, long_integer) = ([0x82, 7, 7], [0x81, 0x18, 7]);
        let (indefinite, trailing_byte) = ([0x9f, 7, 0xff], [0x81, 7, 0]);
        for other in [extra_field, long_integer, indefinite, trailing_byte] {
            assert_eq!(from_cbor::<One>("item", &other), Err(Error::Malformed("item")));
        }
    }
}

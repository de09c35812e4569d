//! The framing that every stored object shares: a version byte, then its content.

use minicbor::{Decode, Decoder, Encode};

use crate::Error;

/// The format version that this release reads and writes.
pub const FORMAT_VERSION: u8 = 1;

pub(crate) fn cbor(value: &impl Encode<()>) -> Vec<u8> {
    minicbor::to_vec(value).expect("writing to a vector cannot fail")
}

/// Decodes one CBOR item that fills `bytes` exactly.
pub(crate) fn from_cbor<'a, T: Decode<'a, ()>>(
    what: &'static str,
    bytes: &'a [u8],
) -> Result<T, Error> {
    let mut decoder = Decoder::new(bytes);
    match decoder.decode() {
        Ok(value) if decoder.position() == bytes.len() => Ok(value),
        _ => Err(Error::Malformed(what)),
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

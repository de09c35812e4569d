//! Reads a travelling record as it streams past, with no key and in constant memory.

use std::io::{self, ErrorKind, Read};

use sha2::{Digest, Sha256};

use crate::record::{ERASED, leaf};
use crate::{FORMAT_VERSION, Version};

const ARRAY_OF_FOUR: u8 = 0x84;
const BYTE_STRING: u8 = 0x40;

/// What anyone can tell of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Skimmed {
    /// Its leaf in the log.
    pub version: Version,
    /// Whether only its body's hash is left.
    pub is_erased: bool,
}

impl Skimmed {
    /// Reads one record as [`SealedRecord::to_bytes`](crate::SealedRecord::to_bytes) gives it.
    /// Anything else is `InvalidData` or `UnexpectedEof`.
    pub fn read(input: &mut impl Read) -> io::Result<Self> {
        expect(array(input)? == [FORMAT_VERSION, ARRAY_OF_FOUR])?;
        let (epoch, commitment) = (hash(input)?, hash(input)?);
        let header_length = length(input)?;
        let header = digest(Sha256::new(), input, header_length)?;
        let body_length = length(input)?;
        expect(body_length > 0)?;
        let body = match array(input)? {
            [ERASED] => expect(body_length == 33).and_then(|()| array(input)).map(|it| (it, true)),
            first => {
                digest(Sha256::new_with_prefix(first), input, body_length - 1).map(|it| (it, false))
            }
        };
        let (body, is_erased) = body?;
        let sealed = Sha256::digest([epoch, header, body].as_flattened());
        Ok(Self { version: leaf(&sealed.into(), &commitment), is_erased })
    }
}

fn array<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

fn hash(input: &mut impl Read) -> io::Result<[u8; 32]> {
    expect(length(input)? == 32).and_then(|()| array(input))
}

/// The length of the byte string that follows, in CBOR's shortest form.
fn length(input: &mut impl Read) -> io::Result<usize> {
    let [initial] = array(input)?;
    let (length, least) = match initial.wrapping_sub(BYTE_STRING) {
        short @ 0..24 => (short.into(), 0),
        24 => (u8::from_be_bytes(array(input)?).into(), 24),
        25 => (u16::from_be_bytes(array(input)?).into(), 1 << 8),
        26 => (u32::from_be_bytes(array(input)?), 1 << 16),
        _ => return Err(ErrorKind::InvalidData.into()),
    };
    expect(length >= least).map(|()| length as usize)
}

fn digest(mut hasher: Sha256, input: &mut impl Read, mut left: usize) -> io::Result<[u8; 32]> {
    let mut buffer = [0; 4096];
    while left > 0 {
        let piece = &mut buffer[..left.min(4096)];
        input.read_exact(piece)?;
        hasher.update(&*piece);
        left -= piece.len();
    }
    Ok(hasher.finalize().into())
}

fn expect(holds: bool) -> io::Result<()> {
    if holds { Ok(()) } else { Err(ErrorKind::InvalidData.into()) }
}

//! Finds the public half inside an OpenSSH private key, so that storing the key does not hide its `.pub` file.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use memchr::memmem;
use zeroize::Zeroizing;

const TITLE: &[u8] = b"BEGIN OPENSSH PRIVATE KEY-----";
const MAGIC: &[u8] = b"openssh-key-v1\0";
/// Far more than an RSA key of 16,384 bits takes.
const MAX_LEN: usize = 32 << 10;
/// A shorter field could occur among the private bytes by chance.
const MIN_FIELD: usize = 8;

/// The stretches of `value` that encode only a key's header or its public half.
pub(super) fn public_parts(value: &[u8]) -> Option<Vec<Range<usize>>> {
    let body = memmem::find(value, TITLE).filter(|_| value.len() <= MAX_LEN)? + TITLE.len();
    let digits = (body..value.len()).take_while(|&at| value[at] != b'-');
    let digits: Vec<_> = digits.filter(|&at| !value[at].is_ascii_whitespace()).collect();
    let text = Zeroizing::new(digits.iter().map(|&at| value[at]).collect::<Vec<_>>());
    let mut key = Zeroizing::new(vec![0; text.len()]);
    let len = STANDARD.decode_slice(&text, &mut key).ok()?;

    let in_value = |bytes: Range<usize>| {
        let shown = digits.get((bytes.start * 8).div_ceil(6)..bytes.end * 8 / 6)?;
        Some(*shown.first()?..shown.last()? + 1)
    };
    Some(public_bytes(&key[..len])?.into_iter().filter_map(in_value).collect())
}

/// The header ends in the public key, and the private section repeats that key's fields.
fn public_bytes(key: &[u8]) -> Option<Vec<Range<usize>>> {
    let mut rest = key.strip_prefix(MAGIC)?;
    for _cipher_kdf_and_options in 0..3 {
        take_field(&mut rest)?;
    }
    rest = rest.strip_prefix(&1_u32.to_be_bytes())?;
    let mut public = &take_field(&mut rest)?[4..];

    let header = 0..key.len() - rest.len();
    let mut ranges = vec![header];
    while let Some(field) = take_field(&mut public) {
        for copy in [field, &field[4..]].into_iter().filter(|copy| copy.len() >= MIN_FIELD) {
            ranges.extend(memmem::find_iter(key, copy).map(|at| at..at + copy.len()));
        }
    }
    Some(ranges)
}

/// Takes a string of the SSH wire format, with the four bytes that give its length.
fn take_field<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = u32::from_be_bytes(*bytes.first_chunk()?) as usize;
    bytes.split_off(..len.checked_add(4)?)
}

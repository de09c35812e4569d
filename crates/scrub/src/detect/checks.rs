//! What can be verified about a token from its own bytes.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use bech32::primitives::decode::CheckedHrpstring;
use bech32::{Bech32, Hrp};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::encoded;
use super::shape::Dice;

const BASE62: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const BASE36: &[u8] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const WIF_VERSION: u8 = 0x80;

#[derive(Clone, Copy)]
pub(super) enum Check {
    /// The last 6 are the CRC-32 of the rest after a prefix of 4, in base 62.
    Base62Crc,
    /// The last 7 are the CRC-32 of all before, in base 36.
    Base36Crc,
    /// The last 8 are the little-endian CRC-32 of all before their `_`, in hex.
    HexCrc,
    Bech32,
    /// Base58Check around a Bitcoin key.
    Wif,
    /// The first two parts are JSON objects.
    Jwt,
}

impl Check {
    /// Whether the prefix says so little that only the check makes a token.
    ///
    /// Elsewhere a failed check vetoes nothing: a mistyped key gives the real one away.
    pub(super) fn is_required(self) -> bool {
        matches!(self, Self::Wif | Self::Jwt)
    }

    pub(super) fn passes(self, token: &[u8]) -> bool {
        match self {
            Self::Base62Crc | Self::Base36Crc | Self::HexCrc => {
                token.ends_with(self.crc(token).as_bytes())
            }
            Self::Bech32 => str::from_utf8(token)
                .is_ok_and(|token| CheckedHrpstring::new::<Bech32>(token).is_ok()),
            Self::Wif => {
                let mut bytes = Zeroizing::new([0; 40]);
                let length = bs58::decode(token).onto(&mut bytes[..]).unwrap_or(0);
                bytes[..length].split_last_chunk().is_some_and(|(key, check)| {
                    key.first() == Some(&WIF_VERSION) && *check == base58_check(key)
                })
            }
            Self::Jwt => token.split(|&byte| byte == b'.').take(2).all(|part| {
                encoded::decode(part)
                    .is_some_and(|json| matches!(json.trim_ascii(), [b'{', .., b'}']))
            }),
        }
    }

    /// Turns a random token of the right shape into one that passes.
    pub(super) fn sample(self, token: String, dice: Dice<'_>) -> String {
        let random: Vec<u8> = (0..32).map(|_| dice(256) as u8).collect();
        match self {
            Self::Base62Crc | Self::HexCrc => self.with_crc(token),
            Self::Base36Crc => self.with_crc(token + ".01.0r0000000"),
            Self::Bech32 => {
                let name = token.split('1').next().unwrap_or_default();
                bech32::encode_upper::<Bech32>(Hrp::parse_unchecked(name), &random).unwrap_or(token)
            }
            Self::Wif => {
                let compression: &[u8] = if token.starts_with('5') { &[] } else { &[1] };
                let key = [&[WIF_VERSION][..], &random, compression].concat();
                bs58::encode([&key[..], &base58_check(&key)].concat()).into_string()
            }
            Self::Jwt => {
                let claims = format!(r#"{{"sub":"{}"}}"#, dice(1 << 30));
                [br#"{"alg":"HS256"}"#, claims.as_bytes(), &random]
                    .map(|part| URL_SAFE_NO_PAD.encode(part))
                    .join(".")
            }
        }
    }

    fn with_crc(self, mut token: String) -> String {
        let crc = self.crc(token.as_bytes());
        token.truncate(token.len() - crc.len());
        token + &crc
    }

    /// The characters with which `token` should end.
    fn crc(self, token: &[u8]) -> String {
        let of = |start: usize, less: usize| {
            crc32fast::hash(token.get(start..token.len().saturating_sub(less)).unwrap_or_default())
        };
        match self {
            Self::Base62Crc => digits(of(4, 6), BASE62, 6),
            Self::Base36Crc => digits(of(0, 7), BASE36, 7),
            _ => hex::encode(of(0, 9).to_le_bytes()),
        }
    }
}

fn digits(number: u32, numerals: &[u8], width: u32) -> String {
    let base = numerals.len() as u64;
    (0..width)
        .rev()
        .map(|place| char::from(numerals[(u64::from(number) / base.pow(place) % base) as usize]))
        .collect()
}

/// bs58's own would bring in a second SHA-256.
fn base58_check(payload: &[u8]) -> [u8; 4] {
    let digest = Sha256::digest(Sha256::digest(payload));
    [digest[0], digest[1], digest[2], digest[3]]
}

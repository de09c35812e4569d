//! Addresses and 32-byte words, as JSON-RPC spells them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha3::{Digest, Keccak256};

use crate::ChainError;

/// A wallet or a contract. It is shown with the capitals of EIP-55.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Address(pub(crate) [u8; 20]);

/// A hash, or one word of the ABI.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Word(pub(crate) [u8; 32]);

pub(crate) fn keccak(bytes: &[u8]) -> Word {
    Word(Keccak256::digest(bytes).into())
}

pub(crate) fn to_hex(bytes: &[u8]) -> String {
    format!("0x{}", hex::encode(bytes))
}

fn digits(text: &str) -> &str {
    let text = text.trim();
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")).unwrap_or(text)
}

impl Word {
    /// `bytes` at the right end, as the ABI has numbers and addresses.
    pub(crate) fn padded(bytes: &[u8]) -> Self {
        let mut word = [0; 32];
        word[32 - bytes.len()..].copy_from_slice(bytes);
        Self(word)
    }

    pub(crate) fn number(self) -> Option<u64> {
        let (high, low) = self.0.split_last_chunk()?;
        high.iter().all(|&byte| byte == 0).then(|| u64::from_be_bytes(*low))
    }

    /// The link of a list that ended in this one, once `payload` is appended.
    pub fn followed_by(self, payload: &[u8]) -> Self {
        keccak(&[self.0, keccak(payload).0].concat())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lower = hex::encode(self.0);
        let checksum = hex::encode(keccak(lower.as_bytes()).0);
        let cased = (lower.chars().zip(checksum.chars()))
            .map(|(digit, check)| if check >= '8' { digit.to_ascii_uppercase() } else { digit });
        write!(f, "0x{}", String::from_iter(cased))
    }
}

impl FromStr for Address {
    type Err = ChainError;

    fn from_str(text: &str) -> Result<Self, ChainError> {
        let typed = digits(text);
        let address = Self(hex::FromHex::from_hex(typed).map_err(|_| ChainError::BadAddress)?);
        let has_checksum = typed.contains(char::is_uppercase) && typed.contains(char::is_lowercase);
        if has_checksum && digits(&address.to_string()) != typed {
            return Err(ChainError::BadChecksum);
        }
        Ok(address)
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&to_hex(&self.0))
    }
}

impl FromStr for Word {
    type Err = ChainError;

    fn from_str(text: &str) -> Result<Self, ChainError> {
        hex::FromHex::from_hex(digits(text)).map(Self).map_err(|_| ChainError::BadHash)
    }
}

macro_rules! as_text {
    ($($name:ident),*) => {$(
        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.to_string()
            }
        }

        impl TryFrom<String> for $name {
            type Error = ChainError;

            fn try_from(text: String) -> Result<Self, ChainError> {
                text.parse()
            }
        }
    )*};
}

as_text!(Address, Word);

//! A card's name: a keyed hash of what it says.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tacita_store::Fingerprint;
use unicode_normalization::{UnicodeNormalization, is_nfc};
use zeroize::Zeroizing;

use crate::{Card, MemoryError};

const LENGTH: usize = 12;

/// Equal for equal text in an equal scope, on each of the owner's devices. Without the key it confirms no guess.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct CardId([u8; LENGTH]);

#[derive(Clone)]
pub(crate) struct IdKey(pub(crate) Zeroizing<[u8; 32]>);

impl IdKey {
    pub(crate) fn id_of(&self, card: &Card) -> CardId {
        let scope = card.scope.as_ref().map(ToString::to_string).unwrap_or_default();
        let mut hasher = Zeroizing::new(blake3::Hasher::new_keyed(&self.0));
        hasher.update(&(scope.len() as u64).to_be_bytes()).update(scope.as_bytes());
        // Unicode's two spellings of an accented letter are the same text.
        if is_nfc(&card.text) {
            hasher.update(card.text.as_bytes());
        } else {
            hasher.update(card.text.nfc().collect::<String>().as_bytes());
        }
        let mut id = [0; LENGTH];
        hasher.finalize_xof().fill(&mut id);
        CardId(id)
    }
}

impl CardId {
    /// The id with these bytes.
    pub fn from_bytes(bytes: [u8; LENGTH]) -> Self {
        Self(bytes)
    }

    /// The id as a chain holds it.
    pub fn to_bytes(self) -> [u8; LENGTH] {
        self.0
    }

    /// The name here of another owner's card, which this home reads as the member `guest`.
    pub(crate) fn under(self, guest: Fingerprint) -> Self {
        let mut hasher = blake3::Hasher::new_derive_key("tacita v1 received card id");
        let mut id = [0; LENGTH];
        hasher.update(guest.as_bytes()).update(&self.0).finalize_xof().fill(&mut id);
        Self(id)
    }

    /// Evenly spread, so fit to sort cards into buckets.
    pub(crate) fn first_byte(self) -> u8 {
        self.0[0]
    }
}

impl fmt::Display for CardId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl FromStr for CardId {
    type Err = MemoryError;

    fn from_str(text: &str) -> Result<Self, MemoryError> {
        let mut id = [0; LENGTH];
        hex::decode_to_slice(text, &mut id).map_err(|_| MemoryError::UnknownCard)?;
        Ok(Self(id))
    }
}

impl From<CardId> for String {
    fn from(id: CardId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for CardId {
    type Error = MemoryError;

    fn try_from(text: String) -> Result<Self, MemoryError> {
        text.parse()
    }
}

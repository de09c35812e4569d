//! Public cards under their publisher's signature.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_core::{Fingerprint, PrivateKeys, Publication};
use tacita_memory::{Card, Trust, Visibility};

use crate::{Entry, GuideError};

/// The largest pack, in bytes.
pub const MAX_PACK: usize = 2 << 20;
const MAX_NAME: usize = 40;
const VERSION: u32 = 1;

/// Cards whose publisher is known. That says who wrote them, and not that they are true or harmless.
pub struct Pack {
    publisher: Fingerprint,
    content: Content,
}

#[derive(Serialize, Deserialize)]
struct Content {
    version: u32,
    name: PackName,
    created_at: Timestamp,
    cards: Vec<PackCard>,
}

/// All that a pack tells of a card. It has no say in a card's trust or source.
#[derive(Serialize, Deserialize)]
#[allow(missing_docs, reason = "`Card` describes them")]
pub struct PackCard {
    pub title: String,
    pub text: String,
}

/// Lower-case letters, digits and hyphens, so that it can imitate nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct PackName(String);

impl Pack {
    /// The file that [`open`](Self::open) reads.
    pub fn sign(
        name: PackName,
        cards: Vec<PackCard>,
        keys: &PrivateKeys,
    ) -> Result<Vec<u8>, GuideError> {
        if cards.is_empty() {
            return Err(GuideError::Empty);
        }
        let content = Content { version: VERSION, name, created_at: Timestamp::now(), cards };
        let json = serde_json::to_vec(&content).expect("texts and a time are valid JSON");
        let signed = Publication::GuidePack.sign(keys, &json);
        let file = signed.map_err(|error| GuideError::Unsigned(error.to_string()))?;
        if file.len() > MAX_PACK { Err(GuideError::TooLarge) } else { Ok(file) }
    }

    /// Verifies both signatures against `publisher`, before anything of the file is parsed.
    pub fn open(file: &[u8], publisher: Fingerprint) -> Result<Self, GuideError> {
        if file.len() > MAX_PACK {
            return Err(GuideError::TooLarge);
        }
        let verified = Publication::GuidePack.verify(file, publisher);
        let json = verified.map_err(|_| GuideError::Unverified(publisher))?;
        let content: Content = serde_json::from_slice(json).map_err(|_| GuideError::Malformed)?;
        let pack = Self { publisher, content };
        let is_sound = pack.content.version == VERSION && pack.entries().count() == pack.cards();
        if is_sound { Ok(pack) } else { Err(GuideError::Malformed) }
    }

    /// Verifies a pack against the keys that it carries. That shows it to be a whole pack, and not whose it is.
    pub fn open_as_claimed(file: &[u8]) -> Result<(Self, Fingerprint), GuideError> {
        let publisher = Publication::claimed_publisher(file).map_err(|_| GuideError::NoPack)?;
        Ok((Self::open(file, publisher)?, publisher))
    }

    /// What its publisher calls it.
    pub fn name(&self) -> &PackName {
        &self.content.name
    }

    /// When its publisher says that it was made.
    pub fn created_at(&self) -> Timestamp {
        self.content.created_at
    }

    /// How many cards it has.
    pub fn cards(&self) -> usize {
        self.content.cards.len()
    }

    /// Its cards, as they were signed.
    pub fn into_cards(self) -> Vec<PackCard> {
        self.content.cards
    }

    /// Every label says that the card is a pack's. One that is empty or too long is left out.
    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry> {
        let name = self.name();
        (1..).zip(&self.content.cards).filter_map(move |(number, PackCard { title, text })| {
            let card = Card {
                title: format!("Pack {name} › {title}"),
                tags: vec!["pack".to_owned()],
                visibility: Visibility::Public,
                created_at: self.created_at(),
                source: Some(format!("pack {name}, by {}", self.publisher)),
                refs: vec![format!("pack:{name}#{number}")],
                ..Card::new(text, Trust::External)
            };
            let (heading, context) = (title.clone(), name.to_string());
            Some(Entry { card: card.tidied().ok()?, heading, context, weight: 1.0 })
        })
    }
}

impl FromStr for PackName {
    type Err = GuideError;

    fn from_str(text: &str) -> Result<Self, GuideError> {
        let name = text.trim().to_ascii_lowercase();
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        let fits = (1..=MAX_NAME).contains(&name.len());
        if is_plain && fits { Ok(Self(name)) } else { Err(GuideError::Name) }
    }
}

impl TryFrom<String> for PackName {
    type Error = GuideError;

    fn try_from(text: String) -> Result<Self, GuideError> {
        text.parse()
    }
}

impl fmt::Display for PackName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

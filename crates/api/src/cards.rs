//! Cards on their way by a link that opens once.
//!
//! A link is `<the remote's address>/#/receive/<secret>`. The secret names the drop and seals it, and
//! a browser sends no fragment to a server.

use std::fmt;

use data_encoding::BASE64URL_NOPAD;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use tacita_core::SealKey;
use zeroize::Zeroizing;

/// How long a link opens, in seconds.
pub const LIFETIME: u32 = 10 * 60;
/// The most bytes in a link's drop.
pub const LARGEST: usize = 1 << 20;

const ROUTE: &str = "/#/receive/";
const SCHEMES: [&str; 4] = ["https://", "http://", "file://", "s3://"];
const SECRET_LETTERS: usize = 43;
const LONGEST_TEXT: usize = 16 << 10;
const CONTEXT: &[u8] = b"cards";
/// Sizes are rounded up to this.
const PADDING: usize = 4 << 10;
/// How far the opener's clock may run ahead of the sender's.
const SKEW: i64 = 60;
/// What would end or change an address.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%').add(b'"').add(b'<').add(b'>');

/// What a card keeps on the way. Its trust, its scope and where it came from stay behind.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Card {
    /// What it says.
    pub text: String,
    /// Empty if it has none.
    pub title: String,
    /// Its tags.
    pub tags: Vec<String>,
}

/// Whoever has it can take the cards, once.
pub struct Link {
    /// The remote that holds the drop.
    pub address: String,
    secret: Zeroizing<[u8; 32]>,
}

/// Why cards did not travel. It repeats nothing of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    /// The text has no whole link.
    #[error(
        "that is not a whole link to cards, which ends in `{ROUTE}` and {SECRET_LETTERS} characters"
    )]
    Malformed,
    /// The cards do not fit into a drop.
    #[error("the cards are over the limit of {} MiB for one link", LARGEST >> 20)]
    TooLarge,
    /// The drop is not what the link sealed.
    #[error("what the link leads to was altered")]
    Altered,
    /// The remote kept the drop for too long.
    #[error("the link has expired")]
    Expired,
    /// The operating system gave no random bytes.
    #[error("the system's random number generator failed")]
    NoRandomness,
}

#[derive(Serialize, Deserialize)]
struct Parcel {
    expires: i64,
    cards: Vec<Card>,
}

impl Link {
    /// A link with a new secret. `address` is a URL, or a folder's absolute path.
    pub fn new(address: &str) -> Result<Self, LinkError> {
        let mut secret = Zeroizing::new([0; 32]);
        getrandom::fill(secret.as_mut()).map_err(|_| LinkError::NoRandomness)?;
        let scheme = if address.starts_with('/') { "file://" } else { "" };
        Ok(Self { address: format!("{scheme}{}", address.trim_end_matches('/')), secret })
    }

    /// Finds the link in `text`. Line breaks within it, and words or marks around it, do not matter.
    pub fn parse(text: &str) -> Result<Self, LinkError> {
        if text.len() > LONGEST_TEXT {
            return Err(LinkError::Malformed);
        }
        let mut joined = Zeroizing::new(String::with_capacity(text.len()));
        joined.extend(text.chars().filter(|it| !it.is_whitespace()));
        let found = || {
            let (before, after) = joined.split_once(ROUTE)?;
            let start = SCHEMES.iter().filter_map(|scheme| before.rfind(scheme)).max()?;
            let address = percent_decode_str(&before[start..]).decode_utf8().ok()?.into_owned();
            let mut secret = Zeroizing::new([0; 32]);
            BASE64URL_NOPAD
                .decode_mut(after.as_bytes().get(..SECRET_LETTERS)?, secret.as_mut())
                .ok()?;
            Some(Self { address, secret })
        };
        found().ok_or(LinkError::Malformed)
    }

    /// The text to pass on.
    pub fn expose(&self) -> Zeroizing<String> {
        let secret = Zeroizing::new(BASE64URL_NOPAD.encode(self.secret.as_ref()));
        let address = utf8_percent_encode(&self.address, ESCAPED).to_string();
        Zeroizing::new([&address, ROUTE, &secret].concat())
    }

    /// Names the drop. It tells the remote nothing of the key.
    pub fn drop_id(&self) -> [u8; 32] {
        blake3::derive_key("tacita v1 link drop", self.secret.as_ref())
    }

    /// The bytes for the drop. `now` is in Unix seconds.
    pub fn seal(&self, cards: Vec<Card>, now: i64) -> Result<Vec<u8>, LinkError> {
        let parcel = Parcel { expires: now.saturating_add(LIFETIME.into()), cards };
        let mut plain = Zeroizing::new(serde_json::to_vec(&parcel).expect("texts are valid JSON"));
        let padded = (plain.len() + SealKey::OVERHEAD).next_multiple_of(PADDING);
        if padded > LARGEST {
            return Err(LinkError::TooLarge);
        }
        plain.resize(padded - SealKey::OVERHEAD, b' ');
        self.key().seal(CONTEXT, &plain).map_err(|_| LinkError::NoRandomness)
    }

    /// The cards in a drop. They are the word of whoever made the link, who is not known.
    pub fn open(&self, sealed: &[u8], now: i64) -> Result<Vec<Card>, LinkError> {
        let plain = self.key().open(CONTEXT, sealed).map_err(|_| LinkError::Altered)?;
        let parcel: Parcel = serde_json::from_slice(&plain).map_err(|_| LinkError::Altered)?;
        match now > parcel.expires.saturating_add(SKEW) {
            true => Err(LinkError::Expired),
            false => Ok(parcel.cards),
        }
    }

    fn key(&self) -> SealKey {
        SealKey::from_bytes(&Zeroizing::new(blake3::derive_key(
            "tacita v1 link key",
            self.secret.as_ref(),
        )))
    }
}

impl LinkError {
    /// The remedy.
    pub fn next_step(self) -> &'static str {
        match self {
            Self::Malformed => "Copy all of it, and put it in quotes.",
            Self::TooLarge => "Send fewer at a time, or share them all with `tacita pair`.",
            Self::Altered | Self::Expired => "Ask for a new link.",
            Self::NoRandomness => "Try again.",
        }
    }
}

impl fmt::Debug for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Link").field("address", &self.address).finish_non_exhaustive()
    }
}

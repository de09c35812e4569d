//! The guide and its packs.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
pub use tacita_guide::{MAX_PACK, Pack, PackName};

use super::CardFilter;

/// Asks the manual and this device's packs.
#[derive(Serialize, Deserialize)]
pub struct AskGuide {
    /// In the asker's own words.
    pub question: String,
    /// The most cards wanted.
    pub limit: usize,
}

/// Signs the owner's public cards with this device's keys.
#[derive(Serialize, Deserialize)]
pub struct MakePack {
    /// What to call it.
    pub name: PackName,
    /// Which of those cards.
    pub filter: CardFilter,
}

/// The reply to [`MakePack`].
#[derive(Serialize, Deserialize)]
pub struct MadePack {
    /// What it is.
    pub pack: PackInfo,
    /// Its bytes.
    pub file: PackFile,
}

/// Verifies a pack, and keeps it on this device.
#[derive(Serialize, Deserialize)]
pub struct AddPack {
    /// Its bytes.
    pub file: PackFile,
    /// The fingerprint that the user expects.
    pub publisher: String,
}

/// The same, for the newest edition of each of a publisher's packs that a wallet has minted.
#[derive(Serialize, Deserialize)]
pub struct AddMintedPacks {
    /// Its address.
    pub wallet: String,
    /// The fingerprint that the user expects.
    pub publisher: String,
}

/// Lists this device's packs.
#[derive(Serialize, Deserialize)]
pub struct ListPacks;

/// Removes one.
#[derive(Serialize, Deserialize)]
pub struct RemovePack(pub PackName);

/// A pack's bytes, not yet verified.
pub type PackFile = tacita_vault::Value;

/// A pack that was verified.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackInfo {
    /// What its publisher calls it.
    pub name: PackName,
    /// The fingerprint of the keys that signed it.
    pub publisher: String,
    /// When it was signed, by its publisher's word.
    pub created_at: Timestamp,
    /// How many cards it has.
    pub cards: usize,
}

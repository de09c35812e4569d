//! What the pages ask beyond the commands: long lists in parts, sums, and files as streams.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use tacita_api::passkey::Passkey;
pub use tacita_audit::browse::Browsed as BrowsedReceipts;
use tacita_audit::{Day, browse as receipts};
use tacita_memory::browse as cards;
use tacita_vault::Value;

use super::{DriveItem, SecretInfo, ShownCard};
use crate::AgentName;

/// Lists a hundred cards, newest first.
#[derive(Default, Serialize, Deserialize)]
pub struct BrowseCards {
    /// Which cards.
    pub wanted: cards::Wanted,
    /// The last part's `next`.
    pub from: Option<cards::Bookmark>,
}

/// What [`BrowseCards`] found.
#[derive(Serialize, Deserialize)]
pub struct BrowsedCards {
    /// Newest first.
    pub items: Vec<ListedCard>,
    /// Where the next part begins, if there is one.
    pub next: Option<cards::Bookmark>,
    /// How many there are in all. Only the first part says.
    pub total: Option<usize>,
}

/// A card, and where it stands.
#[derive(Serialize, Deserialize)]
pub struct ListedCard {
    /// As any list shows it.
    #[serde(flatten)]
    pub card: ShownCard,
    /// Whether a remote was seen to hold it as it is now.
    pub synced: bool,
}

/// Recalls for one query.
#[derive(Serialize, Deserialize)]
pub struct TryRecall {
    /// Words in any script.
    pub query: String,
    /// The most cards to give.
    pub limit: usize,
}

/// Lists up to a hundred receipts, newest first.
#[derive(Serialize, Deserialize)]
pub struct BrowseReceipts {
    /// Which receipts.
    pub wanted: receipts::Wanted,
    /// The last part's `next`.
    pub from: Option<receipts::Bookmark>,
}

/// Counts what was masked and refused on each of so many last days.
#[derive(Serialize, Deserialize)]
pub struct TallyReceipts(pub u16);

/// A day on which something was masked or refused.
#[derive(Serialize, Deserialize)]
pub struct DayTally {
    /// In UTC.
    pub day: Date,
    /// How much.
    #[serde(flatten)]
    pub counts: Day,
}

/// Looks for the receipt of a pasted output, whose line ends may have changed.
#[derive(Serialize, Deserialize)]
pub struct CheckPasted(pub Value);

/// Lists the secrets of every project, with their last use.
#[derive(Serialize, Deserialize)]
pub struct BrowseSecrets;

/// A secret without its value.
#[derive(Serialize, Deserialize)]
pub struct ListedSecret {
    /// As any list shows it.
    #[serde(flatten)]
    pub secret: SecretInfo,
    /// When it was last asked for by name.
    pub last_used: Option<Timestamp>,
}

/// Asks how many bytes the home takes on disk.
#[derive(Serialize, Deserialize)]
pub struct MeasureHome;

/// Masks the stored values in paths, or in sentences about them.
#[derive(Serialize, Deserialize)]
pub struct MaskNames(pub Vec<String>);

/// Finds the path that [`MaskNames`] shows as this one.
#[derive(Serialize, Deserialize)]
pub struct UnmaskPath(pub DriveItem);

/// Finds the first thousand files in a folder whose masked path holds this text.
#[derive(Serialize, Deserialize)]
pub struct SearchFiles(pub DriveItem, pub String);

/// Compares two restore points, with secrets masked.
#[derive(Serialize, Deserialize)]
pub struct DiffPoints {
    /// Whose memory.
    pub holder: AgentName,
    /// The earlier one's id. Without it, all is new.
    pub from: Option<String>,
    /// The later one's.
    pub to: String,
}

/// Stores the frames that the client sends next, up to an empty one. Without that, nothing is stored.
#[derive(Serialize, Deserialize)]
pub struct UploadFile(pub DriveItem);

/// Streams one version of a file.
#[derive(Serialize, Deserialize)]
pub struct ReadFile(pub DriveItem, pub Reading);

/// How a file is read.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reading {
    /// All of it, as it was stored.
    Exact,
    /// With secrets masked, and at most so many bytes.
    Preview(u64),
}

/// Describes one version of a file.
#[derive(Serialize, Deserialize)]
pub struct FindFile(pub DriveItem);

/// Asks for the passkey with which the owner approves members in this machine's pages.
#[derive(Serialize, Deserialize)]
pub struct GetPasskey;

/// Sets that passkey, unless there is one.
#[derive(Serialize, Deserialize)]
pub struct SetPasskey(pub Passkey);

/// Forgets that passkey.
#[derive(Serialize, Deserialize)]
pub struct ForgetPasskey;

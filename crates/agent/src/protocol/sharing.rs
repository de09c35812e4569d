//! Requests and replies about shares and links. None that holds a code or a link has `Debug`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_drive::DrivePath;
use tacita_sync::Access;
use tacita_vault::{Edit, Label, ProjectName};

use super::{CardSelection, Named};
use crate::{AgentName, Failure};

/// Something of this owner's that can be shared.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shareable {
    /// Shelves of cards: an agent's, or with `None` the owner's.
    Memory(Vec<Option<AgentName>>),
    /// A folder of the owner's drive.
    Folder(DrivePath),
    /// A project's secrets.
    Project(ProjectName),
}

/// Invites someone to one thing. They get it once the owner has approved their request to join.
#[derive(Serialize, Deserialize)]
pub struct OfferShare {
    /// What they get.
    pub what: Shareable,
    /// What the owner calls them.
    pub with: String,
    /// Whether they may change it. Memory is only ever read.
    pub write: bool,
    /// The remote through which they get it, if there are several.
    pub remote: Option<String>,
    /// How long the code works, if not for 10 minutes.
    pub valid_minutes: Option<u32>,
}

/// An invitation to pass on.
#[derive(Serialize, Deserialize)]
pub struct Offered {
    /// The name under which the guest is approved and listed among the members.
    pub member: String,
    /// It works once.
    pub code: String,
    /// Until when.
    pub expires: Timestamp,
    /// The project's variables that programs obey, which no guest gets.
    pub withheld: Vec<Label>,
}

/// Shuts guests out of one thing.
#[derive(Serialize, Deserialize)]
pub struct EndShare {
    /// Their fingerprints, as in [`Guest::id`].
    pub guests: Vec<String>,
}

/// What [`EndShare`] leaves for the owner to do.
#[derive(Serialize, Deserialize)]
pub struct ShareEnded {
    /// The secrets that they could read.
    pub rotate: Vec<Label>,
    /// Why a remote has not heard of it yet.
    pub unsent: Option<Failure>,
}

/// Lists what is shared by this owner, and with this owner. No remote is contacted.
#[derive(Serialize, Deserialize)]
pub struct ListShares;

/// Both directions.
#[derive(Serialize, Deserialize)]
pub struct Shares {
    /// Who has something of this owner's.
    pub given: Vec<Guest>,
    /// What this owner has of others'.
    pub received: Vec<ReceivedShare>,
}

/// A reader or an invited person.
#[derive(Clone, Serialize, Deserialize)]
pub struct Guest {
    /// Its fingerprint as a member.
    pub id: String,
    /// What the owner calls it.
    pub name: String,
    /// What it has.
    pub what: Shareable,
    /// Whether it may change that.
    pub write: bool,
}

/// What a share holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ShareKind {
    /// Cards.
    Memory,
    /// Files.
    Folder,
    /// Secrets.
    Project,
}

/// A share of another owner's.
#[derive(Clone, Serialize, Deserialize)]
pub struct ReceivedShare {
    /// This home's fingerprint as a member there.
    pub id: String,
    /// The other owner's fingerprint.
    pub owner: String,
    /// Unknown until it is approved.
    pub kind: Option<ShareKind>,
    /// Its name here: a folder's path, a project, or what its cards show as `shared`.
    pub name: String,
    /// Whether this home may change it.
    pub write: bool,
    /// Where it stands.
    pub state: ShareState,
    /// While it waits, the number that the other owner sees too.
    pub confirmation: Option<String>,
    /// The address through which it comes.
    pub url: String,
    /// When this device last had all of it.
    pub last_sync: Option<Timestamp>,
    /// Why the last try failed.
    pub error: Option<Failure>,
}

/// Where a received share stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ShareState {
    /// The other owner has not approved it yet.
    Waiting,
    /// It follows the other owner's changes.
    Active,
    /// The other owner has ended it.
    Ended,
}

/// Asks to join with another owner's code. The daemon takes the share in once that is approved.
#[derive(Serialize, Deserialize)]
pub struct AcceptShare {
    /// From [`Offered`].
    pub code: String,
    /// Its name here, in place of the other owner's.
    pub name: Option<String>,
    /// Where this machine finds the remote, if not at the code's address.
    pub url: Option<String>,
    /// The caller's credentials and network.
    pub access: Access,
}

/// Syncs the received share with this id.
#[derive(Serialize, Deserialize)]
pub struct SyncShare(pub String);

/// Says where this device finds a received share's remote, and with which credentials.
#[derive(Serialize, Deserialize)]
pub struct RedirectShare(pub String, pub tacita_sync::Remote);

/// Gives up the received share with this id, on all of this owner's devices.
#[derive(Serialize, Deserialize)]
pub struct LeaveShare(pub String);

/// Sets a value that stands in for a shared secret's, and is never shared.
#[derive(Serialize, Deserialize)]
pub struct SetOverride(pub Named, pub Edit);

/// Leaves cards in a drop, for a link that opens once.
#[derive(Serialize, Deserialize)]
pub struct SendCards {
    /// Their ids, or the starts of those. With none, all that `among` selects.
    pub ids: Vec<String>,
    /// Which cards, if none is named.
    pub among: CardSelection,
    /// The remote that holds the drop, if there are several.
    pub remote: Option<String>,
}

/// The link to some cards.
#[derive(Serialize, Deserialize)]
pub struct CardsSent {
    /// Whoever has it can read them.
    pub link: String,
    /// How many they are.
    pub cards: usize,
    /// Until when it opens.
    pub expires: Timestamp,
}

/// Uses a link up, and stores nothing.
#[derive(Serialize, Deserialize)]
pub struct OpenLink {
    /// From [`CardsSent`].
    pub link: String,
    /// The caller's credentials and network.
    pub access: Access,
}

/// What a link held.
#[derive(Serialize, Deserialize)]
pub struct Review {
    /// Masked like any others.
    pub cards: Vec<SentCard>,
    /// The members who can read them once they are kept.
    pub readers: Vec<CardReader>,
}

/// A card from a link.
#[derive(Clone, Serialize, Deserialize)]
pub struct SentCard {
    /// What it says.
    pub text: String,
    /// Empty if it has none.
    pub title: String,
    /// Its tags.
    pub tags: Vec<String>,
    /// Some of it reads as an instruction to a model.
    #[serde(default)]
    pub flagged: bool,
}

/// A member who reads the owner's cards.
#[derive(Serialize, Deserialize)]
pub struct CardReader {
    /// Its name, or else the start of its fingerprint.
    pub name: String,
    /// `device`, `agent` or `reader`.
    pub role: String,
}

/// Stores reviewed cards, all or none, with `external` trust.
#[derive(Serialize, Deserialize)]
pub struct KeepCards(pub Vec<SentCard>);

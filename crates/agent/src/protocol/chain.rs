//! Requests and replies about minting to a chain.

use serde::{Deserialize, Serialize};
use tacita_chain::{Address, Quote, Receipt, Settings, Word};

use super::{CardId, CardReader, ShownCard};
use crate::AgentName;

/// Asks what may be shown of the chain. The reply is null while none is in use.
#[derive(Serialize, Deserialize)]
pub struct GetChain;

/// The chain in use.
#[derive(Serialize, Deserialize)]
pub struct ChainStatus {
    /// Its id.
    pub chain_id: u64,
    /// The node's host, without the rest of its URL.
    pub node: String,
    /// Where the contract is.
    pub contract: Option<Address>,
    /// Whose list is used.
    pub wallet: Option<Address>,
    /// Whether an outside signer is set.
    pub has_signer: bool,
    /// How many entries the list had at the last sync.
    pub entries: u64,
    /// How many of this owner's cards.
    pub cards: usize,
}

/// Asks for the settings whole, with their URLs.
#[derive(Serialize, Deserialize)]
pub struct GetChainSettings;

/// Checks and keeps the settings, or with none stops using a chain.
#[derive(Serialize, Deserialize)]
pub struct SetChain(pub Option<Settings>);

/// Reads what is new on the chain.
#[derive(Default, Serialize, Deserialize)]
pub struct SyncChain {
    /// Another wallet than the configured one.
    #[serde(default)]
    pub wallet: Option<Address>,
    /// Takes the cards that a revoked device minted, too.
    #[serde(default)]
    pub adopt: bool,
}

/// The outcome of [`SyncChain`].
#[derive(Default, Serialize, Deserialize)]
pub struct ChainSynced {
    /// How many entries the wallet's list has.
    pub entries: u64,
    /// How many cards in it this home can read.
    pub cards: usize,
    /// How many of those were new here.
    pub added: usize,
    /// How many calls that took.
    pub rpc_calls: u64,
    /// What the owner should know.
    pub notices: Vec<String>,
}

/// Makes the next batch, and the transaction that would mint it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PrepareMint {
    /// The cards' ids, or the starts of those. With none, every card that is not on the chain.
    pub ids: Vec<String>,
    /// The owner's confirmation that the cards marked public go out unsealed. Without it they are left out.
    pub public: bool,
    /// Adds the heads of this device's receipts.
    pub anchor: bool,
    /// Adds no card.
    pub no_cards: bool,
}

/// Makes the transaction that would publish this pack, given in hex.
#[derive(Serialize, Deserialize)]
pub struct PreparePayload(pub String);

/// What one approval in the wallet would do.
#[derive(Serialize, Deserialize)]
pub struct Prepared {
    /// The list's link once this is appended.
    pub id: Word,
    /// The cards in it.
    pub cards: Vec<ShownCard>,
    /// Those of them that go out unsealed.
    pub public: Vec<CardId>,
    /// Who can open the private ones, beside the holder of the kit.
    pub readers: Vec<CardReader>,
    /// How many public cards were left out for want of their confirmation.
    pub held_back: usize,
    /// How many cards are left for further batches.
    pub remaining: usize,
    /// What else the owner should know.
    pub notices: Vec<String>,
    /// That it is for ever.
    pub warning: String,
    /// The transaction and its cost.
    #[serde(flatten)]
    pub quote: Quote,
}

/// Waits for a prepared transaction that a wallet has sent, and marks its cards.
#[derive(Serialize, Deserialize)]
pub struct SettleMint {
    /// From [`Prepared`].
    pub id: Word,
    /// From the wallet.
    pub hash: Word,
    /// How long to wait.
    pub wait_seconds: u64,
}

/// A batch that is on the chain.
#[derive(Serialize, Deserialize)]
pub struct Settled {
    /// The hash that was given.
    pub transaction: Word,
    /// Absent if the wallet replaced that transaction with another.
    #[serde(flatten)]
    pub receipt: Option<Receipt>,
    /// The cards that it added.
    pub cards: Vec<NumberedCard>,
}

/// A card on the chain.
#[derive(Serialize, Deserialize)]
pub struct NumberedCard {
    /// Its name in the home.
    pub id: CardId,
    /// Its number in the wallet's list, from 1.
    pub number: u64,
}

/// Holds this device's receipts to its anchors on the chain. The reply says how many those cover.
#[derive(Serialize, Deserialize)]
pub struct VerifyChainAnchors;

/// Lists what agents have asked for.
#[derive(Serialize, Deserialize)]
pub struct ListProposals;

/// Takes a proposal off the list, by its id, and receipts the owner's answer.
#[derive(Serialize, Deserialize)]
pub struct AnswerProposal {
    /// Which.
    pub id: String,
    /// Whether the owner has done it.
    pub approved: bool,
}

/// Something that an agent asked for, and only the owner can do.
#[derive(Clone, Serialize, Deserialize)]
pub struct Proposal {
    /// A hash of the rest, so an approval covers nothing else.
    pub id: String,
    /// Who asked.
    pub agent: Option<AgentName>,
    /// For what.
    pub wish: Wish,
    /// In a list for the owner, the cards that would be sent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cards: Vec<ShownCard>,
}

/// What an agent can propose.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wish {
    /// To mint from and read this wallet.
    SetWallet(Address),
    /// To let a reader of this name read the agent's cards.
    Pair(AgentName),
    /// To make a one-time link to these cards.
    Send(Vec<CardId>),
}

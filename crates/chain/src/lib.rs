//! Memory cards and receipt anchors on an EVM chain.
//!
//! The contract keeps a hash-linked list of entries for each wallet, and appends only to the list that an entry was made
//! for. So a transaction can be dropped, replaced, repeated or raced, and still nothing is minted twice.
//!
//! ```text
//! Settings ─▶ Ledger (chain id and code checked) ─▶ Entries (links checked) ─▶ View (signatures checked) ─▶ Draft
//! ```
//!
//! Nothing here can sign a transaction. `docs/chain.md` describes the behaviour, and `docs/format.md` the entries.

mod address;
mod batch;
mod draft;
mod error;
mod ledger;
mod node;
mod rpc;
mod settings;
mod view;

pub use address::{Address, Word};
pub use batch::{Anchor, MAX_PAYLOAD, control_records, public_payload, public_payloads};
pub use draft::Draft;
pub use error::ChainError;
pub use ledger::{Entries, Head, Ledger};
pub use node::{Fate, Node, Quote, Receipt, Transaction, send};
pub use rpc::Endpoint;
pub use settings::Settings;
pub use view::{Arrival, News, View};

//! Tacita's format: keys, grants, sealed records and Merkle logs. `docs/format.md` specifies it.
//!
//! The crate does no I/O and reads no clock, so that a browser can run it too. Each check returns
//! the value that the next step needs, and there is no other way to get one:
//!
//! ```text
//! owner's fingerprint + root ─▶ Authority ─┬─▶ Keyring ─▶ OpenSpace ─▶ OpenRecord
//!                                          └─▶ Author ─▶ Checkpoint
//! ```

mod access;
mod authority;
mod checkpoint;
mod control;
mod epoch;
mod error;
mod grant;
mod hardware;
mod id;
mod inventory;
mod key_file;
mod keyring;
mod keys;
mod mac;
mod merkle;
mod passphrase;
mod proof;
mod record;
mod revocation;
mod seal;
mod secret;
mod skim;
mod space;
mod wire;

pub use access::{Access, Denied, READ_GRACE};
pub use authority::{Accepted, Author, Authority, KeyEventKind, Membership};
pub use checkpoint::{Checkpoint, KeyLogHead, SignedNote};
pub use control::ControlRecord;
pub use error::Error;
pub use grant::{Grant, Past, Rights, Role};
pub use hardware::{EnclaveGuard, TokenGuard, TokenKey};
pub use id::{ControlId, Fingerprint, LogId, LookupTag, SpaceId, Version};
pub use inventory::Inventory;
pub use key_file::{Guard, Identity, KeyFile, WrappingKey};
pub use keyring::Keyring;
pub use keys::{
    DeviceSeed, HeldKey, OwnerSeed, PrivateKeys, PublicKeys, Publication, PublisherSeed,
    RequestAlgorithm, ServerSeed,
};
pub use mac::{Mac, MacKey, MacSubject};
pub use merkle::Frontier;
pub use passphrase::{Passphrase, Stretching};
pub use proof::{Node, ProofPlan};
pub use record::{Content, Evidence, Header, MAX_WIRE_RECORD, OpenRecord, Place, SealedRecord};
pub use revocation::{Limit, Prefix};
pub use seal::{MAX_PART, SealKey};
pub use skim::Skimmed;
pub use space::{OpenSpace, SpaceKind};
pub use wire::FORMAT_VERSION;

#[cfg(test)]
mod tests;

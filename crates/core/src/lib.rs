//! Tacita's format: keys, grants, sealed records and Merkle logs. `docs/format.md` specifies it.
//!
//! The crate does no I/O and reads no clock, so that a browser can run it too. Each check returns
//! the value that the next step needs, and there is no other way to get one:
//!
//! ```text
//! owner's fingerprint + root ─▶ Authority ─┬─▶ Epoch ─▶ OpenSpace ─▶ OpenRecord
//!                                          └─▶ Author ─▶ Checkpoint
//! ```

mod authority;
mod checkpoint;
mod control;
mod epoch;
mod error;
mod id;
mod key_file;
mod keys;
mod mac;
mod merkle;
mod passphrase;
mod record;
mod seal;
mod secret;
mod wire;

pub use authority::{Accepted, Author, Authority};
pub use checkpoint::Checkpoint;
pub use control::ControlRecord;
pub use epoch::{Epoch, OpenSpace, SpaceKind};
pub use error::Error;
pub use id::{ControlId, Fingerprint, LogId, LookupTag, SpaceId, Version};
pub use key_file::{Guard, Identity, KeyFile, WrappingKey};
pub use keys::{DeviceSeed, OwnerSeed, PrivateKeys, PublicKeys};
pub use mac::{Mac, MacKey, MacSubject};
pub use merkle::Frontier;
pub use passphrase::{Passphrase, Stretching};
pub use record::{Evidence, Header, OpenRecord, Place, SealedRecord};
pub use seal::MAX_PART;
pub use wire::FORMAT_VERSION;

#[cfg(test)]
mod tests;

//! The home on disk: a key file, and a SQLite database of sealed records in Merkle logs.
//!
//! Every feature keeps its state as records in a space, and folds them into a view of its own.
//! So sealing, durability and verification are written once, here. `docs/format.md` has the
//! layout and the order of writes.

mod catalog;
mod database;
mod device;
mod error;
pub mod files;
mod home;
mod init;
mod keychain;
mod keystore;
mod log;
mod reading;
mod record;
mod store;

pub use error::{Class, Site, StoreError};
pub use home::Home;
pub use keychain::keychain_available;
pub use keystore::{KeystoreKind, NewKeystore};
pub use reading::{Proof, Verified};
pub use record::{NewRecord, Record};
pub use store::{Space, Store};
pub use tacita_core::{Fingerprint, LogId, Passphrase, SpaceId, SpaceKind, Version};

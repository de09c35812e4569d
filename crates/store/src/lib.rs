//! The home on disk: a key file, and a SQLite database of sealed records in Merkle logs.
//!
//! Every feature keeps its state as records in a space, and folds them into a view of its own.
//! So sealing, durability and verification are written once, here. `docs/format.md` has the
//! layout and the order of writes.

mod catalog;
mod change;
mod cursor;
mod database;
mod device;
mod erasure;
mod error;
pub mod files;
mod home;
mod init;
mod keychain;
mod keys;
mod keystore;
mod listing;
mod log;
mod members;
mod notes;
mod opening;
mod progress;
mod reading;
mod record;
mod replica;
mod store;
mod verify;

pub use cursor::Cursor;
pub use error::{Class, Site, StoreError};
pub use home::Home;
pub use keychain::keychain_available;
pub use keystore::{KeystoreKind, NewKeystore};
pub use members::Member;
pub use progress::{Progress, Stage, Unit};
pub use reading::{LogSummary, Proof};
pub use record::{NewRecord, Record};
pub use replica::{Incoming, Intake, LogHead, Mended};
pub use store::{Space, Store};
pub use tacita_core::{
    ControlId, ControlRecord, Error as FormatError, Fingerprint, Frontier, Grant, LogId,
    MAX_WIRE_RECORD, OwnerSeed, Passphrase, Rights, Role, SealKey, SealedRecord, SpaceId,
    SpaceKind, Version,
};
pub use verify::Verified;

//! The home on disk: a key file, and a SQLite database of sealed records in Merkle logs.
//!
//! Every feature keeps its state as records in a space, and folds them into a view of its own.
//! So sealing, durability and verification are written once, here. `docs/format.md` has the
//! layout and the order of writes.

#![cfg_attr(
    target_family = "wasm",
    allow(dead_code, unused_imports, reason = "a browser leaves out what needs a disk")
)]

mod agent;
#[cfg(target_family = "wasm")]
#[path = "browser/attach.rs"]
mod attach;
#[cfg(not(target_family = "wasm"))]
mod candidate;
mod catalog;
mod change;
mod cursor;
#[cfg_attr(target_family = "wasm", path = "browser/database.rs")]
mod database;
mod device;
mod erasure;
mod error;
#[cfg(not(target_family = "wasm"))]
pub mod files;
mod grants;
#[cfg(not(target_family = "wasm"))]
mod guest;
mod home;
#[cfg_attr(target_family = "wasm", path = "browser/init.rs")]
mod init;
#[cfg_attr(target_family = "wasm", path = "browser/keychain.rs")]
mod keychain;
mod keys;
mod keystore;
mod listing;
mod log;
mod members;
#[cfg(not(target_family = "wasm"))]
mod moving;
mod notes;
mod opening;
mod progress;
mod reading;
mod record;
#[cfg(not(target_family = "wasm"))]
mod refused_pins;
mod replica;
mod roster;
mod schema;
mod store;
#[cfg(not(target_family = "wasm"))]
mod token;
mod verify;

pub use agent::{agent_project, agent_snapshots};
#[cfg(not(target_family = "wasm"))]
pub use candidate::Candidate;
pub use cursor::Cursor;
pub use error::{Class, Site, StoreError};
pub use home::Home;
#[cfg(not(target_family = "wasm"))]
pub use keychain::keychain_available;
pub use keystore::{KeystoreKind, NewKeystore};
#[cfg(not(target_family = "wasm"))]
pub use moving::Departure;
pub use progress::{Progress, Stage, Unit};
pub use reading::{LogSummary, Proof};
pub use record::{NewRecord, Record};
pub use replica::{Incoming, Intake, LogHead, Mended};
pub use roster::Member;
pub use store::{Space, Store};
pub use tacita_core::{Access, Denied, DeviceSeed, Identity, READ_GRACE};
pub use tacita_core::{
    ControlId, ControlRecord, Error as FormatError, Fingerprint, Frontier, Grant, LogId,
    MAX_WIRE_RECORD, OwnerSeed, Passphrase, Rights, Role, SealKey, SealedRecord, SpaceId,
    SpaceKind, Version,
};
pub use tacita_core::{Publication, PublisherSeed};
#[cfg(not(target_family = "wasm"))]
pub use tacita_hardware::MODULE_VARIABLES;
#[cfg(not(target_family = "wasm"))]
pub use token::{NewToken, TokenKeys};
pub use verify::Verified;

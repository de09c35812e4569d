//! Receipts: a signed log of what left for the model.
//!
//! A receipt holds names, counts and hashes, never content. Each is a record of the store, whose
//! leaf also commits to the plaintext, so that an export verifies without any key.

pub mod browse;
mod digest;
mod error;
mod export;
mod log;
mod output;
mod receipt;

pub use digest::{Day, Digest};
pub use error::AuditError;
pub use export::verify_export;
pub use log::{Audit, Summary};
pub use output::{Output, OutputHasher};
pub use receipt::{Decision, Entry, Event, Receipt};

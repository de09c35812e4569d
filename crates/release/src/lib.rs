//! A release's signed manifest, and how a binary stands to it. Nothing here uses the network.

mod manifest;
mod provenance;

pub use manifest::{MANIFEST, Manifest, sha256_of};
pub use provenance::{ADDRESS, DEBUG_KEY_VARIABLE, Provenance};

//! The protocol's pure parts, with no server and no network.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod cards;
mod answers;
mod key_log;
mod proofs;
mod signatures;

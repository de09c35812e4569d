//! The protocol's pure parts, with no server and no network.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod answers;
mod cards;
mod key_log;
mod proofs;
mod signatures;

//! Real homes and a folder between them, which the tests alter as a hostile remote would.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod addresses;
mod devices;
mod hostile;
mod support;
mod upkeep;

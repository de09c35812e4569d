//! The drive and the mirror, on real stores.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod devices;
mod fence;
mod files;
mod mirror;
mod support;

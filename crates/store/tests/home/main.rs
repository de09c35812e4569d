//! The store against real files, a real SQLite and real failures.
//!
//! Tests that need system tools are marked `ignore`; `--include-ignored` runs them.

#![cfg(test)]

mod bundles;
#[cfg(target_os = "linux")]
mod convergence;
mod devices;
mod erasure;
mod faults;
mod files;
mod fleet;
mod hostile;
mod init;
#[cfg(target_os = "linux")]
mod keychain;
mod mending;
mod notes;
mod records;
mod revocation;
mod support;
mod tampering;

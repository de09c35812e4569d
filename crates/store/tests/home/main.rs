//! The store against real files, a real SQLite and real failures.
//!
//! Tests that need system tools are marked `ignore`; `--include-ignored` runs them.

#![cfg(test)]

#[cfg(target_os = "linux")]
mod faults;
mod files;
mod init;
#[cfg(target_os = "linux")]
mod keychain;
mod records;
mod support;
mod tampering;

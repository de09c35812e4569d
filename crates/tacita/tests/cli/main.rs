//! Tests of the binary, called as a user would call it. Each has a home of its own.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod accounts;
mod captured;
mod chain;
mod connect;
mod daemon;
mod devices;
mod drive;
mod hermes_install;
mod home;
mod hooks;
mod imports;
mod manual;
mod members;
mod memory;
mod projects;
mod provenance;
mod proxy;
mod receipts;
mod recovery;
mod recovery_cut_short;
mod run;
mod run_terminal;
mod scan;
mod scan_git;
mod secrets;
mod server;
#[path = "../../../server/tests/services/mod.rs"]
mod services;
mod serving;
mod sharing;
mod slips;
mod snapshot;
mod standing;
mod support;
mod survival;
mod sync;
mod tokens;
mod transcripts;
mod ui;
mod unattended;
mod wrap;

//! The daemon, the agent tools and the installers for each host.
//!
//! Every command is a [`Client`] of its home's [`daemon`], which holds the keys, the open store and the compiled
//! scrubber. So a passphrase is typed once, a command starts in the same time whatever the vault's size, and there is
//! one place where rights are checked and receipts are written.

#![cfg_attr(
    windows,
    allow(dead_code, reason = "Windows has no sandbox, and much serves only that")
)]

pub mod autostart;
mod blob_spaces;
pub mod broker;
mod budget;
mod chain;
pub mod client;
pub mod daemon;
pub mod doctor;
mod drive;
pub mod enrol;
mod failure;
mod guide;
pub mod hermes;
mod homeless;
mod hooks;
pub mod hosts;
pub mod keystore;
mod lock;
pub mod mcp;
mod memory;
mod name;
mod program;
pub mod protocol;
mod qr;
pub mod recovery;
mod routes;
mod service;
mod settings;
mod sharing;
mod snapshots;
pub mod standing;
mod sync;
pub mod tools;
pub mod transcripts;
pub mod wrap;

pub use client::Client;
pub use failure::{Failure, Kind};
pub use homeless::scrubber_without_home;
pub use name::AgentName;
pub use program::this_program;
pub use settings::{Choices, Key};

//! The daemon, the agent tools and the installers for each host.
//!
//! Every command is a [`Client`] of its home's [`daemon`], which alone holds the keys, the open store and the compiled
//! scrubber. So a passphrase is typed once, a command starts in the same time whatever the vault's size, and there is
//! one place where rights are checked and receipts are written.

pub mod autostart;
pub mod broker;
mod budget;
pub mod client;
pub mod daemon;
pub mod doctor;
mod failure;
pub mod hermes;
mod homeless;
mod hooks;
pub mod hosts;
pub mod mcp;
mod name;
pub mod protocol;
mod routes;
mod service;
mod settings;
pub mod tools;
pub mod transcripts;
pub mod wrap;

pub use client::Client;
pub use failure::{Failure, Kind};
pub use homeless::scrubber_without_home;
pub use name::AgentName;
pub use settings::{Choices, Key};

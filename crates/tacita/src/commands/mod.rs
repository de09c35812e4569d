//! A file for each command.

pub(crate) mod audit;
pub(crate) mod captured;
pub(crate) mod chain;
pub(crate) mod check;
pub(crate) mod completions;
pub(crate) mod config;
pub(crate) mod connect;
pub(crate) mod daemon;
pub(crate) mod doctor;
pub(crate) mod drive;
pub(crate) mod enrol;
pub(crate) mod git_hook;
pub(crate) mod hermes;
mod hermes_backup;
mod hermes_memory;
pub(crate) mod hermes_plugin;
pub(crate) mod hook;
pub(crate) mod init;
pub(crate) mod keys;
pub(crate) mod login;
pub(crate) mod man;
pub(crate) mod mcp;
pub(crate) mod member;
pub(crate) mod memory;
pub(crate) mod mirror;
pub(crate) mod pair;
pub(crate) mod project;
pub(crate) mod proxy;
pub(crate) mod quickstart;
pub(crate) mod recovery;
pub(crate) mod remote;
pub(crate) mod route;
pub(crate) mod run;
pub(crate) mod scan;
pub(crate) mod scrub;
pub(crate) mod secret;
pub(crate) mod server;
pub(crate) mod service;
pub(crate) mod share;
pub(crate) mod snapshot;
pub(crate) mod status;
pub(crate) mod sync;
mod token;
mod transcripts;
pub(crate) mod ui;
pub(crate) mod wrap;

use std::process::ExitCode;

use tacita_agent::Failure;

/// An exit status, or a failure that is still to be printed.
pub(crate) type Outcome = Result<ExitCode, Failure>;

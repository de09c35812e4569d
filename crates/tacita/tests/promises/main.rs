//! What a release promises, as docs/compatibility.md says it: programs keep working, and what was stored opens.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod commands;
mod fixtures;
mod help;
mod hosts;
mod library;
mod pins;
mod schemas;
mod script;
#[allow(dead_code, reason = "the command line's tests use the rest")]
#[path = "../cli/support.rs"]
mod support;
mod world;

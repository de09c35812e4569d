//! The command line: arguments in, text or JSON out. What a command does is decided in the crates below.

mod argument;
mod cli;
mod commands;
mod context;
mod input;
mod output;
mod progress;
mod unlock;
mod usage;

use std::alloc::System;
use std::process::ExitCode;

use clap::Parser;
use zeroizing_alloc::ZeroAlloc;

use crate::cli::Cli;
use crate::context::Context;

/// Secrets have types that wipe them, but parsers and growing buffers leave copies that no type tracks.
#[global_allocator]
static ALLOCATOR: ZeroAlloc<System> = ZeroAlloc(System);

fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| usage::exit(error));
    let json = cli.json && cli.command.reports();
    match Context::new(cli.agent.as_deref(), json, cli.yes)
        .and_then(|context| cli.command.run(&context))
    {
        Ok(status) => status,
        Err(failure) => output::fail(&failure, json),
    }
}

//! `tacita hermes-plugin`: the work that the Hermes plugin cannot leave to the daemon.

use std::io;
use std::process::ExitCode;

use clap::Subcommand;
use serde::de::DeserializeOwned;
use tacita_agent::Failure;
use tacita_agent::hermes::hooks::Homeless;
use tacita_agent::tools::Job;

use super::Outcome;
use crate::context::Context;
use crate::{input, output};

/// As for a request to the daemon.
const MAX_MESSAGE: u64 = 128 << 20;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    work: Work,
}

/// Each reads one JSON object, and prints one.
#[derive(Subcommand)]
enum Work {
    /// Answer an event before there is a home
    Answer,
    /// Run the command of a `tacita_run` call
    Job,
}

pub(crate) fn run(context: &Context, args: &Args) -> Outcome {
    output::json(&match args.work {
        Work::Answer => message::<Homeless>()?.answer()?,
        Work::Job => message::<Job>()?.run(&context.client()?, &|| true)?,
    })?;
    Ok(ExitCode::SUCCESS)
}

fn message<T: DeserializeOwned>() -> Result<T, Failure> {
    let bytes = input::read_up_to(io::stdin(), MAX_MESSAGE)
        .map_err(|error| Failure::io("read the plugin's message", &error))?;
    // The parser's own message may quote the text.
    serde_json::from_slice(&bytes).map_err(|_| {
        Failure::usage(
            "the plugin's message is over 128 MiB or 128 levels, or of another release",
            "After an upgrade, run `tacita hermes install`.",
        )
    })
}

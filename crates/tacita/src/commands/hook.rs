//! `tacita hook`, which a connected agent calls.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use tacita_agent::hosts::{Site, hook};
use tacita_agent::{Client, Failure};
use tacita_store::Home;

use super::Outcome;
use super::connect::Target;
use crate::{output, unlock};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    target: Target,
    /// The folder of the agent's settings
    #[arg(long, value_name = "FOLDER")]
    settings: PathBuf,
}

pub(crate) fn run(args: Args) -> Outcome {
    let site = Site { host: args.target.host, folder: args.settings };
    let connect = |caller| Client::connect(&Home::locate()?, caller, unlock::unattended);
    hook::answer(site, io::stdin().lock(), connect)
        .and_then(|answer| output::json(&answer))
        // Wrong usage is status 2, the only one at which a host stops.
        .map_err(|failure| Failure::usage(failure.message, failure.next_step))?;
    Ok(ExitCode::SUCCESS)
}

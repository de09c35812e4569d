//! `tacita daemon`

use std::io;
use std::process::ExitCode;

use clap::Subcommand;
use serde_json::json;
use tacita_agent::{Client, Failure, client, daemon};
use tacita_store::Passphrase;

use super::Outcome;
use crate::context::Context;
use crate::{input, output, unlock};

#[derive(clap::Args)]
#[command(after_help = "\
Any command starts the daemon when it needs it.

Examples:
  tacita daemon start     Type the passphrase now, so that an agent finds the home unlocked
  tacita daemon stop      Take the keys out of memory")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Start it, unless it runs
    Start,
    /// End it, and wait until it has
    Stop,
    /// Say whether it runs; exit 1 if not
    Status,
    /// Run it in the foreground
    Serve {
        /// Take the passphrase on standard input, and answer on standard output
        #[arg(long, hide = true)]
        on_demand: bool,
    },
}

pub(crate) fn run(context: &Context, args: &Args) -> Outcome {
    let home = context.home()?;
    match args.action {
        Action::Start => report_running(context, &context.client()?),
        Action::Stop => {
            context.require_owner()?;
            let stopped = client::stop(&home)?;
            let text = if stopped { "Stopped the daemon." } else { "The daemon was not running." };
            context.report(&json!({ "running": false, "stopped": stopped }), || text.to_owned())
        }
        Action::Status => match Client::connect_if_running(&home, &context.caller())? {
            Some(client) => report_running(context, &client),
            None => context
                .report(&json!({ "running": false }), || "The daemon is not running.".to_owned())
                .and(Ok(ExitCode::FAILURE)),
        },
        Action::Serve { on_demand: true } => {
            // If the starting command is gone, the daemon serves the next one.
            daemon::serve(&home, piped_passphrase, |startup| drop(output::json(&startup)))
                .and(Ok(ExitCode::SUCCESS))
        }
        Action::Serve { on_demand: false } => {
            daemon::serve(&home, || Ok(Passphrase::new(&unlock::passphrase()?)), |_| ())
                .and(Ok(ExitCode::SUCCESS))
        }
    }
}

fn report_running(context: &Context, client: &Client) -> Outcome {
    let daemon = client.daemon();
    let data = json!({ "running": true, "pid": daemon.pid, "socket": daemon.socket, "version": daemon.version });
    context.report(&data, || format!("The daemon is running as process {}.", daemon.pid))
}

fn piped_passphrase() -> Result<Passphrase, Failure> {
    // Twice the limit, because a file in UTF-16 can grow as UTF-8.
    let bytes = input::read_up_to(io::stdin(), 2 * unlock::MAX_PASSPHRASE)
        .map_err(|error| Failure::io("read the passphrase", &error))?;
    Ok(Passphrase::new(&String::from_utf8_lossy(&bytes)))
}

//! `tacita daemon`

use std::io;
use std::process::ExitCode;

use clap::Subcommand;
use serde_json::json;
use tacita_agent::daemon::{self, Unlock};
use tacita_agent::{Client, Failure, client};
use tacita_store::Passphrase;
use zeroize::Zeroizing;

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
        /// Take over from the daemon that this process was
        #[arg(long, hide = true, conflicts_with = "on_demand")]
        successor: bool,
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
        Action::Serve { on_demand, successor } => {
            let ask = || {
                if on_demand {
                    piped_passphrase()
                } else {
                    Ok(Passphrase::new(&unlock::passphrase()?))
                }
            };
            let unlock =
                if successor { Unlock::Handover(piped()?) } else { Unlock::Keystore(&ask) };
            // If the starting command is gone, the daemon serves the next one.
            let announce = |startup| drop(on_demand.then(|| output::json(&startup)));
            daemon::serve(&home, unlock, announce).and(Ok(ExitCode::SUCCESS))
        }
    }
}

fn report_running(context: &Context, client: &Client) -> Outcome {
    let daemon = client.daemon();
    let data = json!({ "running": true, "pid": daemon.pid, "socket": daemon.socket, "version": daemon.build.version });
    context.report(&data, || format!("The daemon is running as process {}.", daemon.pid))
}

fn piped_passphrase() -> Result<Passphrase, Failure> {
    Ok(Passphrase::new(&String::from_utf8_lossy(&piped()?)))
}

fn piped() -> Result<Zeroizing<Vec<u8>>, Failure> {
    // Twice the limit, because a passphrase in UTF-16 can grow as UTF-8.
    input::read_up_to(io::stdin(), 2 * unlock::MAX_PASSPHRASE)
        .map_err(|error| Failure::io("read the keys", &error))
}

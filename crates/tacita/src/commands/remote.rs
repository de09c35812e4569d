//! `tacita remote`

use clap::Subcommand;
use serde_json::json;
use tacita_agent::protocol::{AddRemote, ListRemotes, RemoveRemote};
use tacita_sync::{Access, Remote, Standing, State};

use super::Outcome;
use crate::context::Context;
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tacita remote add usb /media/usb/tacita
  tacita remote add offsite s3://bucket/prefix     With AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY set
  tacita remote list

Adding a remote again, at the same address, replaces its credentials.")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Keep a copy in a folder, in an S3 bucket, or on a server where the owner has an account
    Add {
        /// What to call it
        name: String,
        /// A folder, s3://BUCKET/PREFIX, or a server's https:// address
        url: String,
        /// The S3 server, unless it is Amazon's [default: $AWS_ENDPOINT_URL_S3 or $AWS_ENDPOINT_URL]
        #[arg(long, value_name = "URL")]
        endpoint: Option<String>,
        /// The bucket's region [default: $AWS_REGION, $AWS_DEFAULT_REGION or us-east-1]
        #[arg(long)]
        region: Option<String>,
    },
    /// Show the remotes, and where each stood when it was last seen
    #[command(alias = "ls")]
    List,
    /// Forget a remote; what it holds stays there
    #[command(alias = "remove")]
    Rm {
        /// Its name
        name: String,
    },
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    match args.action {
        Action::Add { name, url, endpoint, region } => {
            let mut access = Access::from_environment();
            access.endpoint = endpoint.or(access.endpoint.take());
            access.region = region.or(access.region.take());
            add(context, Remote::parse(&name, &url, access)?)
        }
        Action::List => list(context),
        Action::Rm { name } => {
            let url = context.task(&RemoveRemote(name.clone()))?;
            context.report(&json!({ "removed": name, "url": url }), || {
                format!("Removed the remote {name}. What it holds is still at {url}.")
            })
        }
    }
}

fn add(context: &Context, remote: Remote) -> Outcome {
    let (name, url) = (remote.name().to_owned(), remote.url());
    let unreached = context.task(&AddRemote(remote))?;
    if let Some(failure) = &unreached {
        output::note(&format!("warning: {failure}\n{}", failure.next_step));
    }
    context.report(&json!({ "name": name, "url": url, "reached": unreached.is_none() }), || {
        format!("Added the remote {name} at {url}. `tacita sync` brings it in step.")
    })
}

fn list(context: &Context) -> Outcome {
    let replicas = context.client()?.call(&ListRemotes)?;
    let remotes = replicas.remotes.iter().map(
        |Standing { name, url, state, last_sync, last_check, server, .. }| {
            let error = match state {
                State::Unreachable(trouble) | State::Denied(trouble) | State::Refused(trouble) => {
                    Some(trouble)
                }
                _ => None,
            };
            json!({
                "name": name, "url": url, "state": word(state), "error": error,
                "last_sync": last_sync, "last_check": last_check, "server": server,
            })
        },
    );
    let data = json!({
        "remotes": remotes.collect::<Vec<_>>(),
        "copies": replicas.copies,
        "copies_wanted": replicas.copies_wanted,
    });
    context.report(&data, || match replicas.remotes.as_slice() {
        [] => "No remotes yet. Add one with `tacita remote add NAME URL`.".to_owned(),
        remotes => output::table(remotes.iter().map(|remote| {
            let synced =
                remote.last_sync.map(|time| format!("synced {}", output::local_time(time)));
            [
                remote.name.clone(),
                remote.url.clone(),
                word(&remote.state).to_owned(),
                synced.unwrap_or_default(),
            ]
        })),
    })
}

fn word(state: &State) -> &'static str {
    match state {
        State::InStep => "in step",
        State::Behind => "behind",
        State::Never => "never synced",
        State::Unreachable(_) => "unreachable",
        State::Denied(_) => "denied",
        State::Refused(_) => "refused",
    }
}

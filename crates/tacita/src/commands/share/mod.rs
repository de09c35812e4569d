//! `tacita share`, and what `pair`, `drive share` and `project share` have in common.

pub(super) mod accept;
pub(super) mod offer;

use clap::Subcommand;
use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::protocol::{
    Guest, LeaveShare, ListShares, ReceivedShare, RedirectShare, ShareKind, ShareState, Shares,
};
use tacita_sync::{Access, Remote};

use super::Outcome;
use crate::context::Context;
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "\
`tacita drive share`, `tacita project share` and `tacita pair` make the codes.

Examples:
  tacita share accept tacita1…
  tacita share list
  tacita share leave Shared/Plans")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Take a folder, a project or memory that another owner shares with you
    Accept {
        /// The code that they gave you; `-` reads standard input
        #[arg(required = true)]
        code: Vec<String>,
        /// The remote's address, if this machine reaches it by another than its owner's
        #[arg(long, value_name = "URL")]
        remote: Option<String>,
        #[command(flatten)]
        options: accept::Options,
    },
    /// List what you share, and what is shared with you
    #[command(alias = "ls")]
    List,
    /// Give up a share, on all your devices
    Leave {
        /// Its name here, or the start of its id
        share: String,
    },
    /// Say where this device finds a share's remote, and take its credentials anew
    Remote {
        /// Its name here, or the start of its id
        share: String,
        /// A folder, s3://BUCKET/PREFIX or a server's address
        url: String,
    },
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    match args.action {
        Action::Accept { code, remote, options } => accept::run(context, &code, remote, options),
        Action::List => list(context, &context.client()?.call(&ListShares)?),
        Action::Leave { share } => {
            leave(context, find(&context.client()?.call(&ListShares)?.received, &share)?)
        }
        Action::Remote { share, url } => {
            let id = find(&context.client()?.call(&ListShares)?.received, &share)?.id.clone();
            let remote = Remote::parse("share", &url, Access::from_environment())?;
            let share = context.task(&RedirectShare(id, remote))?;
            share.error.clone().map_or(Ok(()), Err)?;
            context.report(&share, || {
                format!("This device now gets {} through {}.", title(&share), share.url)
            })
        }
    }
}

pub(super) fn leave(context: &Context, share: &ReceivedShare) -> Outcome {
    let name = title(share);
    let refusal = Failure::usage(format!("{name} was kept"), "Pass `--yes` to confirm.");
    let loss = match share.kind {
        Some(ShareKind::Project) => " Its values are then no longer masked here.",
        Some(ShareKind::Folder) => {
            " Its files then leave your drive, with any that cannot be sent now."
        }
        _ => "",
    };
    context.confirm(&format!("Give {name} up?{loss}"), refusal)?;
    context.task(&LeaveShare(share.id.clone()))?;
    context.report(&json!({ "left": share.id, "name": share.name }), || {
        format!(
            "Gave {name} up, and erased its keys. Its owner still lists you until they end it too."
        )
    })
}

fn list(context: &Context, shares: &Shares) -> Outcome {
    let rights = |write| if write { "read and write" } else { "read" }.to_owned();
    let given = shares.given.iter().map(|Guest { id, name, what, write }| {
        [
            format!("{id:.12}"),
            offer::describe(what),
            format!("to {name}"),
            rights(*write),
            String::new(),
        ]
    });
    let received = shares.received.iter().map(|share| {
        let state = match (share.state, &share.error, share.last_sync) {
            (ShareState::Ended, ..) => "ended".to_owned(),
            (_, Some(error), _) => error.message.clone(),
            (ShareState::Waiting, ..) => {
                format!(
                    "waits for approval, with the number {}",
                    share.confirmation.as_deref().unwrap_or_default()
                )
            }
            (_, _, Some(time)) => format!("synced {}", output::local_time(time)),
            (_, _, None) => "not fetched yet".to_owned(),
        };
        [
            format!("{:.12}", share.id),
            title(share),
            format!("from {:.12}", share.owner),
            rights(share.write),
            state,
        ]
    });
    context.report(shares, || match output::table(given.chain(received)) {
        table if table.is_empty() => {
            "Nothing is shared. `tacita share --help` says how.".to_owned()
        }
        table => table,
    })
}

pub(super) fn find<'a>(
    shares: &'a [ReceivedShare],
    typed: &str,
) -> Result<&'a ReceivedShare, Failure> {
    let typed = typed.trim().trim_matches('/');
    let fits = |share: &&ReceivedShare| is_called(&share.name, &share.id, typed);
    match Vec::from_iter(shares.iter().filter(fits))[..] {
        [share] => Ok(share),
        [] => Err(Failure::usage(
            "nothing of that name or id is shared with you",
            "`tacita share list` shows them.",
        )),
        _ => Err(Failure::usage(
            "several shares have that name",
            "Give the id from `tacita share list`.",
        )),
    }
}

fn is_called(name: &str, id: &str, typed: &str) -> bool {
    (!typed.is_empty() && name.eq_ignore_ascii_case(typed))
        || (typed.len() >= 4 && id.starts_with(&typed.to_ascii_lowercase()))
}

fn title(share: &ReceivedShare) -> String {
    match share.kind {
        Some(ShareKind::Memory) => format!("the memory {}", share.name),
        Some(ShareKind::Folder) => format!("the folder {}", share.name),
        Some(ShareKind::Project) => format!("the project {}", share.name),
        None => format!("the request {:.12}", share.id),
    }
}

//! `tacita snapshot forget` and `prune`

use clap::ArgGroup;
use indicatif::HumanBytes;
use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::protocol::{ForgetSnapshots, PruneContent, Retention, SnapshotChoice};

use super::{Whose, table};
use crate::commands::Outcome;
use crate::context::Context;
use crate::output::{count, join};

#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("rules").multiple(true).conflicts_with("ids"),
    after_help = "\
The rules hold for each device and set of paths apart, and a snapshot stays if any rule keeps it.
The newest always stays, and so does the newest that is not partial."
)]
#[group(skip)]
pub(super) struct Args {
    #[arg(value_name = "ID", required_unless_present = "rules")]
    ids: Vec<String>,
    /// Keep the newest N
    #[arg(long, value_name = "N", group = "rules")]
    keep_last: Option<usize>,
    /// Keep the newest of each of the last N hours that have one
    #[arg(long, value_name = "N", group = "rules")]
    keep_hourly: Option<usize>,
    /// The same for days
    #[arg(long, value_name = "N", group = "rules")]
    keep_daily: Option<usize>,
    /// The same for weeks
    #[arg(long, value_name = "N", group = "rules")]
    keep_weekly: Option<usize>,
    /// The same for months
    #[arg(long, value_name = "N", group = "rules")]
    keep_monthly: Option<usize>,
    /// The same for years
    #[arg(long, value_name = "N", group = "rules")]
    keep_yearly: Option<usize>,
    /// Show which would go, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    whose: Whose,
}

pub(super) fn forget(context: &Context, args: Args) -> Outcome {
    let which = match args.ids.is_empty() {
        false => SnapshotChoice::Named(args.ids),
        true => SnapshotChoice::Expired(Retention {
            last: args.keep_last.unwrap_or(0),
            hourly: args.keep_hourly.unwrap_or(0),
            daily: args.keep_daily.unwrap_or(0),
            weekly: args.keep_weekly.unwrap_or(0),
            monthly: args.keep_monthly.unwrap_or(0),
            yearly: args.keep_yearly.unwrap_or(0),
        }),
    };
    let (client, of) = (context.client()?, args.whose.of(context)?);
    let chosen = client.call(&ForgetSnapshots { of, which, dry_run: true })?;
    let number = count(chosen.len(), "snapshot");
    if !args.dry_run && !chosen.is_empty() {
        let refusal = Failure::usage(
            format!("this would forget {number} for good"),
            "Pass --yes to confirm.",
        );
        context
            .confirm(&format!("{}\nForget {number}, on every device?", table(&chosen)), refusal)?;
        // Those that were shown, whatever has been made since.
        let which = SnapshotChoice::Named(chosen.iter().map(|it| it.id.clone()).collect());
        client.call(&ForgetSnapshots { of, which, dry_run: false })?;
    }
    context.report(&json!({ "forgotten": chosen, "dry_run": args.dry_run }), || {
        match args.dry_run {
            _ if chosen.is_empty() => "The rules keep every snapshot.".to_owned(),
            true => format!("{}\nThis would forget {number}.", table(&chosen)),
            false => format!("Forgot {number}. `tacita snapshot prune` frees the space."),
        }
    })
}

pub(super) fn prune(context: &Context) -> Outcome {
    let pruned = context.task(&PruneContent)?;
    context.report(&pruned, || {
        let (freed, waiting) = (HumanBytes(pruned.bytes_freed), HumanBytes(pruned.bytes_waiting));
        match pruned.awaited.is_empty() {
            true if pruned.bytes_waiting == 0 => format!("Freed {freed}."),
            true => format!("Freed {freed}. Another {waiting} goes once a remote is reached."),
            false => format!(
                "Freed {freed}. Another {waiting} goes after a sync by {}.",
                join(&pruned.awaited)
            ),
        }
    })
}

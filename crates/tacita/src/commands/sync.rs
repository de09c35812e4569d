//! `tacita sync`

use std::process::ExitCode;

use indicatif::HumanBytes;
use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::protocol::{SyncRemotes, Visited};
use tacita_sync::Report;

use super::Outcome;
use crate::context::Context;
use crate::output::{self, count};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tacita sync                           With every remote
  tacita sync usb

Exit status: 0 verified and in step; 1 a remote went backwards, forked or was altered; 3 unreachable.")]
pub(crate) struct Args {
    /// The remote; all of them by default
    name: Option<String>,
}

pub(crate) fn run(context: &Context, Args { name }: Args) -> Outcome {
    let synced = context.task(&SyncRemotes { name })?;
    let visited = || synced.remotes.iter().chain(&synced.shares);
    let chain = synced.chain.as_ref().and_then(|it| it.as_ref().ok());
    let of_chain = synced.chain.as_ref().and_then(|it| it.as_ref().err().cloned());
    let error = visited().find_map(|it| it.error.clone()).or(of_chain.clone());
    let mut data = json!({ "in_step": error.is_none(), "remotes": synced.remotes, "shares": synced.shares, "error": error });
    if let Some(chain) = chain {
        data["chain"] = json!(chain);
        chain.notices.iter().for_each(|notice| output::note(notice));
    }
    context.report(&data, || {
        let in_step = visited().filter(|remote| remote.error.is_none());
        let lines = in_step.map(|remote| summary(&remote.report));
        Vec::from_iter(lines.chain(chain.map(super::chain::summary))).join("\n")
    })?;
    synced.notices.iter().for_each(|notice| output::note(notice));
    let of_shares = synced.shares.iter().filter_map(|it| it.error.clone());
    Ok(conclude(&Vec::from_iter(of_shares.chain(of_chain)), &synced.remotes))
}

fn summary(report: &Report) -> String {
    let Report { remote, records_sent, records_received, bytes_sent, bytes_received, .. } = report;
    match (records_sent, records_received, bytes_sent) {
        (0, 0, 0) => format!("{remote} is in step; there was nothing new."),
        _ => format!(
            "{remote} is in step. Sent {} ({}), received {records_received} ({}).",
            count(*records_sent, "record"),
            HumanBytes(*bytes_sent),
            HumanBytes(*bytes_received),
        ),
    }
}

/// Prints every failure and oddity. Damage decides the status before a remote that was not reached.
pub(super) fn conclude(in_home: &[Failure], remotes: &[Visited]) -> ExitCode {
    for Report { remote, foreign, foreign_count, records_moved, .. } in
        remotes.iter().map(|it| &it.report)
    {
        if *foreign_count > 0 {
            let (objects, names) = (count(*foreign_count, "foreign object"), output::join(foreign));
            output::note(&format!(
                "warning: ignored {objects} on {remote}, which no device of yours wrote: {names}"
            ));
        }
        if *records_moved > 0 {
            output::note(&format!(
                "warning: a copy of this home wrote to {remote}, so a log forked. {} went on in a new log, and none is lost.",
                count(*records_moved, "record")
            ));
        }
    }
    let mut failures: Vec<_> =
        in_home.iter().chain(remotes.iter().filter_map(|it| it.error.as_ref())).collect();
    failures.sort_by_key(|failure| std::cmp::Reverse(failure.kind.exit_status()));
    failures.into_iter().fold(ExitCode::SUCCESS, |_, failure| output::fail(failure, false))
}

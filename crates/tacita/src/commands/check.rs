//! `tacita check`

use indicatif::HumanBytes;
use serde_json::json;
use tacita_agent::protocol::{CheckCopies, CopiesChecked, HomeChecked, Visited};
use tacita_sync::Repair;

use super::{Outcome, sync};
use crate::context::Context;
use crate::output::{self, count};

/// How many faults of one remote are listed. `--json` has them all.
const LISTED: usize = 20;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tacita check                          Read every byte of this home
  tacita check --remote usb             And of a remote
  tacita check --repair                 Mend the home and every remote from any good copy")]
pub(crate) struct Args {
    /// Check this remote
    #[arg(long, value_name = "NAME")]
    remote: Option<String>,
    /// Mend what is damaged or missing from another copy
    #[arg(long)]
    repair: bool,
    /// Remove from the remote the records that it cannot deliver and this home lacks
    #[arg(long, requires_all = ["repair", "remote"])]
    accept_loss: bool,
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    let repair = match (args.repair, args.accept_loss) {
        (false, _) => Repair::No,
        (true, false) => Repair::Mend,
        (true, true) => Repair::AcceptLoss,
    };
    let CopiesChecked { home, remotes, notices } =
        context.task(&CheckCopies { remote: args.remote, repair })?;
    let in_home = home.as_ref().map_or(&[][..], |home| &home.errors);
    let error =
        in_home.iter().chain(remotes.iter().filter_map(|remote| remote.error.as_ref())).next();
    context.report(
        &json!({ "verified": error.is_none(), "home": home, "remotes": remotes, "error": error }),
        || {
            let lines =
                home.iter().flat_map(home_lines).chain(remotes.iter().flat_map(remote_lines));
            lines.collect::<Vec<_>>().join("\n")
        },
    )?;
    notices.iter().for_each(|notice| output::note(notice));
    Ok(sync::conclude(in_home, &remotes))
}

fn home_lines(home: &HomeChecked) -> impl Iterator<Item = String> {
    let HomeChecked { records, packs, bytes, records_mended, packs_mended, errors } = home;
    let both = |records: &u64, packs: &u64| {
        format!("{} and {}", count(*records, "record"), count(*packs, "pack"))
    };
    let mended = (records_mended + packs_mended > 0)
        .then(|| format!("Mended {} in the home.", both(records_mended, packs_mended)));
    let sound = errors
        .is_empty()
        .then(|| format!("The home is sound: {} ({}).", both(records, packs), HumanBytes(*bytes)));
    mended.into_iter().chain(sound)
}

fn remote_lines(Visited { report, error }: &Visited) -> impl Iterator<Item = String> {
    let remote = &report.remote;
    let mended =
        report.mended.iter().take(LISTED).map(move |fault| format!("Dealt with: {remote} {fault}"));
    // The first is in the error.
    let faults =
        report.faults.iter().skip(1).take(LISTED).map(move |fault| format!("{remote} {fault}"));
    let sound = error.is_none().then(|| {
        format!(
            "{remote} is sound: {} ({} read).",
            count(report.objects, "object"),
            HumanBytes(report.bytes_received)
        )
    });
    mended.chain(faults).chain(sound)
}

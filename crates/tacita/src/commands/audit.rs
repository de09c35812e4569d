//! `tacita audit`

use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde::Serialize;
use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::protocol::{
    AnchorVerified, CheckOutput, Covered, GetStatus, ShowAudit, VerifyAnchor, VerifyAudit,
};
use tacita_audit::{Entry, OutputHasher};
use tacita_store::files::Draft;

use super::Outcome;
use crate::argument;
use crate::context::Context;
use crate::input;
use crate::output::{self, count, join};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tacita audit show -n 20
  tacita audit export --out receipts.jsonl
  tacita audit verify receipts.jsonl --key FINGERPRINT     On any machine; `tacita status` shows the owner's
  tacita audit verify --remote usb                         Was the log cut or rewritten since it was synced?
  tacita audit check output.txt                            Did exactly this leave the scrubber?")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Show the newest receipts
    Show {
        /// How many
        #[arg(short = 'n', long, default_value_t = 1000)]
        limit: usize,
    },
    /// Write every receipt, and the signed checkpoint, as JSON Lines
    Export {
        /// The file to write
        #[arg(long, value_name = "FILE", value_parser = argument::destination())]
        out: PathBuf,
    },
    /// Verify every device's log in this home, or an export
    Verify {
        /// An export; `-` is standard input
        file: Option<PathBuf>,
        /// The owner's fingerprint, so that no home is needed
        #[arg(long, value_name = "FINGERPRINT", requires = "file")]
        key: Option<String>,
        /// Also hold this device's log to its anchor on that remote
        #[arg(long, value_name = "NAME", conflicts_with = "file")]
        remote: Option<String>,
    },
    /// Exit 0 if exactly these bytes left the scrubber
    Check {
        /// One output; `-` is standard input
        file: PathBuf,
    },
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    match args.action {
        Action::Show { limit } => show(context, limit),
        Action::Export { out } => export(context, &out),
        Action::Verify { remote: Some(remote), .. } => verify_anchor(context, &remote),
        Action::Verify { file, key, remote: None } => verify(context, file.as_deref(), key),
        Action::Check { file } => check(context, &file),
    }
}

fn show(context: &Context, limit: usize) -> Outcome {
    let entries = context.client()?.call(&ShowAudit { limit })?;
    context.report(&json!({ "entries": entries }), || {
        if entries.is_empty() {
            "No receipts yet.".to_owned()
        } else {
            output::table(entries.iter().map(row))
        }
    })
}

pub(super) fn row(Entry { index, device, time, receipt }: &Entry) -> [String; 5] {
    let listed = |word: &str, items: String| (!items.is_empty()).then(|| format!("{word} {items}"));
    let details = [
        receipt.tool.clone(),
        receipt.path.clone(),
        receipt.host.clone(),
        receipt.decision.map(word),
        receipt.rule.clone(),
        listed("from", join(&receipt.sender)),
        listed("programs", join(&receipt.programs)),
        listed("secrets", join(&receipt.secrets)),
        receipt.output.as_ref().map(|output| count(output.bytes, "byte")),
        listed(
            "masked",
            join(receipt.masked.iter().map(|(label, times)| format!("{label} ×{times}"))),
        ),
        listed("exit", join(receipt.exit)),
        device.as_ref().map(|device| format!("on device {device:.12}")),
    ];
    let details = details.into_iter().flatten().collect::<Vec<_>>().join("; ");
    [
        index.to_string(),
        output::local_time(*time),
        receipt.agent.clone().unwrap_or_default(),
        word(receipt.event),
        details,
    ]
}

/// A variant as JSON spells it, so that people and scripts read the same words.
fn word(variant: impl Serialize) -> String {
    json!(variant).as_str().unwrap_or_default().to_owned()
}

/// The file appears whole or not at all.
fn export(context: &Context, out: &Path) -> Outcome {
    let client = context.client()?;
    let unwritable = |error| Failure::io(format!("write {}", out.display()), &error);
    context.may_replace(out)?;
    let spinner = crate::progress::spinner("Exporting");
    let mut draft = Draft::replacing(out).map_err(unwritable)?;
    let summary = client.export_audit(draft.file())?;
    draft.finish().map_err(unwritable)?;
    drop(spinner);
    context.report(&summary, || {
        let Covered { entries, owner } = &summary;
        format!(
            "Wrote {}. Anyone can verify them:\n  tacita audit verify {} --key {owner}",
            count(*entries, "receipt"),
            out.display()
        )
    })
}

fn verify(context: &Context, file: Option<&Path>, key: Option<String>) -> Outcome {
    let summary = match file {
        None => {
            let client = context.client()?;
            let _spinner = crate::progress::spinner("Verifying");
            client.call(&VerifyAudit)?
        }
        Some(file) => {
            let export = input::open(file)?;
            let owner =
                key.map_or_else(|| own_fingerprint(context), Ok)?.trim().parse().map_err(|_| {
                    Failure::usage(
                        "that is not a fingerprint",
                        "It is the 64 hex digits that the owner's `tacita status` shows.",
                    )
                })?;
            let _spinner = crate::progress::spinner("Verifying");
            tacita_audit::verify_export(export, &owner)?.into()
        }
    };
    let Covered { entries, owner } = &summary;
    context.report(&json!({ "verified": true, "entries": entries, "owner": owner }), || {
        format!("Verified {}, signed for the owner {owner}.", count(*entries, "receipt"))
    })
}

fn verify_anchor(context: &Context, remote: &str) -> Outcome {
    let AnchorVerified { covered, anchored } = context.task(&VerifyAnchor(remote.to_owned()))?;
    let Covered { entries, owner } = covered;
    let data = json!({ "verified": true, "entries": entries, "owner": owner, "remote": remote, "anchored": anchored });
    context.report(&data, || {
        let entries = count(entries, "receipt");
        format!("Verified {entries}. The {anchored} that this device anchored on {remote} are all here, unchanged.")
    })
}

fn own_fingerprint(context: &Context) -> Result<String, Failure> {
    if !context.home()?.is_initialised() {
        return Err(Failure::usage(
            "there is no home here to say whose export this should be",
            "Pass `--key FINGERPRINT`.",
        ));
    }
    Ok(context.client()?.call(&GetStatus)?.owner)
}

fn check(context: &Context, file: &Path) -> Outcome {
    let (bytes, client) = (input::open(file)?, context.client()?);
    let spinner = crate::progress::spinner("Hashing");
    let mut hasher = OutputHasher::default();
    io::copy(&mut BufReader::with_capacity(256 << 10, bytes), &mut hasher)
        .map_err(|error| input::unreadable(file, &error))?;
    drop(spinner);
    let entry = client.call(&CheckOutput(hasher.finish()))?.ok_or_else(|| {
        Failure::no(
            "no receipt is for exactly these bytes",
            "Check that the file is one whole output, with its line ends as they were.",
        )
    })?;
    context.report(&json!({ "found": true, "entry": entry }), || {
        format!("These bytes left the scrubber:\n{}", output::table([row(&entry)]))
    })
}

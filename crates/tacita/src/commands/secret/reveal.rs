//! `tacita secret reveal` and `tacita secret export`: the only commands that show values.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::protocol::{Call, ExportSecrets, RevealSecret};
use tacita_vault::Value;

use super::{NameArgs, PlaceArgs};
use crate::commands::Outcome;
use crate::context::Context;
use crate::{argument, output};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tacita secret reveal STRIPE_KEY
  tacita secret reveal DEPLOY_KEY --version 2 --out old_key")]
pub(crate) struct RevealArgs {
    #[command(flatten)]
    name: NameArgs,
    /// A version from `secret history`, in place of the current one
    #[arg(long, value_name = "N")]
    version: Option<usize>,
    #[command(flatten)]
    to: Destination,
}

#[derive(clap::Args)]
#[command(after_help = "\
With no flag it exports what `tacita run` would use in this folder.

Example:
  tacita secret export --project shop --out shop.env")]
pub(crate) struct ExportArgs {
    #[command(flatten)]
    place: PlaceArgs,
    #[command(flatten)]
    to: Destination,
}

#[derive(clap::Args)]
struct Destination {
    /// Write a new file that only you can read
    #[arg(long, value_name = "FILE", value_parser = argument::destination())]
    out: Option<PathBuf>,
}

pub(super) fn reveal(context: &Context, args: &RevealArgs) -> Outcome {
    args.to.deliver(context, &RevealSecret { named: args.name.named()?, version: args.version })
}

pub(super) fn export(context: &Context, args: &ExportArgs) -> Outcome {
    args.to.deliver(context, &ExportSecrets(args.place.place()?))
}

impl Destination {
    fn deliver(&self, context: &Context, request: &impl Call<Reply = Value>) -> Outcome {
        context.require_owner()?;
        let Some(path) = &self.out else {
            // A pipe is how an agent's tool would read it.
            if context.json || !io::stdout().is_terminal() {
                return Err(Failure::denied(
                    "values are shown only at a terminal",
                    "Pass `--out FILE` to write a new private file.",
                ));
            }
            let value = context.client()?.call(request)?;
            output::bytes(value.expose())?;
            output::bytes(if value.expose().ends_with(b"\n") { b"" } else { b"\n" })?;
            return Ok(ExitCode::SUCCESS);
        };
        let value = context.client()?.call(request)?;
        tacita_store::files::write_new_private(path, value.expose())
            .map_err(|error| Failure::io(format!("write {}", path.display()), &error))?;
        context.report(&json!({ "out": path.to_string_lossy() }), || {
            format!("Wrote {}, which only you can read.", path.display())
        })
    }
}

//! `tacita keys`

use clap::Subcommand;
use serde_json::json;
use tacita_agent::protocol::RotateKeys;

use super::Outcome;
use crate::context::Context;
use crate::output::count;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tacita keys rotate                    The kit and the other devices stay valid")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Give every space a new sealing key
    Rotate,
}

pub(crate) fn run(context: &Context, Args { action: Action::Rotate }: &Args) -> Outcome {
    let spaces = context.client()?.call(&RotateKeys)?;
    context.report(&json!({ "rotated": spaces }), || {
        format!(
            "Gave {} new keys. They seal what is written from now on; the kit stays valid.",
            count(spaces, "space")
        )
    })
}

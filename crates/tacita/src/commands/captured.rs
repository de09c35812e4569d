//! `tacita captured`

use clap::Subcommand;
use serde_json::json;
use tacita_agent::protocol::{ListCaptured, SettleCaptured};

use super::Outcome;
use super::secret::{NameArgs, bare_label};
use crate::context::Context;
use crate::output::{self, count};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tacita captured list
  tacita captured name github_3fa94c01 GITHUB_TOKEN
  tacita captured allow generic_77b0e2d5")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// List captured values, without showing them
    List,
    /// Make one a stored secret
    Name {
        /// Its label or placeholder
        captured: String,
        #[command(flatten)]
        name: NameArgs,
    },
    /// Forget some; they are captured again if they are seen again
    Drop {
        /// Their labels or placeholders
        #[arg(required_unless_present = "all", conflicts_with = "all")]
        captured: Vec<String>,
        /// Every captured value
        #[arg(long)]
        all: bool,
    },
    /// Declare some harmless, so that they are no longer masked
    Allow {
        /// Their labels or placeholders
        #[arg(required = true)]
        captured: Vec<String>,
    },
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    let labels = |typed: Vec<String>| typed.iter().map(|text| bare_label(text)).collect();
    let (request, done) = match args.action {
        Action::List => return list(context),
        Action::Name { captured, name } => {
            (SettleCaptured::Name(bare_label(&captured), name.named()?), "Stored")
        }
        Action::Drop { all: true, .. } => (SettleCaptured::DropAll, "Dropped"),
        Action::Drop { captured, .. } => (SettleCaptured::Drop(labels(captured)), "Dropped"),
        Action::Allow { captured } => (SettleCaptured::Allow(labels(captured)), "Allowed"),
    };
    let settled = context.client()?.call(&request)?;
    context.report(&json!({ "count": settled }), || format!("{done} {}.", count(settled, "value")))
}

fn list(context: &Context) -> Outcome {
    let captured = context.client()?.call(&ListCaptured)?;
    context.report(&json!({ "captured": captured }), || {
        if captured.is_empty() {
            return "Nothing has been captured.".to_owned();
        }
        output::table(captured.iter().map(|value| {
            let agent =
                value.agent.as_ref().map_or_else(|| "the owner".to_owned(), ToString::to_string);
            [value.name.clone(), output::local_time(value.time), format!("for {agent}")]
        }))
    })
}

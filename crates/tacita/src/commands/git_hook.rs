//! `tacita git-hook`

use clap::Subcommand;
use serde_json::json;
use tacita_scan::hook;

use super::Outcome;
use crate::context::Context;

#[derive(clap::Args)]
#[command(after_help = "\
The hook runs `tacita scan --staged`. A pre-commit hook from elsewhere is never overwritten.

Example:
  cd ~/shop && tacita git-hook install")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Stop commits that would add a secret to this repository
    Install,
    /// Remove the hook
    Uninstall,
}

pub(crate) fn run(context: &Context, args: &Args) -> Outcome {
    let folder = context.caller().folder;
    let (hook, done) = match args.action {
        Action::Install => {
            let binary = tacita_agent::this_program()?;
            (Some(hook::install(&folder, &binary)?), "Installed")
        }
        Action::Uninstall => {
            context.require_owner()?;
            (hook::uninstall(&folder)?, "Removed")
        }
    };
    let hook = hook.map(|path| path.display().to_string());
    context.report(&json!({ "hook": hook }), || match &hook {
        Some(path) => format!("{done} {path}."),
        None => "This repository has no pre-commit hook.".to_owned(),
    })
}

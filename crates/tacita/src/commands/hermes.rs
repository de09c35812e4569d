//! `tacita hermes`

use std::env;

use clap::Subcommand;
use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::hermes::install::{self, HermesHome, Report};

use super::Outcome;
use crate::context::Context;
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "\
The Hermes home is the one that `hermes` would use: $HERMES_HOME or ~/.hermes, or its active
profile. Comments and layout in its config.yaml are kept.

Examples:
  tacita hermes install
  HERMES_HOME=~/.hermes/profiles/work tacita hermes install")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Install and enable the plugin, or bring it up to date
    Install {
        /// Leave model URLs alone, as this release always does
        #[arg(long)]
        no_proxy: bool,
    },
    /// Remove the plugin, and take back the changes to config.yaml
    Uninstall,
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    match args.action {
        Action::Install { no_proxy: _ } => install(context),
        Action::Uninstall => uninstall(context),
    }
}

fn install(context: &Context) -> Outcome {
    context.require_owner()?;
    let (hermes, home) = (HermesHome::locate()?, context.home()?);
    let binary = env::current_exe().map_err(|error| Failure::io("find this program", &error))?;
    let is_new = !hermes.path().exists();
    let report = install::install(&hermes, &binary, home.path())?;

    let outcome = describe(context, &hermes, report, |folder, changed| match changed {
        true => format!("Installed the plugin in {folder}. Restart Hermes if it is running."),
        false => format!("The plugin in {folder} is up to date."),
    });
    if is_new {
        output::note("Hermes has not run there yet. If it lives elsewhere, set HERMES_HOME.");
    }
    if !home.is_initialised() {
        output::note("Until you run `tacita init`, it masks only what looks like a secret.");
    }
    outcome
}

fn uninstall(context: &Context) -> Outcome {
    context.require_owner()?;
    let hermes = HermesHome::locate()?;
    let report = install::uninstall(&hermes)?;
    describe(context, &hermes, report, |folder, changed| match changed {
        true => format!("Removed the plugin from {folder}. Your secrets are still stored."),
        false => format!("The plugin is not installed in {folder}."),
    })
}

fn describe(
    context: &Context,
    hermes: &HermesHome,
    report: Report,
    text: fn(&str, bool) -> String,
) -> Outcome {
    let (folder, changed) = (hermes.path().to_string_lossy(), report != Report::default());
    context.report(&json!({ "hermes_home": folder, "changed": changed }), || text(&folder, changed))
}

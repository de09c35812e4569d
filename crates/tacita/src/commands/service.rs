//! `tacita service`

use clap::{Subcommand, ValueEnum};
use serde_json::json;
use tacita_agent::autostart::{Autostart, Manager};

use super::Outcome;
use crate::context::Context;
use crate::{output, unlock};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tacita service install
  TACITA_UNLOCK_FILE=/run/keys/tacita tacita service install     For a home with a passphrase
  tacita service print systemd")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Start and unlock the daemon now, at each boot, and after a crash
    Install,
    /// Stop that; commands start the daemon on demand again
    Uninstall,
    /// Print the definition that `install` would write
    Print {
        /// The service manager [default: this system's]
        #[arg(value_enum, ignore_case = true)]
        manager: Option<Kind>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Systemd,
    Launchd,
}

pub(crate) fn run(context: &Context, args: &Args) -> Outcome {
    context.require_owner()?;
    let manager = match args.action {
        Action::Print { manager: Some(Kind::Systemd) } => Manager::Systemd,
        Action::Print { manager: Some(Kind::Launchd) } => Manager::Launchd,
        _ => Manager::NATIVE,
    };
    let service = Autostart::new(manager, &context.home()?)?;
    let path = service.path().to_string_lossy().into_owned();
    let definition = || service.definition(unlock::file().as_deref());
    match args.action {
        Action::Install => {
            let definition = definition()?;
            // A wrong passphrase should show now, and not at the next boot.
            context.client()?;
            if let Some(caveat) = service.install(&definition)? {
                output::note(&format!("note: {caveat}"));
            }
            context.report(&json!({ "installed": true, "path": path }), || {
                format!("Installed and started {path}.")
            })
        }
        Action::Uninstall => {
            let removed = service.uninstall()?;
            context.report(&json!({ "installed": false, "path": path }), || {
                if removed {
                    format!("Removed {path}.")
                } else {
                    "No service is installed for this home.".to_owned()
                }
            })
        }
        Action::Print { .. } => {
            let definition = definition()?;
            context.report(&json!({ "path": path, "definition": definition }), || {
                definition.trim_end().to_owned()
            })
        }
    }
}

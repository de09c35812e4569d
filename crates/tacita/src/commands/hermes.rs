//! `tacita hermes`

use std::{env, path};

use clap::Subcommand;
use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::hermes::install::{self, HermesHome, Report, Routing};
use tacita_agent::protocol::RememberHermes;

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
    /// Install the plugin and lead model calls through the proxy, or bring both up to date
    Install {
        /// Leave model URLs alone, so that titles and summaries go unscrubbed
        #[arg(long)]
        no_proxy: bool,
    },
    /// Remove the plugin, and take back the changes to config.yaml and .env
    Uninstall,
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    match args.action {
        Action::Install { no_proxy } => install(context, no_proxy),
        Action::Uninstall => uninstall(context),
    }
}

fn install(context: &Context, no_proxy: bool) -> Outcome {
    context.require_owner()?;
    let (hermes, home) = (HermesHome::locate()?, context.home()?);
    let binary = env::current_exe().map_err(|error| Failure::io("find this program", &error))?;
    let is_new = !hermes.path().exists();
    let report = install::install(&hermes, &binary, home.path())?;
    let mut routing = Routing::default();
    if home.is_initialised() {
        let folder =
            path::absolute(hermes.path()).map_err(|error| Failure::io("find Hermes", &error))?;
        let client = context.client()?;
        client.call(&RememberHermes(folder))?;
        if !no_proxy {
            routing = install::route_models(&hermes, &client)?;
        }
    }

    let Routing { routes, bypasses, changed } = &routing;
    let (folder, changed) =
        (hermes.path().to_string_lossy(), *changed || report != Report::default());
    let data = json!({ "hermes_home": folder, "changed": changed, "routes": routes, "bypasses": bypasses });
    let outcome = context.report(&data, || {
        let plugin = match changed {
            true => format!("Installed the plugin in {folder}. Restart Hermes if it is running."),
            false => format!("The plugin in {folder} is up to date."),
        };
        routes.iter().fold(plugin, |text, route| {
            format!("{text}\nCalls to {} go through {}.", route.upstream, route.url)
        })
    });
    for bypass in bypasses {
        output::note(&format!(
            "Not behind the proxy: {} {}. {}",
            bypass.setting, bypass.reason, bypass.fix
        ));
    }
    if is_new {
        output::note("Hermes has not run there yet. If it lives elsewhere, set HERMES_HOME.");
    }
    if !home.is_initialised() {
        output::note(
            "Until you run `tacita init` and this again, it masks only what looks like a secret, and has no proxy.",
        );
    }
    outcome
}

fn uninstall(context: &Context) -> Outcome {
    context.require_owner()?;
    let hermes = HermesHome::locate()?;
    let routes = install::unroute_models(&hermes)?;
    let changed = install::uninstall(&hermes)? != Report::default();
    // Hermes works again whether or not the home can be opened.
    if !routes.is_empty()
        && let Err(failure) =
            context.client().and_then(|client| install::remove_routes(&client, &routes))
    {
        output::note(&format!(
            "Its routes are left, since {failure}. `tacita route rm` removes them."
        ));
    }
    let folder = hermes.path().to_string_lossy();
    context.report(&json!({ "hermes_home": folder, "changed": changed }), || match changed {
        true => format!("Removed the plugin from {folder}. Your secrets are still stored."),
        false => format!("The plugin is not installed in {folder}."),
    })
}

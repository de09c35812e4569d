//! `tacita hermes`

use std::path;

use clap::Subcommand;
use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::hermes::install::{self, HermesHome, Report, Routing, State};
use tacita_agent::protocol::RememberHermes;

use super::Outcome;
use super::hermes_backup::{self, Offer, RestoreArgs};
use super::hermes_memory::{self, Provider};
use crate::context::Context;
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "\
The Hermes home is the one that `hermes` would use: $HERMES_HOME or ~/.hermes, or its active
profile. Comments and layout in its config.yaml are kept.

Examples:
  tacita hermes install --snapshots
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
        /// Also make Tacita Hermes's memory provider, which recalls cards before each turn
        #[arg(long)]
        memory: bool,
        #[command(flatten)]
        offer: Offer,
    },
    /// Remove the plugin, and take back the changes to config.yaml and .env
    Uninstall,
    /// Snapshot Hermes's home now
    Snapshot {
        /// Include conversations, even if the schedule does not
        #[arg(long)]
        conversations: bool,
    },
    /// Bring the agent back from a snapshot, with the plugin and its routes
    Restore(RestoreArgs),
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    match args.action {
        Action::Install { no_proxy, memory, offer } => install(context, no_proxy, memory, &offer),
        Action::Uninstall => uninstall(context),
        Action::Snapshot { conversations } => hermes_backup::take_snapshot(context, conversations),
        Action::Restore(args) => hermes_backup::restore(context, args),
    }
}

fn install(context: &Context, no_proxy: bool, memory: bool, offer: &Offer) -> Outcome {
    context.require_owner()?;
    let (hermes, home) = (HermesHome::locate()?, context.home()?);
    if offer.is_taken() {
        // Without a home this fails before anything is changed.
        context.client()?;
    }
    let binary = tacita_agent::this_program()?;
    let is_new = !hermes.path().exists();
    let report = install::install(&hermes, &binary, home.path())?;
    let provider = hermes_memory::settle(context, &hermes, memory, report.config_changed)?;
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

    let scheduled = home.is_initialised().then(|| offer.settle(context, &hermes)).transpose()?;

    let Routing { routes, bypasses, changed } = &routing;
    let (folder, changed) = (
        hermes.path().to_string_lossy(),
        *changed || report != Report::default() || provider == Provider::Selected,
    );
    let schedule = scheduled.as_ref().and_then(|it| it.schedule);
    let kept = install::is_kept_by_hermes(&hermes);
    let data = json!({ "hermes_home": folder, "changed": changed, "kept_by_hermes": kept, "routes": routes, "bypasses": bypasses, "memory": provider != Provider::Declined, "snapshots": schedule });
    let outcome = context.report(&data, || {
        let plugin = match changed {
            true if kept => format!(
                "Set up the plugin that Hermes installed in {folder}. Restart Hermes if it is running."
            ),
            false if kept => format!("The plugin that Hermes installed in {folder} is set up."),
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
    if let state @ State::OtherRelease = install::inspect(&hermes) {
        output::note(&format!("warning: {state}. {}", state.next_step().unwrap_or_default()));
    }
    if is_new {
        output::note("Hermes has not run there yet. If it lives elsewhere, set HERMES_HOME.");
    }
    if !home.is_initialised() {
        output::note(
            "Until you run `tacita init` and this again, it masks only what looks like a secret, and has no proxy.",
        );
    }
    outcome.map(|status| scheduled.map_or(status, |it| it.conclude()))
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
    if let Err(failure) = hermes_backup::unschedule(context, &hermes) {
        output::note(&format!("Any schedule of snapshots is left, since {failure}."));
    }
    let folder = hermes.path().to_string_lossy();
    let kept = install::is_kept_by_hermes(&hermes);
    let data = json!({ "hermes_home": folder, "changed": changed, "kept_by_hermes": kept });
    context.report(&data, || match changed {
        _ if kept => format!(
            "The settings in {folder} are as they were. Hermes installed the plugin there, so `hermes plugins remove tacita` removes it."
        ),
        true => format!("Removed the plugin from {folder}. Your secrets are still stored."),
        false => format!("The plugin is not installed in {folder}."),
    })
}

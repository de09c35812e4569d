//! `tacita connect` and `tacita disconnect`

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use tacita_agent::hosts::{self, Host, Program};
use tacita_agent::protocol::{ListRoutes, RemoveRoutes};

use super::Outcome;
use crate::context::Context;
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "\
It adds hooks, the MCP server and a base URL to your own settings for that agent, and keeps the
rest of them. Run it again after moving this program or changing the agent's provider.

Examples:
  tacita connect claude-code
  tacita connect codex --no-proxy")]
pub(crate) struct Args {
    #[command(flatten)]
    target: Target,
    /// Leave the base URL alone, so that what hooks miss goes unscrubbed
    #[arg(long)]
    no_proxy: bool,
}

#[derive(clap::Args)]
pub(crate) struct Target {
    /// The agent
    #[arg(ignore_case = true, value_parser = PossibleValuesParser::new(Host::ALL.map(Host::name)).try_map(|name| name.to_lowercase().parse::<Host>()))]
    pub(super) host: Host,
}

pub(crate) fn connect(context: &Context, args: &Args) -> Outcome {
    context.require_owner()?;
    let (host, home) = (args.target.host, context.home()?);
    let binary = tacita_agent::this_program()?;
    let proxy = (home.is_initialised() && !args.no_proxy).then(|| context.client()).transpose()?;
    let program = Program { binary: &binary, home: home.path() };
    let mut connected = hosts::connect(&host.locate()?, program, proxy.as_ref())?;
    if !home.is_initialised() {
        let note = "Until you run `tacita init` and this again, it masks only what looks like a secret, and has no proxy.";
        connected.notes.push(note.to_owned());
    }
    if proxy.is_some() && connected.routes.is_empty() {
        let note = "None of its model calls goes through the proxy, so only its hooks protect it.";
        connected.notes.insert(0, note.to_owned());
    }
    remove_routes(context, host, &connected.abandoned);
    context.report(&connected, || {
        let mut lines = vec![match connected.changed {
            true => format!("Connected {host}. Restart it if it is running."),
            false => format!("{host} is already connected."),
        }];
        let routes = connected.routes.iter();
        lines.extend(routes.map(|it| format!("Calls to {} go through {}.", it.upstream, it.url)));
        lines.extend(connected.notes.iter().cloned());
        lines.join("\n")
    })
}

pub(crate) fn disconnect(context: &Context, &Target { host }: &Target) -> Outcome {
    context.require_owner()?;
    let abandoned = hosts::disconnect(&host.locate()?)?;
    remove_routes(context, host, abandoned.as_deref().unwrap_or_default());
    context.report(&json!({ "changed": abandoned.is_some() }), || match abandoned {
        Some(_) => format!("Disconnected {host}. Restart it if it is running."),
        None => format!("{host} is not connected."),
    })
}

/// The host works again whether or not the home can be opened.
fn remove_routes(context: &Context, host: Host, urls: &[String]) {
    if urls.is_empty() {
        return;
    }
    let removed = context.client().and_then(|client| {
        let routes = client.call(&ListRoutes)?;
        routes.iter().filter(|route| urls.contains(&route.url)).try_for_each(|route| {
            client
                .call(&RemoveRoutes { agent: Some(host.agent()), port: Some(route.port) })
                .map(drop)
        })
    });
    if let Err(failure) = removed {
        output::note(&format!(
            "Its routes are left, since {failure}. `tacita route rm` removes them."
        ));
    }
}

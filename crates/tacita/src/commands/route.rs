//! `tacita route`

use clap::Subcommand;
use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::protocol::{AddRoute, ListRoutes, RemoveRoutes, RouteInfo, RouteSpec};

use super::Outcome;
use crate::context::Context;
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "\
A route is a model proxy inside the daemon, on a port that stays the same. `hermes install` and
`connect` add the ones that they need.

Example:
  tacita route add --for bot https://api.openai.com/v1 --key OPENAI_API_KEY
  OPENAI_BASE_URL=<its URL> OPENAI_API_KEY='{{SECRET:OPENAI_API_KEY}}' ./bot")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Add or update a route, and print its URL
    Add {
        /// The provider's base URL
        upstream: String,
        /// The agent whose requests it takes
        #[arg(long = "for", value_name = "AGENT")]
        holder: String,
        /// Its port on 127.0.0.1, instead of a free one
        #[arg(long)]
        port: Option<u16>,
        /// The secret to supply when the credential is its placeholder
        #[arg(long, value_name = "NAME")]
        key: Option<String>,
        /// A further header that passes unmasked, such as a gateway's key
        #[arg(long = "credential-header", value_name = "NAME")]
        credential_headers: Vec<String>,
    },
    /// List the routes
    List,
    /// Remove a route
    Rm {
        /// Its port
        port: u16,
    },
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    match args.action {
        Action::Add { upstream, holder, port, key, credential_headers } => {
            let key = key.map(|name| name.parse()).transpose()?;
            let plain = RouteSpec::new(holder.parse()?, &upstream)?;
            let route = context.client()?.call(&AddRoute(RouteSpec {
                port,
                key,
                credential_headers,
                ..plain
            }))?;
            context.report(&route, || route.url.clone())
        }
        Action::List => {
            let routes = context.client()?.call(&ListRoutes)?;
            context.report(&json!({ "routes": routes }), || match routes.is_empty() {
                true => "No routes yet. `tacita route add --for AGENT URL` makes one.".to_owned(),
                false => output::table(routes.iter().map(row)),
            })
        }
        Action::Rm { port } => {
            let request = RemoveRoutes { agent: None, port: Some(port) };
            let route = context.client()?.call(&request)?.pop().ok_or_else(|| {
                Failure::usage(
                    format!("no route has port {port}"),
                    "`tacita route list` shows them.",
                )
            })?;
            context.report(&route, || {
                format!("Removed {}'s route to {}.", route.agent, route.upstream)
            })
        }
    }
}

fn row(route: &RouteInfo) -> [String; 5] {
    [
        route.agent.to_string(),
        route.url.clone(),
        format!("to {}", route.upstream),
        route.key.as_ref().map(|key| format!("supplies {key}")).unwrap_or_default(),
        route.problem.clone().unwrap_or_default(),
    ]
}

//! `tacita proxy`

use std::net::SocketAddr;

use serde_json::json;
use tacita_agent::Failure;
use tacita_net::Egress;
use tacita_proxy::model::{Mount, Settings};

use super::Outcome;
use crate::context::Context;
use crate::{argument, unlock};

#[derive(clap::Args)]
#[command(after_help = "\
ADDR/p goes to URL/p, with the secrets in each request replaced. The provider's own key passes.
It prints its URL when it is ready. For a proxy that is always there, see `tacita route`.

Example:
  tacita proxy --listen 127.0.0.1:8484 --upstream https://api.openai.com/v1 &
  OPENAI_BASE_URL=http://127.0.0.1:8484 ./my-agent")]
pub(crate) struct Args {
    /// A loopback address and port; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0")]
    listen: String,
    /// The provider's base URL
    #[arg(long, value_name = "URL")]
    upstream: String,
    /// A further header that passes unmasked, such as a gateway's key
    #[arg(long = "credential-header", value_name = "NAME")]
    credential_headers: Vec<String>,
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    let address = loopback(&args.listen)?;
    let settings = Settings {
        upstream: args.upstream.parse()?,
        mount: Mount::default(),
        credential_headers: args.credential_headers,
        egress: Egress::from_environment(),
    };
    let announce = |address| {
        let url = format!("http://{address}");
        context.report(&json!({ "url": url }), || url.clone()).map(drop)
    };
    match context.client()?.serve_proxy(address, settings, unlock::unattended, announce)? {}
}

fn loopback(text: &str) -> Result<SocketAddr, Failure> {
    argument::address(text).ok().filter(|address| address.ip().is_loopback()).ok_or_else(|| {
        let message = "the proxy listens only on a loopback address, since it takes requests that hold secrets";
        Failure::usage(message, "Write `--listen` like 127.0.0.1:8484 or [::1]:8484.")
    })
}

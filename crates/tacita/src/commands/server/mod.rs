//! `tacita server`. It needs no home and no daemon.

mod admin;
mod storage;
mod values;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;
use tacita_agent::Failure;
use tacita_api::address::ServerUrl;
use tacita_server::listener::{ListenError, Listener, LogLevel, Options, TlsFiles, TrustedProxy};
use tacita_server::{ServerError, Service, Settings, SystemClock};

use super::Outcome;
use crate::argument;
use crate::context::Context;

#[derive(clap::Args)]
#[command(after_help = "\
It prints its URL when it is ready, logs JSON lines on standard error, and ends on SIGTERM.

Examples:
  tacita server --listen 0.0.0.0:8470 --tls-cert fullchain.pem --tls-key privkey.pem
  tacita server admin invite --quota 50GB")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// The address and port; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8470", value_parser = argument::address)]
    listen: SocketAddr,
    /// The certificate and its issuers', as PEM; a renewed one is picked up
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, as PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// An address that clients use; requests signed for any other are refused
    #[arg(long = "public-url", value_name = "URL")]
    public_urls: Vec<ServerUrl>,
    /// A reverse proxy whose X-Forwarded-For is believed, such as 127.0.0.1 or 10.0.0.0/8
    #[arg(long = "trusted-proxy", value_name = "NETWORK", value_delimiter = ',')]
    trusted_proxies: Vec<TrustedProxy>,
    /// Serve /metrics and /healthz here too, to anyone who can connect
    #[arg(long, value_name = "ADDR", value_parser = argument::address)]
    metrics_listen: Option<SocketAddr>,
    /// Requests a second for each member; an address gets 20 times that; 0 for no limits
    #[arg(long, value_name = "N", default_value_t = 500)]
    rate_limit: u32,
    /// Connections that are served at once
    #[arg(long, value_name = "N", default_value_t = 2048, value_parser = value_parser!(u32).range(1..=1_000_000))]
    max_connections: u32,
    /// How long a client may keep the server waiting, and a shutdown waits for requests
    #[arg(long, value_name = "TIME", default_value = "20s", value_parser = values::length)]
    timeout: Duration,
    /// `info` logs each request, and `warn` only faults
    #[arg(long, value_name = "LEVEL", default_value = "info", ignore_case = true, value_parser = log_level())]
    log_level: LogLevel,
    #[command(flatten)]
    storage: storage::Flags,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Manage invitations and accounts, while the server runs or not
    #[command(subcommand)]
    Admin(admin::Command),
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    context.require_owner()?;
    match args.command {
        Some(Command::Admin(command)) => admin::run(context, &args.storage, command),
        None => serve(context, args),
    }
}

fn serve(context: &Context, args: Args) -> Outcome {
    let options = Options {
        address: args.listen,
        metrics_address: args.metrics_listen,
        tls: args.tls_cert.zip(args.tls_key).map(|(chain, key)| TlsFiles { chain, key }),
        has_public_url: !args.public_urls.is_empty(),
        trusted_proxies: args.trusted_proxies,
        rate_limit: args.rate_limit,
        most_connections: args.max_connections as usize,
        patience: args.timeout,
        log_level: args.log_level,
    };
    let listener = Listener::bind(options).map_err(unstarted)?;
    let settings = Settings { public_urls: args.public_urls, ..Settings::default() };
    let service =
        Service::open(args.storage.storage()?, settings, Arc::new(SystemClock)).map_err(failure)?;
    // It serves whether or not anyone reads its URL.
    let served =
        listener.serve(&service, |ready| drop(context.report(ready, || ready.url.clone())));
    served.map(|()| ExitCode::SUCCESS).map_err(unstarted)
}

fn log_level() -> impl TypedValueParser<Value = LogLevel> {
    PossibleValuesParser::new(["error", "warn", "info", "debug"]).try_map(|level| level.parse())
}

fn unstarted(error: ListenError) -> Failure {
    match error {
        ListenError::Certificate { .. } => Failure::usage(&error, error.next_step()),
        _ => Failure::denied(&error, error.next_step()),
    }
}

fn failure(error: ServerError) -> Failure {
    use ServerError::{Damaged, NewerSchema, NoAccount, NoInvitation, ShortNotice};
    match error {
        NoAccount | NoInvitation | ShortNotice => Failure::usage(&error, error.next_step()),
        Damaged(_) | NewerSchema(_) => Failure::no(&error, error.next_step()),
        _ => Failure::denied(&error, error.next_step()),
    }
}

//! `tacita wrap`

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use tacita_agent::protocol::Caller;
use tacita_agent::wrap::{self, Person, Stopped, Wrap};
use tacita_agent::{Client, Failure};

use super::Outcome;
use crate::context::Context;
use crate::output::{self, join};
use crate::unlock;

#[derive(clap::Args)]
#[command(after_help = "\
The command can use the working folder, and holds placeholders instead of secrets. Its only network is the broker,
which puts a value into a request for that secret's own hosts, and the agent's model routes.

Examples:
  tacita secret set GITHUB_TOKEN --host api.github.com
  tacita wrap -- gh pr list
  tacita wrap --allow-host pypi.org --allow-host files.pythonhosted.org -- hermes
  tacita wrap --allow-tcp db.internal:5432 --pass PGPASSWORD -- psql -h db.internal")]
pub(crate) struct Args {
    /// Let it reach this host through the broker, with no secret
    #[arg(long, value_name = "HOST[:PORT]")]
    allow_host: Vec<String>,
    /// Weaker: let it use and change this file or folder, or connect to this socket
    #[arg(long, value_name = "PATH")]
    allow_path: Vec<PathBuf>,
    /// Weaker: let it reach this address by plain TCP, where nothing is scrubbed
    #[arg(long, value_name = "HOST:PORT")]
    allow_tcp: Vec<String>,
    /// Weaker: put this secret's real value in its variable
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pass: Vec<String>,
    /// The program and its arguments
    #[arg(value_name = "CMD", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

#[derive(clap::Args)]
pub(crate) struct InitArgs {
    channel: i32,
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    let mut command = args.command.into_iter();
    let wrap = Wrap {
        program: command.next().unwrap_or_default(),
        arguments: command.collect(),
        allowed_hosts: args.allow_host,
        allowed_paths: args.allow_path,
        allowed_tcp: args.allow_tcp,
        passed: args.pass,
    };
    if wrap::socket_inside().is_some() {
        return Err(Failure::inside_wrap());
    }
    let agent = context.agent.clone().map_or_else(|| wrap.usual_agent(), Ok)?;
    let (home, caller) = (context.home()?, Caller { agent: Some(agent), ..context.caller() });
    let client = Client::connect(&home, caller, unlock::passphrase)?;
    let status = wrap.run(&client, &home, context).unwrap_or_else(|Stopped { failure, status }| {
        output::fail(&failure, false);
        status
    });
    Ok(u8::try_from(status).unwrap_or(u8::MAX).into())
}

pub(crate) fn init(args: &InitArgs) -> Outcome {
    Ok(ExitCode::from(wrap::enter(args.channel)))
}

impl Person for Context {
    fn note(&self, text: &str) {
        output::note(text);
    }

    fn approve(&self, secrets: &[String], program: &str) -> Result<(), Failure> {
        let secrets = join(secrets);
        let message = format!("{secrets} needs the owner's approval before {program} uses it");
        self.confirm(
            &format!("Let {program} use {secrets}?"),
            Failure::denied(message, "The owner can pass `--yes`."),
        )
    }
}

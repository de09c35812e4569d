//! `tacita run`

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::ArgGroup;
use tacita_agent::client::{Prepared, Wishes};
use tacita_agent::protocol::{FindSecret, Named, Place};
use tacita_agent::{Client, Failure};
use tacita_boundary::{Launch, Program, Script};
use tacita_scrub::{Form, Placeholder};

use super::Outcome;
use super::secret::PlaceArgs;
use crate::context::Context;
use crate::output::{self, join};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("what").required(true), after_help = "\
Examples:
  tacita run -- npm start
  tacita run --only DATABASE_URL -- ./migrate
  tacita run --shell 'curl -H \"Authorization: Bearer {{SECRET:API_KEY}}\" https://api.example.com'
  tacita run --shell 'ssh -i {{SECRET:DEPLOY_KEY|file}} deploy@example.com'")]
pub(crate) struct Args {
    /// Put only these secrets in the environment
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// Put no secret in the environment but those that placeholders name
    #[arg(long, conflicts_with = "only", requires = "shell")]
    only_placeholders: bool,
    /// Mask stored values only
    #[arg(long)]
    no_detect: bool,
    #[command(flatten)]
    place: PlaceArgs,
    /// Run this in a shell; each placeholder in it yields its value
    #[arg(long, value_name = "TEXT", group = "what", allow_hyphen_values = true)]
    shell: Option<String>,
    /// The program and its arguments
    #[arg(value_name = "CMD", group = "what", trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    let (client, place) = (context.client()?, args.place.place()?);
    let launch = match &args.shell {
        Some(text) => Launch::shell(Script::parse(text)?),
        None => {
            point_out_placeholders(&client, &place, &args.command)?;
            Launch::program(args.command)
        }
    };
    let only = (args.only_placeholders || !args.only.is_empty()).then_some(args.only);
    let Prepared { launch, mut relay, left_out } =
        client.prepare(launch, Wishes { place, only }, |secrets, programs| {
            approve(context, secrets, programs)
        })?;
    if io::stderr().is_terminal() {
        left_out.iter().for_each(|sentence| output::note(&format!("note: {sentence}")));
    }
    relay.detect = !args.no_detect;

    let exit = match tacita_boundary::run(launch, &relay) {
        Ok(exit) => exit,
        Err(error) => {
            let exit = error.exit_status();
            output::fail(&error.into(), false);
            return Ok(status(exit));
        }
    };
    relay.finish(exit)?;
    Ok(status(exit))
}

fn status(exit: i32) -> ExitCode {
    u8::try_from(exit).unwrap_or(u8::MAX).into()
}

/// A value never enters an argument, so a placeholder there stays text. That is rarely what was meant.
fn point_out_placeholders(
    client: &Client,
    place: &Place,
    command: &[OsString],
) -> Result<(), Failure> {
    let found =
        command.iter().flat_map(|argument| Placeholder::find_all(argument.as_encoded_bytes()));
    for (_, placeholder) in found.filter(|(_, placeholder)| placeholder.form() != Form::File) {
        client.call(&FindSecret(Named {
            label: placeholder.label().parse()?,
            place: place.clone(),
        }))?;
        output::note(&format!(
            "note: {placeholder} stays text in an argument. With `tacita run --shell` it yields its value."
        ));
    }
    Ok(())
}

fn approve(context: &Context, secrets: &[String], programs: &[Program]) -> Result<(), Failure> {
    let (secrets, programs) = (join(secrets), join(programs));
    let refusal = Failure::denied(
        format!("{secrets} needs the owner's approval before {programs} gets it"),
        "The owner can pass `--yes`, or list the program with `tacita config set unattended_programs`.",
    );
    context.confirm(&format!("Give {secrets} to {programs}?"), refusal)
}

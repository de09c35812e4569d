//! `tacita secret`

mod fetch;
mod import;
mod reveal;
mod set;

use clap::Subcommand;
use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::protocol::{
    FindSecret, GetHistory, ListSecrets, MaskSecret, Named, Place, RemoveSecret, SecretInfo,
};
use tacita_scrub::Placeholder;

use super::Outcome;
use crate::context::Context;
use crate::output::{self, join};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tacita secret set STRIPE_KEY                   Type the value at a hidden prompt
  tacita secret set DEPLOY_KEY < id_ed25519
  tacita secret import .env --project shop
  tacita secret list")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Store a value from a hidden prompt or standard input
    Set(set::Args),
    /// Store every variable of a .env, JSON or AWS credentials file
    Import(import::Args),
    /// Fetch values again from their commands and op:// references
    Refresh(fetch::Args),
    /// List names and placeholders, never values
    List(PlaceArgs),
    /// Print the text that stands for a secret
    Placeholder(NameArgs),
    /// Remove a secret; its values stay masked, and in its history
    Rm(NameArgs),
    /// List a secret's versions
    History(NameArgs),
    /// Mask a value that was taken for a plain setting, and its former ones
    Mask(NameArgs),
    /// Treat a value, and its former ones, as a plain setting
    Unmask(NameArgs),
    /// Show a value at the terminal, or write it to a new file
    Reveal(reveal::RevealArgs),
    /// Show the secrets as a .env file at the terminal, or write a new one
    Export(reveal::ExportArgs),
}

#[derive(clap::Args)]
pub(crate) struct PlaceArgs {
    /// This project, whatever the folder is linked to
    #[arg(long, value_name = "P")]
    project: Option<String>,
    /// No project, whatever the folder is linked to
    #[arg(long, conflicts_with = "project")]
    global: bool,
}

#[derive(clap::Args)]
pub(crate) struct NameArgs {
    /// NAME, or PROJECT/NAME
    name: String,
    #[command(flatten)]
    place: PlaceArgs,
}

impl PlaceArgs {
    pub(crate) fn place(&self) -> Result<Place, Failure> {
        Ok(match &self.project {
            Some(project) => Place::Project(project.parse()?),
            None if self.global => Place::Global,
            None => Place::Here,
        })
    }
}

impl NameArgs {
    pub(crate) fn named(&self) -> Result<Named, Failure> {
        Ok(Named { label: bare_label(&self.name).parse()?, place: self.place.place()? })
    }
}

/// People paste a whole placeholder where its name is asked for.
pub(crate) fn bare_label(typed: &str) -> String {
    match Placeholder::find_all(typed.as_bytes()).next() {
        Some((span, placeholder)) if span.len() == typed.len() => placeholder.label().to_owned(),
        _ => typed.to_owned(),
    }
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    match args.action {
        Action::Set(args) => set::run(context, args),
        Action::Import(args) => import::run(context, &args),
        Action::Refresh(args) => fetch::refresh(context, &args),
        Action::List(place) => list(context, place.place()?),
        Action::Placeholder(name) => {
            let request = FindSecret(name.named()?);
            let secret = context.client()?.call(&request)?;
            context.report(&secret, || secret.placeholder.clone())
        }
        Action::Rm(name) => {
            let request = RemoveSecret { named: name.named()?, sender: None };
            let label = context.client()?.call(&request)?;
            context.report(&json!({ "removed": label }), || {
                format!(
                    "Removed {label}. Its values stay in its history, and are masked as before."
                )
            })
        }
        Action::History(name) => history(context, name.named()?),
        Action::Mask(name) => mask(context, name.named()?, true),
        Action::Unmask(name) => mask(context, name.named()?, false),
        Action::Reveal(args) => reveal::reveal(context, &args),
        Action::Export(args) => reveal::export(context, &args),
    }
}

fn list(context: &Context, place: Place) -> Outcome {
    let secrets = context.client()?.call(&ListSecrets(place))?;
    let row = |secret: &SecretInfo| {
        let ask = if secret.ask { "needs approval" } else { "" };
        [
            secret.name.to_string(),
            secret.placeholder.clone(),
            masking(secret.masked).to_owned(),
            ask.to_owned(),
            if secret.personal {
                "personal"
            } else if secret.shared {
                "shared"
            } else {
                ""
            }
            .to_owned(),
            join(&secret.hosts),
            join(&secret.placements),
            if secret.conflict { "changed on several devices at once" } else { "" }.to_owned(),
        ]
    };
    context.report(&json!({ "secrets": secrets }), || {
        if secrets.is_empty() {
            return "No secrets yet. Try `tacita secret import .env` or `tacita secret set NAME`."
                .to_owned();
        }
        output::table(secrets.iter().map(row))
    })
}

fn history(context: &Context, named: Named) -> Outcome {
    let history = context.client()?.call(&GetHistory(named))?;
    context.report(&history, || {
        output::table(history.versions.iter().map(|entry| {
            let agent = entry.agent.as_ref().map(|agent| format!("by {agent}")).unwrap_or_default();
            let conflict = match entry.conflict {
                true if entry.version == history.versions.len() => "in conflict, in use",
                true => "in conflict",
                false => "",
            };
            [
                entry.version.to_string(),
                output::local_time(entry.time),
                entry.change.clone(),
                agent,
                conflict.to_owned(),
            ]
        }))
    })
}

fn mask(context: &Context, named: Named, masked: bool) -> Outcome {
    let label = context.client()?.call(&MaskSecret { named, masked })?;
    context.report(&json!({ "name": label, "masked": masked }), || {
        format!("{label}: {}. That goes for its former values too.", masking(masked))
    })
}

fn masking(masked: bool) -> &'static str {
    if masked { "masked" } else { "not masked (plain setting)" }
}

fn warn_of_weakness(names: &str) {
    output::note(&format!(
        "warning: easy to guess, and masking confirms a right guess: {names}. A long random value is safer."
    ));
}

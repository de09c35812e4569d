//! `tacita config`

use clap::Subcommand;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use serde_json::json;
use tacita_agent::Key;
use tacita_agent::protocol::{ListSettings, Setting};

use super::Outcome;
use crate::context::Context;
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tacita config set projects shop global --for hermes-work
  tacita config set unattended_programs curl psql
  tacita config set detect_rules 'acme=acme_[0-9a-f]{32}'
  tacita config unset projects --for hermes-work")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Show the settings that differ from the defaults
    List,
    /// Replace a setting's values
    Set {
        #[command(flatten)]
        target: Target,
        /// Its new values
        #[arg(required = true)]
        values: Vec<String>,
    },
    /// Restore a setting's default
    Unset(Target),
}

#[derive(clap::Args)]
struct Target {
    /// The setting
    #[arg(ignore_case = true, value_parser = keys())]
    key: Key,
    /// For this agent alone, in place of what holds for all
    #[arg(long = "for", value_name = "AGENT")]
    holder: Option<String>,
}

fn keys() -> impl TypedValueParser<Value = Key> {
    PossibleValuesParser::new(Key::ALL.map(|key| PossibleValue::new(key.name()).help(key.about())))
        .try_map(|name| {
            Key::ALL
                .into_iter()
                .find(|key| key.name().eq_ignore_ascii_case(&name))
                .ok_or("no such setting")
        })
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    let (Target { key, holder }, values) = match args.action {
        Action::List => return list(context),
        Action::Set { target, values } => (target, Some(values)),
        Action::Unset(target) => (target, None),
    };
    let setting = Setting { agent: holder.as_deref().map(str::parse).transpose()?, key, values };
    context.client()?.call(&setting)?;
    context.report(&setting, || output::table([row(&setting)]))
}

fn list(context: &Context) -> Outcome {
    let settings = context.client()?.call(&ListSettings)?;
    context.report(&json!({ "settings": settings }), || {
        if settings.is_empty() {
            return "All settings are at their defaults. `tacita config set --help` lists them."
                .to_owned();
        }
        output::table(settings.iter().map(row))
    })
}

fn row(setting: &Setting) -> [String; 3] {
    [
        setting.key.name().to_owned(),
        setting.agent.as_ref().map(|agent| format!("for {agent}")).unwrap_or_default(),
        setting.values.as_ref().map_or_else(|| "(default)".to_owned(), |values| values.join(" ")),
    ]
}

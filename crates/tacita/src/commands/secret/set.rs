//! `tacita secret set`

use std::io::{self, IsTerminal};

use tacita_agent::Failure;
use tacita_agent::protocol::{Named, SetOverride, SetSecret};
use tacita_vault::{Difference, Edit, Placement, Source, Value};

use super::{NameArgs, fetch, warn_of_weakness};
use crate::commands::Outcome;
use crate::context::Context;
use crate::{input, output};

#[derive(clap::Args)]
#[command(after_help = "\
A new value keeps the secret's hosts, how it is sent and its need for approval, unless you change them.

Examples:
  tacita secret set STRIPE_KEY --host api.stripe.com
  tacita secret set TELEGRAM_BOT_TOKEN --host api.telegram.org --in-path
  tacita secret set DEPLOY_KEY --ask < id_ed25519
  tacita secret set GITHUB_TOKEN --from-command 'gh auth token'
  tacita secret set STRIPE_KEY --keep-value --ask")]
pub(crate) struct Args {
    #[command(flatten)]
    name: NameArgs,
    /// A host that the value belongs to; repeat it for several
    #[arg(long = "host", value_name = "HOST[:PORT]")]
    hosts: Vec<String>,
    /// Bind it to no host
    #[arg(long, conflicts_with = "hosts")]
    no_hosts: bool,
    /// Let the broker put it into a URL's path too, as Telegram needs
    #[arg(long)]
    in_path: bool,
    /// Let the broker put it into a URL's query too
    #[arg(long)]
    in_query: bool,
    /// Have the broker sign AWS requests with it, and never send it
    #[arg(long, conflicts_with_all = ["in_path", "in_query"])]
    sigv4: bool,
    /// Have the broker put it into headers alone, as at first
    #[arg(long, conflicts_with_all = ["in_path", "in_query", "sigv4"])]
    headers_only: bool,
    /// Want approval for each program that gets it
    #[arg(long)]
    ask: bool,
    /// Stop wanting approval
    #[arg(long, conflicts_with = "ask")]
    no_ask: bool,
    /// Take the value from this shell command, now and at each `secret refresh`
    #[arg(long, value_name = "CMD")]
    from_command: Option<String>,
    /// Change only the hosts, how it is sent or the need for approval
    #[arg(long, conflicts_with = "from_command")]
    keep_value: bool,
    /// In a shared project, keep this value to yourself, in place of the shared one
    #[arg(long)]
    personal: bool,
    /// Catches a value typed as an argument, to refuse it without repeating it
    #[arg(hide = true)]
    stray: Vec<std::ffi::OsString>,
}

pub(super) fn run(context: &Context, args: Args) -> Outcome {
    if !args.stray.is_empty() {
        return Err(Failure::usage(
            "a value is never taken from an argument, where other users and the shell's history can read it",
            "Run `tacita secret set NAME` and type it, or pipe it in. Consider rotating the one that you just typed.",
        ));
    }
    let named = args.name.named()?;
    let hosts: Vec<_> = args.hosts.iter().map(|host| host.parse()).collect::<Result<_, _>>()?;
    let opted = [
        (args.in_path, Placement::Path),
        (args.in_query, Placement::Query),
        (args.sigv4, Placement::Sigv4),
    ];
    let placements: Vec<_> =
        opted.into_iter().filter_map(|(asked, placement)| asked.then_some(placement)).collect();
    let client = context.client()?;
    let source = args.from_command.map(Source::Command);
    let value = match &source {
        Some(source) => fetch::value(&named.label.to_string(), source)?,
        None if args.keep_value => None,
        None => Some(read_value(&named)?),
    };
    let edit = Edit {
        value,
        source,
        hosts: (args.no_hosts || !hosts.is_empty()).then_some(hosts),
        placements: (args.headers_only || !placements.is_empty()).then_some(placements),
        ask: (args.ask || args.no_ask).then_some(args.ask),
    };
    let stored = match args.personal {
        true => client.call(&SetOverride(named, edit))?,
        false => client.call(&SetSecret { named, edit, sender: None })?,
    };
    if stored.secret.personal && !args.personal {
        output::note(
            "That is your personal override. To change the shared value, `tacita secret rm` it first.",
        );
    }
    if stored.weak {
        warn_of_weakness(stored.secret.name.as_str());
    }
    context.report(&stored, || {
        let placeholder = &stored.secret.placeholder;
        match stored.change {
            Difference::New => format!("Stored {placeholder}."),
            Difference::Changed => {
                format!("Changed {placeholder}. The former value stays in its history.")
            }
            Difference::Unchanged => format!("Saved {placeholder}, with the same value."),
        }
    })
}

fn read_value(named: &Named) -> Result<Value, Failure> {
    if io::stdin().is_terminal() {
        return Ok(input::hidden(&format!("Value of {}: ", named.label))?
            .as_bytes()
            .to_vec()
            .into());
    }
    let bytes = input::read_up_to(io::stdin(), Value::MAX as u64)
        .map_err(|error| Failure::io("read the value", &error))?;
    // A value is kept byte for byte, but nobody sees this mark, and a service would refuse the key.
    if bytes.starts_with("\u{feff}".as_bytes()) {
        output::note(
            "warning: the value starts with a byte order mark, which is kept. If an editor or \
             PowerShell added it, type the value at the prompt instead.",
        );
    }
    Ok(input::without_line_end(&bytes).to_vec().into())
}

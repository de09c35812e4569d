//! `tacita ui`

use std::process::{self, ExitCode};
use std::{io, thread};

use serde_json::json;
use tacita_agent::Client;
use tacita_agent::protocol::{Caller, ForgetPasskey};
use tacita_ui::Ui;

use super::Outcome;
use crate::context::Context;
use crate::{output, unlock};

const SECTIONS: [&str; 6] = ["overview", "files", "memory", "secrets", "receipts", "agents"];

#[derive(clap::Args)]
#[command(after_help = "\
It prints a link that lets one browser in, once, within 10 minutes, and serves until it is stopped.

Examples:
  tacita ui
  ssh -L 8400:localhost:8400 HOST tacita ui --no-open --port 8400     Another machine's home")]
pub(crate) struct Args {
    /// Only print the link
    #[arg(long)]
    no_open: bool,
    /// The port on loopback [default: a free one]
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Where the link leads
    #[arg(long, value_name = "NAME", value_parser = SECTIONS, ignore_case = true)]
    section: Option<String>,
    /// First forget the passkey that approves members, so that the next approval makes a new one
    #[arg(long)]
    forget_passkey: bool,
    /// Open the browser and print no link, for a caller that must not get in itself. It ends with its input
    #[arg(long, hide = true, conflicts_with = "no_open")]
    browser_only: bool,
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    context.require_owner_outside_wrap()?;
    let home = context.home()?;
    // Only now is there a terminal at which to unlock. Without a home, the pages make one.
    if home.is_initialised() {
        let client = context.client()?;
        if args.forget_passkey {
            client.call(&ForgetPasskey)?;
        }
    }
    // The pages belong to no folder, and so to no project.
    let connect = move |typed: Option<&str>| {
        let passphrase = || typed.map_or_else(unlock::unattended, |it| Ok(it.to_owned().into()));
        Client::connect(&home, Caller::default(), passphrase)
    };
    let ui = Ui::bind(args.port, Box::new(connect))?;
    let section = args.section.map(|name| name.to_lowercase());
    if !tacita_pages::is_built() {
        output::note(&format!("warning: this build has no pages.\n{}", tacita_pages::HOW_TO_BUILD));
    }
    if args.browser_only {
        ui.open_browser(section.as_deref())?;
        context.report(&json!({ "opened": true }), || "opened".to_owned())?;
        // No terminal can stop this one, and a caller that is killed cannot either.
        thread::spawn(|| {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            process::exit(0);
        });
    } else {
        let link = ui.link(section.as_deref())?;
        context.report(&json!({ "link": *link }), || link.to_string())?;
        if !args.no_open
            && let Err(failure) = ui.open_browser(section.as_deref())
        {
            output::note(&format!("Open the link yourself ({failure})."));
        }
        output::note("The link works once, within 10 minutes. Ctrl-C stops the pages.");
    }
    ui.serve().and(Ok(ExitCode::SUCCESS))
}

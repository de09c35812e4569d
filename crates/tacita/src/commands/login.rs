//! `tacita login`

use indicatif::HumanBytes;
use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::protocol::{LoggedIn, Login};
use tacita_sync::{Access, Remote};
use tacita_vault::Value;

use super::Outcome;
use crate::context::Context;
use crate::{input, output};

const LONGEST_CODE: usize = 256;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tacita login https://tacita.example.com --invite CODE    Make the owner's account
  tacita login https://tacita.example.com                  Join it from another of the owner's devices

A machine with no home yet joins with `tacita recovery restore --kit FILE --remote URL`.")]
pub(crate) struct Args {
    /// The server's https:// address
    url: String,
    /// The operator's one-time code, which a new account needs; `-` reads it from standard input
    #[arg(long, value_name = "CODE")]
    invite: Option<String>,
    /// What to call the remote
    #[arg(long, default_value = "origin")]
    name: String,
    /// Where the operator publishes the key log's checkpoint, to compare at each sync
    #[arg(long, value_name = "URL|FILE|none")]
    published_log: Option<String>,
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    let mut remote = server(&args.name, &args.url)?;
    if let Some(place) = &args.published_log {
        remote.compare_with(place)?;
    }
    let (name, url) = (args.name, remote.url());
    let invite = args.invite.map(read_code).transpose()?;
    let LoggedIn { account, server, notices } = context.task(&Login { remote, invite })?;
    let data = json!({ "name": name, "url": url, "account": account, "server": server });
    let outcome = context.report(&data, || {
        let quota = server.quota.map(|quota| format!(" of {}", HumanBytes(quota)));
        format!(
            "Logged in to {url} as the remote {name}. `tacita sync` brings it in step.\n{}",
            output::table([
                ["  account".to_owned(), account.clone()],
                [
                    "  stored".to_owned(),
                    format!("{}{}", HumanBytes(server.used), quota.unwrap_or_default())
                ],
                ["  server's key".to_owned(), server.key.clone()],
            ])
        )
    });
    notices.iter().for_each(|notice| output::note(notice));
    outcome
}

fn server(name: &str, url: &str) -> Result<Remote, Failure> {
    let scheme = url.trim().split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
    if !matches!(scheme.as_deref(), Some("https" | "http")) {
        return Err(Failure::usage(
            "a server's address begins with https://",
            "Give the whole address. A folder or a bucket is added with `tacita remote add`.",
        ));
    }
    Ok(Remote::parse(name, url, Access::from_environment())?)
}

fn read_code(given: String) -> Result<Value, Failure> {
    let code = input::word_or_piped(&given, "the invitation")?.into_bytes();
    let fits = !code.trim_ascii().is_empty() && code.len() <= LONGEST_CODE;
    fits.then_some(Value::from(code)).ok_or_else(|| {
        Failure::usage(
            "that is no invitation: it is empty, or too long",
            "Give the code that `tacita server admin invite` printed.",
        )
    })
}

//! `tacita server admin`. It speaks to the database, so what it changes holds on every instance at once.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use indicatif::HumanBytes;
use jiff::Timestamp;
use serde_json::json;
use tacita_agent::Failure;
use tacita_platform::access;
use tacita_server::{AccountInfo, Admin, Database, SystemClock};
use tacita_store::files::Draft;

use super::values::{self, End, Quota};
use super::{Outcome, failure, storage};
use crate::context::Context;
use crate::{argument, output};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Make a code that is good for one new account
    Invite {
        /// The most that the account may store, such as 50GB
        #[arg(long, value_name = "SIZE", default_value = "none", value_parser = values::quota)]
        quota: Quota,
        /// How long the code can be used
        #[arg(long, value_name = "TIME", default_value = "7d", value_parser = values::length)]
        valid: Duration,
        /// When the account turns read-only; it is deleted 30 days later
        #[arg(long, value_name = "DATE", default_value = "never", value_parser = values::end)]
        ends: End,
    },
    /// List the invitations that can still be used
    Invitations,
    /// Take back an invitation
    Withdraw {
        /// As `invitations` shows it
        id: String,
    },
    /// List the accounts, with their use, quotas and end dates
    Accounts,
    /// Set the most that an account, with all its agents, may store
    Quota {
        /// The owner's fingerprint, or its start
        account: String,
        /// Such as 500MB or 1.5TiB, or `none`
        #[arg(value_parser = values::quota)]
        size: Quota,
    },
    /// Set when an account turns read-only, and when it is deleted
    End {
        /// The owner's fingerprint, or its start
        account: String,
        /// Such as 2030-06-30, which counts to its end in UTC; 90d; `now`; or `never`
        #[arg(value_parser = values::end)]
        date: End,
        /// How long it can still be read, at least 7d; its members are told
        #[arg(long, value_name = "TIME", default_value = "30d", value_parser = values::length)]
        keep: Duration,
    },
    /// Print the key log's signed checkpoint, for publishing elsewhere
    Checkpoint {
        /// Replace this file with it, in one step
        #[arg(long, value_name = "FILE", value_parser = argument::destination())]
        out: Option<PathBuf>,
    },
}

pub(super) fn run(context: &Context, storage: &storage::Flags, command: Command) -> Outcome {
    let database = storage.database()?;
    if let Database::Sqlite(file) = &database {
        prepare(file, matches!(command, Command::Invite { .. }))?;
    }
    let admin = Admin::open(&database, Arc::new(SystemClock)).map_err(failure)?;
    match command {
        Command::Invite { quota, valid, ends } => invite(context, &admin, quota, valid, ends),
        Command::Invitations => invitations(context, &admin),
        Command::Withdraw { id } => {
            admin.withdraw(&id).map_err(failure)?;
            context.report(&json!({ "withdrawn": true }), || "Withdrawn.".to_owned())
        }
        Command::Accounts => {
            let accounts = admin.accounts().map_err(failure)?;
            context.report(&json!({ "accounts": accounts }), || table(&accounts))
        }
        Command::Quota { account, size } => {
            let account = admin.set_quota(&account, size.0).map_err(failure)?;
            if account.quota.is_some_and(|quota| quota < account.used) {
                output::note(
                    "It holds more than that. It loses nothing, and can only prune and revoke.",
                );
            }
            changed(context, account)
        }
        Command::End { account, date, keep } => {
            if let Some(ends) = date.0 {
                confirm_end(context, ends, keep)?;
            }
            changed(context, admin.set_end(&account, date.0, keep).map_err(failure)?)
        }
        Command::Checkpoint { out } => checkpoint(context, &admin, out.as_deref()),
    }
}

/// A missing database is most often a wrong `--data`. Only an invitation may come before the first start.
fn prepare(file: &Path, may_be_new: bool) -> Result<(), Failure> {
    let advice = "Pass the same `--data` or `--database` as to `tacita server`.";
    match file.try_exists() {
        Ok(true) => Ok(()),
        Ok(false) if may_be_new => {
            output::note(&format!("{} is a new database. {advice}", file.display()));
            file.parent().map_or(Ok(()), storage::make_private_folder)
        }
        Ok(false) => Err(Failure::usage(format!("there is no {}", file.display()), advice)),
        Err(error) => Err(Failure::io(format!("open {}", file.display()), &error)),
    }
}

fn invite(context: &Context, admin: &Admin, quota: Quota, valid: Duration, ends: End) -> Outcome {
    if ends.0.is_some_and(|ends| ends <= Timestamp::now()) {
        return Err(Failure::usage(
            "the account would have ended already",
            "Give `--ends` a later date.",
        ));
    }
    let invited = admin.invite(quota.0, valid, ends.0).map_err(failure)?;
    if !context.json {
        let until = time(Some(invited.invitation.expires));
        output::note(&format!("Good for one `tacita login URL --invite CODE`, until {until}:"));
    }
    context.report(&invited, || invited.code.clone())
}

fn invitations(context: &Context, admin: &Admin) -> Outcome {
    let invitations = admin.invitations().map_err(failure)?;
    context.report(&json!({ "invitations": invitations }), || {
        if invitations.is_empty() {
            return "No invitation is open.".to_owned();
        }
        let head = ["ID", "VALID UNTIL", "QUOTA", "ACCOUNT ENDS"].map(str::to_owned);
        let rows = (invitations.iter())
            .map(|it| [it.id.clone(), time(Some(it.expires)), size(it.quota), time(it.ends)]);
        output::table([head].into_iter().chain(rows))
    })
}

fn confirm_end(context: &Context, ends: Timestamp, keep: Duration) -> Result<(), Failure> {
    let deletes = ends.max(Timestamp::now()).checked_add(keep).unwrap_or(Timestamp::MAX);
    let effect = format!(
        "would turn read-only on {}, and be deleted for good on {}",
        time(Some(ends)),
        time(Some(deletes))
    );
    let refusal = Failure::usage(format!("the account {effect}"), "Pass `--yes` to confirm.");
    context.confirm(&format!("The account {effect}. Go on?"), refusal)
}

fn checkpoint(context: &Context, admin: &Admin, out: Option<&Path>) -> Outcome {
    let (note, key) = (admin.checkpoint().map_err(failure)?, admin.log_key().map_err(failure)?);
    if let Some(out) = out {
        publish(&note, out)
            .map_err(|error| Failure::io(format!("write {}", out.display()), &error))?;
    }
    let report = json!({ "checkpoint": note, "origin": key.origin, "key": key.key });
    context
        .report(&report, || if out.is_some() { String::new() } else { note.trim_end().to_owned() })
}

/// A web server that serves the file never sees half of it.
fn publish(note: &str, out: &Path) -> io::Result<()> {
    let mut draft = Draft::replacing(out)?;
    access::set_mode(draft.file(), 0o644)?;
    draft.finish_with(note.as_bytes())
}

fn changed(context: &Context, account: AccountInfo) -> Outcome {
    context.report(&account, || table(std::slice::from_ref(&account)))
}

fn table(accounts: &[AccountInfo]) -> String {
    if accounts.is_empty() {
        return "There is no account yet. `tacita server admin invite` makes a code for one."
            .to_owned();
    }
    let head =
        ["ACCOUNT", "SINCE", "OBJECTS", "USED", "QUOTA", "ENDS", "DELETED"].map(str::to_owned);
    let rows = accounts.iter().map(|it| {
        [
            format!("{:.16}", it.account),
            time(Some(it.created)),
            it.objects.to_string(),
            size(Some(it.used)),
            size(it.quota),
            time(it.ends),
            time(it.deletes),
        ]
    });
    output::table([head].into_iter().chain(rows))
}

fn size(bytes: Option<u64>) -> String {
    bytes.map_or_else(|| "none".to_owned(), |bytes| HumanBytes(bytes).to_string())
}

fn time(time: Option<Timestamp>) -> String {
    time.map_or_else(|| "never".to_owned(), |time| time.strftime("%Y-%m-%d %H:%M UTC").to_string())
}

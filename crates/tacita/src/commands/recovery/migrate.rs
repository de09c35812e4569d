//! `tacita recovery migrate`

use std::path::PathBuf;

use tacita_agent::protocol::RawPath;
use tacita_agent::{Failure, recovery};

use super::{describe, passphrase_of};
use crate::argument;
use crate::commands::Outcome;
use crate::context::Context;
use crate::progress;

#[derive(clap::Args)]
#[command(after_help = "\
For a kit that was seen, or a lost device that held the seed. Only what this home holds is moved,
so sync first if other devices have work that you trust.")]
pub(super) struct Args {
    /// A new file for the new kit
    #[arg(long, value_name = "FILE", value_parser = argument::destination())]
    out: PathBuf,
}

pub(super) fn run(context: &Context, args: &Args) -> Outcome {
    let (home, RawPath(kit)) = (context.home()?, RawPath::absolute(&args.out)?);
    let passphrase = passphrase_of(&home)?;
    context.confirm(
        "The old kit, the remotes and every other device will no longer belong to this home. Go on?",
        Failure::usage("a migration leaves the old kit, remotes and devices behind", "Pass `--yes` to go on."),
    )?;
    let typed = passphrase.as_ref().map(|typed| typed.as_str());
    let migrated = progress::watch(|progress| recovery::migrate(&home, typed, &kit, progress))?;
    // Agents' model routes lead to it.
    context.client_with(passphrase)?;
    context.report(&migrated, || {
        format!(
            "The new owner is {}, with {}.\nEarlier receipts are in the drive, under Receipts.\n\
             Next:\n  1. Print {}, and delete the file.\n  2. Add an empty remote with `tacita remote add`, or log in to a server with a new invitation, and sync.\n  \
             3. Restore each other device from the new kit.\n  4. Delete the old remotes, and the old home at {}.\n  \
             5. Change each secret that the old kit may have shown.",
            migrated.owner,
            describe(migrated.holdings),
            args.out.display(),
            migrated.former_home.0.display(),
        )
    })
}

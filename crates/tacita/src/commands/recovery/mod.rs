//! `tacita recovery`

mod drill;
mod migrate;
mod papers;
mod restore;

use std::path::{Path, PathBuf};

use clap::Subcommand;
use tacita_agent::Failure;
use tacita_agent::protocol::Holdings;
use tacita_recovery::{LARGEST_FILE, slip39::Share};
use tacita_store::{Home, OwnerSeed};
use zeroize::Zeroizing;

use super::Outcome;
use crate::context::{Context, has_terminal};
use crate::output::{self, count};
use crate::{input, unlock};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tacita recovery kit --out kit.txt
  tacita recovery drill --kit kit.txt
  tacita recovery restore --kit kit.txt --remote s3://backups/tacita")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write the owner's seed as a page to print
    Kit(papers::KitArgs),
    /// Split the seed into SLIP-39 shares, of which some are enough
    Shares(papers::SharesArgs),
    /// Get everything back into an empty home, as a new device
    Restore(restore::Args),
    /// Recover into a temporary folder, and print a SHA-256 manifest
    Drill(drill::Args),
    /// Check a kit, then erase the seed from this device
    Seal(Words),
    /// Move everything to a new owner and kit
    Migrate(migrate::Args),
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    context.require_owner_outside_wrap()?;
    match args.command {
        Command::Kit(args) => papers::kit(context, &args),
        Command::Shares(args) => papers::shares(context, &args),
        Command::Restore(args) => restore::run(context, args),
        Command::Drill(args) => drill::run(context, &args),
        Command::Seal(words) => papers::seal(context, &words),
        Command::Migrate(args) => migrate::run(context, &args),
    }
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Words {
    /// A file with the kit's 33 words; `-` is standard input
    #[arg(long, value_name = "FILE")]
    kit: Option<PathBuf>,
    /// A file with a share's words. Give as many as were said to be enough
    #[arg(long, value_name = "FILE", num_args = 1..)]
    share: Vec<PathBuf>,
}

impl Words {
    fn seed(&self) -> Result<OwnerSeed, Failure> {
        seed_in(self.kit.iter().chain(&self.share))
    }
}

pub(super) fn seed_in<'a>(
    files: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<OwnerSeed, Failure> {
    let mut shares = Vec::new();
    for path in files {
        shares.extend(shares_in(path)?);
    }
    tacita_recovery::seed(&shares).map_err(|error| {
        Failure::usage(format!("cannot recover the seed: {error}"), error.next_step())
    })
}

fn shares_in(path: &Path) -> Result<Vec<Share>, Failure> {
    // The message below would repeat them.
    if tacita_recovery::find_seed(&path.to_string_lossy()).is_some() {
        return Err(Failure::usage(
            "recovery words are never taken from an argument",
            "Put them in a file, or pass `-` and type them. Clear them from your shell's history.",
        ));
    }
    if path == Path::new("-") && has_terminal() {
        output::note("Type the 33 words, then Enter and Ctrl-D.");
    }
    let bytes = input::read_up_to(input::open(path)?, LARGEST_FILE as u64)
        .map_err(|error| input::unreadable(path, &error))?;
    tacita_recovery::read_shares(&bytes).map_err(|error| {
        Failure::usage(format!("cannot use {}: {error}", path.display()), error.next_step())
    })
}

/// Asked even while the daemon runs, which keeps no way to the seed.
fn passphrase_of(home: &Home) -> Result<Option<Zeroizing<String>>, Failure> {
    home.keystore()?.asks().then(unlock::passphrase).transpose()
}

fn describe(held: Holdings) -> String {
    format!(
        "{}, {}, {}, {} and {}",
        count(held.secrets, "secret"),
        count(held.snapshots, "snapshot"),
        count(held.drive_files, "drive file"),
        count(held.cards, "card"),
        count(held.receipts, "receipt"),
    )
}

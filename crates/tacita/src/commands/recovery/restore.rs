//! `tacita recovery restore`

use tacita_agent::protocol::SyncRemotes;
use tacita_agent::recovery::{Backup, Restoration, Restored};
use tacita_agent::{Failure, standing};
use tacita_store::{Member, Passphrase};
use tacita_sync::{Access, Remote};

use super::{Words, describe, passphrase_of};
use crate::commands::{Outcome, init};
use crate::context::{Context, asks, has_terminal};
use crate::{output, progress};

#[derive(clap::Args)]
#[command(after_help = "\
S3 takes AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and, where needed, AWS_REGION and AWS_ENDPOINT_URL.
If a restore is cut short, run it again.")]
pub(super) struct Args {
    #[command(flatten)]
    words: Words,
    /// A folder, s3://bucket/prefix, or a server's https:// address. It becomes the remote `origin`
    #[arg(long, value_name = "URL")]
    remote: String,
    #[command(flatten)]
    device: init::NewDevice,
}

pub(super) fn run(context: &Context, args: Args) -> Outcome {
    let (home, seed) = (context.home()?, args.words.seed()?);
    let remote = Remote::parse("origin", &args.remote, Access::from_environment())?;
    let (restoration, passphrase) = if home.is_initialised() {
        let typed = passphrase_of(&home)?;
        let passphrase = typed.as_ref().map(|typed| Passphrase::new(typed));
        (Restoration::resume(&home, passphrase.as_ref(), &seed)?, typed)
    } else {
        // Before a passphrase is chosen for nothing.
        let backup = progress::watch(|progress| Backup::at(&remote, &seed, progress))?;
        let (store, typed) =
            args.device.make(|keystore, name| backup.join(&home, keystore, name))?;
        (Restoration::begin(store, &seed)?, typed)
    };
    let restored = progress::watch(|progress| restoration.pull(remote, progress))?;
    output::note(&format!(
        "The newest head on the remote is from {}. If you synced later, the remote is holding data back.",
        standing::ago(restored.newest)
    ));
    review_members(context, &restoration)?;
    restoration.finish()?;
    context.client_with(passphrase)?;

    if let Some(damage) = restored.damage {
        let message = format!("restored only {}: {}", describe(restored.holdings), damage.message);
        let next_step = "If there is another remote, add it with `tacita remote add`, then run `tacita check --repair`.";
        return Err(Failure::no(message, next_step));
    }
    let synced = context.task(&SyncRemotes::default()).and_then(|synced| synced.verdict());
    synced.map_err(|failure| Failure {
        message: format!(
            "everything is restored, but this device is not yet on the remote: {}",
            failure.message
        ),
        ..failure
    })?;
    context.report(&restored, || text(&restored))
}

fn review_members(context: &Context, restoration: &Restoration<'_>) -> Result<(), Failure> {
    let others = restoration.others();
    if context.yes || !has_terminal() {
        if !others.is_empty() {
            output::note(&format!(
                "warning: kept every member: {}. Shut out a lost one with `tacita member revoke`.",
                output::join(others.iter().map(name))
            ));
        }
        return Ok(());
    }
    for member in others {
        if !asks(&format!("Is {} lost or retired? It is then shut out.", name(&member)))? {
            continue;
        }
        restoration.revoke(member.fingerprint)?;
        if member.held_seed {
            output::note(
                "It may hold the owner's seed. If somebody else can unlock it, run `tacita recovery migrate` next.",
            );
        }
    }
    Ok(())
}

fn name(member: &Member) -> String {
    format!("{} ({:.8})", member.name.as_deref().unwrap_or("a member"), member.fingerprint)
}

fn text(restored: &Restored) -> String {
    let settings = restored.settings_from.as_ref().map_or_else(String::new, |device| {
        format!("\nThe settings are those of {device}; `tacita config list` shows them.")
    });
    format!(
        "Restored {} as the new device {}.{settings}\n\
         Next: `tacita snapshot restore latest --to DIR` or `tacita hermes restore`. Track your paths anew, and add any other remote.",
        describe(restored.holdings),
        restored.device
    )
}

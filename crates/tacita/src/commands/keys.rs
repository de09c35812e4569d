//! `tacita keys`

use clap::Subcommand;
use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::keystore::{self, Moved};
use tacita_agent::protocol::{RotateKeys, SyncRemotes};
use tacita_store::{Departure, NewKeystore, Passphrase};
use tacita_sync::Remotes;
use zeroize::Zeroizing;

use super::init::{self, Keystore};
use super::{Outcome, status, token};
use crate::context::{Context, has_terminal};
use crate::output::{self, count};
use crate::{input, unlock};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tacita keys rotate                    The kit and the other devices stay valid
  tacita keys move --keystore passphrase
  tacita keys move --keystore pkcs11 --module /usr/lib/softhsm/libsofthsm2.so --token desk")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Give every space a new sealing key
    Rotate,
    /// Put this device's keys under another keystore, or a new passphrase
    #[command(after_help = "\
Unattended, $TACITA_UNLOCK_FILE names the present passphrase or PIN, and $TACITA_NEW_UNLOCK_FILE
the new one. Where there is no present one, either variable names the new.")]
    Move {
        /// What is to guard them
        #[arg(long, value_enum, ignore_case = true)]
        keystore: Keystore,
        #[command(flatten)]
        token: token::Flags,
    },
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    match args.action {
        Action::Rotate => rotate(context),
        Action::Move { keystore, token } => move_keys(context, keystore, token),
    }
}

fn rotate(context: &Context) -> Outcome {
    let spaces = context.client()?.call(&RotateKeys)?;
    context.report(&json!({ "rotated": spaces }), || {
        format!(
            "Gave {} new keys. They seal what is written from now on; the kit stays valid.",
            count(spaces, "space")
        )
    })
}

fn move_keys(context: &Context, keystore: Keystore, token: token::Flags) -> Outcome {
    context.require_owner_outside_wrap()?;
    let token = token.named(matches!(keystore, Keystore::Pkcs11))?;
    let home = context.home()?;
    let asks = home.keystore()?.asks();
    let present = asks.then(unlock::passphrase).transpose()?;
    let departure =
        Departure::unlock(&home, present.as_ref().map(|it| Passphrase::new(it)).as_ref())?;

    let named_keys = token.as_ref().map(token::Named::key_ids).unwrap_or_default();
    let mut secret = None;
    let keystore = match (keystore, token) {
        (_, Some(token)) => token
            .log_in(secret.insert(new_secret(asks, || input::hidden("The new token's PIN: "))?))?,
        (Keystore::Passphrase, _) => NewKeystore::Passphrase(Passphrase::new(
            secret.insert(new_secret(asks, || init::choose_passphrase(keystore))?),
        )),
        (Keystore::File, _) => NewKeystore::File,
        (Keystore::Keychain, _) => NewKeystore::Keychain,
        (Keystore::Enclave, _) => NewKeystore::Enclave,
        (Keystore::Auto | Keystore::Pkcs11, None) => {
            let next_step = "Pass `--keystore` with keychain, passphrase, file, pkcs11 or enclave.";
            return Err(Failure::usage("a move does not choose the keystore for you", next_step));
        }
    };
    // New keys get only the spaces that the present ones have seen.
    let syncs = departure.renews(&keystore) && !Remotes::list(departure.store())?.is_empty();
    if syncs && let Err(failure) = context.client_with(present).and_then(|_| sync(context)) {
        output::note(&format!(
            "warning: {}. What another device has added since the last sync may open here only \
             after that one syncs again.",
            failure.message
        ));
    }
    let mut moved = keystore::move_home(departure, &keystore)?;
    // The token may be the same one, and the owner may delete whatever is listed.
    moved.unused_token_keys.retain(|id| !named_keys.contains(id));
    drop(keystore);
    // Agents' model routes lead to it.
    context.client_with(secret).map_err(|failure| Failure {
        message: format!("the keys are moved, but the daemon did not start: {}", failure.message),
        ..failure
    })?;
    if syncs && let Err(failure) = sync(context) {
        output::note(&format!(
            "warning: {}. A remote lets the former keys in until `tacita sync` reaches it.",
            failure.message
        ));
    }
    context.report(&moved, || text(&moved))
}

fn sync(context: &Context) -> Result<(), Failure> {
    context.task(&SyncRemotes::default())?.verdict().map(drop)
}

/// The present passphrase is never tried as the new token's PIN.
fn new_secret(
    has_present: bool,
    ask: impl FnOnce() -> Result<Zeroizing<String>, Failure>,
) -> Result<Zeroizing<String>, Failure> {
    match unlock::successor() {
        Some(read) => read,
        None if !has_present && unlock::file().is_some() => unlock::unattended(),
        None if has_terminal() => ask(),
        None => Err(Failure::usage(
            "there is no terminal at which to ask for the new passphrase or PIN",
            "Set TACITA_NEW_UNLOCK_FILE to a file that holds it.",
        )),
    }
}

fn text(moved: &Moved) -> String {
    let mut lines =
        vec![format!("The keystore is now {}.", status::keystore_label(&moved.keystore))];
    if let Some(former) = &moved.former_member {
        lines.push(format!(
            "This device has new keys, as the member {:.8}. Its former ones, {former:.8}, are revoked.",
            moved.member
        ));
    }
    if moved.keystore == "pkcs11" && !moved.signs_on_token {
        lines
            .push("The token wraps the signing key. To have it hold one, enrol anew on it.".into());
    }
    if !moved.unused_token_keys.is_empty() {
        let ids = output::join(moved.unused_token_keys.iter().cloned());
        lines.push(format!("The former token still has the keys {ids}, which open older copies."));
    }
    lines.push(
        "A copy of the home from before may still open. If a service runs the daemon, run \
         `tacita service install` again."
            .into(),
    );
    lines.join("\n")
}

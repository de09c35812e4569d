//! `tacita init`

use clap::ValueEnum;
use serde_json::json;
use tacita_agent::Failure;
use tacita_store::{NewKeystore, Passphrase, Store, StoreError, keychain_available};
use zeroize::Zeroizing;

use super::{Outcome, status, token};
use crate::context::{Context, has_terminal};
use crate::{input, output, unlock};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tacita init
  tacita init --keystore file --name build-server
  TACITA_UNLOCK_FILE=/run/keys/tacita tacita init --keystore passphrase
  tacita init --keystore pkcs11 --module /usr/lib/softhsm/libsofthsm2.so --token desk")]
pub(crate) struct Args {
    #[command(flatten)]
    device: NewDevice,
}

#[derive(clap::Args)]
pub(super) struct NewDevice {
    /// What guards this device's keys
    #[arg(long, value_enum, default_value_t = Keystore::Auto, ignore_case = true)]
    keystore: Keystore,
    /// This device's name [default: the host's]
    #[arg(long, value_name = "DEVICE")]
    name: Option<String>,
    #[command(flatten)]
    token: token::Flags,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Keystore {
    /// The keychain where there is one, or else a passphrase
    Auto,
    /// The macOS Keychain or the Secret Service
    Keychain,
    /// Typed at each start of the daemon, or read from $TACITA_UNLOCK_FILE
    Passphrase,
    /// A plain file that only you can read
    File,
    /// A token, such as a YubiKey or a TPM. Its PIN is given like a passphrase
    Pkcs11,
    /// A Mac's Secure Enclave (untested)
    Enclave,
}

const NEXT: &str = "\
Until there is a remote and a kit, losing this machine loses everything. Next:
  tacita remote add NAME URL           Choose a folder or an S3 bucket for the backups
  tacita recovery kit --out kit.txt    Make the recovery kit, and print it
  tacita secret import .env            Store your keys
  tacita hermes install                Protect Hermes Agent";

pub(super) fn host_name() -> String {
    tacita_platform::process::host_name()
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    context.require_owner()?;
    let home = context.home()?;
    // The store refuses too, but only after a passphrase was typed for nothing.
    if home.is_initialised() {
        let message = format!("{} is already a home in use", home.path().display());
        return Err(Failure::usage(
            message,
            "`tacita status` shows it. For a second one, set TACITA_HOME to another folder.",
        ));
    }
    let (store, typed) = args.device.make(|keystore, name| Store::init(&home, keystore, name))?;
    let (owner, device, keystore) =
        (store.owner().to_string(), store.device_name().to_owned(), store.keystore().to_string());
    drop(store);
    if typed.is_some() {
        // So that the next command does not ask for what was typed a moment ago.
        context.client_with(typed)?;
    }

    let path = home.path().to_string_lossy();
    context.report(
        &json!({ "home": path, "owner": owner, "device": device, "keystore": keystore }),
        || {
            let rows = [
                ("home", &*path),
                ("owner", &owner),
                ("device", &device),
                ("keystore", status::keystore_label(&keystore)),
            ];
            let details =
                output::table(rows.map(|(name, value)| [format!("  {name}"), value.to_owned()]));
            format!("Made a new home.\n{details}\n{NEXT}")
        },
    )
}

impl NewDevice {
    /// For a machine that must go on alone: where `auto` would ask for a passphrase and cannot,
    /// it takes a plain file.
    pub(super) fn unattended(mut self) -> Self {
        let has_no_choice = !has_terminal() && unlock::file().is_none();
        if matches!(self.keystore, Keystore::Auto) && has_no_choice && !keychain_available() {
            self.keystore = Keystore::File;
        }
        self
    }

    /// Has `make` make the home under the chosen keystore. Also gives the passphrase, if one was typed.
    pub(super) fn make<T>(
        self,
        make: impl Fn(NewKeystore, &str) -> Result<T, StoreError>,
    ) -> Result<(T, Option<Zeroizing<String>>), Failure> {
        let device = self.name.unwrap_or_else(host_name);
        let make = |keystore| make(keystore, &device);
        let mut typed = None;
        if let Some(token) = self.token.named(matches!(self.keystore, Keystore::Pkcs11))? {
            let pin = match unlock::file() {
                Some(_) => unlock::unattended()?,
                None if has_terminal() => typed.insert(input::hidden("PIN: ")?).clone(),
                None => {
                    let message = "there is no terminal at which to ask for the token's PIN";
                    return Err(Failure::usage(
                        message,
                        "Set TACITA_UNLOCK_FILE to a file that holds it.",
                    ));
                }
            };
            return Ok((make(token.log_in(&pin)?)?, typed));
        }
        let mut with_passphrase = || -> Result<T, Failure> {
            let passphrase = match unlock::file() {
                Some(_) => unlock::unattended()?,
                None => typed.insert(choose_passphrase(self.keystore)?).clone(),
            };
            Ok(make(NewKeystore::Passphrase(Passphrase::new(&passphrase)))?)
        };
        let store = match self.keystore {
            Keystore::File => make(NewKeystore::File)?,
            Keystore::Keychain => make(NewKeystore::Keychain)?,
            Keystore::Enclave => make(NewKeystore::Enclave)?,
            Keystore::Auto if unlock::file().is_none() && keychain_available() => {
                match make(NewKeystore::Keychain) {
                    // A keychain that answers may still be locked, as it is in an SSH login.
                    Err(StoreError::Keychain(_)) => with_passphrase()?,
                    made => made?,
                }
            }
            _ => with_passphrase()?,
        };
        Ok((store, typed))
    }
}

pub(super) fn choose_passphrase(asked: Keystore) -> Result<Zeroizing<String>, Failure> {
    let is_fallback = matches!(asked, Keystore::Auto);
    if !has_terminal() {
        let lacking = if is_fallback {
            "there is no unlocked keychain here, and no terminal"
        } else {
            "there is no terminal"
        };
        return Err(Failure::usage(
            format!("{lacking} at which to ask for a passphrase"),
            "Set TACITA_UNLOCK_FILE to a file that holds one, or pass `--keystore file` to keep the keys in a plain file.",
        ));
    }
    if is_fallback {
        output::note(
            "There is no unlocked keychain here, so a passphrase will guard the keys. (`--keystore file` needs none.)",
        );
    }
    let passphrase = input::hidden("New passphrase: ")?;
    if passphrase.is_empty() {
        return Err(Failure::usage(
            "the passphrase is empty",
            "Type one, or pass `--keystore file`.",
        ));
    }
    if input::hidden("The same again: ")? != passphrase {
        return Err(Failure::usage("the two passphrases differ", "Run the command again."));
    }
    Ok(passphrase)
}

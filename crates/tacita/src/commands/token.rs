//! The flags that name a PKCS#11 token.

use std::path::{self, PathBuf};

use tacita_agent::Failure;
use tacita_store::{NewKeystore, NewToken, Passphrase, TokenKeys};

#[derive(clap::Args)]
#[command(next_help_heading = "With --keystore pkcs11")]
pub(super) struct Flags {
    /// The PKCS#11 library
    #[arg(long, value_name = "PATH")]
    module: Option<PathBuf>,
    /// The token's label
    #[arg(long, value_name = "LABEL")]
    token: Option<String>,
    /// A P-256 key that the token has already, by its id in hex
    #[arg(long, value_name = "ID", requires = "wrapping_key", value_parser = key_id)]
    signing_key: Option<KeyId>,
    /// An RSA key that the token has already, by its id in hex
    #[arg(long, value_name = "ID", requires = "signing_key", value_parser = key_id)]
    wrapping_key: Option<KeyId>,
}

#[derive(Clone)]
struct KeyId(Vec<u8>);

/// A token that the flags have named in full.
pub(super) struct Named {
    module: PathBuf,
    label: String,
    keys: Option<TokenKeys>,
}

impl Flags {
    /// The token, if the keystore `is_pkcs11`. Under any other these flags would go unheeded.
    pub(super) fn named(self, is_pkcs11: bool) -> Result<Option<Named>, Failure> {
        let keys = (self.signing_key.zip(self.wrapping_key))
            .map(|(KeyId(signing), KeyId(wrapping))| TokenKeys { signing, wrapping });
        match (is_pkcs11, self.module, self.token, keys) {
            (false, None, None, None) => Ok(None),
            (true, Some(module), Some(label), keys) => {
                // The daemon has another working folder. A link is kept, as it outlasts upgrades.
                let module = (module.metadata().and_then(|_| path::absolute(&module)))
                    .map_err(|error| Failure::io(format!("find {}", module.display()), &error))?;
                Ok(Some(Named { module, label: label.trim_end().to_owned(), keys }))
            }
            _ => Err(Failure::usage(
                "a token takes three flags together",
                "Pass `--keystore pkcs11 --module PATH --token LABEL`.",
            )),
        }
    }
}

impl Named {
    /// The ids of the keys that the flags named, in hex.
    pub(super) fn key_ids(&self) -> Vec<String> {
        self.keys.iter().flat_map(|it| [&it.signing, &it.wrapping]).map(hex::encode).collect()
    }

    /// Tries `pin` once.
    pub(super) fn log_in(self, pin: &str) -> Result<NewKeystore, Failure> {
        let token = NewToken::log_in(&self.module, &self.label, &Passphrase::new(pin), self.keys)?;
        Ok(NewKeystore::Token(token.into()))
    }
}

fn key_id(text: &str) -> Result<KeyId, &'static str> {
    let digits = text.trim().trim_start_matches("0x").replace(':', "");
    let whole_bytes = "0".repeat(digits.len() % 2) + &digits;
    (hex::decode(whole_bytes).ok().filter(|id| !id.is_empty()).map(KeyId))
        .ok_or("an id is hex, as `pkcs11-tool --list-objects` shows it")
}

//! The operating system's keychain: macOS's Keychain Services, Windows's Credential Manager, or else
//! the Secret Service.

use std::collections::HashMap;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

#[cfg(target_os = "macos")]
use apple_native_keyring_store::keychain::Store as Keychain;
use keyring_core::Entry;
use keyring_core::api::CredentialStoreApi;
use tacita_core::WrappingKey;
#[cfg(windows)]
use windows_native_keyring_store::Store as Keychain;
#[cfg(all(unix, not(target_os = "macos")))]
use zbus_secret_service_keyring_store::Store as Keychain;
use zeroize::Zeroizing;

use crate::StoreError;
use crate::error::Result;

const SERVICE: &str = "tacita";
const PROBE_DEADLINE: Duration = Duration::from_secs(2);
/// Long enough for a person to answer the keychain's own prompt.
const DEADLINE: Duration = Duration::from_secs(30);

/// Whether a keychain answers. It takes two seconds at most, and never prompts.
pub fn keychain_available() -> bool {
    with_entry("probe", PROBE_DEADLINE, |entry| entry.get_secret().map(drop))
        .map_or_else(|error| matches!(error, StoreError::NotInKeychain), |()| true)
}

/// The key is kept as hex, since KWallet and gnome-keyring's unencrypted files hold text only.
pub(crate) fn store(account: &str, key: &WrappingKey) -> Result<()> {
    let mut text = Zeroizing::new([0; 64]);
    hex::encode_to_slice(key.expose(), &mut *text).expect("a key is 64 hex digits");
    with_entry(account, DEADLINE, move |entry| entry.set_secret(&*text))
}

pub(crate) fn load(account: &str) -> Result<WrappingKey> {
    let text = with_entry(account, DEADLINE, |entry| entry.get_secret().map(Zeroizing::new))?;
    let mut key = Zeroizing::new([0; 32]);
    hex::decode_to_slice(&*text, &mut *key).map_err(|_| StoreError::NotInKeychain)?;
    Ok(WrappingKey::from_slice(&*key)?)
}

pub(crate) fn remove(account: &str) -> Result<()> {
    with_entry(account, PROBE_DEADLINE, Entry::delete_credential)
}

/// A locked keychain waits on its prompt for ever, so the call runs on a thread that can be left.
fn with_entry<T: Send + 'static>(
    account: &str,
    deadline: Duration,
    call: impl FnOnce(&Entry) -> keyring_core::Result<T> + Send + 'static,
) -> Result<T> {
    let account = account.to_owned();
    let (sender, receiver) = mpsc::channel();
    // Windows would otherwise carry the key to each machine of a roaming profile.
    let modifiers = cfg!(windows).then(|| HashMap::from([("persistence", "Local")]));
    let run = move || call(&Keychain::new()?.build(SERVICE, &account, modifiers.as_ref())?);
    thread::Builder::new()
        .spawn(move || sender.send(run()))
        .map_err(|error| StoreError::Keychain(error.to_string()))?;
    match receiver.recv_timeout(deadline) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(keyring_core::Error::NoEntry)) => Err(StoreError::NotInKeychain),
        Ok(Err(error)) => Err(StoreError::Keychain(error.to_string())),
        Err(_) => Err(StoreError::Keychain(format!("no answer in {} s", deadline.as_secs()))),
    }
}

//! Keystores: the ways to guard the one key that opens the key file.

use std::fmt;

use tacita_core::{Fingerprint, Guard, KeyFile, Passphrase, Stretching, WrappingKey};

use crate::error::Result;
use crate::{Site, StoreError, keychain};

/// What guards a home's keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeystoreKind {
    /// The operating system's keychain.
    Keychain,
    /// A passphrase.
    Passphrase,
    /// Nothing but the key file's mode.
    File,
}

impl KeystoreKind {
    pub(crate) fn of(guard: &Guard) -> Self {
        match guard {
            Guard::Keychain(_) => Self::Keychain,
            Guard::Passphrase(_) => Self::Passphrase,
            Guard::File(_) => Self::File,
        }
    }
}

impl fmt::Display for KeystoreKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Keychain => "keychain",
            Self::Passphrase => "passphrase",
            Self::File => "file",
        })
    }
}

/// The keystore for a new home.
#[derive(Debug)]
pub enum NewKeystore {
    /// The operating system's keychain.
    Keychain,
    /// This passphrase.
    Passphrase(Passphrase),
    /// Nothing but the key file's mode.
    File,
}

impl NewKeystore {
    /// A wrapping key and the way back to it. Nothing is stored yet.
    pub(crate) fn prepare(&self, device: Fingerprint) -> Result<(Guard, WrappingKey)> {
        Ok(match self {
            Self::Keychain => (Guard::Keychain(device.to_string()), WrappingKey::random()?),
            Self::Passphrase(passphrase) if passphrase.is_empty() => {
                return Err(StoreError::EmptyPassphrase);
            }
            Self::Passphrase(passphrase) => {
                let stretching = Stretching::random()?;
                let key = stretching.stretch(passphrase)?;
                (Guard::Passphrase(stretching), key)
            }
            Self::File => {
                let key = WrappingKey::random()?;
                (Guard::File(WrappingKey::from_slice(key.expose())?), key)
            }
        })
    }
}

/// Gets the wrapping key from the keystore, and has `part` open a part of `file` with it.
pub(crate) fn unlock<T>(
    file: &KeyFile,
    passphrase: Option<&Passphrase>,
    part: fn(&KeyFile, &WrappingKey) -> Result<T, tacita_core::Error>,
) -> Result<T> {
    let damaged = |error| StoreError::unreadable(Site::KeyFile, error);
    let open = |key: &WrappingKey, wrong_key| {
        part(file, key).map_err(|error| match error {
            tacita_core::Error::Altered(_) => wrong_key,
            other => damaged(other),
        })
    };
    match file.guard() {
        Guard::File(key) => part(file, key).map_err(damaged),
        Guard::Keychain(account) => open(&keychain::load(account)?, StoreError::NotInKeychain),
        Guard::Passphrase(stretching) => {
            let passphrase = passphrase.ok_or(StoreError::PassphraseNeeded)?;
            open(&stretching.stretch(passphrase).map_err(damaged)?, StoreError::WrongPassphrase)
        }
    }
}

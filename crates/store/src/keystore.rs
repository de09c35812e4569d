//! Keystores: the ways to guard the one key that opens the key file.

use std::fmt;
#[cfg(not(target_family = "wasm"))]
use std::sync::Arc;

use tacita_core::{
    EnclaveGuard, Guard, HeldKey, Identity, KeyFile, LogId, OwnerSeed, Passphrase, Stretching,
    WrappingKey,
};
#[cfg(not(target_family = "wasm"))]
use tacita_hardware::{Token, enclave};

use crate::device::Device;
use crate::error::Result;
#[cfg(not(target_family = "wasm"))]
use crate::token::{self, NewToken};
use crate::{Home, Site, StoreError, keychain};

/// What guards a home's keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeystoreKind {
    /// The operating system's keychain.
    Keychain,
    /// A passphrase.
    Passphrase,
    /// Nothing but the key file's mode.
    File,
    /// A PKCS#11 token and its PIN.
    Token,
    /// A Mac's Secure Enclave.
    Enclave,
}

impl KeystoreKind {
    pub(crate) fn of(guard: &Guard) -> Self {
        match guard {
            Guard::Keychain(_) => Self::Keychain,
            Guard::Passphrase(_) => Self::Passphrase,
            Guard::File(_) => Self::File,
            Guard::Token(_) => Self::Token,
            Guard::Enclave(_) => Self::Enclave,
        }
    }

    /// Whether unlocking takes a passphrase or a PIN.
    pub fn asks(self) -> bool {
        matches!(self, Self::Passphrase | Self::Token)
    }
}

impl fmt::Display for KeystoreKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Keychain => "keychain",
            Self::Passphrase => "passphrase",
            Self::File => "file",
            Self::Token => "pkcs11",
            Self::Enclave => "enclave",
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
    /// This token.
    #[cfg(not(target_family = "wasm"))]
    Token(Box<NewToken>),
    /// The Secure Enclave.
    #[cfg(not(target_family = "wasm"))]
    Enclave,
}

impl NewKeystore {
    /// One of the kind that guards `home`, with the same passphrase or token.
    #[cfg(not(target_family = "wasm"))]
    pub fn like(home: &Home, passphrase: Option<&Passphrase>) -> Result<Self> {
        Ok(match home.key_file()?.guard() {
            Guard::File(_) => Self::File,
            Guard::Keychain(_) => Self::Keychain,
            Guard::Enclave(_) => Self::Enclave,
            Guard::Passphrase(_) => {
                Self::Passphrase(passphrase.ok_or(StoreError::PassphraseNeeded)?.clone())
            }
            Guard::Token(guard) => {
                Self::Token(NewToken::like(guard, passphrase.ok_or(StoreError::PinNeeded)?)?.into())
            }
        })
    }

    /// The ES256 key for a new device, if this keystore holds that too.
    pub(crate) fn signing_key(&self) -> Result<Option<HeldKey>> {
        match self {
            #[cfg(not(target_family = "wasm"))]
            Self::Token(token) => token.signing_key().map(Some),
            _ => Ok(None),
        }
    }

    /// A wrapping key and the way back to it, under the name `account`. Hardware has made its key
    /// by then, but a keychain has stored nothing yet.
    pub(crate) fn prepare(&self, account: &str) -> Result<(Guard, WrappingKey)> {
        let key = WrappingKey::random()?;
        Ok(match self {
            Self::Keychain => (Guard::Keychain(account.to_owned()), key),
            Self::Passphrase(passphrase) if passphrase.is_empty() => {
                return Err(StoreError::EmptyPassphrase);
            }
            Self::Passphrase(passphrase) => {
                let stretching = Stretching::random()?;
                let key = stretching.stretch(passphrase)?;
                (Guard::Passphrase(stretching), key)
            }
            Self::File => (Guard::File(WrappingKey::from_slice(key.expose())?), key),
            #[cfg(not(target_family = "wasm"))]
            Self::Token(token) => (Guard::Token(token.guard(&key)?.into()), key),
            #[cfg(not(target_family = "wasm"))]
            Self::Enclave => {
                let label = format!("tacita {account}");
                let wrapped = enclave::wrap(&label, key.expose())?;
                (Guard::Enclave(EnclaveGuard { label, wrapped }), key)
            }
        })
    }
}

/// A key file, and what its keystore gave for it.
pub(crate) struct Unlocked<'a> {
    file: &'a KeyFile,
    key: WrappingKey,
    #[cfg(not(target_family = "wasm"))]
    token: Option<Arc<Token>>,
}

impl<'a> Unlocked<'a> {
    pub(crate) fn of(home: &Home, file: &'a KeyFile, given: Option<&Passphrase>) -> Result<Self> {
        let key = match file.guard() {
            Guard::File(key) => WrappingKey::from_slice(key.expose())?,
            Guard::Keychain(account) => keychain::load(account)?,
            Guard::Passphrase(stretching) => {
                stretching.stretch(given.ok_or(StoreError::PassphraseNeeded)?).map_err(damaged)?
            }
            #[cfg(not(target_family = "wasm"))]
            Guard::Token(guard) => {
                let (key, token) = token::unlock(home, guard, given)?;
                return Ok(Self { file, key, token: Some(token) });
            }
            #[cfg(not(target_family = "wasm"))]
            Guard::Enclave(EnclaveGuard { label, wrapped }) => {
                WrappingKey::from_slice(&enclave::unwrap_secret(label, wrapped)?)?
            }
            #[cfg(target_family = "wasm")]
            _ => return Err(StoreError::NoHome(home.path().to_owned())),
        };
        Ok(Self {
            file,
            key,
            #[cfg(not(target_family = "wasm"))]
            token: None,
        })
    }

    pub(crate) fn device(&self) -> Result<Device> {
        let identity = self.file.open(&self.key).map_err(|error| self.unopened(error))?;
        #[cfg(not(target_family = "wasm"))]
        if let (Guard::Token(guard), Some(token)) = (self.file.guard(), &self.token) {
            let held = guard.signing.as_ref().map(|key| token::held(token, key));
            let seed = identity.seed.signing_with(held.transpose().map_err(damaged)?);
            let device = Device::new(Identity { seed, ..identity });
            return Ok(Device { token: Some(Arc::clone(token)), ..device });
        }
        Ok(Device::new(identity))
    }

    pub(crate) fn owner_seed(&self) -> Result<Option<OwnerSeed>> {
        self.file.open_owner_seed(&self.key).map_err(|error| self.unopened(error))
    }

    fn unopened(&self, error: tacita_core::Error) -> StoreError {
        match (self.file.guard(), error) {
            (Guard::Keychain(_), tacita_core::Error::Altered(_)) => StoreError::NotInKeychain,
            (Guard::Passphrase(_), tacita_core::Error::Altered(_)) => StoreError::WrongPassphrase,
            (_, error) => damaged(error),
        }
    }
}

/// A name for a key, which no other has.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn random_id() -> Result<[u8; 16]> {
    Ok(*LogId::random()?.as_bytes())
}

fn damaged(error: tacita_core::Error) -> StoreError {
    StoreError::unreadable(Site::KeyFile, error)
}

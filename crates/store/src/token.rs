//! A PKCS#11 token as the keystore. It holds the ES256 key, and an RSA key that wraps the rest.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use tacita_core::{HeldKey, Passphrase, TokenGuard, TokenKey, WrappingKey};
use tacita_hardware::{HardwareError, KeyUse, OaepHash, Reader, Token};
use tacita_platform::name;

use crate::error::Result;
use crate::keystore::random_id;
use crate::refused_pins::RefusedPins;
use crate::{Home, StoreError};

/// The ids of keys that the token's own tool has made.
#[derive(Clone)]
pub struct TokenKeys {
    /// Of a P-256 key.
    pub signing: Vec<u8>,
    /// Of an RSA key.
    pub wrapping: Vec<u8>,
}

/// A token that has accepted its PIN, and is to guard a home.
pub struct NewToken {
    token: Arc<Token>,
    /// For logging in again between steps, which frees a TPM's few slots.
    pin: Passphrase,
    module: PathBuf,
    label: String,
    adopted: bool,
    ids: TokenKeys,
    /// The signing key, from when it exists until a key file names it.
    unclaimed: Mutex<Option<TokenKey>>,
}

impl NewToken {
    /// Logs in, trying `pin` once. Without `keys`, the token will make new ones.
    pub fn log_in(
        module: &Path,
        label: &str,
        pin: &Passphrase,
        keys: Option<TokenKeys>,
    ) -> Result<Self> {
        let token = Arc::new(Reader::find(module, label, None)?.log_in(pin.expose())?);
        let adopted = keys.is_some();
        let ids = match keys {
            Some(keys) => {
                token.vet(KeyUse::Signing, &keys.signing)?;
                token.vet(KeyUse::Wrapping, &keys.wrapping)?;
                keys
            }
            None => TokenKeys { signing: random_id()?.into(), wrapping: random_id()?.into() },
        };
        let (module, label) = (module.to_owned(), label.to_owned());
        Ok(Self {
            token,
            pin: pin.clone(),
            module,
            label,
            adopted,
            ids,
            unclaimed: Mutex::default(),
        })
    }

    /// The token of `guard`, for another home.
    pub(crate) fn like(guard: &TokenGuard, pin: &Passphrase) -> Result<Self> {
        let keys = guard.signing.as_ref().filter(|_| guard.adopted).map(|signing| TokenKeys {
            signing: signing.id.clone(),
            wrapping: guard.wrapping_id.clone(),
        });
        Self::log_in(&module(guard), &guard.label, pin, keys)
    }

    /// The ES256 key for a new device.
    pub(crate) fn signing_key(&self) -> Result<HeldKey> {
        self.make(KeyUse::Signing, &self.ids.signing, "signing")?;
        let point = self.token.public_point(&self.ids.signing)?.into();
        let key = TokenKey { id: self.ids.signing.clone(), point };
        let held = held(&self.token, &key);
        *self.unclaimed.lock().unwrap_or_else(PoisonError::into_inner) = Some(key);
        Ok(held.and_then(|held| held.prove().and(Ok(held)))?)
    }

    /// Wraps `key`. The guard also names the [signing key](Self::signing_key), if one was taken.
    pub(crate) fn guard(&self, key: &WrappingKey) -> Result<TokenGuard> {
        self.make(KeyUse::Wrapping, &self.ids.wrapping, "wrapping")?;
        let (hash, wrapped) =
            (self.token.wrap(&self.ids.wrapping, key.expose(), self.pin.expose()))
                .inspect_err(|_| self.discard(KeyUse::Wrapping, &self.ids.wrapping))?;
        self.token.log_in_anew(self.pin.expose())?;
        Ok(TokenGuard {
            module: self.module.as_os_str().as_encoded_bytes().to_vec(),
            label: self.label.clone(),
            serial: self.token.serial().to_owned(),
            adopted: self.adopted,
            wrapping_id: self.ids.wrapping.clone(),
            sha1: hash == OaepHash::Sha1,
            wrapped,
            signing: self.unclaimed.lock().unwrap_or_else(PoisonError::into_inner).take(),
        })
    }

    fn make(&self, usage: KeyUse, id: &[u8], name: &str) -> Result<(), HardwareError> {
        if !self.adopted {
            self.token.log_in_anew(self.pin.expose())?;
            self.token.generate(usage, id, &format!("tacita {name} {}", hex::encode(id)))?;
        }
        self.token.log_in_anew(self.pin.expose())
    }

    fn discard(&self, usage: KeyUse, id: &[u8]) {
        if !self.adopted {
            // A key that stays behind opens nothing.
            let _ = self.token.destroy(usage, id);
        }
    }
}

impl Drop for NewToken {
    fn drop(&mut self) {
        if self.unclaimed.get_mut().is_ok_and(|key| key.is_some()) {
            self.discard(KeyUse::Signing, &self.ids.signing);
        }
    }
}

impl fmt::Debug for NewToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NewToken").field("label", &self.label).finish_non_exhaustive()
    }
}

/// Logs in, and has the token give up the wrapping key.
pub(crate) fn unlock(
    home: &Home,
    guard: &TokenGuard,
    pin: Option<&Passphrase>,
) -> Result<(WrappingKey, Arc<Token>)> {
    let reader = Reader::find(&module(guard), &guard.label, Some(&guard.serial))?;
    let pin = pin.ok_or(StoreError::PinNeeded)?;
    let refused = RefusedPins::of(home, guard, &reader);
    let token = refused.attempt(pin, || reader.log_in(pin.expose()))?;
    let hash = if guard.sha1 { OaepHash::Sha1 } else { OaepHash::Sha256 };
    let key = token.unwrap_secret(&guard.wrapping_id, hash, &guard.wrapped)?;
    // A TPM needs that key's slot for signing.
    token.log_in_anew(pin.expose())?;
    Ok((WrappingKey::from_slice(&key)?, Arc::new(token)))
}

/// The ES256 key `key` of `token`.
pub(crate) fn held(token: &Arc<Token>, key: &TokenKey) -> Result<HeldKey, tacita_core::Error> {
    let (token, id) = (Arc::clone(token), key.id.clone());
    HeldKey::new(&key.point, move |digest| {
        token.sign(&id, digest).map_err(|error| token.check().err().unwrap_or(error).to_string())
    })
}

/// The ids of the keys that `guard` relies on, in hex.
pub(crate) fn key_ids(guard: &TokenGuard) -> Vec<String> {
    guard.signing.iter().map(|key| &key.id).chain([&guard.wrapping_id]).map(hex::encode).collect()
}

fn module(guard: &TokenGuard) -> PathBuf {
    name::from_bytes(&*guard.module).into()
}

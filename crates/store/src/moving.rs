//! Moving a home to another keystore. One rename of the key file is the move, so a kill leaves the
//! home whole under the old keystore or the new.
//!
//! A member's name covers its ES256 key, which cannot leave a token and must be born on one.
//! So where a token is on either side, the device grants a new member its rights before the
//! rename, and that member revokes it afterwards. A note names both, so that whichever of them has
//! the home after a kill can shut out the other.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tacita_core::{Fingerprint, Grant, Guard, Identity, KeyFile, OwnerSeed, Passphrase};

use crate::database::Database;
use crate::device::Device;
use crate::error::Result;
use crate::keystore::{self, Unlocked};
use crate::{Home, NewKeystore, Store, StoreError, files, init, keychain, token};

const NOTE: &str = "keystore move";

#[derive(Serialize, Deserialize)]
struct Succession {
    old: [u8; 32],
    new: [u8; 32],
}

/// A home that its present keystore has unlocked.
pub struct Departure {
    store: Store,
    key_file: KeyFile,
    owner_seed: Option<OwnerSeed>,
}

impl Departure {
    /// Asks the present keystore.
    pub fn unlock(home: &Home, passphrase: Option<&Passphrase>) -> Result<Self> {
        let key_file = home.key_file()?;
        let unlocked = Unlocked::of(home, &key_file, passphrase)?;
        let (owner_seed, device) = (unlocked.owner_seed()?, Arc::new(unlocked.device()?));
        let store = Store::load(home, Some(&key_file), device, Database::open(home)?)?;
        Ok(Self { store, key_file, owner_seed })
    }

    /// The home as it is.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// The ids of the keys that a move will leave unused on the present token.
    pub fn token_keys(&self) -> Vec<String> {
        match self.key_file.guard() {
            Guard::Token(guard) => token::key_ids(guard),
            _ => Vec::new(),
        }
    }

    /// Moves to `keystore`. Nothing else may use the home meanwhile, and an earlier move must be
    /// [finished](Store::finish_move), as this one must be afterwards.
    pub fn move_to(self, keystore: &NewKeystore) -> Result<Store> {
        let (old, home) = (&self.store, self.store.home());
        if home.key_file()?.to_bytes() != self.key_file.to_bytes() {
            return Err(StoreError::Forbidden("move keys that another command has just changed"));
        }
        let may_grant = old.is_admin() && old.check_standing().is_ok();
        let device = match (old.signs_on_token(), keystore) {
            (true, _) if !may_grant => return Err(StoreError::KeyStaysOnToken),
            (true, _) | (_, NewKeystore::Token(_)) if may_grant => {
                let Identity { seed, owner, name } = &old.device.identity;
                let seed = seed.renewed()?.signing_with(keystore.signing_key()?);
                Arc::new(Device::new(Identity { seed, owner: *owner, name: name.clone() }))
            }
            _ => Arc::clone(&old.device),
        };
        // A name of its own, since the present keychain entry must last until the rename.
        let account = format!("{}-{}", device.fingerprint(), hex::encode(keystore::random_id()?));
        let (guard, key) = keystore.prepare(&account)?;
        let key_file = KeyFile::seal(guard, &key, &device.identity, self.owner_seed.as_ref())?;
        if let Guard::Keychain(account) = key_file.guard() {
            keychain::store(account, &key)?;
            key_file.open(&keychain::load(account)?)?;
        }

        old.sign_heads()?;
        if device.fingerprint() != old.device() {
            let (from, to) = (old.device(), device.fingerprint());
            old.introduce()?;
            old.set_note(NOTE, &Succession { old: *from.as_bytes(), new: *to.as_bytes() })?;
            old.admit(&Grant::admin_device(device.keys.public()))?;
        }
        let new = Store::load(home, Some(&key_file), device, Database::open(home)?)?;
        if new.all_spaces().len() != old.all_spaces().len() {
            return Err(StoreError::Forbidden("hand every space to its new keys"));
        }
        let path = home.key_path();
        files::replace_file(&path, key_file.to_bytes()).map_err(StoreError::io("write", &path))?;
        init::forget(self.key_file.guard());
        Ok(new)
    }
}

impl Store {
    /// Ends a move that made a new member, if one is unfinished. If this is that member, `inherit`
    /// is first called with the one whose place it took. Each step can be done twice.
    pub fn finish_move<E: From<StoreError>>(
        &self,
        inherit: impl FnOnce(Fingerprint) -> Result<(), E>,
    ) -> Result<(), E> {
        // A damaged note must not keep the home from the daemon that can mend it.
        let note = crate::error::unless_damaged(self.note::<Succession>(NOTE))?;
        let Some(Succession { old, new }) = note.flatten() else { return Ok(()) };
        let [old, new] = [old, new].map(Fingerprint::from_bytes);
        let loser = if self.device() == new { old } else { new };
        if self.check_standing().is_ok() {
            if loser == old {
                self.introduce()?;
                inherit(old)?;
            }
            if self.access(loser).is_some_and(|access| !access.is_revoked()) {
                self.revoke(loser, None)?;
            }
        }
        Ok(self.remove_note(NOTE)?)
    }
}

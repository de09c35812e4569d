//! Moving a home to another keystore. One rename of the key file is the move, so a kill leaves the
//! home whole under the old keystore or the new.
//!
//! A member's name covers its ES256 key, which cannot leave a token and must be born on one.
//! So where a token is on either side, the device grants a new member its rights before the
//! rename, and that member revokes it afterwards. A note names both, so that whichever of them has
//! the home after a kill can shut out the other.

use std::fs;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tacita_core::{Fingerprint, Grant, Guard, Identity, KeyFile, OwnerSeed, Passphrase};

use crate::database::Database;
use crate::device::Device;
use crate::error::Result;
use crate::keystore::{self, Unlocked};
use crate::{Home, NewKeystore, Store, StoreError, files, home, init, keychain, token};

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

    /// Whether a move to `keystore` makes a new member.
    pub fn renews(&self, keystore: &NewKeystore) -> bool {
        let store = &self.store;
        (store.signs_on_token() || matches!(keystore, NewKeystore::Token(_)))
            && store.is_admin()
            && store.check_standing().is_ok()
    }

    /// Moves to `keystore`. Nothing else may use the home meanwhile, and an earlier move must be
    /// [finished](Store::finish_move), as this one must be afterwards.
    pub fn move_to(self, keystore: &NewKeystore) -> Result<Store> {
        let (old, home) = (&self.store, self.store.home());
        if home.key_file()?.to_bytes() != self.key_file.to_bytes() {
            return Err(StoreError::Forbidden("move keys that another command has just changed"));
        }
        let device = if self.renews(keystore) {
            // Damage would keep the new member from revoking this one, or from reading its settings.
            old.verify()?;
            let Identity { seed, owner, name } = &old.device.identity;
            let seed = seed.renewed()?.signing_with(keystore.signing_key()?);
            Arc::new(Device::new(Identity { seed, owner: *owner, name: name.clone() }))
        } else if old.signs_on_token() {
            return Err(StoreError::KeyStaysOnToken);
        } else {
            Arc::clone(&old.device)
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
        // An enrolment that was cut short has left a copy of the former key file.
        let _ = init::abandon_joining(home);
        Ok(new)
    }
}

impl Store {
    /// The member whose place this one has taken, while that move is unfinished.
    pub fn predecessor(&self) -> Result<Option<Fingerprint>> {
        Ok(self.succession()?.and_then(|[old, new]| (self.device() == new).then_some(old)))
    }

    /// Ends a move, if one is unfinished. Each step can be done twice. Nothing else may be writing
    /// the key file.
    pub fn finish_move(&self) -> Result<()> {
        let swept = remove_key_drafts(&self.home);
        let Some([old, new]) = self.succession()? else { return swept };
        let loser = if self.device() == new { old } else { new };
        if self.check_standing().is_ok() {
            self.introduce()?;
            if self.access(loser).is_some_and(|access| !access.is_revoked()) {
                self.revoke(loser, None)?;
            }
        }
        self.remove_note(NOTE).and(swept)
    }

    fn succession(&self) -> Result<Option<[Fingerprint; 2]>> {
        // A damaged note must not keep the home from the daemon that can mend it.
        let note = crate::error::unless_damaged(self.note::<Succession>(NOTE))?.flatten();
        Ok(note.map(|Succession { old, new }| [old, new].map(Fingerprint::from_bytes)))
    }
}

/// A kill before the rename leaves the seeds under a keystore that the home does not have, and
/// that may be a plain file.
fn remove_key_drafts(home: &Home) -> Result<()> {
    let drafts = files::drafts_beside(&home.key_path());
    (drafts.map_err(StoreError::io("list", home.path()))?.iter())
        .filter(|draft| home::read_key_file(draft).is_ok())
        .try_for_each(|draft| fs::remove_file(draft).map_err(StoreError::io("remove", draft)))
}

//! A machine that has made its keys, and waits for the owner to admit them.
//!
//! The keys are on disk before anyone hears of them, and stay there until the home is whole. So
//! the wait can be killed at any point, and taken up again.

use std::fs;
use std::io::ErrorKind;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tacita_core::{ControlRecord, Fingerprint, Guard, Identity, KeyFile, Passphrase};
use zeroize::Zeroizing;

use crate::database::Database;
use crate::device::Device;
use crate::error::Result;
use crate::keystore::Unlocked;
use crate::store::check_name;
use crate::{Home, KeystoreKind, NewKeystore, Store, StoreError, files, init, keychain, opening};

const PAPERS: &[u8] = b"joining";

/// The keys of a member to be.
pub struct Candidate {
    home: Home,
    key_file: KeyFile,
    device: Arc<Device>,
}

impl Candidate {
    /// Makes keys in `home`, which must be absent or empty, in place of any that wait there.
    pub fn create(
        home: &Home,
        keystore: NewKeystore,
        name: &str,
        owner: Fingerprint,
    ) -> Result<Self> {
        check_name("device", name)?;
        let device = Device::generate(owner, name, &keystore)?;
        let _folder = init::claim_folder(home)?;
        init::abandon_joining(home)?;
        let (guard, key) = keystore.prepare(&device.fingerprint().to_string())?;
        let key_file = KeyFile::seal(guard, &key, &device.identity, None)?;
        if let Guard::Keychain(account) = key_file.guard() {
            keychain::store(account, &key)?;
        }
        let path = home.joining_key_path();
        files::replace_file(&path, key_file.to_bytes()).map_err(StoreError::io("write", &path))?;
        Ok(Self { home: home.clone(), key_file, device: Arc::new(device) })
    }

    /// What guards the keys that wait in `home`, if any do.
    pub fn keystore(home: &Home) -> Result<Option<KeystoreKind>> {
        Ok(waiting(home)?.map(|file| KeystoreKind::of(file.guard())))
    }

    /// The keys that wait in `home`, if any do.
    pub fn open(home: &Home, passphrase: Option<&Passphrase>) -> Result<Option<Self>> {
        let Some(key_file) = waiting(home)? else { return Ok(None) };
        let device = Unlocked::of(home, &key_file, passphrase)?.device()?;
        Ok(Some(Self { home: home.clone(), key_file, device: Arc::new(device) }))
    }

    /// Its seed, and the owner whom it will believe.
    pub fn identity(&self) -> &Identity {
        &self.device.identity
    }

    /// Seals `papers` beside the keys, for the next run.
    pub fn keep(&self, papers: &impl Serialize) -> Result<()> {
        let text = (serde_json::to_vec(papers).map(Zeroizing::new))
            .map_err(|_| tacita_core::Error::Malformed("request to join"))?;
        let (path, sealed) = (self.home.joining_path(), self.device.note_key.seal(PAPERS, &text)?);
        files::replace_file(&path, sealed).map_err(StoreError::io("write", &path))
    }

    /// What was last [kept](Self::keep) with these keys.
    pub fn papers<T: DeserializeOwned>(&self) -> Option<T> {
        let sealed = fs::read(self.home.joining_path()).ok()?;
        serde_json::from_slice(&self.device.note_key.open(PAPERS, &sealed).ok()?).ok()
    }

    /// The home, if an earlier run has made it.
    pub fn home(&self) -> Result<Option<Store>> {
        let (home, device) = (&self.home, Arc::clone(&self.device));
        let resume = || Store::load(home, Some(&home.key_file()?), device, Database::open(home)?);
        self.home.is_initialised().then(resume).transpose()
    }

    /// Makes the home from those of `control` that lead to the owner.
    pub fn settle(&self, control: &[ControlRecord]) -> Result<Store> {
        let (_, control) = opening::sift(self.device.owner, control)?;
        let database = init::complete_home(&self.home, &self.key_file, &self.device, control)?;
        Store::load(&self.home, Some(&self.key_file), Arc::clone(&self.device), database)
    }

    /// Ends the joining, once the home has all that the papers held.
    pub fn finish(self) -> Result<()> {
        [self.home.joining_key_path(), self.home.joining_path()].iter().try_for_each(|path| {
            match fs::remove_file(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
                removed => removed.map_err(StoreError::io("remove", path)),
            }
        })
    }
}

fn waiting(home: &Home) -> Result<Option<KeyFile>> {
    let path = home.joining_key_path();
    let read = || crate::home::read_key_file(&path);
    path.exists().then(read).transpose()
}

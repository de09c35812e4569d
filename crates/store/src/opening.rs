//! The ways to a [`Store`]: a new owner, a new device of an owner, or an existing home.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use tacita_core::{
    Authority, ControlRecord, Fingerprint, Grant, Identity, KeyFile, OwnerSeed, Passphrase,
    PublicKeys,
};
use zeroize::Zeroizing;

use crate::catalog::Catalog;
use crate::database::Database;
use crate::device::Device;
use crate::error::Result;
use crate::keystore::Unlocked;
use crate::store::{Known, Writer, check_name};
use crate::{Home, KeystoreKind, NewKeystore, Store, StoreError, init, notes, verify};

pub(crate) struct KeyFileState {
    keystore: KeystoreKind,
    holds_seed: AtomicBool,
}

impl Store {
    /// Makes a new owner and this device in `home`, which must be absent or empty.
    pub fn init(home: &Home, keystore: NewKeystore, device_name: &str) -> Result<Self> {
        check_name("device", device_name)?;
        let owner = OwnerSeed::random()?;
        let device = Device::generate(owner.fingerprint(), device_name, &keystore)?;
        let control = Authority::found(&owner, device.keys.public())?.into();
        let (key_file, database) =
            init::create_home(home, &keystore, &device, Some(&owner), control)?;
        Self::load(home, Some(&key_file), Arc::new(device), database)
    }

    /// Makes `home` a new admin device of the owner whose seed this is, with the keys of every
    /// space in `control`. Records that do not lead to the owner are left out. The seed is not kept.
    pub fn join(
        home: &Home,
        keystore: NewKeystore,
        device_name: &str,
        owner: &OwnerSeed,
        mut control: Vec<ControlRecord>,
    ) -> Result<Self> {
        let owner = owner.keys();
        let fingerprint = owner.public().fingerprint();
        let store = Self::enrol(home, keystore, device_name, fingerprint, |device| {
            let (mut authority, _) = sift(fingerprint, &control)?;
            let grant = authority.grant(&owner, &Grant::admin_device(device))?;
            authority.accept(&grant)?;
            control.push(grant);
            control.extend(authority.hand_over_all(&owner, device.fingerprint())?);
            Ok(control)
        })?;
        store.introduce()?;
        Ok(store)
    }

    /// Makes `home` a new member of `owner`. `admit` takes the member's keys, and returns the
    /// control records of a device that has [admitted](Self::admit) them.
    pub fn enrol(
        home: &Home,
        keystore: NewKeystore,
        name: &str,
        owner: Fingerprint,
        admit: impl FnOnce(&PublicKeys) -> Result<Vec<ControlRecord>>,
    ) -> Result<Self> {
        check_name("device", name)?;
        let device = Device::generate(owner, name, &keystore)?;
        let (_, control) = sift(owner, &admit(device.keys.public())?)?;
        let (key_file, database) = init::create_home(home, &keystore, &device, None, control)?;
        Self::load(home, Some(&key_file), Arc::new(device), database)
    }

    /// An empty replica in `home`, for trying out a remote. It borrows this device's keys, and has
    /// no key file, so nothing can open it again.
    pub fn scratch(&self, home: &Home, control: Vec<ControlRecord>) -> Result<Self> {
        let (_, control) = sift(self.owner(), &control)?;
        let database = init::create_scratch(home, &self.device, control)?;
        Self::load(home, None, Arc::clone(&self.device), database)
    }

    /// Unlocks `home` and verifies its control records. No other record is read.
    pub fn open(home: &Home, passphrase: Option<&Passphrase>) -> Result<Self> {
        let key_file = home.key_file()?;
        let device = Unlocked::of(home, &key_file, passphrase)?.device()?;
        Self::load(home, Some(&key_file), Arc::new(device), Database::open(home)?)
    }

    /// What another program needs to [`resume`](Self::resume) this store. It is as secret as the
    /// device's keys, but does not open the owner's seed. A token's login cannot be handed over.
    pub fn handover(&self) -> Result<Zeroizing<Vec<u8>>> {
        if self.keystore() == KeystoreKind::Token {
            return Err(StoreError::PinNeeded);
        }
        Ok(self.device.identity.to_bytes()?)
    }

    /// Opens `home` from a [`handover`](Self::handover), without asking its keystore.
    pub fn resume(home: &Home, handover: &[u8]) -> Result<Self> {
        let device = Device::new(Identity::from_bytes(handover)?);
        Self::load(home, Some(&home.key_file()?), Arc::new(device), Database::open(home)?)
    }

    /// What guards the keys.
    pub fn keystore(&self) -> KeystoreKind {
        self.key_file.as_ref().map_or(KeystoreKind::File, |file| file.keystore)
    }

    /// Whether the ES256 key is on a token.
    pub fn signs_on_token(&self) -> bool {
        self.device.identity.seed.is_held()
    }

    /// Fails if a token unlocked the home, and has since gone.
    #[cfg(not(target_family = "wasm"))]
    pub fn check_token(&self) -> Result<()> {
        Ok(self.device.token.as_ref().map_or(Ok(()), |token| token.check())?)
    }

    /// Whether the key file holds the owner's seed.
    pub fn holds_seed(&self) -> bool {
        self.key_file.as_ref().is_some_and(|file| file.holds_seed.load(Ordering::Relaxed))
    }

    /// The owner's seed. The keystore is asked anew: an open store does not keep the key to it.
    pub fn owner_seed(&self, passphrase: Option<&Passphrase>) -> Result<OwnerSeed> {
        self.home.owner_seed(passphrase)
    }

    /// Rewrites the key file without the owner's seed.
    #[cfg(not(target_family = "wasm"))]
    pub fn erase_owner_seed(&self) -> Result<()> {
        let (path, key_file) = (self.home.key_path(), self.home.key_file()?.without_owner_seed());
        crate::files::replace_file(&path, key_file.to_bytes())
            .map_err(StoreError::io("write", &path))?;
        if let Some(file) = &self.key_file {
            file.holds_seed.store(false, Ordering::Relaxed);
        }
        Ok(())
    }

    pub(crate) fn load(
        home: &Home,
        key_file: Option<&KeyFile>,
        device: Arc<Device>,
        mut database: Database,
    ) -> Result<Self> {
        database.upgrade(|db, version| {
            if version == 1 {
                verify::index_all(db, &Catalog::load(db, &device)?)?;
                notes::mend(db, &device)?;
            }
            Ok(())
        })?;
        let (catalog, purge_due) = database.read(|db| {
            // A crash may have come between an erasure and its purge.
            let has_erased = db.prepare("SELECT 1 FROM tombstones")?.exists([])?;
            Ok::<_, StoreError>((Arc::new(Catalog::load(db, &device)?), has_erased))
        })?;
        let key_file = key_file.map(|file| KeyFileState {
            keystore: KeystoreKind::of(file.guard()),
            holds_seed: file.holds_owner_seed().into(),
        });
        let known = Known { catalog, sizes: HashMap::new() };
        let writer = Mutex::new(Writer { database, known, purge_due });
        Ok(Self { home: home.clone(), device, key_file, writer })
    }
}

/// Those of `records` that lead to `owner`, in an order in which they can be accepted.
pub(crate) fn sift(
    owner: Fingerprint,
    records: &[ControlRecord],
) -> Result<(Authority, Vec<ControlRecord>)> {
    let (mut authority, root) = (records.iter())
        .find_map(|record| Some((Authority::new(record, owner).ok()?, record)))
        .ok_or(StoreError::OtherOwner)?;
    let accepted = (authority.accept_all(records).into_iter())
        .filter_map(|(index, outcome)| outcome.is_ok().then(|| records[index].clone()));
    let control = [root.clone()].into_iter().chain(accepted).collect();
    Ok((authority, control))
}

//! The open home, and everything that changes it.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tacita_core::{Fingerprint, Identity, KeyFile, LogId, Passphrase, SpaceId, SpaceKind, Version};
use zeroize::Zeroizing;

use crate::catalog::Catalog;
use crate::database::Database;
use crate::device::Device;
use crate::error::Result;
use crate::log::{self, Log};
use crate::{Home, KeystoreKind, NewKeystore, NewRecord, StoreError, init, keystore};

const LONGEST_NAME: usize = 255;

/// An unlocked home. Any number of threads, and of processes, may use one at once.
pub struct Store {
    pub(crate) home: Home,
    pub(crate) device: Device,
    keystore: KeystoreKind,
    holds_seed: bool,
    writer: Mutex<Writer>,
}

/// A space, as [`Store::spaces`] lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Space {
    /// Its id.
    pub id: SpaceId,
    /// Its name. Two devices may each have made a space of one name.
    pub name: String,
}

struct Writer {
    database: Database,
    known: Known,
}

/// What this process has seen of the home, which the disk may never fall behind.
#[derive(Clone)]
pub(crate) struct Known {
    pub(crate) catalog: Arc<Catalog>,
    sizes: HashMap<LogId, u64>,
}

impl Known {
    pub(crate) fn size(&self, log: LogId) -> u64 {
        self.sizes.get(&log).copied().unwrap_or(0)
    }
}

impl Store {
    /// Makes a new owner and this device in `home`, which must be absent or empty.
    pub fn init(home: &Home, keystore: NewKeystore, device_name: &str) -> Result<Self> {
        check_name("device", device_name)?;
        let (key_file, device, database) = init::create_home(home, &keystore, device_name)?;
        Self::load(home, &key_file, device, database)
    }

    /// Unlocks `home` and verifies its control records. No other record is read.
    pub fn open(home: &Home, passphrase: Option<&Passphrase>) -> Result<Self> {
        let key_file = home.key_file()?;
        let device = Device::new(keystore::unlock(&key_file, passphrase)?);
        Self::load(home, &key_file, device, Database::open(home)?)
    }

    /// What another program needs to [`resume`](Self::resume) this store. It is as secret as the
    /// device's keys, but does not open the owner's seed.
    pub fn handover(&self) -> Result<Zeroizing<Vec<u8>>> {
        Ok(self.device.identity.to_bytes()?)
    }

    /// Opens `home` from a [`handover`](Self::handover), without asking its keystore.
    pub fn resume(home: &Home, handover: &[u8]) -> Result<Self> {
        let device = Device::new(Identity::from_bytes(handover)?);
        Self::load(home, &home.key_file()?, device, Database::open(home)?)
    }

    /// The owner's fingerprint.
    pub fn owner(&self) -> Fingerprint {
        self.device.owner
    }

    /// This device's fingerprint.
    pub fn device(&self) -> Fingerprint {
        self.device.fingerprint()
    }

    /// This device's name.
    pub fn device_name(&self) -> &str {
        &self.device.identity.name
    }

    /// What guards the keys.
    pub fn keystore(&self) -> KeystoreKind {
        self.keystore
    }

    /// Whether the key file holds the owner's seed.
    pub fn holds_seed(&self) -> bool {
        self.holds_seed
    }

    /// The spaces of one kind, by name. If the database has become unreadable, these are the
    /// ones last verified, and reading any of them reports why.
    pub fn spaces(&self, kind: SpaceKind) -> Vec<Space> {
        let known = self.known().unwrap_or_else(|_| self.writer().known.clone());
        let mut spaces: Vec<_> = (known.catalog.spaces(kind))
            .map(|space| Space { id: space.id(), name: space.name().to_owned() })
            .collect();
        spaces.sort_by(|a, b| a.name.cmp(&b.name));
        spaces
    }

    /// Finds or makes the space of this kind and name.
    pub fn space(&self, kind: SpaceKind, name: &str) -> Result<SpaceId> {
        check_name("space", name)?;
        let find = |catalog: &Catalog| {
            catalog.spaces(kind).find(|space| space.name() == name).map(|space| space.id())
        };
        if let Some(space) = find(&self.known()?.catalog) {
            return Ok(space);
        }
        let Writer { database, known } = &mut *self.writer();
        let (catalog, space) = database.write(|db| {
            known.catalog.refresh(db, &self.device)?;
            match find(&known.catalog) {
                Some(space) => Ok((Catalog::clone(&known.catalog), space)),
                None => known.catalog.add_space(db, &self.device, kind, name),
            }
        })?;
        known.catalog = Arc::new(catalog);
        Ok(space)
    }

    /// A key for `purpose` that every reader of `space` derives alike, for the space's life.
    pub fn space_key(&self, space: SpaceId, purpose: &str) -> Result<Zeroizing<[u8; 32]>> {
        Ok(self.known()?.catalog.space(space)?.key_for(purpose))
    }

    /// Adds `records` to this device's log in `space`: all of them durably, or none.
    pub fn append(&self, space: SpaceId, records: Vec<NewRecord>) -> Result<Vec<Version>> {
        if records.is_empty() {
            return Ok(Vec::new());
        }
        let Writer { database, known } = &mut *self.writer();
        let (log, size, versions) = database.write(|db| {
            known.catalog.refresh(db, &self.device)?;
            let log = known.catalog.own_log(&self.device, space)?;
            let mut tip = log.tip(db, known.size(log.id))?;
            let versions = log.append(db, &mut tip, records)?;
            Ok((log.id, tip.size(), versions))
        })?;
        known.sizes.insert(log, size);
        Ok(versions)
    }

    /// Signs a head for each of this device's logs that has grown. One damaged log does not keep
    /// the others unsigned.
    pub fn sign_heads(&self) -> Result<()> {
        let unsigned = self.writer().database.read(log::unsigned)?;
        if unsigned.is_empty() {
            return Ok(());
        }
        let known = self.known()?;
        let outcomes: Vec<_> = (known.catalog.logs(&self.device))
            .filter(|log| log.author == self.device() && unsigned.contains(&log.id))
            .map(|log| self.sign_head(&log, known.size(log.id)))
            .collect();
        outcomes.into_iter().collect()
    }

    fn sign_head(&self, log: &Log<'_>, known_size: u64) -> Result<()> {
        let tip = self.writer().database.read(|db| log.tip(db, known_size))?;
        // Signing is slow, so appends go on meanwhile.
        let head = log.sign(&tip)?;
        let database = &mut self.writer().database;
        // SQLite drops a damaged WAL without a word, so records must not rest there. Going first,
        // the checkpoint also leaves this write, not an append, the fsync that restarts the WAL.
        database.checkpoint()?;
        database.write(|db| log.store_head(db, &head))
    }

    fn load(home: &Home, key_file: &KeyFile, device: Device, database: Database) -> Result<Self> {
        let catalog = Arc::new(database.read(|db| Catalog::load(db, &device))?);
        Ok(Self {
            home: home.clone(),
            device,
            keystore: KeystoreKind::of(key_file.guard()),
            holds_seed: key_file.holds_owner_seed(),
            writer: Mutex::new(Writer {
                database,
                known: Known { catalog, sizes: HashMap::new() },
            }),
        })
    }

    pub(crate) fn known(&self) -> Result<Known> {
        let Writer { database, known } = &mut *self.writer();
        database.read(|db| known.catalog.refresh(db, &self.device))?;
        Ok(known.clone())
    }

    /// A panic rolls its transaction back, and `Known` changes only after a commit, so a poisoned
    /// lock still guards a sound state.
    fn writer(&self) -> MutexGuard<'_, Writer> {
        self.writer.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store").field("home", &self.home).finish_non_exhaustive()
    }
}

fn check_name(what: &'static str, name: &str) -> Result<()> {
    if (1..=LONGEST_NAME).contains(&name.len()) && !name.contains(char::is_control) {
        return Ok(());
    }
    Err(StoreError::BadName { what, limit: LONGEST_NAME })
}

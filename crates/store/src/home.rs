//! Where a home is, and which files make one.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tacita_core::{KeyFile, OwnerSeed, Passphrase};
use zeroize::Zeroizing;

use crate::error::Result;
use crate::keystore::Unlocked;
use crate::{KeystoreKind, Site, StoreError};

const LARGEST_KEY_FILE: usize = 16 << 10;

/// The folder that holds one device's keys and records. It need not exist yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home(PathBuf);

impl Home {
    /// `$TACITA_HOME` made absolute, or else `tacita` in the platform's data folder.
    #[cfg(not(target_family = "wasm"))]
    pub fn locate() -> Result<Self> {
        match std::env::var_os("TACITA_HOME").filter(|path| !path.is_empty()) {
            Some(path) => {
                std::path::absolute(&path).map(Self).map_err(StoreError::io("find", path.as_ref()))
            }
            None => dirs::data_local_dir()
                .map(|data| Self(data.join("tacita")))
                .ok_or(StoreError::NoDataFolder),
        }
    }

    /// The home at `path`.
    pub fn at(path: PathBuf) -> Self {
        Self(path)
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The SQLite database.
    pub fn database_path(&self) -> PathBuf {
        self.0.join("store.db")
    }

    /// Whether `init` has finished here. A home that has since been damaged counts, and so does
    /// one that cannot be looked into: neither may pass for a place with nothing to protect.
    pub fn is_initialised(&self) -> bool {
        may_exist(&self.key_path())
            || (may_exist(&self.database_path()) && !may_exist(&self.pending_key_path()))
    }

    /// What guards this home's keys. Needs no unlocking.
    pub fn keystore(&self) -> Result<KeystoreKind> {
        Ok(KeystoreKind::of(self.key_file()?.guard()))
    }

    /// The owner's seed. It takes the key file alone, and so outlives the database.
    pub fn owner_seed(&self, passphrase: Option<&Passphrase>) -> Result<OwnerSeed> {
        let key_file = self.key_file()?;
        if !key_file.holds_owner_seed() {
            return Err(StoreError::SeedErased);
        }
        Unlocked::of(self, &key_file, passphrase)?.owner_seed()?.ok_or(StoreError::SeedErased)
    }

    pub(crate) fn key_path(&self) -> PathBuf {
        self.0.join("device.keys")
    }

    /// The key file's name until `init` is done. It marks a database beside it as unfinished.
    pub(crate) fn pending_key_path(&self) -> PathBuf {
        self.0.join("device.keys.new")
    }

    /// The keys of a machine that waits to be admitted.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn joining_key_path(&self) -> PathBuf {
        self.0.join("joining.keys")
    }

    /// What such a machine keeps beside them.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn joining_path(&self) -> PathBuf {
        self.0.join("joining.request")
    }

    /// One of the files that SQLite keeps beside the database.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn database_companion(&self, suffix: &str) -> PathBuf {
        let mut path = self.database_path().into_os_string();
        path.push(suffix);
        path.into()
    }

    pub(crate) fn key_file(&self) -> Result<KeyFile> {
        if !self.is_initialised() {
            return Err(StoreError::NoHome(self.0.clone()));
        }
        read_key_file(&self.key_path())
    }
}

pub(crate) fn read_key_file(path: &Path) -> Result<KeyFile> {
    regular_file(path, Site::KeyFile)?;
    let mut bytes = Zeroizing::new(Vec::with_capacity(LARGEST_KEY_FILE));
    File::open(path)
        .and_then(|file| file.take(LARGEST_KEY_FILE as u64).read_to_end(&mut bytes))
        .map_err(StoreError::io("read", path))?;
    KeyFile::from_bytes(&bytes).map_err(|error| StoreError::unreadable(Site::KeyFile, error))
}

/// The metadata of a file that a whole home must have.
pub(crate) fn regular_file(path: &Path, site: Site) -> Result<fs::Metadata> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => Ok(metadata),
        Err(error) if !is_absence(&error) => Err(StoreError::io("read", path)(error)),
        _ => Err(StoreError::damaged(site, format!("{} is missing", path.display()))),
    }
}

fn may_exist(path: &Path) -> bool {
    !fs::symlink_metadata(path).is_err_and(|error| is_absence(&error))
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

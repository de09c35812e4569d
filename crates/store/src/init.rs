//! Making a home, so that a kill at any point leaves either none or a whole one.
//!
//! The key file is written first, under a pending name, and renamed last. A database beside a
//! pending key file is therefore debris, and one beside no key file is somebody's data.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tacita_core::{ControlRecord, Guard, KeyFile, OwnerSeed, WrappingKey};
use tacita_platform::{file, folder};

use crate::database::{self, Database};
use crate::device::Device;
use crate::error::Result;
use crate::listing::Listing;
use crate::{Home, NewKeystore, StoreError, files, home, keychain, notes};

pub(crate) fn create_home(
    home: &Home,
    keystore: &NewKeystore,
    device: &Device,
    owner: Option<&OwnerSeed>,
    control: Vec<ControlRecord>,
) -> Result<(KeyFile, Database)> {
    let claim = claim_folder(home)?;
    abandon_joining(home)?;
    let (guard, key) = keystore.prepare(&device.fingerprint().to_string())?;
    let key_file = KeyFile::seal(guard, &key, &device.identity, owner)?;
    // What a failure cannot remove, the next `init` will.
    let database = write_home(home, &claim, &key_file, Some(&key), device, control)
        .inspect_err(|_| drop(remove_debris(home)))?;
    Ok((key_file, database))
}

/// The same for keys that have waited to be admitted, and whose keystore is set up.
pub(crate) fn complete_home(
    home: &Home,
    key_file: &KeyFile,
    device: &Device,
    control: Vec<ControlRecord>,
) -> Result<Database> {
    write_home(home, &claim_folder(home)?, key_file, None, device, control)
}

/// Removes keys that were waiting to be admitted.
pub(crate) fn abandon_joining(home: &Home) -> Result<()> {
    forget_key(&home.joining_key_path());
    remove_all(&[home.joining_path(), home.joining_key_path()])
}

/// A database alone, in an empty folder.
pub(crate) fn create_scratch(
    home: &Home,
    device: &Device,
    control: Vec<ControlRecord>,
) -> Result<Database> {
    let _folder = claim_folder(home)?;
    write_database(home, device, control)
}

/// Leaves the folder empty, and locked against another `init` for as long as the result is held.
pub(crate) fn claim_folder(home: &Home) -> Result<File> {
    let path = home.path();
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_dir()) {
        return Err(StoreError::NotEmpty(path.to_owned()));
    }
    let claim = folder::create_private(path)
        .and_then(|()| folder::lockable(path))
        .and_then(|claim| claim.lock().map(|()| claim))
        .map_err(StoreError::io("create", path))?;
    if home.is_initialised() {
        return Err(StoreError::AlreadyInitialised(path.to_owned()));
    }
    let debris = [&debris(home)[..], &[home.joining_key_path(), home.joining_path()]].concat();
    for entry in fs::read_dir(path).map_err(StoreError::io("list", path))? {
        let entry = entry.map_err(StoreError::io("list", path))?;
        // The daemon's files, and drafts that a kill left.
        let begins =
            |start: &str| entry.file_name().as_encoded_bytes().starts_with(start.as_bytes());
        let is_own =
            begins("daemon.") || begins(files::DRAFT) || folder::is_lock(&entry.file_name());
        if !is_own && !debris.contains(&entry.path()) {
            return Err(StoreError::NotEmpty(path.to_owned()));
        }
    }
    remove_debris(home)?;
    folder::make_private(path)
        .and_then(|()| files::sync_parent(&fs::canonicalize(path)?))
        .map_err(StoreError::io("create", path))?;
    Ok(claim)
}

fn write_home(
    home: &Home,
    _claim: &File,
    key_file: &KeyFile,
    key: Option<&WrappingKey>,
    device: &Device,
    control: Vec<ControlRecord>,
) -> Result<Database> {
    let (pending, key_path) = (home.pending_key_path(), home.key_path());
    let sync_folder = || folder::sync(home.path()).map_err(StoreError::io("sync", home.path()));
    write_private(&pending, &key_file.to_bytes())?;
    sync_folder()?;
    if let (Guard::Keychain(account), Some(key)) = (key_file.guard(), key) {
        keychain::store(account, key)?;
    }
    let database = write_database(home, device, control)?;
    sync_folder()?;
    fs::rename(&pending, &key_path).map_err(StoreError::io("create", &key_path))?;
    sync_folder().inspect_err(|_| drop(fs::rename(&key_path, &pending)))?;
    Ok(database)
}

fn write_database(home: &Home, device: &Device, control: Vec<ControlRecord>) -> Result<Database> {
    // SQLite would choose a wider mode. Its other files take this one's.
    write_private(&home.database_path(), &[])?;
    database::create(home, |db| {
        Listing::create(db, device, control)?;
        notes::mend(db, device)
    })?;
    Database::open(home)
}

fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    file::create_private(path)
        .and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()))
        .map_err(StoreError::io("write", path))
}

/// What an unfinished `init` can leave, in the order in which it is safe to remove.
fn debris(home: &Home) -> [PathBuf; 5] {
    let [journal, wal, shm] = ["-journal", "-wal", "-shm"].map(|end| home.database_companion(end));
    [journal, wal, shm, home.database_path(), home.pending_key_path()]
}

fn remove_debris(home: &Home) -> Result<()> {
    if home.is_initialised() {
        return Ok(());
    }
    // Keys that wait to be admitted share their entry with the unfinished home.
    if !home.joining_key_path().exists() {
        forget_key(&home.pending_key_path());
    }
    remove_all(&debris(home))
}

fn forget_key(key_file: &Path) {
    if let Ok(key_file) = home::read_key_file(key_file) {
        forget(key_file.guard());
    }
}

/// Removes what the system keeps for a key file that is given up. What stays behind opens nothing.
pub(crate) fn forget(guard: &Guard) {
    match guard {
        Guard::Keychain(account) => drop(keychain::remove(account)),
        Guard::Enclave(key) => drop(tacita_hardware::enclave::remove(&key.label)),
        Guard::File(_) | Guard::Passphrase(_) | Guard::Token(_) => {}
    }
}

fn remove_all(paths: &[PathBuf]) -> Result<()> {
    paths.iter().try_for_each(|path| match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(StoreError::io("remove", path)(error))
        }
        _ => Ok(()),
    })
}

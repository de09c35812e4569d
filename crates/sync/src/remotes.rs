//! The list of this device's remotes. It is a sealed note: credentials are never synced.

use tacita_store::Store;

use crate::error::Result;
use crate::memory::{self, Memory, Remembered};
use crate::{Remote, SyncError};

const KEY: &str = "remotes";

/// This device's remotes. Nothing here contacts one.
#[derive(Debug)]
pub struct Remotes;

impl Remotes {
    /// All of them, in the order in which they were added.
    pub fn list(store: &Store) -> Result<Vec<Remote>> {
        Ok(store.note(KEY)?.unwrap_or_default())
    }

    /// The one of this name.
    pub fn find(store: &Store, name: &str) -> Result<Remote> {
        (Self::list(store)?.into_iter().find(|remote| remote.name() == name))
            .ok_or_else(|| SyncError::UnknownRemote(name.to_owned()))
    }

    /// Checks that `remote` can be added, and returns it as it would be stored.
    #[cfg(not(target_family = "wasm"))]
    pub fn admit(store: &Store, mut remote: Remote) -> Result<Remote> {
        let home = store.home().path();
        let home = home.canonicalize().unwrap_or_else(|_| home.to_owned());
        if remote.real_folder().is_some_and(|it| it.starts_with(&home) || home.starts_with(it)) {
            return Err(SyncError::OverlapsHome);
        }
        for other in Self::list(store)? {
            let same_name = other.name() == remote.name();
            if same_name {
                remote.inherit(&other);
            }
            match (same_name, other.is_at_the_place_of(&remote)) {
                (true, false) => return Err(SyncError::NameTaken(other.name().to_owned())),
                (false, true) => return Err(SyncError::AddressTaken(other.name().to_owned())),
                _ => {}
            }
        }
        Ok(remote)
    }

    /// Adds `remote`, or replaces the credentials of the one with its name and address.
    pub fn add(store: &Store, remote: Remote) -> Result<()> {
        #[cfg(not(target_family = "wasm"))]
        let remote = Self::admit(store, remote)?;
        // The timer counts from here.
        let mut memory = Memory::load(store, remote.name())?;
        memory.last_attempt = Some(jiff::Timestamp::now());
        memory.save(store, remote.name())?;
        let mut remotes = Self::list(store)?;
        match remotes.iter_mut().find(|other| other.name() == remote.name()) {
            Some(former) => *former = remote,
            None => remotes.push(remote),
        }
        Ok(store.set_note(KEY, &remotes)?)
    }

    /// Forgets a remote, and all that was seen on it. What it holds stays there.
    pub fn remove(store: &Store, name: &str) -> Result<Remote> {
        let removed = Self::find(store, name)?;
        let mut remotes = Self::list(store)?;
        remotes.retain(|remote| remote.name() != name);
        memory::forget(store, name)?;
        store.set_note(KEY, &remotes)?;
        Ok(removed)
    }
}

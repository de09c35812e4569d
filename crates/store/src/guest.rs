//! Guest stores: what one owner can read of another's, as a member there.
//!
//! Such a store has no key file. The member's keys are a record of the guest's own store.

use std::fs;
use std::sync::Arc;

use tacita_core::{ControlRecord, Identity};

use crate::database::Database;
use crate::device::Device;
use crate::error::Result;
use crate::{Home, Store, StoreError, files, init, opening};

impl Store {
    /// Makes a guest store in `home`, which must be absent, from those of `control` that lead to
    /// the member's owner. A kill leaves it absent or whole.
    pub fn create_guest(home: &Home, member: Identity, control: &[ControlRecord]) -> Result<Self> {
        let device = Device::new(member);
        let (_, control) = opening::sift(device.owner, control)?;
        let draft = Home::at(home.path().with_extension("new"));
        if draft.path().exists() {
            fs::remove_dir_all(draft.path()).map_err(StoreError::io("remove", draft.path()))?;
        }
        // SQLite finds its files by name, so the database is closed before its folder moves.
        drop(init::create_scratch(&draft, &device, control)?);
        fs::rename(draft.path(), home.path())
            .and_then(|()| files::sync_parent(home.path()))
            .map_err(StoreError::io("create", home.path()))?;
        Self::load(home, None, Arc::new(device), Database::open(home)?)
    }

    /// Opens the guest store in `home`.
    pub fn open_guest(home: &Home, member: Identity) -> Result<Self> {
        Self::load(home, None, Arc::new(Device::new(member)), Database::open(home)?)
    }
}

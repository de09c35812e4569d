//! Opening the home in a browser, whose page keeps the key file.

use std::sync::Arc;

use tacita_core::{ControlRecord, Identity};

use crate::database::Database;
use crate::device::Device;
use crate::error::Result;
use crate::opening::sift;
use crate::{Home, Store, StoreError, init};

impl Store {
    /// Opens `home` as the member `identity`. If it is empty, as it is for a new member or once the
    /// browser has cleared it, it is made from the records that `control` fetches.
    pub fn attach<E: From<StoreError>>(
        home: &Home,
        identity: Identity,
        control: impl FnOnce() -> Result<Vec<ControlRecord>, E>,
    ) -> Result<Self, E> {
        let (device, database) = (Device::new(identity), Database::open(home)?);
        if database.is_empty()? {
            let (_, control) = sift(device.owner, &control()?)?;
            init::create_scratch(home, &device, control)?;
        }
        Ok(Self::load(home, None, Arc::new(device), database)?)
    }
}

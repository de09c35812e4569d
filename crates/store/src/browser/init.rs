//! Making a home in a browser. It is a database alone: the page keeps the sealed keys.

use tacita_core::{ControlRecord, KeyFile, OwnerSeed};

use crate::database::{self, Database};
use crate::device::Device;
use crate::error::Result;
use crate::listing::Listing;
use crate::{Home, NewKeystore, notes};

pub(crate) fn create_home(
    home: &Home,
    keystore: &NewKeystore,
    device: &Device,
    owner: Option<&OwnerSeed>,
    control: Vec<ControlRecord>,
) -> Result<(KeyFile, Database)> {
    let (guard, key) = keystore.prepare(&device.fingerprint().to_string())?;
    let key_file = KeyFile::seal(guard, &key, &device.identity, owner)?;
    Ok((key_file, create_scratch(home, device, control)?))
}

pub(crate) fn create_scratch(
    home: &Home,
    device: &Device,
    control: Vec<ControlRecord>,
) -> Result<Database> {
    database::create(home, |db| {
        Listing::create(db, device, control)?;
        notes::mend(db, device)
    })
}

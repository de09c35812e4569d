//! Notes: this device's own state, sealed, durable and never synced.
//!
//! One more note, the roll, holds the XOR of a MAC of each of the others. So a check notices one
//! that was dropped or put back to an earlier value, and a write costs the same however many exist.

use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;
use serde::de::DeserializeOwned;
use zeroize::Zeroizing;

use crate::device::Device;
use crate::error::{Result, unless_damaged};
use crate::{Site, Store, StoreError};

type Name = [u8; 32];

const ROLL: Name = [0; 32];
const PADDING_STEP: usize = 256;

impl Store {
    /// The note `key`, if there is one.
    pub fn note<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let name = name(&self.device, key);
        let Some(sealed) = self.writer().database.read(|db| sealed(db, &name))? else {
            return Ok(None);
        };
        // The parser's own message may quote the note.
        serde_json::from_slice(&open(&self.device, &name, &sealed)?).map(Some).map_err(|_| {
            StoreError::Newer(tacita_core::Error::Unknown(format!("the form of the note {key:?}")))
        })
    }

    /// Stores `value` as the note `key`.
    pub fn set_note<T: Serialize + ?Sized>(&self, key: &str, value: &T) -> Result<()> {
        let mut text = serde_json::to_vec(value)
            .map(Zeroizing::new)
            .map_err(|_| tacita_core::Error::Malformed("note"))?;
        let padded = text.len().next_multiple_of(PADDING_STEP);
        text.resize(padded, b' ');
        let name = name(&self.device, key);
        let sealed = self.device.note_key.seal(&name, &text)?;
        self.writer().database.write(|db| replace(db, &self.device, &name, Some(&sealed)))
    }

    /// Removes the note `key`, if there is one.
    pub fn remove_note(&self, key: &str) -> Result<()> {
        let name = name(&self.device, key);
        self.writer().database.write(|db| replace(db, &self.device, &name, None))
    }
}

/// Checks every note, and that none is missing.
pub(crate) fn verify(db: &Connection, device: &Device) -> Result<()> {
    let (expected, unreadable) = survey(db, device)?;
    match unreadable.is_empty() && roll(db, device)? == expected {
        true => Ok(()),
        false => Err(altered()),
    }
}

/// Drops the notes that do not open, and starts the roll anew from the others.
pub(crate) fn mend(db: &Connection, device: &Device) -> Result<()> {
    let (roll, unreadable) = survey(db, device)?;
    for row in unreadable {
        db.execute("DELETE FROM notes WHERE rowid = ?", [row])?;
    }
    put(db, &ROLL, Some(&device.note_key.seal(&ROLL, &roll)?))
}

/// The roll of the notes that open, and the rows of those that do not.
fn survey(db: &Connection, device: &Device) -> Result<([u8; 32], Vec<i64>)> {
    let (mut roll, mut unreadable) = ([0; 32], Vec::new());
    let mut select = db.prepare("SELECT rowid, name, sealed FROM notes WHERE name != ?")?;
    let mut rows = select.query([ROLL])?;
    while let Some(row) = rows.next()? {
        let (name, sealed): (Vec<u8>, Vec<u8>) = (row.get(1)?, row.get(2)?);
        match device.note_key.open(&name, &sealed) {
            Ok(_) => toggle(&mut roll, device, &name, &sealed),
            Err(_) => unreadable.push(row.get(0)?),
        }
    }
    Ok((roll, unreadable))
}

/// A damaged roll stays as it is, for a check to find: it must not keep a repair from its notes.
fn replace(db: &Connection, device: &Device, name: &Name, new: Option<&[u8]>) -> Result<()> {
    if let Some(mut roll) = unless_damaged(roll(db, device))? {
        for sealed in sealed(db, name)?.as_deref().into_iter().chain(new) {
            toggle(&mut roll, device, name, sealed);
        }
        put(db, &ROLL, Some(&device.note_key.seal(&ROLL, &roll)?))?;
    }
    put(db, name, new)
}

fn roll(db: &Connection, device: &Device) -> Result<[u8; 32]> {
    let sealed = sealed(db, &ROLL)?.ok_or_else(altered)?;
    open(device, &ROLL, &sealed)?.as_slice().try_into().map_err(|_| altered())
}

fn toggle(roll: &mut [u8; 32], device: &Device, name: &[u8], sealed: &[u8]) {
    let mac = device.note_mac_key.mac([name, sealed]);
    roll.iter_mut().zip(mac.as_bytes()).for_each(|(byte, other)| *byte ^= other);
}

fn name(device: &Device, key: &str) -> Name {
    *device.note_mac_key.mac([key.as_bytes()]).as_bytes()
}

fn sealed(db: &Connection, name: &Name) -> Result<Option<Vec<u8>>> {
    let mut select = db.prepare_cached("SELECT sealed FROM notes WHERE name = ?")?;
    Ok(select.query_row([name], |row| row.get(0)).optional()?)
}

fn open(device: &Device, name: &Name, sealed: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
    device.note_key.open(name, sealed).map_err(|_| altered())
}

fn put(db: &Connection, name: &Name, sealed: Option<&[u8]>) -> Result<()> {
    match sealed {
        Some(sealed) => {
            db.execute("REPLACE INTO notes (name, sealed) VALUES (?, ?)", (name, sealed))
        }
        None => db.execute("DELETE FROM notes WHERE name = ?", [name]),
    }?;
    Ok(())
}

fn altered() -> StoreError {
    StoreError::damaged(Site::Database, "one of this device's notes was changed or dropped")
}

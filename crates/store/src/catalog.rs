//! Which spaces and logs a home has.
//!
//! Signatures show that a control record is genuine, but not that none is missing. The manifest,
//! a MAC over all control records and logs, shows that.

use std::collections::BTreeMap;
use std::sync::Arc;

use rusqlite::{Connection, params};
use tacita_core::{
    Accepted, Author, Authority, ControlRecord, Fingerprint, LogId, Mac, OpenSpace, SpaceId,
    SpaceKind,
};

use crate::device::Device;
use crate::error::Result;
use crate::log::Log;
use crate::{Site, StoreError};

/// A verified view of the control records and logs. A change makes a new one.
#[derive(Clone)]
pub(crate) struct Catalog {
    manifest: Mac,
    listing: Listing,
    pub(crate) authority: Authority,
    spaces: BTreeMap<SpaceId, Arc<OpenSpace>>,
}

/// What the manifest covers.
#[derive(Clone, Default)]
struct Listing {
    control: Vec<ControlRecord>,
    logs: BTreeMap<LogId, (SpaceId, Fingerprint)>,
}

/// Stores a new home's first control records.
pub(crate) fn create(db: &Connection, device: &Device, founding: &[ControlRecord]) -> Result<()> {
    for record in founding {
        insert_control(db, record)?;
    }
    let manifest = Listing { control: founding.to_vec(), ..Listing::default() }.mac(device);
    db.execute("INSERT INTO manifest (mac) VALUES (?)", [manifest.as_bytes()])?;
    Ok(())
}

impl Catalog {
    pub(crate) fn load(db: &Connection, device: &Device) -> Result<Self> {
        let (listing, manifest) = Listing::load(db, device)?;
        let (root, rest) = listing.control.split_first().ok_or_else(altered)?;
        let authority = Authority::new(root, device.owner).map_err(unreadable)?;
        let mut catalog =
            Self { manifest, listing: Listing::default(), authority, spaces: BTreeMap::new() };
        for record in rest {
            catalog.accept(device, record)?;
        }
        Ok(Self { listing, ..catalog })
    }

    /// Catches up with what another process added. Reads one row if that is nothing.
    pub(crate) fn refresh(self: &mut Arc<Self>, db: &Connection, device: &Device) -> Result<()> {
        if stored_manifest(db)? != self.manifest {
            let newer = Self::load(db, device)?;
            newer.check_follows(self)?;
            *self = Arc::new(newer);
        }
        Ok(())
    }

    pub(crate) fn check_follows(&self, older: &Self) -> Result<()> {
        if self.listing.control.starts_with(&older.listing.control) {
            return Ok(());
        }
        Err(StoreError::damaged(Site::Database, "it went back to an earlier state"))
    }

    /// Stores a new space with an empty log of this device's, and returns the catalog that has it.
    pub(crate) fn add_space(
        &self,
        db: &Connection,
        device: &Device,
        kind: SpaceKind,
        name: &str,
    ) -> Result<(Self, SpaceId)> {
        let epoch = self.authority.new_space(&device.keys, kind, name)?;
        let mut next = self.clone();
        let space = next.accept(device, &epoch)?.expect("a first epoch makes a space");
        let log = LogId::random()?;
        insert_control(db, &epoch)?;
        db.execute(
            "INSERT INTO logs (id, space, author) VALUES (?, ?, ?)",
            params![log.as_bytes(), space.as_bytes(), device.fingerprint().as_bytes()],
        )?;
        next.listing.control.push(epoch);
        next.listing.logs.insert(log, (space, device.fingerprint()));
        next.manifest = next.listing.mac(device);
        db.execute("UPDATE manifest SET mac = ?", [next.manifest.as_bytes()])?;
        next.own_log(device, space)?.create(db)?;
        Ok((next, space))
    }

    pub(crate) fn spaces(&self, kind: SpaceKind) -> impl Iterator<Item = &OpenSpace> {
        self.spaces.values().map(Arc::as_ref).filter(move |space| space.kind() == kind)
    }

    pub(crate) fn space(&self, id: SpaceId) -> Result<&OpenSpace> {
        self.spaces.get(&id).map(Arc::as_ref).ok_or(StoreError::UnknownSpace(id))
    }

    pub(crate) fn logs<'a>(&'a self, device: &'a Device) -> impl Iterator<Item = Log<'a>> {
        self.listing.logs.iter().filter_map(move |(&id, (space, author))| {
            Some(Log { id, space: self.spaces.get(space)?, author: *author, device })
        })
    }

    pub(crate) fn own_log<'a>(&'a self, device: &'a Device, space: SpaceId) -> Result<Log<'a>> {
        let author = device.fingerprint();
        let (&id, _) = (self.listing.logs.iter().find(|(_, entry)| **entry == (space, author)))
            .ok_or(StoreError::UnknownSpace(space))?;
        Ok(Log { id, space: self.space(space)?, author, device })
    }

    pub(crate) fn author(&self, log: &Log<'_>) -> Result<Author<'_>> {
        (self.authority.author(log.author, log.space.id()))
            .map_err(|error| StoreError::damaged(Site::Log(log.id), error))
    }

    /// Returns the space that `record` makes, if it makes one.
    fn accept(&mut self, device: &Device, record: &ControlRecord) -> Result<Option<SpaceId>> {
        let Accepted::Epoch(epoch) = self.authority.accept(record).map_err(unreadable)? else {
            return Ok(None);
        };
        let space = epoch.open(&device.keys).map_err(unreadable)?;
        let id = space.id();
        self.spaces.insert(id, Arc::new(space));
        Ok(Some(id))
    }
}

impl Listing {
    fn load(db: &Connection, device: &Device) -> Result<(Self, Mac)> {
        let control = db
            .prepare("SELECT record FROM control ORDER BY sequence")?
            .query_map([], |row| row.get(0).map(ControlRecord::from_bytes))?
            .collect::<Result<_, _>>()?;
        let logs = db
            .prepare("SELECT id, space, author FROM logs")?
            .query_map([], |row| {
                let space = SpaceId::from_bytes(row.get(1)?);
                Ok((LogId::from_bytes(row.get(0)?), (space, Fingerprint::from_bytes(row.get(2)?))))
            })?
            .collect::<Result<_, _>>()?;
        let (listing, manifest) = (Self { control, logs }, stored_manifest(db)?);
        if listing.mac(device) != manifest {
            return Err(altered());
        }
        Ok((listing, manifest))
    }

    fn mac(&self, device: &Device) -> Mac {
        let count = (self.control.len() as u64).to_be_bytes();
        let control = self.control.iter().map(ControlRecord::as_bytes);
        let logs = self.logs.iter().flat_map(|(log, (space, author))| {
            [log.as_bytes().as_slice(), space.as_bytes(), author.as_bytes()]
        });
        device.manifest_key.mac([count.as_slice()].into_iter().chain(control).chain(logs))
    }
}

fn insert_control(db: &Connection, record: &ControlRecord) -> Result<()> {
    db.execute("INSERT INTO control (record) VALUES (?)", [record.as_bytes()])?;
    Ok(())
}

fn stored_manifest(db: &Connection) -> Result<Mac> {
    match db.prepare_cached("SELECT mac FROM manifest")?.query_one([], |row| row.get(0)) {
        Ok(mac) => Ok(Mac::from_bytes(mac)),
        Err(
            rusqlite::Error::QueryReturnedNoRows | rusqlite::Error::QueryReturnedMoreThanOneRow,
        ) => Err(altered()),
        Err(error) => Err(error.into()),
    }
}

fn altered() -> StoreError {
    StoreError::damaged(
        Site::Database,
        "a log or control record was added, changed or dropped, or the key file is another home's",
    )
}

fn unreadable(error: tacita_core::Error) -> StoreError {
    StoreError::unreadable(Site::Database, error)
}

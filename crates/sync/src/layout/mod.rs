//! The names and bytes of the objects on a remote.
//!
//! Every name holds a hash of the object. Those of segments and witnesses also end in a MAC, so a
//! listing alone tells the owner's objects from a stranger's, and says truly what each holds.

mod segment;
mod witness;

use std::collections::{BTreeMap, HashMap};

use tacita_blobs::PackId;
use tacita_store::{LogId, SealKey, SpaceId, Store};
use zeroize::Zeroizing;

pub(crate) use self::segment::{Body, Draft, Segment, Tag};
pub(crate) use self::witness::{Statement, Witness};
use crate::error::Result;
use crate::{Entry, SyncError};

pub(crate) const CONTROL: &str = "control/";
pub(crate) const LARGEST_CONTROL: u64 = 4 << 20;
const FORMAT: u8 = 1;
const MAC_DIGITS: usize = 16;

pub(crate) fn digest(bytes: &[u8]) -> String {
    hex::encode(&blake3::derive_key("tacita v1 remote object", bytes)[..20])
}

pub(crate) fn control_name(bytes: &[u8]) -> String {
    format!("{CONTROL}{}", digest(bytes))
}

pub(crate) fn is_control_name(name: &str) -> bool {
    name.strip_prefix(CONTROL).is_some_and(|hash| hash.len() == 40 && hex::decode(hash).is_ok())
}

/// The object that holds a pack.
pub fn pack_name(space: SpaceId, pack: PackId) -> String {
    format!("{space}/packs/{pack}")
}

/// What follows the format version of an object that is known to be the owner's.
fn content<'a>(name: &str, bytes: &'a [u8]) -> Result<&'a [u8]> {
    bytes.strip_prefix(&[FORMAT]).ok_or_else(|| SyncError::Newer(format!("the object {name}")))
}

/// Makes and checks the names in one space.
pub(crate) struct Names {
    space: SpaceId,
    key: Zeroizing<[u8; 32]>,
}

impl Names {
    pub(crate) fn of(store: &Store, space: SpaceId) -> Result<Self> {
        Ok(Self { space, key: store.space_key(space, "remote names")? })
    }

    fn sign(&self, folder: &str, fields: &str) -> String {
        let stem = format!("{}/{folder}/{fields}", self.space);
        format!("{stem}-{}", self.mac(&stem))
    }

    /// The fields of a name that [`Self::sign`] made.
    fn verify<'a>(&self, name: &'a str) -> Option<Vec<&'a str>> {
        let (stem, mac) = name.rsplit_once('-')?;
        // Hashes compare in constant time.
        let is_ours = blake3::hash(mac.as_bytes()) == blake3::hash(self.mac(stem).as_bytes());
        is_ours.then_some(stem.rsplit_once('/')?.1.split('-').collect())
    }

    fn mac(&self, stem: &str) -> String {
        blake3::keyed_hash(&self.key, stem.as_bytes()).to_hex()[..MAC_DIGITS].to_owned()
    }
}

fn witness_key(store: &Store, space: SpaceId) -> Result<SealKey> {
    Ok(SealKey::from_bytes(&*store.space_key(space, "remote witness")?))
}

/// A listing, sorted by what each object is.
#[derive(Default)]
pub(crate) struct Contents {
    pub(crate) logs: BTreeMap<(SpaceId, LogId), Vec<Segment>>,
    pub(crate) witnesses: BTreeMap<SpaceId, Vec<Witness>>,
    pub(crate) packs: BTreeMap<String, PackId>,
    pub(crate) foreign: Vec<String>,
}

impl Contents {
    /// Control records are left out: they are what tells `store` the spaces.
    pub(crate) fn of<'a>(store: &Store, entries: impl Iterator<Item = &'a Entry>) -> Result<Self> {
        let mut spaces = HashMap::new();
        for (_, space) in store.all_spaces() {
            spaces.insert(space.id.to_string(), Names::of(store, space.id)?);
        }
        let mut contents = Self::default();
        for Entry { name, size, .. } in entries.filter(|entry| !is_control_name(&entry.name)) {
            let names = name.split_once('/').and_then(|(space, _)| spaces.get(space));
            if names.and_then(|names| contents.add(names, name, *size)).is_none() {
                contents.foreign.push(name.clone());
            }
        }
        Ok(contents)
    }

    fn add(&mut self, names: &Names, name: &str, size: u64) -> Option<()> {
        match name.split('/').collect::<Vec<_>>()[1..] {
            ["logs", log, _] => {
                let segment = Segment::parse(name, &names.verify(name)?, size)?;
                self.logs.entry((names.space, log.parse().ok()?)).or_default().push(segment);
            }
            ["witness", _] => {
                let witness = Witness::parse(name, &names.verify(name)?)?;
                self.witnesses.entry(names.space).or_default().push(witness);
            }
            ["packs", pack] => {
                let pack = pack.parse().ok().filter(|id| pack_name(names.space, *id) == name)?;
                self.packs.insert(name.to_owned(), pack);
            }
            _ => return None,
        }
        Some(())
    }
}

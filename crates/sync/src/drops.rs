//! Drops: places on a remote that are filled once, opened once, and soon gone.
//!
//! A drop's id follows from a secret, and its content is sealed. So a remote that breaks these
//! rules can delay or repeat what was left, and no more.

use jiff::Timestamp;

use crate::{ObjectError, Objects};

pub(crate) const FOLDER: &str = "drops/";
const LARGEST: u64 = 1 << 20;

type Result<T> = std::result::Result<T, ObjectError>;

/// A remote's drops.
pub trait Drops {
    /// Makes an empty drop, which anyone who has its id can fill for `seconds`.
    fn reserve(&self, id: &[u8; 32], seconds: u32) -> Result<()>;

    /// Makes a drop that holds `bytes`, for `seconds`.
    fn leave(&self, id: &[u8; 32], seconds: u32, bytes: &[u8]) -> Result<()>;

    /// Fills a reserved drop. Doing so again with the same bytes succeeds, even once it is opened.
    fn fill(&self, id: &[u8; 32], bytes: &[u8]) -> Result<Filled>;

    /// Takes what a drop holds.
    fn open(&self, id: &[u8; 32]) -> Result<Opened>;

    /// Removes a drop, if it is there.
    fn withdraw(&self, id: &[u8; 32]) -> Result<()>;
}

/// What came of [`Drops::fill`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filled {
    /// It holds those bytes, or held them.
    Yes,
    /// Someone else filled it first.
    Taken,
    /// It never existed, or has expired or been withdrawn.
    NoDrop,
}

/// What came of [`Drops::open`].
#[derive(Debug, PartialEq, Eq)]
pub enum Opened {
    /// Its content, which nobody gets again.
    Bytes(Vec<u8>),
    /// Nobody has filled it yet.
    Empty,
    /// It was opened before.
    Used,
    /// It never existed, or has expired or been withdrawn.
    NoDrop,
}

/// Drops as objects of a folder or a bucket, where the clients themselves keep the rules.
pub struct ObjectDrops<'a>(pub &'a dyn Objects);

/// The object that makes a drop exist.
struct Slot {
    expires: i64,
    /// The hash of the content, once that was taken.
    taken: Option<[u8; 32]>,
}

impl Drops for ObjectDrops<'_> {
    fn reserve(&self, id: &[u8; 32], seconds: u32) -> Result<()> {
        let expires = Timestamp::now().as_second() + i64::from(seconds);
        self.put_slot(id, &Slot { expires, taken: None })
    }

    fn leave(&self, id: &[u8; 32], seconds: u32, bytes: &[u8]) -> Result<()> {
        self.reserve(id, seconds)?;
        self.0.put(&content_name(id), bytes)
    }

    fn fill(&self, id: &[u8; 32], bytes: &[u8]) -> Result<Filled> {
        // Content goes only after the slot says so, so in this order neither is missed.
        let content = self.0.get(&content_name(id), LARGEST)?;
        let Some(slot) = self.slot(id)? else { return Ok(Filled::NoDrop) };
        match slot.taken.or(content.as_deref().map(hash)) {
            Some(held) if held == hash(bytes) => Ok(Filled::Yes),
            Some(_) => Ok(Filled::Taken),
            None => self.0.put(&content_name(id), bytes).map(|()| Filled::Yes),
        }
    }

    fn open(&self, id: &[u8; 32]) -> Result<Opened> {
        let Some(slot) = self.slot(id)? else { return Ok(Opened::NoDrop) };
        if slot.taken.is_some() {
            return Ok(Opened::Used);
        }
        let Some(bytes) = self.0.get(&content_name(id), LARGEST)? else { return Ok(Opened::Empty) };
        self.put_slot(id, &Slot { taken: Some(hash(&bytes)), ..slot })?;
        // The slot has closed the drop, and a sweep removes what this cannot.
        let _ = self.0.delete(&content_name(id));
        Ok(Opened::Bytes(bytes))
    }

    fn withdraw(&self, id: &[u8; 32]) -> Result<()> {
        self.0.delete(&slot_name(id))?;
        self.0.delete(&content_name(id))
    }
}

impl ObjectDrops<'_> {
    /// Removes those of the listed `names` that belong to no living drop.
    pub(crate) fn sweep<'a>(&self, names: impl Iterator<Item = &'a String>) -> Result<()> {
        for name in names {
            let digits = name.strip_prefix(FOLDER).and_then(|name| name.split('-').next());
            if let Some(Ok(id)) = digits.map(hex::FromHex::from_hex)
                && self.slot(&id)?.is_none()
            {
                self.withdraw(&id)?;
            }
        }
        Ok(())
    }

    /// `None` if there is none, or it has expired.
    fn slot(&self, id: &[u8; 32]) -> Result<Option<Slot>> {
        let parse = |bytes: Vec<u8>| {
            let (expires, taken) = bytes.strip_prefix(&[1])?.split_first_chunk()?;
            Some(Slot { expires: i64::from_be_bytes(*expires), taken: taken.try_into().ok() })
        };
        let slot = self.0.get(&slot_name(id), 64)?.and_then(parse);
        Ok(slot.filter(|slot| slot.expires > Timestamp::now().as_second()))
    }

    fn put_slot(&self, id: &[u8; 32], Slot { expires, taken }: &Slot) -> Result<()> {
        let taken = taken.as_slice().as_flattened();
        self.0.put(&slot_name(id), &[&[1][..], &expires.to_be_bytes(), taken].concat())
    }
}

fn slot_name(id: &[u8; 32]) -> String {
    format!("{FOLDER}{}-slot", hex::encode(id))
}

fn content_name(id: &[u8; 32]) -> String {
    format!("{FOLDER}{}-content", hex::encode(id))
}

fn hash(bytes: &[u8]) -> [u8; 32] {
    blake3::derive_key("tacita v1 drop content", bytes)
}

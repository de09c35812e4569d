//! The names of an account's objects, as far as they can be read with no key.

use std::str::FromStr;

use hex::FromHex;
use tacita_core::{LogId, MAX_WIRE_RECORD, SpaceId};

/// The folder of the control records.
pub const CONTROL: &str = "control/";
/// The most bytes in any object: a segment that is twice full, and one more record.
pub const LARGEST_OBJECT: u64 = (16 << 20) + MAX_WIRE_RECORD as u64;

/// What an object's name says. Each object has one spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectName {
    /// A control record with this digest.
    Control([u8; 20]),
    /// A run of one log's records.
    Segment(SegmentName),
    /// A device's word on what the remote held.
    Witness {
        /// The space of the device's receipts.
        space: SpaceId,
        /// One more than that of the witness that it replaced.
        sequence: u64,
        /// Of its bytes.
        digest: [u8; 20],
    },
    /// A pack of this space, with this id.
    Pack(SpaceId, [u8; 32]),
}

/// What a segment's name says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SegmentName {
    /// The log's space.
    pub space: SpaceId,
    /// The log.
    pub log: LogId,
    /// The position of its first record.
    pub start: u64,
    /// The position after its last.
    pub end: u64,
    /// Whether the log's checkpoint follows the records.
    pub has_head: bool,
    /// How many of the records have no body.
    pub erased: u64,
    /// The start of the leaf hash before `start`, or zeros.
    pub before: [u8; 8],
    /// The start of its last record's leaf hash.
    pub last: [u8; 8],
    /// Of its bytes.
    pub digest: [u8; 20],
}

impl ObjectName {
    /// `None` if no object has such a name. The MAC at its end takes a key to check.
    pub fn parse(name: &str) -> Option<Self> {
        if !name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'/' | b'-')) {
            return None;
        }
        Some(match name.split('/').collect::<Vec<_>>()[..] {
            ["control", digest] => Self::Control(hex(digest)?),
            [space, "packs", id] => Self::Pack(space.parse().ok()?, hex(id)?),
            [space, "witness", fields] => {
                let [sequence, digest] = without_mac(fields)?[..] else { return None };
                let (space, sequence) = (space.parse().ok()?, number(sequence)?);
                Self::Witness { space, sequence, digest: hex(digest)? }
            }
            [space, "logs", log, fields] => {
                Self::Segment(SegmentName::parse(space.parse().ok()?, log.parse().ok()?, fields)?)
            }
            _ => return None,
        })
    }

    /// The space that the object is in. Control records are in none.
    pub fn space(&self) -> Option<SpaceId> {
        match *self {
            Self::Control(_) => None,
            Self::Segment(SegmentName { space, .. })
            | Self::Witness { space, .. }
            | Self::Pack(space, _) => Some(space),
        }
    }

    /// The most bytes in an object of this kind.
    pub fn largest(&self) -> u64 {
        match self {
            Self::Control(_) | Self::Witness { .. } => 4 << 20,
            Self::Pack(..) => 16 << 20,
            Self::Segment(_) => LARGEST_OBJECT,
        }
    }

    /// The hasher to give the object's bytes to, for [`Self::fits`].
    pub fn hasher(&self) -> blake3::Hasher {
        blake3::Hasher::new_derive_key(match self {
            Self::Pack(..) => "tacita v1 pack id",
            _ => "tacita v1 remote object",
        })
    }

    /// Whether the name holds the hash of what `hasher` was given.
    pub fn fits(&self, hasher: &blake3::Hasher) -> bool {
        hasher.finalize().as_bytes().starts_with(match self {
            Self::Control(digest)
            | Self::Segment(SegmentName { digest, .. })
            | Self::Witness { digest, .. } => digest,
            Self::Pack(_, id) => id,
        })
    }

    /// The name of the control record with these bytes.
    pub fn of_control(record: &[u8]) -> String {
        let digest = Self::Control([0; 20]).hasher().update(record).finalize();
        format!("{CONTROL}{}", hex::encode(&digest.as_bytes()[..20]))
    }
}

impl SegmentName {
    fn parse(space: SpaceId, log: LogId, fields: &str) -> Option<Self> {
        let [start, end, kind @ ("head" | "part"), erased, before, last, digest] =
            without_mac(fields)?[..]
        else {
            return None;
        };
        let segment = Self {
            space,
            log,
            start: number(start)?,
            end: number(end)?,
            has_head: kind == "head",
            erased: number(erased)?,
            before: hex(before)?,
            last: hex(last)?,
            digest: hex(digest)?,
        };
        (segment.start < segment.end).then_some(segment)
    }
}

fn without_mac(fields: &str) -> Option<Vec<&str>> {
    let (stem, mac) = fields.rsplit_once('-')?;
    hex::<[u8; 8]>(mac).map(|_| stem.split('-').collect())
}

fn hex<T: FromHex>(text: &str) -> Option<T> {
    T::from_hex(text).ok()
}

/// With no leading zero, and small enough for a database's signed integers.
fn number(text: &str) -> Option<u64> {
    i64::from_str(text).ok().filter(|number| number.to_string() == text)?.try_into().ok()
}

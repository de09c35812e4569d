//! A snapshot's record.

use std::path::PathBuf;

use jiff::Timestamp;
use minicbor::{Decode, Encode};
use tacita_blobs::Content;
use tacita_store::{Fingerprint, NewRecord, Record};

use crate::SnapshotError;
use crate::entry::{Time, is_name, raw_path};
use crate::error::Result;
use crate::listing::encode;

const FORMAT: u8 = 1;
pub(crate) const KIND: &str = "snapshot";

/// Some trees as they were at one time.
#[derive(Clone, Debug, Encode, Decode)]
pub struct Snapshot {
    /// Sixteen random hex digits.
    #[n(0)]
    pub id: String,
    /// When it was begun, by its device's clock.
    #[cbor(n(1), with = "timestamp")]
    pub time: Timestamp,
    /// The device that read the files.
    #[n(2)]
    pub device: Fingerprint,
    /// That device's name.
    #[n(3)]
    pub device_name: String,
    /// What it is of.
    #[n(4)]
    pub roots: Vec<Root>,
    /// The number of regular files.
    #[n(5)]
    pub files: u64,
    /// Their size.
    #[n(6)]
    pub bytes: u64,
    /// How many entries could not be read as they should. Any makes it partial.
    #[n(7)]
    pub skipped: u64,
    /// Whether the daemon made it unasked, and so may forget it unasked.
    #[n(8)]
    pub automatic: bool,
    /// A note from whoever made it.
    #[n(9)]
    pub label: Option<String>,
}

/// One path of a snapshot.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Root {
    /// Where it was.
    #[cbor(n(0), with = "raw_path")]
    pub path: PathBuf,
    /// The name that it is restored under, which no other root of the snapshot has.
    #[cbor(n(1), with = "raw_path")]
    pub name: PathBuf,
    /// The patterns of what was left out.
    #[n(2)]
    pub excludes: Vec<String>,
    #[n(3)]
    pub(crate) listing: Content,
}

impl Snapshot {
    /// Whether anything is missing from it that should not be.
    pub fn is_partial(&self) -> bool {
        self.skipped > 0
    }

    pub(crate) fn to_record(&self) -> NewRecord {
        let mut body = vec![FORMAT];
        encode(self, &mut body);
        NewRecord::new(KIND, &self.id, Vec::new(), body.into())
    }

    pub(crate) fn from_record(record: &Record) -> Result<Self> {
        let is_sound = |snapshot: &Self| {
            snapshot.id == record.id
                && snapshot
                    .roots
                    .iter()
                    .all(|root| is_name(root.name.as_os_str().as_encoded_bytes()))
        };
        let snapshot = match record.body.split_first() {
            Some((&FORMAT, body)) => minicbor::decode(body).ok().filter(is_sound),
            Some((&newer, _)) if newer > FORMAT => return Err(SnapshotError::Newer(newer)),
            _ => None,
        };
        snapshot.ok_or(SnapshotError::Malformed("record"))
    }
}

mod timestamp {
    use minicbor::{Decoder, Encoder};

    use super::{Time, Timestamp};

    pub(super) fn encode<C, W: minicbor::encode::Write>(
        time: &Timestamp,
        encoder: &mut Encoder<W>,
        _: &mut C,
    ) -> Result<(), minicbor::encode::Error<W::Error>> {
        let nanoseconds = time.subsec_nanosecond().unsigned_abs();
        encoder.encode(Time { seconds: time.as_second(), nanoseconds })?.ok()
    }

    pub(super) fn decode<C>(
        decoder: &mut Decoder<'_>,
        _: &mut C,
    ) -> Result<Timestamp, minicbor::decode::Error> {
        Timestamp::from_nanosecond(decoder.decode::<Time>()?.as_nanoseconds())
            .map_err(minicbor::decode::Error::message)
    }
}

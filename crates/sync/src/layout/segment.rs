//! A run of one log's records, with the signed head if the log ended there.

use hex::FromHex;
use tacita_store::{LogId, MAX_WIRE_RECORD, SealedRecord, Version};

use super::{FORMAT, Names, content, digest};
use crate::error::Result;

/// The start of a record's version. Two branches of a log differ in every record after their
/// fork, so the tag of its last record says which branch a segment is on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tag([u8; 8]);

impl From<Version> for Tag {
    fn from(version: Version) -> Self {
        Self(std::array::from_fn(|index| version.as_bytes()[index]))
    }
}

/// What a segment's name says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Segment {
    pub(crate) name: String,
    pub(crate) start: u64,
    pub(crate) end: u64,
    /// Of the record before `start`; zero if there is none.
    pub(crate) before: Tag,
    pub(crate) last: Tag,
    /// How many of its records have no body.
    pub(crate) erased: u64,
    pub(crate) has_head: bool,
    pub(crate) digest: String,
    pub(crate) bytes: u64,
}

impl Segment {
    /// A segment takes no more records once it has this many bytes.
    pub(crate) const FULL: u64 = 8 << 20;
    pub(crate) const LARGEST: u64 = 2 * Self::FULL + MAX_WIRE_RECORD as u64;

    pub(super) fn parse(name: &str, fields: &[&str], bytes: u64) -> Option<Self> {
        let [start, end, kind, erased, before, last, digest] = fields else { return None };
        let segment = Self {
            name: name.to_owned(),
            start: start.parse().ok()?,
            end: end.parse().ok()?,
            before: Tag(FromHex::from_hex(before).ok()?),
            last: Tag(FromHex::from_hex(last).ok()?),
            erased: erased.parse().ok()?,
            has_head: *kind == "head",
            digest: (*digest).to_owned(),
            bytes,
        };
        (segment.start < segment.end).then_some(segment)
    }

    pub(crate) fn holds(&self, position: u64) -> bool {
        (self.start..self.end).contains(&position)
    }

    /// Whether this holds all that `other` does. The order is strict and the same on every
    /// device, so two writers never each remove the segment that the other relies on.
    pub(crate) fn supersedes(&self, other: &Self) -> bool {
        let rank = |it: &Self| (it.end - it.start, it.erased, it.has_head, it.name.clone());
        self.start <= other.start && other.end <= self.end && rank(self) > rank(other)
    }

    /// Reads bytes that have the name's digest. `None` if they are not what it describes.
    pub(crate) fn open<'a>(&self, bytes: &'a [u8]) -> Result<Option<Body<'a>>> {
        let mut rest = content(&self.name, bytes)?;
        let mut records = Vec::new();
        while let Some((length, tail)) = rest.split_first_chunk() {
            let Some(cut) = tail.split_at_checked(u32::from_be_bytes(*length) as usize) else {
                return Ok(None);
            };
            records.push(cut.0);
            rest = cut.1;
        }
        let head = if self.has_head { records.pop() } else { None };
        let head = head.and_then(|note| str::from_utf8(note).ok());
        let is_whole = rest.is_empty()
            && records.len() as u64 == self.end - self.start
            && head.is_some() == self.has_head;
        Ok(is_whole.then_some(Body { records, head }))
    }
}

pub(crate) struct Body<'a> {
    pub(crate) records: Vec<&'a [u8]>,
    pub(crate) head: Option<&'a str>,
}

/// A segment that is being filled.
pub(crate) struct Draft {
    start: u64,
    end: u64,
    before: Tag,
    last: Tag,
    erased: u64,
    bytes: Vec<u8>,
}

impl Draft {
    pub(crate) fn new(start: u64, before: Tag) -> Self {
        Self { start, end: start, before, last: before, erased: 0, bytes: vec![FORMAT] }
    }

    pub(crate) fn push(&mut self, record: &[u8]) -> Result<()> {
        let sealed = SealedRecord::from_bytes(record).map_err(tacita_store::StoreError::from)?;
        self.erased += u64::from(sealed.is_erased());
        self.last = sealed.version().into();
        self.end += 1;
        self.frame(record);
        Ok(())
    }

    pub(crate) fn is_full(&self) -> bool {
        self.bytes.len() as u64 >= Segment::FULL
    }

    pub(crate) fn successor(&self) -> Self {
        Self::new(self.end, self.last)
    }

    pub(crate) fn finish(
        mut self,
        names: &Names,
        log: LogId,
        head: Option<&str>,
    ) -> (Segment, Vec<u8>) {
        if let Some(note) = head {
            self.frame(note.as_bytes());
        }
        let Self { start, end, before, last, erased, bytes } = self;
        let (has_head, digest) = (head.is_some(), digest(&bytes));
        let kind = if has_head { "head" } else { "part" };
        let tags = format!("{}-{}", hex::encode(before.0), hex::encode(last.0));
        let fields = format!("{start}-{end}-{kind}-{erased}-{tags}-{digest}");
        let (name, length) = (names.sign(&format!("logs/{log}"), &fields), bytes.len() as u64);
        (Segment { name, start, end, before, last, erased, has_head, digest, bytes: length }, bytes)
    }

    fn frame(&mut self, item: &[u8]) {
        let length = u32::try_from(item.len()).expect("records and heads are far below 4 GiB");
        self.bytes.extend(length.to_be_bytes());
        self.bytes.extend_from_slice(item);
    }
}

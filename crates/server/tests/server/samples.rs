//! Objects as docs/format.md lays them out. Random bytes stand where ciphertext would.

use std::ops::Range;

use tacita_core::{Checkpoint, ControlId, Frontier, LogId, PrivateKeys, SealedRecord, SpaceId};

/// No server can tell a name's MAC from any other.
const MAC: &str = "0123456789abcdef";

#[derive(Clone)]
pub(crate) struct Object {
    pub(crate) name: String,
    pub(crate) bytes: Vec<u8>,
}

pub(crate) fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    getrandom::fill(&mut bytes).unwrap();
    bytes
}

pub(crate) fn new_space() -> SpaceId {
    SpaceId::from_bytes(noise(32).try_into().unwrap())
}

pub(crate) fn digest(bytes: &[u8]) -> String {
    hex::encode(&blake3::derive_key("tacita v1 remote object", bytes)[..20])
}

pub(crate) fn pack(space: SpaceId, size: usize) -> Object {
    let bytes = noise(size);
    let id = hex::encode(blake3::derive_key("tacita v1 pack id", &bytes));
    Object { name: format!("{space}/packs/{id}"), bytes }
}

pub(crate) fn witness(space: SpaceId, sequence: u64) -> Object {
    let bytes = noise(300);
    Object { name: format!("{space}/witness/{sequence}-{}-{MAC}", digest(&bytes)), bytes }
}

#[derive(Clone)]
pub(crate) struct Log {
    pub(crate) space: SpaceId,
    pub(crate) id: LogId,
    pub(crate) records: Vec<SealedRecord>,
}

impl Log {
    pub(crate) fn new(space: SpaceId, size: usize) -> Self {
        Self { space, id: LogId::random().unwrap(), records: Vec::new() }.fork(0, size)
    }

    /// A log of `size` records that shares only the first `shared` with this one.
    pub(crate) fn fork(&self, shared: usize, size: usize) -> Self {
        let fresh = (shared..size).map(|position| SealedRecord {
            epoch: ControlId::from_bytes(*self.space.as_bytes()),
            header: noise(201),
            // One in each log is too long for its segment to lie in the database.
            body: [vec![1], noise(if position == 7 { 70_000 } else { 584 })].concat(),
            commitment: noise(32).try_into().unwrap(),
        });
        Self { records: self.records[..shared].iter().cloned().chain(fresh).collect(), ..*self }
    }

    pub(crate) fn erasing(&self, position: usize) -> Self {
        let mut log = self.clone();
        log.records[position].erase();
        log
    }

    pub(crate) fn part(&self, range: Range<usize>) -> Object {
        self.segment(range, None)
    }

    pub(crate) fn head(&self, range: Range<usize>, author: &PrivateKeys) -> Object {
        self.segment(range.clone(), Some(self.note(range.end, author)))
    }

    pub(crate) fn note(&self, size: usize, author: &PrivateKeys) -> String {
        let mut tree = Frontier::default();
        self.records[..size].iter().for_each(|record| tree.push(record.version()));
        Checkpoint::sign(author, self.space, self.id, &tree).unwrap()
    }

    pub(crate) fn segment(
        &self,
        Range { start, end }: Range<usize>,
        note: Option<String>,
    ) -> Object {
        let (records, kind) =
            (&self.records[start..end], if note.is_some() { "head" } else { "part" });
        let mut bytes = vec![1];
        for item in records.iter().map(SealedRecord::to_bytes).chain(note.map(Into::into)) {
            bytes.extend((item.len() as u32).to_be_bytes().into_iter().chain(item));
        }
        let tag = |size: usize| match size {
            0 => "0".repeat(16),
            _ => format!("{:.16}", self.records[size - 1].version()),
        };
        let erased = records.iter().filter(|record| record.is_erased()).count();
        let fields = format!("{start}-{end}-{kind}-{erased}-{}-{}", tag(start), tag(end));
        let name = format!("{}/logs/{}/{fields}-{}-{MAC}", self.space, self.id, digest(&bytes));
        Object { name, bytes }
    }
}

impl Object {
    /// With other bytes, and the digest in its name to match.
    pub(crate) fn with_bytes(&self, bytes: Vec<u8>) -> Self {
        Self { name: self.name.replace(&digest(&self.bytes), &digest(&bytes)), bytes }
    }

    pub(crate) fn renamed(&self, from: &str, to: &str) -> Self {
        assert!(self.name.contains(from));
        Self { name: self.name.replace(from, to), bytes: self.bytes.clone() }
    }
}

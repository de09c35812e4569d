//! The payloads of entries. `docs/format.md` specifies them.

use minicbor::bytes::{ByteArray, ByteVec};
use minicbor::{Decode, Encode};
use serde::{Deserialize, Serialize};
use tacita_memory::{Card, CardId};
use tacita_store::{ControlId, ControlRecord, Fingerprint, FormatError, LogId, SpaceId};

use crate::address::keccak;
use crate::error::Result;
use crate::{ChainError, Entries, Word};

/// The most bytes in one entry. Ethereum's nodes pass on no transaction over 128 KiB.
pub const MAX_PAYLOAD: usize = 120_000;

/// The purpose of the key with which a shelf's part is sealed.
pub(crate) const SEALING: &str = "chain";
pub(crate) const BATCH: [u8; 2] = [1, 1];
const PUBLIC: [u8; 2] = [1, 2];
const WHAT: &str = "batch";

#[derive(Encode, Decode)]
pub(crate) struct Signed {
    #[n(0)]
    pub(crate) batch: ByteVec,
    #[n(1)]
    pub(crate) signature: ByteVec,
}

#[derive(Encode, Decode)]
pub(crate) struct Batch {
    #[n(0)]
    pub(crate) owner: Fingerprint,
    #[n(1)]
    pub(crate) author: Fingerprint,
    /// What verifying and opening need, and no earlier batch has.
    #[n(2)]
    pub(crate) control: Vec<ByteVec>,
    #[n(3)]
    pub(crate) parts: Vec<Part>,
    /// The numbers of cards that have been forgotten or corrected since.
    #[n(4)]
    pub(crate) withdrawn: Vec<u64>,
    #[n(5)]
    pub(crate) anchors: Vec<Anchor>,
    /// How many cards the owner has minted, these included.
    #[n(6)]
    pub(crate) total: u64,
}

/// The cards of one shelf.
#[derive(Encode, Decode)]
pub(crate) struct Part {
    #[n(0)]
    pub(crate) space: SpaceId,
    #[n(1)]
    pub(crate) epoch: ControlId,
    /// A padded [`Private`].
    #[n(2)]
    pub(crate) sealed: ByteVec,
    #[n(3)]
    pub(crate) public: Vec<Minted>,
}

#[derive(Encode, Decode)]
pub(crate) struct Private {
    #[n(0)]
    pub(crate) id_key: ByteArray<32>,
    #[n(1)]
    pub(crate) cards: Vec<Minted>,
}

#[derive(Encode, Decode)]
pub(crate) struct Minted {
    #[n(0)]
    pub(crate) number: u64,
    #[n(1)]
    id: ByteArray<12>,
    #[n(2)]
    fingerprint: ByteArray<32>,
    #[n(3)]
    json: ByteVec,
}

/// The head of a log of receipts.
#[derive(Clone, Copy, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct Anchor {
    #[cbor(n(0), with = "minicbor::bytes")]
    log: [u8; 16],
    /// How many receipts it covers.
    #[n(1)]
    pub size: u64,
    /// The root of their tree.
    #[cbor(n(2), with = "minicbor::bytes")]
    pub root: [u8; 32],
}

impl Anchor {
    /// The anchor of the first `size` records of `log`.
    pub fn new(log: LogId, size: u64, root: [u8; 32]) -> Self {
        Self { log: *log.as_bytes(), size, root }
    }

    /// The log.
    pub fn log(&self) -> LogId {
        LogId::from_bytes(self.log)
    }
}

impl Minted {
    pub(crate) fn new(number: u64, id: CardId, card: &Card) -> Self {
        let json = serde_json::to_vec(card).expect("texts and times are valid JSON");
        Self {
            number,
            id: id.to_bytes().into(),
            fingerprint: keccak(&json).0.into(),
            json: json.into(),
        }
    }

    pub(crate) fn card(&self) -> Result<(CardId, Card), FormatError> {
        if keccak(&self.json).0 != *self.fingerprint {
            return Err(FormatError::Altered("card"));
        }
        let card =
            serde_json::from_slice(&self.json).map_err(|_| FormatError::Malformed("card"))?;
        Ok((CardId::from_bytes(*self.id), card))
    }
}

impl Batch {
    /// The batch in `payload`, unverified. `None` for a payload that is not meant as one.
    pub(crate) fn parse(payload: &[u8]) -> Result<Option<(Self, Signed)>, FormatError> {
        match payload.split_first_chunk() {
            Some((&BATCH, signed)) => {
                let signed: Signed = decode(signed)?;
                Ok(Some((decode(&signed.batch)?, signed)))
            }
            Some((&PUBLIC, _)) => Ok(None),
            Some((&[version @ 2..=u8::MAX, _], _)) => {
                Err(FormatError::NewerVersion { what: WHAT, version })
            }
            _ => Err(FormatError::Malformed(WHAT)),
        }
    }

    pub(crate) fn records(&self) -> Vec<ControlRecord> {
        self.control.iter().map(|bytes| ControlRecord::from_bytes(bytes.to_vec())).collect()
    }
}

/// What a batch's signature and seals are bound to: one position in one list.
pub(crate) fn context(place: &[u8], link: Word) -> Vec<u8> {
    [place, &link.0].concat()
}

pub(crate) fn encode(value: &impl Encode<()>) -> Vec<u8> {
    minicbor::to_vec(value).expect("writing to a vector cannot fail")
}

pub(crate) fn decode<'a, T: Decode<'a, ()>>(bytes: &'a [u8]) -> Result<T, FormatError> {
    minicbor::decode(bytes).map_err(|_| FormatError::Malformed(WHAT))
}

/// The control records that `entries` offer for `owner`. Each proves itself when a home takes it in.
pub fn control_records(entries: &Entries, owner: Fingerprint) -> Result<Vec<ControlRecord>> {
    let batches = entries.payloads.iter().filter_map(|payload| Batch::parse(payload).ok()?);
    let own = batches.filter(|(batch, _)| batch.owner == owner);
    let records = Vec::from_iter(own.flat_map(|(batch, _)| batch.records()));
    if records.is_empty() { Err(ChainError::NothingMinted) } else { Ok(records) }
}

/// The payload that publishes `bytes` as they are.
pub fn public_payload(bytes: &[u8]) -> Vec<u8> {
    [&PUBLIC, bytes].concat()
}

/// What [`public_payload`] published among `entries`, oldest first. Only the node vouches for it.
pub fn public_payloads(entries: &Entries) -> Vec<Vec<u8>> {
    entries.payloads.iter().filter_map(|it| Some(it.strip_prefix(&PUBLIC)?.to_vec())).collect()
}

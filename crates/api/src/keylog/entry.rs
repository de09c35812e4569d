//! What a key log holds.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tacita_core::{Authority, ControlId, Error, FORMAT_VERSION, Fingerprint, KeyEventKind};

const WHAT: &str = "key log entry";
const KINDS: [KeyEventKind; 3] =
    [KeyEventKind::Root, KeyEventKind::Grant, KeyEventKind::Revocation];

/// That a server accepted a root, a grant or a revocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct KeyEntry {
    /// The owner.
    pub account: Fingerprint,
    /// Whose key the record is about.
    pub member: Fingerprint,
    /// What the record does.
    pub kind: KeyEventKind,
    /// The record.
    pub record: ControlId,
}

impl KeyEntry {
    /// The entry for an accepted record, if it is of a kind that is logged.
    pub fn of(authority: &Authority, record: ControlId) -> Option<Self> {
        let (kind, member) = authority.key_event(record)?;
        Some(Self { account: authority.owner(), member, kind, record })
    }

    /// The entries for all of an owner's records, the root's first.
    pub fn all(authority: &Authority) -> Vec<Self> {
        authority.record_ids().filter_map(|record| Self::of(authority, record)).collect()
    }

    /// `01 ‖ kind ‖ account ‖ member ‖ record`.
    pub fn to_bytes(&self) -> Vec<u8> {
        let ids = [self.account.as_bytes(), self.member.as_bytes(), self.record.as_bytes()];
        [FORMAT_VERSION, self.kind as u8]
            .into_iter()
            .chain(ids.into_iter().flat_map(|id| *id))
            .collect()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        match bytes {
            [FORMAT_VERSION, kind, ids @ ..] => {
                match (KINDS.get(*kind as usize), ids.as_chunks()) {
                    (Some(&kind), (&[account, member, record], [])) => Ok(Self {
                        account: Fingerprint::from_bytes(account),
                        member: Fingerprint::from_bytes(member),
                        kind,
                        record: ControlId::from_bytes(record),
                    }),
                    _ => Err(Error::Malformed(WHAT)),
                }
            }
            [version @ (2..), ..] => Err(Error::NewerVersion { what: WHAT, version: *version }),
            _ => Err(Error::Malformed(WHAT)),
        }
    }

    /// Its RFC 6962 leaf hash.
    pub fn leaf(&self) -> [u8; 32] {
        leaf_hash(&self.to_bytes())
    }
}

pub(super) fn leaf_hash(entry: &[u8]) -> [u8; 32] {
    Sha256::new_with_prefix([0]).chain_update(entry).finalize().into()
}

impl fmt::Display for KeyEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            KeyEventKind::Root => write!(f, "a root for the owner {:.16}", self.member),
            KeyEventKind::Grant => write!(f, "a grant to the key {:.16}", self.member),
            KeyEventKind::Revocation => write!(f, "a revocation of the key {:.16}", self.member),
        }
    }
}

impl TryFrom<String> for KeyEntry {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        Self::from_bytes(&hex::decode(text).map_err(|_| Error::Malformed(WHAT))?)
    }
}

impl From<KeyEntry> for String {
    fn from(entry: KeyEntry) -> Self {
        hex::encode(entry.to_bytes())
    }
}

//! Revocations and adoptions: how much of a former member's work counts.
//!
//! Both name that work outright, by hash. A time or a sequence number would be the revoked
//! member's own word.

use std::collections::{BTreeMap, BTreeSet};

use minicbor::{Decode, Encode};

use crate::{ControlId, Fingerprint, Frontier, LogId};

/// The first `size` records of a log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub struct Prefix {
    /// How many records.
    #[n(0)]
    pub size: u64,
    /// The root of their tree.
    #[cbor(n(1), with = "minicbor::bytes")]
    pub root: [u8; 32],
}

impl From<&Frontier> for Prefix {
    fn from(tree: &Frontier) -> Self {
        Self { size: tree.size(), root: tree.root() }
    }
}

/// Which records count in a log whose author may no longer write there.
pub struct Limit {
    /// What every revocation of the author lets stand.
    pub kept: Prefix,
    /// What the owner has taken in since.
    pub adopted: Vec<Prefix>,
}

#[derive(Encode, Decode)]
pub(crate) struct Revocation {
    #[n(0)]
    pub(crate) member: Fingerprint,
    /// The member's control records that still count.
    #[n(1)]
    pub(crate) control: BTreeSet<ControlId>,
    /// Nothing counts of a log that is not listed.
    #[n(2)]
    pub(crate) logs: BTreeMap<LogId, Prefix>,
}

#[derive(Encode, Decode)]
pub(crate) struct Adoption {
    #[n(0)]
    pub(crate) member: Fingerprint,
    #[n(1)]
    pub(crate) logs: BTreeMap<LogId, Prefix>,
}

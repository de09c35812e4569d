//! A device's sealed word on what a remote held when it last wrote there.
//!
//! A new machine remembers nothing. Witnesses show it how old its copy is, and that no log or
//! control record was withheld from it.

use std::collections::{BTreeMap, BTreeSet};

use minicbor::{Decode, Encode};
use tacita_store::{LogId, SpaceId, Store, StoreError};

use super::{FORMAT, Names, content, digest, witness_key};
use crate::error::Result;

/// What a witness's name says.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Witness {
    /// One more than that of the witness that it replaced.
    pub(crate) sequence: u64,
    pub(crate) name: String,
    pub(crate) digest: String,
}

#[derive(Encode, Decode)]
pub(crate) struct Statement {
    /// Unix seconds.
    #[n(0)]
    pub(crate) time: i64,
    /// The names of the control records.
    #[n(1)]
    pub(crate) control: BTreeSet<String>,
    /// The size of each log's newest head.
    #[n(2)]
    pub(crate) logs: BTreeMap<LogId, u64>,
    /// On a server, the checkpoint of its key log.
    #[n(3)]
    pub(crate) key_log: Option<String>,
}

impl Witness {
    pub(crate) const LARGEST: u64 = 4 << 20;

    pub(super) fn parse(name: &str, fields: &[&str]) -> Option<Self> {
        let [sequence, digest] = fields else { return None };
        let (name, digest) = (name.to_owned(), (*digest).to_owned());
        Some(Self { sequence: sequence.parse().ok()?, name, digest })
    }

    /// The object's name and bytes.
    pub(crate) fn seal(
        store: &Store,
        space: SpaceId,
        sequence: u64,
        statement: &Statement,
    ) -> Result<(String, Vec<u8>)> {
        let plain = minicbor::to_vec(statement).expect("writing to memory does not fail");
        let mut bytes = vec![FORMAT];
        (witness_key(store, space)?.seal_into(&sequence.to_be_bytes(), &plain, &mut bytes))
            .map_err(StoreError::from)?;
        let fields = format!("{sequence}-{}", digest(&bytes));
        Ok((Names::of(store, space)?.sign("witness", &fields), bytes))
    }

    pub(crate) fn open(
        &self,
        store: &Store,
        space: SpaceId,
        bytes: &[u8],
    ) -> Result<Option<Statement>> {
        let sealed = content(&self.name, bytes)?;
        let plain = witness_key(store, space)?.open(&self.sequence.to_be_bytes(), sealed);
        Ok(plain.ok().and_then(|plain| minicbor::decode(&plain).ok()))
    }
}

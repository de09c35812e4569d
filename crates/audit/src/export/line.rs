//! The two kinds of line in an export.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tacita_core::{ControlRecord, FORMAT_VERSION};
use tacita_store::{Proof, Record};

use crate::AuditError;
use crate::error::Result;

pub(crate) trait Line<'a>: Serialize + Deserialize<'a> {
    fn write_to(&self, out: &mut impl Write) -> Result<()> {
        (serde_json::to_writer(&mut *out, self).map_err(io::Error::from))
            .and_then(|()| out.write_all(b"\n"))
            .map_err(AuditError::Write)
    }

    /// Accepts only the bytes that `write_to` gives. So a line can carry nothing unsigned, and no
    /// two JSON parsers can read it differently.
    fn parse(text: &'a [u8]) -> Option<Self> {
        let line = serde_json::from_slice(text).ok()?;
        (serde_json::to_vec(&line).ok()? == text).then_some(line)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct EntryLine<'a> {
    pub(super) format: u8,
    pub(super) index: u64,
    /// The record's body, byte for byte.
    #[serde(borrow)]
    pub(super) receipt: &'a RawValue,
    #[serde(with = "hex")]
    pub(super) salt: [u8; 32],
    #[serde(with = "hex")]
    pub(super) sealed: [u8; 32],
    /// Follows from the rest. It lets a verifier name the line that was edited.
    #[serde(with = "hex")]
    pub(super) leaf: [u8; 32],
}

impl<'a> Line<'a> for EntryLine<'a> {}

impl<'a> EntryLine<'a> {
    pub(crate) fn of(record: &'a Record) -> Result<Self> {
        Ok(Self {
            format: FORMAT_VERSION,
            index: record.position,
            receipt: serde_json::from_slice(&record.body)
                .map_err(|_| AuditError::UnknownEntry(record.position))?,
            salt: record.evidence.salt,
            sealed: record.evidence.sealed,
            leaf: *record.version.as_bytes(),
        })
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Closing {
    pub(super) format: u8,
    pub(super) checkpoint: String,
    /// Control records in base64.
    chain: Vec<String>,
}

impl Line<'_> for Closing {}

impl Closing {
    pub(crate) fn of(Proof { checkpoint, chain, .. }: Proof) -> Self {
        let chain = chain.iter().map(|record| BASE64_STANDARD.encode(record.as_bytes())).collect();
        Self { format: FORMAT_VERSION, checkpoint: checkpoint.unwrap_or_default(), chain }
    }

    pub(super) fn chain(&self) -> Option<Vec<ControlRecord>> {
        let decode = |text| BASE64_STANDARD.decode(text).ok().map(ControlRecord::from_bytes);
        self.chain.iter().map(decode).collect()
    }
}

//! The kinds of line in an export.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tacita_core::{ControlRecord, FORMAT_VERSION};
use tacita_store::Record;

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
            leaf: *record.evidence.version(&record.body).as_bytes(),
        })
    }
}

/// Ends an export of one log.
#[derive(Serialize, Deserialize)]
pub(crate) struct Closing {
    pub(super) format: u8,
    pub(super) checkpoint: String,
    pub(super) chain: Chain,
}

impl Line<'_> for Closing {}

/// Ends one log of several.
#[derive(Serialize, Deserialize)]
pub(crate) struct LogEnd {
    pub(super) format: u8,
    #[serde(with = "hex")]
    pub(super) log: [u8; 16],
    pub(super) checkpoint: Option<String>,
    pub(super) chain: Chain,
}

impl Line<'_> for LogEnd {}

/// Ends an export of several logs.
#[derive(Serialize, Deserialize)]
pub(crate) struct ListEnd {
    pub(super) format: u8,
    pub(super) logs: usize,
    /// Over the list of logs, in base64.
    pub(super) signature: String,
    pub(super) chain: Chain,
}

impl Line<'_> for ListEnd {}

/// The root and the grants down to a signer, in base64.
#[derive(Serialize, Deserialize)]
pub(super) struct Chain(Vec<String>);

impl Chain {
    pub(super) fn of(records: &[ControlRecord]) -> Self {
        Self(records.iter().map(|record| BASE64_STANDARD.encode(record.as_bytes())).collect())
    }

    pub(super) fn records(&self) -> Option<Vec<ControlRecord>> {
        let decode = |text| BASE64_STANDARD.decode(text).ok().map(ControlRecord::from_bytes);
        self.0.iter().map(decode).collect()
    }
}

//! The JSON bodies of the vault's records.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tacita_store::{NewRecord, Record, Version};
use zeroize::Zeroizing;

use crate::VaultError;

pub(crate) const SECRET: &str = "secret";

pub(crate) fn encode(
    kind: &str,
    id: &str,
    replaces: Vec<Version>,
    body: &impl Serialize,
) -> Result<NewRecord, VaultError> {
    // Only a path can fail to be JSON.
    let body = serde_json::to_vec(body).map_err(|_| VaultError::PathNotText)?;
    Ok(NewRecord::new(kind, id, replaces, Zeroizing::new(body)))
}

pub(crate) fn decode<T: DeserializeOwned>(record: &Record, kind: &str) -> Result<T, VaultError> {
    // The record is authentic, so one that does not parse was written by a later release.
    let newer = || VaultError::Newer(record.kind.clone());
    if record.kind != kind {
        return Err(newer());
    }
    serde_json::from_slice(&record.body).map_err(|_| newer())
}

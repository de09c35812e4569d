//! Times when a remote had receipts of this device that the home did not.
//!
//! A sync takes those receipts back, after which log and anchor agree again. So that this hides
//! nothing, it first leaves a note, which stays until the owner clears it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_store::Store;

use crate::SyncError;
use crate::error::Result;

const KEY: &str = "setback";

#[derive(Serialize, Deserialize)]
struct Setback {
    remote: String,
    time: Timestamp,
    cause: String,
}

/// The earliest such time that the owner has not cleared.
#[derive(Debug)]
pub struct Setbacks;

impl Setbacks {
    /// What happened, if anything did.
    pub fn pending(store: &Store) -> Result<Option<SyncError>> {
        Ok(store.note(KEY)?.map(|Setback { remote, time, cause }| SyncError::OffAnchor {
            remote,
            cause: format!("at {}, {cause}", time.strftime("%Y-%m-%d %H:%M UTC")),
        }))
    }

    /// For when the owner has seen it.
    pub fn clear(store: &Store) -> Result<()> {
        Ok(store.remove_note(KEY)?)
    }

    pub(crate) fn note(store: &Store, remote: &str, cause: String) -> Result<()> {
        if Self::pending(store)?.is_none() {
            let remote = remote.to_owned();
            store.set_note(KEY, &Setback { remote, time: Timestamp::now(), cause })?;
        }
        Ok(())
    }
}

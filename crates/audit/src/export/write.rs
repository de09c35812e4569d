//! Writing an export.

use std::io::{BufWriter, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use tacita_core::{FORMAT_VERSION, Inventory};
use tacita_store::{LogSummary, Proof, SpaceId, Store};

use super::line::{Chain, Closing, EntryLine, Line, ListEnd, LogEnd};
use crate::AuditError;
use crate::error::Result;

/// Writes `logs`, and returns the number of entries. `space` is this device's.
pub(crate) fn export(
    store: &Store,
    space: SpaceId,
    logs: Vec<LogSummary>,
    out: &mut impl Write,
) -> Result<u64> {
    let mut out = BufWriter::with_capacity(64 << 10, out);
    let stands_alone = matches!(logs[..], [only] if only.is_own);
    let (mut inventory, mut entries) = (Inventory::default(), 0);
    for log in &logs {
        let Proof { prefix, checkpoint, chain } =
            store.prove(log.id, |record| EntryLine::of(&record)?.write_to(&mut out))?;
        entries += prefix.size;
        let chain = Chain::of(&chain);
        if stands_alone && let Some(checkpoint) = checkpoint {
            Closing { format: FORMAT_VERSION, checkpoint, chain }.write_to(&mut out)?;
            return out.flush().map(|()| entries).map_err(AuditError::Write);
        }
        // With a fresh checkpoint, this log could be cut out and passed off as the whole export.
        let checkpoint = checkpoint.filter(|_| !log.is_own);
        inventory.push(log.id, log.author, prefix, checkpoint.is_some());
        LogEnd { format: FORMAT_VERSION, log: *log.id.as_bytes(), checkpoint, chain }
            .write_to(&mut out)?;
    }
    let (signature, chain) = store.vouch(&inventory, space)?;
    let (signature, chain) = (BASE64_STANDARD.encode(signature), Chain::of(&chain));
    ListEnd { format: FORMAT_VERSION, logs: logs.len(), signature, chain }.write_to(&mut out)?;
    out.flush().map(|()| entries).map_err(AuditError::Write)
}

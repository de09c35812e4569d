//! This device's receipts in the store.

use std::io::{BufWriter, Write};
use std::sync::Arc;

use jiff::Timestamp;
use tacita_store::{Fingerprint, NewRecord, Record, SpaceId, SpaceKind, Store};

use crate::error::Result;
use crate::export::line::{Closing, EntryLine, Line};
use crate::receipt::Timed;
use crate::{AuditError, Entry, Output, Receipt};

const KIND: &str = "receipt";

/// What a verification or an export covered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Summary {
    /// The number of entries.
    pub entries: u64,
    /// The owner to whom their signature leads.
    pub owner: Fingerprint,
}

/// This device's audit log.
#[derive(Clone, Debug)]
pub struct Audit {
    store: Arc<Store>,
    space: SpaceId,
}

impl Audit {
    /// Finds or makes the log. It reads no entry.
    pub fn open(store: Arc<Store>) -> Result<Self> {
        let space = store.space(SpaceKind::Audit, &store.device().to_string())?;
        Ok(Self { store, space })
    }

    /// Appends `receipt` durably.
    pub fn record(&self, receipt: Receipt) -> Result<()> {
        let timed = Timed { time: Timestamp::now(), receipt: receipt.bounded() };
        let body = serde_json::to_vec(&timed).expect("a receipt's keys are all text");
        let mut record = NewRecord::new(KIND, "", Vec::new(), body.into());
        if let Some(output) = timed.receipt.output {
            record = record.indexed_by(output.sha256.to_vec());
        }
        self.store.append(self.space, vec![record])?;
        Ok(())
    }

    /// The number of entries.
    #[expect(clippy::len_without_is_empty, reason = "nothing treats an empty log differently")]
    pub fn len(&self) -> Result<u64> {
        Ok(self.store.count(self.store.logs(self.space)[0].id)?)
    }

    /// The last `limit` entries, oldest first.
    pub fn newest(&self, limit: usize) -> Result<Vec<Entry>> {
        self.store.newest(self.store.logs(self.space)[0].id, limit)?.iter().map(entry).collect()
    }

    /// The newest entry for exactly this output.
    pub fn find(&self, output: &Output) -> Result<Option<Entry>> {
        let found = self.store.find(self.space, &output.sha256)?.as_ref().map(entry).transpose()?;
        Ok(found.filter(|entry| entry.receipt.output == Some(*output)))
    }

    /// Checks every entry against the log's tip and signed head.
    pub fn verify(&self) -> Result<Summary> {
        let mut entries = 0;
        self.store.read(self.space, |record| entry(&record).map(|_| entries += 1))?;
        Ok(Summary { entries, owner: self.store.owner() })
    }

    /// Writes the log as JSON Lines that [`verify_export`](crate::verify_export) checks without
    /// a home. After an error `out` lacks the last line, and so does not verify.
    pub fn export(&self, out: &mut impl Write) -> Result<Summary> {
        let mut out = BufWriter::with_capacity(64 << 10, out);
        let mut entries = 0;
        let proof = self.store.prove(self.store.logs(self.space)[0].id, |record| {
            entries += 1;
            EntryLine::of(&record)?.write_to(&mut out)
        })?;
        Closing::of(proof).write_to(&mut out)?;
        out.flush().map_err(AuditError::Write)?;
        Ok(Summary { entries, owner: self.store.owner() })
    }
}

fn entry(record: &Record) -> Result<Entry> {
    match serde_json::from_slice(&record.body) {
        Ok(Timed { time, receipt }) if record.kind == KIND => {
            Ok(Entry { index: record.position, time, receipt })
        }
        _ => Err(AuditError::UnknownEntry(record.position)),
    }
}

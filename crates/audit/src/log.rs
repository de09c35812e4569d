//! Receipts in the store: this device writes its own, and reads every device's.

use std::io::Write;
use std::sync::Arc;

use jiff::Timestamp;
use tacita_store::{Fingerprint, LogSummary, NewRecord, Record, SpaceId, SpaceKind, Store};

use crate::error::Result;
use crate::export::write;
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

/// The audit logs of all devices.
#[derive(Clone, Debug)]
pub struct Audit {
    pub(crate) store: Arc<Store>,
    space: SpaceId,
}

impl Audit {
    /// Finds or makes this device's log. It reads no entry.
    pub fn open(store: Arc<Store>) -> Result<Self> {
        let space = store.space(SpaceKind::Audit, &store.device().to_string())?;
        Ok(Self { store, space })
    }

    /// Appends `receipt` durably.
    pub fn record(&self, receipt: Receipt) -> Result<()> {
        self.record_all([receipt])
    }

    /// Appends `receipts` in one durable write: all of them, or none.
    pub fn record_all(&self, receipts: impl IntoIterator<Item = Receipt>) -> Result<()> {
        self.store.append(self.space, receipts.into_iter().map(stamped).collect())?;
        Ok(())
    }

    /// The number of entries.
    #[expect(clippy::len_without_is_empty, reason = "nothing treats an empty log differently")]
    pub fn len(&self) -> Result<u64> {
        self.logs().iter().map(|log| Ok(self.store.count(log.id)?)).sum()
    }

    /// The last `limit` entries, oldest first. Each log keeps its order; clocks only interleave them.
    pub fn newest(&self, limit: usize) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for log in self.logs() {
            let mut latest = Timestamp::MIN;
            for record in self.store.newest(log.id, limit)? {
                let entry = self.entry(&record)?;
                latest = latest.max(entry.time);
                entries.push((latest, entry));
            }
        }
        entries.sort_by_key(|(latest, _)| *latest);
        let older = entries.len().saturating_sub(limit);
        Ok(entries.into_iter().skip(older).map(|(_, entry)| entry).collect())
    }

    /// The newest entry for exactly this output: this device's, or else another's.
    pub fn find(&self, output: &Output) -> Result<Option<Entry>> {
        let others = self.spaces().filter(|space| *space != self.space);
        let mut spaces = [self.space].into_iter().chain(others);
        spaces.find_map(|space| self.find_in(space, output).transpose()).transpose()
    }

    /// Like [`find`](Self::find) among this device's entries alone.
    pub fn find_here(&self, output: &Output) -> Result<Option<Entry>> {
        self.find_in(self.space, output)
    }

    /// Checks every entry against its log's tip and signed head.
    pub fn verify(&self) -> Result<Summary> {
        let mut entries = 0;
        for space in self.spaces() {
            self.store.read(space, |record| self.entry(&record).map(|_| entries += 1))?;
        }
        Ok(Summary { entries, owner: self.store.owner() })
    }

    /// Writes the logs as JSON Lines that [`verify_export`](crate::verify_export) checks without
    /// a home. After an error `out` lacks the last line, and so does not verify.
    pub fn export(&self, out: &mut impl Write) -> Result<Summary> {
        let entries = write::export(&self.store, self.space, self.logs(), out)?;
        Ok(Summary { entries, owner: self.store.owner() })
    }

    pub(crate) fn spaces(&self) -> impl Iterator<Item = SpaceId> {
        self.store.spaces(SpaceKind::Audit).into_iter().map(|space| space.id)
    }

    /// This home's own comes last.
    pub(crate) fn logs(&self) -> Vec<LogSummary> {
        let mut logs: Vec<_> = self.spaces().flat_map(|space| self.store.logs(space)).collect();
        logs.sort_by_key(|log| log.is_own);
        logs
    }

    fn find_in(&self, space: SpaceId, output: &Output) -> Result<Option<Entry>> {
        let found = self.store.find(space, &output.sha256)?.map(|record| self.entry(&record));
        Ok(found.transpose()?.filter(|entry| entry.receipt.output == Some(*output)))
    }

    pub(crate) fn entry(&self, record: &Record) -> Result<Entry> {
        let device = (record.author != self.store.device()).then(|| record.author.to_string());
        match serde_json::from_slice(&record.body) {
            Ok(Timed { time, receipt }) if record.kind == KIND => {
                Ok(Entry { index: record.position, device, time, receipt })
            }
            // What an agent's machine wrote must not hide the other receipts.
            _ if !record.by_admin => {
                let rule = Some("unreadable receipt".to_owned());
                let receipt = Receipt { rule, ..Receipt::new(crate::Event::Refusal) };
                Ok(Entry { index: record.position, device, time: Timestamp::UNIX_EPOCH, receipt })
            }
            _ => Err(AuditError::UnknownEntry(record.position)),
        }
    }
}

fn stamped(receipt: Receipt) -> NewRecord {
    let timed = Timed { time: Timestamp::now(), receipt: receipt.bounded() };
    let body = serde_json::to_vec(&timed).expect("a receipt's keys are all text");
    let record = NewRecord::new(KIND, "", Vec::new(), body.into());
    match timed.receipt.output {
        Some(output) => record.indexed_by(output.sha256.to_vec()),
        None => record,
    }
}

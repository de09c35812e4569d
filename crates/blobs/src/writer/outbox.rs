//! Finished packs on their way into the log: synced, named, and only then recorded.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread::{self, JoinHandle};
use std::time::SystemTime;

use tacita_platform::Status;
use tacita_store::{NewRecord, Version};
use tempfile::{NamedTempFile, TempPath};

use crate::error::Result;
use crate::ledger::Standing;
use crate::pool::locked;
use crate::soundness::{Finding, Soundness, TICK};
use crate::{BlobError, Blobs, Pack};

/// Packs are recorded after about each GiB, so that an interrupted backup need not start over.
const PACKS_A_CHECKPOINT: usize = 64;

pub(super) struct Outbox<'a> {
    blobs: &'a Blobs<'a>,
    finished: Mutex<Vec<Finished>>,
    /// The packs that this writer has listed.
    listed: Mutex<HashMap<Pack, Finding>>,
    bytes_added: AtomicU64,
}

/// A pack that is being written.
pub(super) struct Draft(NamedTempFile);

impl Draft {
    pub(super) fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.0.as_file().write_all(bytes).map_err(BlobError::io("write", self.0.path()))
    }
}

struct Finished {
    pack: Pack,
    draft: TempPath,
    finding: Finding,
    syncing: JoinHandle<io::Result<()>>,
}

impl<'a> Outbox<'a> {
    pub(super) fn new(blobs: &'a Blobs<'a>) -> Self {
        Self { blobs, finished: Mutex::default(), listed: Mutex::default(), bytes_added: 0.into() }
    }

    pub(super) fn draft(&self) -> Result<Draft> {
        self.blobs.folder.draft().map(Draft)
    }

    pub(super) fn bytes_added(&self) -> u64 {
        self.bytes_added.load(Relaxed)
    }

    /// Takes a whole pack, and has the disk work on it while the next is made.
    pub(super) fn add(&self, pack: Pack, Draft(draft): Draft) -> Result<()> {
        let (file, draft) = draft.into_parts();
        // Dated back, so that even a write in this same tick changes the file's stamp.
        let started = file.set_modified(SystemTime::now() - TICK).and_then(|()| {
            let finding = Finding::now(&Status::of(&file)?);
            Ok((finding, thread::Builder::new().spawn(move || file.sync_all())?))
        });
        let (finding, syncing) = started.map_err(BlobError::io("sync", &draft))?;
        locked(&self.finished).push(Finished { pack, draft, finding, syncing });
        Ok(())
    }

    pub(super) fn checkpoint_if_due(&self, soundness: &Soundness<'_>) -> Result<()> {
        let due = match &mut *locked(&self.finished) {
            finished if finished.len() >= PACKS_A_CHECKPOINT => std::mem::take(finished),
            _ => return Ok(()),
        };
        self.list(self.place(due, soundness)?, Vec::new(), soundness).map(drop)
    }

    /// Appends `records` if every pack that they may cite is still whole.
    pub(super) fn commit(
        &self,
        records: Vec<NewRecord>,
        soundness: &Soundness<'_>,
    ) -> Result<Vec<Version>> {
        let finished = std::mem::take(&mut *locked(&self.finished));
        let mut new = self.place(finished, soundness)?;
        let mut relied_on = locked(&self.listed).clone();
        for (listing, finding) in soundness.relied_on() {
            // Listed again, a pack still counts if its author's record ever stops counting.
            if relied_on.insert(listing.pack, finding).is_none() && !listing.is_vouched_for {
                new.push((listing.pack, finding));
            }
        }
        for (pack, finding) in relied_on {
            finding.confirm(self.blobs.folder.pack(pack.id), pack.id)?;
        }
        self.list(new, records, soundness)
    }

    fn place(
        &self,
        packs: Vec<Finished>,
        soundness: &Soundness<'_>,
    ) -> Result<Vec<(Pack, Finding)>> {
        let folder = &self.blobs.folder;
        let mut placed = Vec::new();
        for Finished { pack, draft, finding, syncing } in packs {
            let synced = syncing.join().expect("a sync does not panic");
            synced.map_err(BlobError::io("sync", &draft))?;
            finding.confirm(draft.to_path_buf(), pack.id)?;
            folder.announce(pack.id)?;
            folder.place(draft, pack.id)?;
            let path = folder.pack(pack.id);
            let finding = Finding::now(&Status::at(&path).map_err(BlobError::io("read", &path))?);
            soundness.note(pack, finding);
            self.bytes_added.fetch_add(pack.size, Relaxed);
            placed.push((pack, finding));
        }
        if !placed.is_empty() {
            folder.sync()?;
        }
        Ok(placed)
    }

    fn list(
        &self,
        new: Vec<(Pack, Finding)>,
        records: Vec<NewRecord>,
        soundness: &Soundness<'_>,
    ) -> Result<Vec<Version>> {
        let packs: Vec<_> = new.iter().map(|&(pack, _)| pack).collect();
        let count = records.len();
        let records = Standing::Live.records(&packs).chain(records).collect();
        let mut versions = self.blobs.store.append(self.blobs.space, records)?;
        packs.iter().for_each(|pack| self.blobs.folder.withdraw_notice(pack.id));
        locked(&self.listed).extend(new);
        soundness.save();
        Ok(versions.split_off(versions.len() - count))
    }
}

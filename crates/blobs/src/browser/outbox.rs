//! Finished packs on their way into the log: shelved at once, and recorded at the commit.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use tacita_pack::MAX_PACK;
use tacita_store::{NewRecord, Version};

use super::Writer;
use super::lane::Lane;
use crate::error::Result;
use crate::ledger::Standing;
use crate::soundness::Soundness;
use crate::{Blobs, Pack};

pub(super) struct Outbox<'a> {
    blobs: &'a Blobs<'a>,
    shelved: RefCell<Vec<Pack>>,
    /// The packs that this writer has listed.
    listed: RefCell<BTreeSet<Pack>>,
    bytes_added: Cell<u64>,
}

/// A pack that is being written.
pub(super) struct Draft(Vec<u8>);

impl Draft {
    pub(super) fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }
}

impl<'a> Outbox<'a> {
    pub(super) fn new(blobs: &'a Blobs<'a>) -> Self {
        let (shelved, listed, bytes_added) = Default::default();
        Self { blobs, shelved, listed, bytes_added }
    }

    /// It never grows: WebAssembly gives no memory back, so each outgrown buffer would count.
    pub(super) fn draft(&self) -> Result<Draft> {
        let mut bytes = self.blobs.folder.shelf.buffer();
        bytes.reserve_exact(MAX_PACK as usize);
        Ok(Draft(bytes))
    }

    pub(super) fn bytes_added(&self) -> u64 {
        self.bytes_added.get()
    }

    pub(super) fn add(&self, pack: Pack, Draft(bytes): Draft) -> Result<()> {
        self.blobs.folder.shelf.put(self.blobs.space, pack.id, bytes)?;
        self.shelved.borrow_mut().push(pack);
        self.bytes_added.set(self.bytes_added.get() + pack.size);
        Ok(())
    }

    /// Nothing is listed early, so that all of a failed upload can be taken off the shelf again.
    pub(super) fn checkpoint_if_due(&self, _: &Soundness<'_>) -> Result<()> {
        Ok(())
    }

    pub(super) fn commit(
        &self,
        records: Vec<NewRecord>,
        soundness: &Soundness<'_>,
    ) -> Result<Vec<Version>> {
        self.blobs.folder.shelf.flush()?;
        let mut listed = self.listed.borrow_mut();
        let mut new = self.shelved.take();
        new.extend(soundness.newly_relied_on().filter(|pack| !listed.contains(pack)));
        let count = records.len();
        let records = Standing::Live.records(&new).chain(records).collect();
        let mut versions = self.blobs.store.append(self.blobs.space, records)?;
        listed.extend(new);
        Ok(versions.split_off(versions.len() - count))
    }
}

impl Writer<'_> {
    /// How many bytes of whole packs the shelf has been given.
    pub(crate) fn bytes_shelved(&self) -> u64 {
        self.outbox.bytes_added()
    }

    /// Ends the packs that are being made, and lists nothing yet.
    pub(crate) fn finish_packs(&self) -> Result<()> {
        self.for_good(|| Lane::finish_all(self.lanes.take_all(), &self.key, &self.outbox))
    }
}

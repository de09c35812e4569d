//! One home, and the least that a feature does with it: notes in records, and files in packs.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;

use tacita_blobs::{BlobError, Blobs, Content, Marker, has_pack, inventory};
use tacita_store::{
    Fingerprint, Home, NewRecord, Progress, Record, SpaceId, SpaceKind, Store, StoreError, Version,
};
use tacita_sync::{Remote, Repair};

pub(crate) type Outcome<T = ()> = Result<T, Box<dyn Error>>;

pub(crate) struct Device {
    pub(crate) name: Fingerprint,
    pub(crate) home: PathBuf,
    /// `None` only while the power is off.
    store: Option<Store>,
    pub(crate) space: SpaceId,
}

/// A note or a file that nothing replaces. Its id is never used again.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Item {
    pub(crate) version: Version,
    pub(crate) content: Option<Content>,
    pub(crate) body: Vec<u8>,
}

impl Device {
    pub(crate) fn new(store: Store) -> Self {
        let space = store.space(SpaceKind::Drive, "items").unwrap();
        Self { name: store.device(), home: store.home().path().into(), store: Some(store), space }
    }

    pub(crate) fn store(&self) -> &Store {
        self.store.as_ref().unwrap()
    }

    pub(crate) fn restart(&mut self, while_off: impl FnOnce()) {
        self.store = None;
        while_off();
        self.store = Some(Store::open(&Home::at(self.home.clone()), None).unwrap());
    }

    pub(crate) fn write_note(&self, id: &str, bytes: &[u8]) -> Outcome {
        self.append(NewRecord::new("note", id, Vec::new(), bytes.to_vec().into()))
    }

    pub(crate) fn write_file(&self, id: &str, bytes: &[u8]) -> Outcome {
        let (blobs, progress) = (self.blobs()?, Progress::default());
        let writer = blobs.writer(&progress)?;
        let body = serde_json::to_vec(&writer.put_bytes(bytes)?)?;
        writer.commit(vec![NewRecord::new("file", id, Vec::new(), body.into())])?;
        Ok(())
    }

    /// Erases a note, and merely replaces a file, whose content is then left to a prune.
    pub(crate) fn remove(&self, id: &str, item: &Item) -> Outcome {
        let record = NewRecord::new("removal", id, vec![item.version], Vec::new().into());
        self.append(if item.content.is_none() {
            record.erasing(vec![item.version])
        } else {
            record
        })
    }

    pub(crate) fn prune(&self) -> Outcome {
        self.blobs()?.condemn(&|_, marker| self.mark(marker), &Progress::default())?;
        Ok(())
    }

    /// As the daemon does it. Returns whether packs were deleted.
    pub(crate) fn sync(&self, remote: &Remote) -> Outcome<bool> {
        let visit = || tacita_sync::sync(self.store(), remote, &Progress::default());
        let report = visit()?;
        let settled = self.blobs()?.settle(&|_, marker| self.mark(marker))?;
        report.verdict()?;
        if settled.appended {
            visit()?.verdict()?;
        }
        Ok(settled.bytes_freed > 0)
    }

    pub(crate) fn check(&self, remote: &Remote, repair: Repair) -> Outcome {
        Ok(tacita_sync::check(self.store(), remote, repair, &Progress::default())?.verdict()?)
    }

    pub(crate) fn lacks_a_pack(&self) -> bool {
        let listed = inventory(self.store(), self.space).unwrap();
        let mut needed = listed.live.into_iter().chain(listed.condemned);
        needed.any(|pack| !has_pack(self.store().home(), self.space, pack))
    }

    pub(crate) fn items(&self) -> Result<BTreeMap<String, Item>, StoreError> {
        let (mut items, mut removed) = (BTreeMap::new(), Vec::new());
        self.store().read(self.space, |Record { kind, id, version, body, .. }| {
            let content = (kind == "file").then(|| serde_json::from_slice(&body).unwrap());
            match kind.as_str() {
                "note" | "file" => {
                    drop(items.insert(id, Item { version, content, body: body.to_vec() }))
                }
                "removal" => removed.push(id),
                _ => {}
            }
            Ok::<_, StoreError>(())
        })?;
        items.retain(|id, _| !removed.contains(id));
        Ok(items)
    }

    pub(crate) fn read(&self, item: &Item) -> Outcome<Vec<u8>> {
        let Some(content) = &item.content else { return Ok(item.body.clone()) };
        Ok(self.blobs()?.read_to_vec(content, 1 << 20)?)
    }

    fn append(&self, record: NewRecord) -> Outcome {
        self.store().append(self.space, vec![record])?;
        Ok(())
    }

    fn blobs(&self) -> Result<Blobs<'_>, BlobError> {
        Blobs::open(self.store(), self.space)
    }

    fn mark(&self, marker: &mut Marker<'_>) -> Result<(), BlobError> {
        let mut contents = self.items()?.into_values().filter_map(|item| item.content);
        contents.try_for_each(|content| marker.keep(&content).map(drop))
    }
}

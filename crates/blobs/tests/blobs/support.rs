use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use tacita_blobs::{
    BlobError, Blobs, Content, Marker, Pruned, Report, Settled, adopt_pack, has_pack, inventory,
    read_pack,
};
use tacita_store::{
    Home, Incoming, NewKeystore, NewRecord, Progress, Record, SpaceId, SpaceKind, Store, StoreError,
};
use tempfile::TempDir;

/// A home with one space, in which records of kind `keep` and `forget` say what is reached.
pub(crate) struct Device {
    pub(crate) store: Store,
    pub(crate) space: SpaceId,
    _folder: Option<TempDir>,
}

impl Device {
    pub(crate) fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let device = Self::at(&folder.path().join("home"));
        Self { _folder: Some(folder), ..device }
    }

    /// Opens the home at `path`, or makes it.
    pub(crate) fn at(path: &Path) -> Self {
        let home = Home::at(path.to_owned());
        let store = match home.is_initialised() {
            true => Store::open(&home, None),
            false => Store::init(&home, NewKeystore::File, "laptop"),
        };
        Self::of(store.unwrap(), None)
    }

    /// Another device of the same owner. Both know of each other.
    pub(crate) fn sibling(&self) -> Self {
        let sibling = self.stranger();
        self.pull(&sibling);
        sibling
    }

    /// Another device, which has joined without this one's knowing.
    pub(crate) fn stranger(&self) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (home, seed) = (Home::at(folder.path().join("home")), self.store.owner_seed(None));
        let store = Store::join(&home, NewKeystore::File, "desk", &seed.unwrap(), self.control());
        let stranger = Self::of(store.unwrap(), Some(folder));
        stranger.pull(self);
        stranger
    }

    /// Takes the records and packs of `other`, as a sync through a remote would.
    pub(crate) fn pull(&self, other: &Self) {
        self.store.accept_control(other.control()).unwrap();
        other.store.sign_heads().unwrap();
        let heads = other.store.heads().unwrap().into_iter();
        let heads =
            heads.filter(|head| head.space == self.space && head.author == other.store.device());
        let incoming = heads.map(|head| {
            let mut records = Vec::new();
            let collect = |record| {
                records.push(Ok(record));
                Ok::<_, StoreError>(())
            };
            other.store.sealed_records(head.log, 0..head.size, collect).unwrap();
            Incoming { head, first: 0, records: Box::new(records.into_iter()) }
        });
        self.store.receive::<StoreError>(incoming.collect()).unwrap();
        let wanted = inventory(&self.store, self.space).unwrap();
        for pack in wanted.live.into_iter().chain(wanted.condemned) {
            if !has_pack(self.store.home(), self.space, pack) {
                let bytes = read_pack(other.store.home(), self.space, pack.id).unwrap();
                adopt_pack(self.store.home(), self.space, pack.id, &bytes).unwrap();
            }
        }
    }

    pub(crate) fn blobs(&self) -> Blobs<'_> {
        Blobs::open(&self.store, self.space).unwrap()
    }

    /// Stores and keeps each of `streams` through one writer. Also gives the bytes added.
    pub(crate) fn try_save<const N: usize>(
        &self,
        streams: [&[u8]; N],
    ) -> Result<([Content; N], u64), BlobError> {
        let (blobs, progress) = (self.blobs(), Progress::default());
        let writer = blobs.writer(&progress)?;
        let mut contents = [Content::default(); N];
        for (content, mut stream) in contents.iter_mut().zip(streams) {
            *content = writer.put(&mut stream)?;
        }
        Ok((contents, writer.commit(contents.iter().map(keep).collect())?.bytes_added))
    }

    pub(crate) fn save(&self, bytes: &[u8]) -> (Content, u64) {
        let ([content], added) = self.try_save([bytes]).unwrap();
        (content, added)
    }

    pub(crate) fn forget(&self, content: &Content) {
        let mut versions = Vec::new();
        self.each_record(|record| {
            if record.kind == "keep" && *record.body == *keep(content).body {
                versions.push(record.version);
            }
        });
        let record = NewRecord::new("forget", "", versions, Vec::new().into());
        self.store.append(self.space, vec![record]).unwrap();
    }

    pub(crate) fn load(&self, content: &Content) -> Result<Vec<u8>, BlobError> {
        self.blobs().read_to_vec(content, usize::MAX)
    }

    pub(crate) fn holds(&self, content: &Content, bytes: &[u8]) -> bool {
        self.load(content).unwrap() == bytes
    }

    pub(crate) fn check(&self) -> Report {
        self.blobs().check(&|_, marker| self.mark(marker), &Progress::default()).unwrap()
    }

    pub(crate) fn try_prune(&self) -> Result<Pruned, BlobError> {
        self.blobs().prune(&|_, marker| self.mark(marker), &Progress::default())
    }

    pub(crate) fn prune(&self) -> Pruned {
        self.try_prune().unwrap()
    }

    pub(crate) fn settle(&self) -> Settled {
        self.blobs().settle(&|_, marker| self.mark(marker)).unwrap()
    }

    pub(crate) fn folder(&self) -> PathBuf {
        self.store.home().path().join("packs").join(self.space.to_string())
    }

    pub(crate) fn packs(&self) -> BTreeSet<PathBuf> {
        files_in(&self.folder())
    }

    pub(crate) fn only_pack(&self) -> PathBuf {
        let [pack] = Vec::from_iter(self.packs()).try_into().unwrap();
        pack
    }

    pub(crate) fn drafts(&self) -> BTreeSet<PathBuf> {
        files_in(&self.folder().join("drafts"))
    }

    fn of(store: Store, folder: Option<TempDir>) -> Self {
        Self { space: store.space(SpaceKind::Drive, "files").unwrap(), store, _folder: folder }
    }

    fn control(&self) -> Vec<tacita_store::ControlRecord> {
        self.store.control_records().unwrap().into_iter().map(|(_, record)| record).collect()
    }

    fn mark(&self, marker: &mut Marker<'_>) -> Result<(), BlobError> {
        let (mut kept, mut forgotten) = (Vec::new(), HashSet::new());
        self.each_record(|record| match record.kind.as_str() {
            "keep" => kept.push((record.version, minicbor::decode(&record.body).unwrap())),
            _ => forgotten.extend(record.replaces),
        });
        kept.retain(|(version, _)| !forgotten.contains(version));
        kept.iter().try_for_each(|(_, content)| marker.keep(content).map(drop))
    }

    fn each_record(&self, mut each: impl FnMut(Record)) {
        let each = |record| {
            each(record);
            Ok::<_, StoreError>(())
        };
        self.store.read(self.space, each).unwrap();
    }
}

pub(crate) fn keep(content: &Content) -> NewRecord {
    NewRecord::new("keep", "", Vec::new(), minicbor::to_vec(content).unwrap().into())
}

pub(crate) fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    blake3::Hasher::new().update(&seed.to_be_bytes()).finalize_xof().fill(&mut bytes);
    bytes
}

pub(crate) fn files_in(folder: &Path) -> BTreeSet<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.is_file()).collect()
}

/// Flips a byte in place. A negative offset counts from the end.
pub(crate) fn flip(path: &Path, offset: i64) {
    let file = fs::File::options().read(true).write(true).open(path).unwrap();
    let offset = offset.rem_euclid(file.metadata().unwrap().len() as i64) as u64;
    let mut byte = [0];
    file.read_exact_at(&mut byte, offset).unwrap();
    file.write_all_at(&[byte[0] ^ 0x40], offset).unwrap();
}

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use tacita_blobs::{Blobs, Content};
use tacita_store::{
    Home, NewKeystore, NewRecord, Progress, SpaceId, SpaceKind, Store, StoreError, Version,
};
use tacita_sync::{Access, FaultKind, Remote, Repair, Report};
use tempfile::TempDir;

pub(crate) struct Device {
    pub(crate) store: Store,
    _folder: TempDir,
}

/// A remote in a folder.
pub(crate) struct Shelf {
    pub(crate) remote: Remote,
    folder: TempDir,
}

pub(crate) type Files = BTreeMap<String, Vec<u8>>;

impl Device {
    pub(crate) fn new() -> Self {
        Self::with(|home| Store::init(home, NewKeystore::File, "first").unwrap())
    }

    /// A new device of the same owner, which has not pulled yet.
    pub(crate) fn joined(&self, shelf: &Shelf) -> Self {
        let objects = shelf.remote.open(&tacita_sync::Caller::stranger()).unwrap();
        let records = tacita_sync::control_records(&*objects, &Progress::default()).unwrap();
        let seed = self.store.owner_seed(None).unwrap();
        Self::with(|home| Store::join(home, NewKeystore::File, "other", &seed, records).unwrap())
    }

    pub(crate) fn copied(&self) -> Self {
        Self::with(|home| {
            put_files(home.path(), &files(self.store.home().path()));
            Store::open(home, None).unwrap()
        })
    }

    fn with(open: impl FnOnce(&Home) -> Store) -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { store: open(&Home::at(folder.path().join("home"))), _folder: folder }
    }

    pub(crate) fn write(&self, body: &str) -> Version {
        self.append(vec![record(body)])[0]
    }

    pub(crate) fn append(&self, records: Vec<NewRecord>) -> Vec<Version> {
        self.store.append(self.store.space(SpaceKind::Memory, "notes").unwrap(), records).unwrap()
    }

    pub(crate) fn bodies(&self) -> BTreeSet<String> {
        let mut bodies = BTreeSet::new();
        for space in self.store.spaces(SpaceKind::Memory) {
            let each = |record: tacita_store::Record| {
                bodies.insert(String::from_utf8(record.body.to_vec()).unwrap());
                Ok::<_, StoreError>(())
            };
            self.store.read(space.id, each).unwrap();
        }
        bodies
    }

    pub(crate) fn files_space(&self) -> SpaceId {
        self.store.space(SpaceKind::Drive, "files").unwrap()
    }

    pub(crate) fn save(&self, bytes: &[u8]) -> Content {
        let (blobs, progress) =
            (Blobs::open(&self.store, self.files_space()).unwrap(), Progress::default());
        let writer = blobs.writer(&progress).unwrap();
        let content = writer.put_bytes(bytes).unwrap();
        writer.commit(Vec::new()).unwrap();
        content
    }

    pub(crate) fn load(&self, content: &Content) -> Vec<u8> {
        Blobs::open(&self.store, self.files_space()).unwrap().read_to_vec(content, 1 << 20).unwrap()
    }

    pub(crate) fn try_sync(&self, shelf: &Shelf) -> Report {
        tacita_sync::sync(&self.store, &shelf.remote, &Progress::default()).unwrap()
    }

    #[track_caller]
    pub(crate) fn sync(&self, shelf: &Shelf) -> Report {
        sound(self.try_sync(shelf))
    }

    pub(crate) fn pull(&self, shelf: &Shelf) -> Report {
        tacita_sync::pull(&self.store, &shelf.remote, &Progress::default()).unwrap()
    }

    pub(crate) fn check(&self, shelf: &Shelf, repair: Repair) -> Report {
        tacita_sync::check(&self.store, &shelf.remote, repair, &Progress::default()).unwrap()
    }
}

impl Shelf {
    pub(crate) fn new(name: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let remote = Remote::parse(name, folder.path().to_str().unwrap(), Access::default());
        Self { remote: remote.unwrap(), folder }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn files(&self) -> Files {
        files(self.folder.path())
    }

    pub(crate) fn named(&self, part: &str) -> Vec<String> {
        self.files().into_keys().filter(|name| name.contains(part)).collect()
    }

    pub(crate) fn add(&self, files: &Files) {
        put_files(self.folder.path(), files);
    }

    /// Makes it hold exactly `files`.
    pub(crate) fn reset(&self, files: &Files) {
        self.files().keys().for_each(|name| fs::remove_file(self.path(name)).unwrap());
        self.add(files);
    }

    /// Changes a byte, and puts the time of modification back.
    pub(crate) fn rot(&self, name: &str, at: impl FnOnce(usize) -> usize) {
        let path = self.path(name);
        let (mut bytes, time) =
            (fs::read(&path).unwrap(), path.metadata().unwrap().modified().unwrap());
        let at = at(bytes.len());
        bytes[at] ^= 1;
        fs::write(&path, bytes).unwrap();
        fs::File::open(path).unwrap().set_modified(time).unwrap();
    }
}

pub(crate) fn record(body: &str) -> NewRecord {
    NewRecord::new("note", "", Vec::new(), body.as_bytes().to_vec().into())
}

pub(crate) fn set<const N: usize>(bodies: [&str; N]) -> BTreeSet<String> {
    bodies.map(str::to_owned).into()
}

#[track_caller]
pub(crate) fn sound(report: Report) -> Report {
    assert_eq!(report.faults, []);
    report
}

#[track_caller]
pub(crate) fn worst(report: &Report) -> FaultKind {
    report.faults.first().expect("a fault").kind
}

fn files(root: &Path) -> Files {
    let (mut found, mut folders) = (Files::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|child| child.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else {
                let name = path.strip_prefix(root).unwrap().to_str().unwrap().to_owned();
                found.insert(name, fs::read(path).unwrap());
            }
        }
    }
    found
}

fn put_files(root: &Path, files: &Files) {
    for (name, bytes) in files {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), bytes).unwrap();
    }
}

//! A device in a folder of its own.

use std::fs;
use std::path::PathBuf;

use tacita_blobs::{adopt_pack, inventory, read_pack};
use tacita_drive::{Drive, DrivePath, Drives, Fence, Saved, Sources, Taken};
use tacita_store::{Home, Incoming, NewKeystore, Progress, SpaceKind, Store, StoreError};
use tempfile::TempDir;

pub(crate) struct Device {
    pub(crate) store: Store,
    pub(crate) drives: Drives,
    root: TempDir,
}

impl Device {
    pub(crate) fn new() -> Self {
        Self::with(|home| Store::init(home, NewKeystore::File, "desk").unwrap())
    }

    /// Another device of the same owner.
    pub(crate) fn sibling(&self) -> Self {
        let seed = self.store.owner_seed(None).unwrap();
        let control = self.store.control_records().unwrap().into_iter().map(|(_, it)| it).collect();
        Self::with(|home| Store::join(home, NewKeystore::File, "laptop", &seed, control).unwrap())
    }

    fn with(open: impl FnOnce(&Home) -> Store) -> Self {
        let root = tempfile::tempdir().unwrap();
        Self { store: open(&Home::at(root.path().join("home"))), drives: Drives::default(), root }
    }

    pub(crate) fn restart(&mut self) {
        self.store = Store::open(self.store.home(), None).unwrap();
        self.drives = Drives::default();
    }

    pub(crate) fn disk(&self, name: &str) -> PathBuf {
        self.root.path().canonicalize().unwrap().join(name)
    }

    pub(crate) fn drive(&self) -> Drive<'_> {
        self.drives.open(&self.store, "agent")
    }

    pub(crate) fn save(&self, to: &str, text: impl AsRef<[u8]>) -> Saved {
        fs::write(self.disk("source"), text).unwrap();
        let sources = Sources::file(self.disk("source"), path(to));
        self.drive()
            .save(sources, &Fence::default(), Taken::NewVersion, &Progress::default())
            .unwrap()
    }

    /// Each current file as `path=text`, sorted.
    pub(crate) fn files(&self) -> Vec<String> {
        let drive = self.drive();
        let mut files = Vec::from_iter(drive.files().unwrap().iter().map(|file| {
            let mut bytes = Vec::new();
            drive.read(file, &mut bytes, &Progress::default()).unwrap();
            format!("{}={}", file.state.path, String::from_utf8_lossy(&bytes))
        }));
        files.sort();
        files
    }

    pub(crate) fn conflicts(&self) -> Vec<String> {
        self.drive().conflicts().unwrap().iter().map(|(path, it)| format!("{path} {it}")).collect()
    }

    pub(crate) fn exchange(&self, other: &Self) {
        for (from, to) in [(self, other), (other, self), (self, other)] {
            let control = from.store.control_records().unwrap().into_iter().map(|(_, it)| it);
            to.store.accept_control(control.collect()).unwrap();
        }
        self.take_from(other);
        other.take_from(self);
    }

    fn take_from(&self, other: &Self) {
        other.store.sign_heads().unwrap();
        let (theirs, ours) = (other.store.heads().unwrap(), self.store.heads().unwrap());
        for space in other.store.spaces(SpaceKind::Drive) {
            for pack in inventory(&other.store, space.id).unwrap().live {
                let bytes = read_pack(other.store.home(), space.id, pack.id).unwrap();
                adopt_pack(self.store.home(), space.id, pack.id, &bytes).unwrap();
            }
            let grown = theirs
                .iter()
                .filter(|it| it.space == space.id && it.author == other.store.device());
            let incoming = grown.map(|head| {
                let first = ours.iter().find(|it| it.log == head.log).map_or(0, |it| it.size);
                let mut records = Vec::new();
                let collect = |record| {
                    records.push(Ok::<_, StoreError>(record));
                    Ok::<_, StoreError>(())
                };
                other.store.sealed_records(head.log, first..head.size, collect).unwrap();
                Incoming { head: head.clone(), first, records: Box::new(records.into_iter()) }
            });
            self.store.receive(incoming.collect()).unwrap();
        }
    }
}

pub(crate) fn path(text: &str) -> DrivePath {
    text.parse().unwrap()
}

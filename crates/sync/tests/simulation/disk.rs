//! A disk that keeps only what it was told to.
//!
//! Killing a process loses no write, since the kernel still has it. So this executable defines `fsync` and `fdatasync`,
//! which the standard library and SQLite then call in place of libc's. Syncing a file makes its bytes durable, and syncing
//! a folder its names. A power cut keeps that, and of all else what chance decides: name by name, and block by block.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::{OsString, c_int};
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

use fastrand::Rng;

const BLOCK: usize = 4096;

static DISK: LazyLock<Mutex<Disk>> = LazyLock::new(Mutex::default);

/// A file's bytes or a folder's content.
#[derive(Clone)]
pub(crate) enum Image {
    File(Vec<u8>),
    Folder(BTreeMap<OsString, Image>),
}

/// What happens at an `fsync`, in its place.
pub(crate) enum Mishap {
    /// It fails.
    Error,
    /// The power of these folders goes. Each has its own chance of keeping a change that is not durable.
    PowerCut(Vec<(PathBuf, f32)>, Rng),
}

/// A mishap that has happened, with what it left in the folders that it concerns.
pub(crate) struct Aftermath(Vec<(PathBuf, Image)>);

#[derive(Default)]
struct Disk {
    /// By inode.
    durable: HashMap<u64, Durable>,
    /// With the number of calls that pass before it.
    pending: Option<(usize, Mishap)>,
    happened: Option<Aftermath>,
}

struct Durable {
    /// Keeps the inode's number from being given out again.
    _node: Node,
    bytes: Vec<u8>,
    names: BTreeMap<OsString, Node>,
}

type Node = Arc<File>;

#[allow(unsafe_code, reason = "taking the place of libc's function is the point")]
#[unsafe(no_mangle)]
extern "C" fn fsync(descriptor: c_int) -> c_int {
    if disk().sync(Path::new(&format!("/proc/self/fd/{descriptor}"))) {
        return 0;
    }
    // SAFETY: the pointer is to this thread's own `errno`.
    unsafe { *libc::__errno_location() = libc::EIO };
    -1
}

#[allow(unsafe_code, reason = "taking the place of libc's function is the point")]
#[unsafe(no_mangle)]
extern "C" fn fdatasync(descriptor: c_int) -> c_int {
    fsync(descriptor)
}

/// Runs `work`, with `mishap` after that many calls of `fsync`. If it makes fewer, a power cut comes right after it.
///
/// Work that the power cut meets runs on, and [`Aftermath::restore`] undoes that. Its result is `None`: nobody saw it.
pub(crate) fn during<T>(
    calls: usize,
    mishap: Mishap,
    work: impl FnOnce() -> T,
) -> (Option<T>, Option<Aftermath>) {
    let is_cut = matches!(mishap, Mishap::PowerCut(..));
    disk().pending = Some((calls, mishap));
    let result = work();
    let mut disk = disk();
    let is_seen = !is_cut || disk.happened.is_none();
    if let Some((_, cut @ Mishap::PowerCut(..))) = disk.pending.take() {
        disk.happen(cut);
    }
    (is_seen.then_some(result), disk.happened.take())
}

/// The model keeps every file open that was ever synced, which is more than the usual 1,024.
pub(crate) fn allow_many_open_files() {
    tacita_platform::process::raise_file_limit(u64::MAX);
}

/// Forgets every file.
pub(crate) fn clear() {
    *disk() = Disk::default();
}

fn disk() -> MutexGuard<'static, Disk> {
    DISK.lock().unwrap()
}

impl Disk {
    fn sync(&mut self, path: &Path) -> bool {
        if let Some((_, mishap)) = self.pending.take_if(|(calls, _)| *calls == 0) {
            self.happen(mishap);
            return false;
        }
        if let Some((calls, _)) = &mut self.pending {
            *calls -= 1;
        }
        self.remember(path);
        true
    }

    fn happen(&mut self, mishap: Mishap) {
        let mut images = Vec::new();
        if let Mishap::PowerCut(folders, mut rng) = mishap {
            for (path, luck) in folders {
                let image = self.survivor(&open(&path).unwrap(), &mut || rng.f32() < luck);
                images.push((path, image));
            }
        }
        self.happened = Some(Aftermath(images));
    }

    fn remember(&mut self, path: &Path) {
        let node = open(path).unwrap();
        let (inode, bytes, names) = (inode(&node), bytes(&node), names(&node));
        self.durable.insert(inode, Durable { _node: node, bytes, names });
    }

    fn survivor(&self, node: &Node, is_kept: &mut dyn FnMut() -> bool) -> Image {
        let durable = self.durable.get(&inode(node));
        if !node.metadata().unwrap().is_dir() {
            let (old, new) = (durable.map_or(&[][..], |it| &it.bytes), bytes(node));
            let mut torn = old.to_vec();
            torn.resize(if is_kept() { new.len() } else { old.len() }, 0);
            for (block, written) in torn.chunks_mut(BLOCK).zip(new.chunks(BLOCK)) {
                let length = if is_kept() { block.len().min(written.len()) } else { 0 };
                block[..length].copy_from_slice(&written[..length]);
            }
            return Image::File(torn);
        }
        let (old, new) = (durable.map(|it| it.names.clone()).unwrap_or_default(), names(node));
        let children =
            BTreeSet::from_iter(old.keys().chain(new.keys())).into_iter().filter_map(|name| {
                let child = if is_kept() { new.get(name) } else { old.get(name) }?;
                Some((name.clone(), self.survivor(child, is_kept)))
            });
        Image::Folder(children.collect())
    }

    /// Drops what it knows of the files in and below `node`, and so closes them.
    fn forget(&mut self, node: &Node) {
        let known = self.durable.remove(&inode(node)).map(|it| it.names).unwrap_or_default();
        known.values().chain(names(node).values()).for_each(|child| self.forget(child));
    }
}

impl Image {
    /// What `path` holds now.
    pub(crate) fn of(path: &Path) -> Self {
        disk().survivor(&open(path).unwrap(), &mut || true)
    }

    /// Makes this all that the folder `path` holds, durably.
    pub(crate) fn replace(&self, path: &Path) {
        let mut disk = disk();
        disk.forget(&open(path).unwrap());
        fs::remove_dir_all(path).unwrap();
        self.write(path, &mut disk);
    }

    fn write(&self, path: &Path, disk: &mut Disk) {
        match self {
            Self::File(bytes) => {
                let file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(path);
                file.unwrap().write_all(bytes).unwrap();
            }
            Self::Folder(children) => {
                DirBuilder::new().mode(0o700).create(path).unwrap();
                children.iter().for_each(|(name, child)| child.write(&path.join(name), disk));
            }
        }
        disk.remember(path);
    }
}

impl Aftermath {
    pub(crate) fn restore(self) {
        self.0.iter().for_each(|(path, image)| image.replace(path));
    }
}

/// `None` if another thread has just removed it.
fn open(path: &Path) -> Option<Node> {
    File::open(path).ok().map(Arc::new)
}

fn inode(node: &Node) -> u64 {
    node.metadata().unwrap().ino()
}

fn bytes(node: &Node) -> Vec<u8> {
    let found = node.metadata().unwrap();
    let mut bytes = vec![0; if found.is_file() { found.len() as usize } else { 0 }];
    let length = if bytes.is_empty() { 0 } else { node.read_at(&mut bytes, 0).unwrap() };
    bytes.truncate(length);
    bytes
}

fn names(node: &Node) -> BTreeMap<OsString, Node> {
    let path = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(node));
    let children = fs::read_dir(path).into_iter().flatten().flatten();
    children.filter_map(|child| Some((child.file_name(), open(&child.path())?))).collect()
}

/// A model that kept everything would let every run pass.
pub(crate) fn check_that_it_forgets() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let write = |name| fs::write(path(name), name).unwrap();
    let sync = |name| File::open(path(name)).unwrap().sync_all().unwrap();
    let cut = Mishap::PowerCut(vec![(folder.path().to_owned(), 0.0)], Rng::new());
    let (_, aftermath) = during(9, cut, || {
        ["durable", "named"].into_iter().for_each(write);
        ["durable", "."].into_iter().for_each(sync);
        write("nameless");
        sync("nameless");
    });
    aftermath.unwrap().restore();
    let left = ["durable", "named", "nameless"].map(|name| fs::read_to_string(path(name)).ok());
    assert_eq!(left, [Some("durable".to_owned()), Some(String::new()), None]);
}

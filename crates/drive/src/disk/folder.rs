//! An open folder, in which no link is followed.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use tacita_platform::at::{self, AtFlags, Errno, FileType, Mode, OFlags, RenameFlags, Stat};
use tacita_platform::{Status, folder};

/// Where it can, passing through a folder takes no right to list it.
#[cfg(target_os = "linux")]
const PASSAGE: OFlags = OFlags::PATH.union(OFlags::DIRECTORY);
#[cfg(not(target_os = "linux"))]
const PASSAGE: OFlags = OFlags::RDONLY.union(OFlags::DIRECTORY);

const PRIVATE: Mode = Mode::RUSR.union(Mode::WUSR);

/// Stays the same folder, whatever becomes of the path that led to it.
pub struct Folder {
    handle: File,
    path: PathBuf,
}

/// Tells files and folders apart, by whatever name they are reached.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Identity(u64, u64);

/// A file under a passing name. Unless it gets its real one, it is removed.
pub(crate) struct Draft<'a> {
    pub(crate) file: File,
    folder: &'a Folder,
    name: Option<String>,
}

impl Folder {
    /// The path by which it was opened.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Follows the links in `path`.
    pub(crate) fn at(path: &Path) -> io::Result<Self> {
        let handle = at::open(path, PASSAGE | OFlags::CLOEXEC, Mode::empty())?.into();
        Ok(Self { handle, path: path.to_owned() })
    }

    pub(crate) fn enter(&self, name: &OsStr) -> io::Result<Self> {
        Ok(Self { handle: self.open(name, PASSAGE)?, path: self.path.join(name) })
    }

    pub(crate) fn enter_or_make(&self, name: &OsStr) -> io::Result<Self> {
        match self.enter(name) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            entered => return entered,
        }
        match at::mkdirat(&self.handle, name, Mode::RWXU) {
            Ok(()) | Err(Errno::EXIST) => self.sync().and_then(|()| self.enter(name)),
            Err(error) => Err(error.into()),
        }
    }

    pub(crate) fn identity(&self) -> io::Result<Identity> {
        Status::of(&self.handle).map(Identity::of)
    }

    pub(crate) fn look(&self, name: &OsStr) -> io::Result<Stat> {
        Ok(at::statat(&self.handle, name, AtFlags::SYMLINK_NOFOLLOW)?)
    }

    pub(crate) fn has(&self, name: &OsStr, kind: FileType) -> bool {
        self.look(name).is_ok_and(|found| FileType::from_raw_mode(found.st_mode) == kind)
    }

    /// Opens a regular file. A device is not even opened, and a pipe put in its place cannot block.
    pub(crate) fn read(&self, name: &OsStr) -> io::Result<File> {
        let irregular = || io::Error::other("it is not a regular file");
        if FileType::from_raw_mode(self.look(name)?.st_mode) != FileType::RegularFile {
            return Err(irregular());
        }
        let file = self.open(name, OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY)?;
        if file.metadata()?.is_file() { Ok(file) } else { Err(irregular()) }
    }

    /// Opens or makes a file that serves only to be locked.
    pub(crate) fn lock_file(&self, name: &OsStr) -> io::Result<File> {
        self.open(name, OFlags::RDWR | OFlags::CREATE | OFlags::NONBLOCK)
    }

    pub(crate) fn draft(&self) -> io::Result<Draft<'_>> {
        static DRAFTS: AtomicU64 = AtomicU64::new(0);
        loop {
            let number = DRAFTS.fetch_add(1, Ordering::Relaxed);
            let name = format!(".tacita-{}-{number}.part", std::process::id());
            match self.open(name.as_ref(), OFlags::RDWR | OFlags::CREATE | OFlags::EXCL) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                opened => return Ok(Draft { file: opened?, folder: self, name: Some(name) }),
            }
        }
    }

    pub(crate) fn remove(&self, name: &OsStr) -> io::Result<()> {
        Ok(at::unlinkat(&self.handle, name, AtFlags::empty())?)
    }

    /// Makes the names in it durable.
    pub(crate) fn sync(&self) -> io::Result<()> {
        folder::sync_open(&self.open(".".as_ref(), OFlags::RDONLY)?)
    }

    fn open(&self, name: &OsStr, flags: OFlags) -> io::Result<File> {
        let flags = flags | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        Ok(at::openat(&self.handle, name, flags, PRIVATE)?.into())
    }
}

impl Identity {
    pub(crate) fn of(Status { identity: (disk, file), .. }: Status) -> Self {
        Self(disk, file)
    }
}

impl Draft<'_> {
    /// Fails with `AlreadyExists` if anything has that name. Sync the file first.
    pub(crate) fn keep_as(&mut self, name: &OsStr) -> io::Result<()> {
        let (folder, own) = (&self.folder.handle, self.name.as_deref().ok_or(Errno::NOENT)?);
        match at::renameat_with(folder, own, folder, name, RenameFlags::NOREPLACE) {
            Ok(()) => self.name = None,
            // Network disks lack that kind of rename.
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {
                at::linkat(folder, own, folder, name, AtFlags::empty())?;
            }
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    /// Takes the place of whatever has that name. Sync the file first.
    pub(crate) fn replace(&mut self, name: &OsStr) -> io::Result<()> {
        let (folder, own) = (&self.folder.handle, self.name.as_deref().ok_or(Errno::NOENT)?);
        at::renameat(folder, own, folder, name)?;
        self.name = None;
        Ok(())
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        if let Some(name) = &self.name {
            _ = self.folder.remove(name.as_ref());
        }
    }
}

//! The disk, reached through open folders and never through a link: a path's length sets no limit,
//! and nothing that is swapped in meanwhile leads elsewhere.

mod descent;
pub(crate) mod extended;
pub(crate) mod holes;
pub(crate) mod special;
mod walk;

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use tacita_platform::at::{self, AsFd, AtFlags, BorrowedFd, FileType, Mode, OFlags, Stat};
use tacita_platform::process;

pub(crate) use self::descent::Descent;
pub(crate) use self::walk::{Found, Walk};
use crate::entry::{Attributes, Extended, Stamp, Time};

/// An open folder.
pub(crate) type Handle = Arc<File>;

/// A device and an inode.
pub(crate) type Identity = (u64, u64);

/// What `stat` says, in the same types on every system.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Status {
    pub(crate) kind: FileType,
    pub(crate) identity: Identity,
    pub(crate) size: u64,
    pub(crate) modified: Time,
    changed: Time,
    mode: u16,
    user: u32,
    group: u32,
    names: u64,
    blocks: u64,
    /// What a device file stands for.
    pub(crate) numbers: (u32, u32),
}

impl Status {
    pub(crate) fn of(file: impl AsFd) -> io::Result<Self> {
        Ok(at::fstat(file)?.into())
    }

    pub(crate) fn at(folder: BorrowedFd<'_>, name: &OsStr) -> io::Result<Self> {
        Ok(at::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW)?.into())
    }

    pub(crate) fn attributes(&self, extended: Vec<Extended>) -> Attributes {
        let Self { mode, user, group, modified, .. } = *self;
        Attributes { mode, user, group, modified, extended }
    }

    pub(crate) fn stamp(&self) -> Stamp {
        Stamp { inode: self.identity.1, changed: self.changed }
    }

    pub(crate) fn shared(&self) -> Option<Identity> {
        (self.names > 1 && self.kind != FileType::Directory).then_some(self.identity)
    }

    pub(crate) fn may_have_holes(&self) -> bool {
        self.blocks.saturating_mul(512) < self.size
    }
}

impl From<Stat> for Status {
    #[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
    fn from(stat: Stat) -> Self {
        Self {
            kind: FileType::from_raw_mode(stat.st_mode),
            identity: (stat.st_dev as u64, stat.st_ino as u64),
            size: stat.st_size as u64,
            modified: Time {
                seconds: stat.st_mtime as i64,
                nanoseconds: stat.st_mtime_nsec as u32,
            },
            changed: Time { seconds: stat.st_ctime as i64, nanoseconds: stat.st_ctime_nsec as u32 },
            mode: (stat.st_mode & 0o7777) as u16,
            user: stat.st_uid,
            group: stat.st_gid,
            names: stat.st_nlink as u64,
            blocks: stat.st_blocks as u64,
            numbers: (at::major(stat.st_rdev) as u32, at::minor(stat.st_rdev) as u32),
        }
    }
}

#[allow(clippy::useless_conversion, reason = "a mode has 16 bits on macOS, and 32 on Linux")]
pub(crate) fn mode(bits: u16) -> Mode {
    Mode::from_raw_mode(bits.into())
}

/// How many files this process may have open.
pub(crate) fn descriptors() -> usize {
    process::file_limit().and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX)
}

/// That of whatever `path` leads to.
pub(crate) fn identity(path: &Path) -> Option<Identity> {
    Some(Status::from(at::stat(path).ok()?).identity)
}

/// Whether `path` is `folder` or would lie below it, by whatever links.
pub(crate) fn is_within(path: &Path, folder: &Path) -> bool {
    let (Some(real), Some(folder)) =
        (path.ancestors().find_map(|path| path.canonicalize().ok()), identity(folder))
    else {
        return false;
    };
    real.ancestors().any(|path| identity(path) == Some(folder))
}

pub(crate) fn open_folder(parent: impl AsFd, name: &OsStr) -> io::Result<Handle> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(Arc::new(at::openat(parent, name, flags, Mode::empty())?.into()))
}

/// Opens what was a regular file a moment ago, without waiting should it be a FIFO by now.
pub(crate) fn open_file(folder: BorrowedFd<'_>, name: &OsStr) -> io::Result<(File, Status)> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY;
    let file = File::from(at::openat(folder, name, flags | OFlags::CLOEXEC, Mode::empty())?);
    let status = Status::of(&file)?;
    if status.kind != FileType::RegularFile {
        return Err(io::Error::other("it stopped being a regular file"));
    }
    Ok((file, status))
}

/// The names in a `folder` that was just opened, in byte order.
pub(crate) fn names(folder: &File) -> io::Result<Vec<OsString>> {
    let mut names = at::names(folder)?;
    names.sort_unstable();
    Ok(names)
}

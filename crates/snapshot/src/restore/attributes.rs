//! Giving an entry its owner, extended attributes, mode and time, as `cp -a` does.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering};

use tacita_platform::at::{
    self, AtFlags, BorrowedFd, Errno, FileType, Gid, Mode, Result, Timespec, Timestamps, Uid,
    XattrFlags,
};

use crate::disk::{self, special};
use crate::entry::{Attributes, Extended, Time};

pub(super) enum Subject<'a> {
    Open(&'a File),
    Named { folder: BorrowedFd<'a>, name: &'a OsStr, kind: FileType },
}

impl Subject<'_> {
    /// Gives all that it can, and returns the first error. What this user or this disk cannot give
    /// is no error, and counts in `simplified`.
    pub(super) fn give(&self, attributes: &Attributes, simplified: &AtomicU64) -> io::Result<()> {
        let Attributes { mode, user, group, modified, extended } = attributes;
        let mut mode = disk::mode(*mode);
        let (user, group) = (Uid::from_raw_unchecked(*user), Gid::from_raw_unchecked(*group));

        // A change of owner clears set-id bits and capabilities, so it goes first.
        let mut optional = vec![self.set_owner(Some(user), group)];
        if optional[0].is_err() {
            let _ = self.set_owner(None, group);
            // It must not run as whoever restored it.
            mode -= Mode::SUID | Mode::SGID;
        }
        // `user.` ones need leave to write, which an ACL under `system.` may take away.
        optional.extend(extended.iter().rev().map(|it| self.set_extended(it)));
        let required = self.set_mode(mode).and(self.set_time(*modified));

        let is_refusal =
            |errno| matches!(errno, Errno::PERM | Errno::ACCESS | Errno::INVAL | Errno::NOTSUP);
        let (refused, failed): (Vec<_>, Vec<_>) =
            optional.into_iter().filter_map(Result::err).partition(|&errno| is_refusal(errno));
        if !refused.is_empty() {
            simplified.fetch_add(1, Ordering::Relaxed);
        }
        Ok(failed.first().copied().map_or(required, Err)?)
    }

    fn set_owner(&self, user: Option<Uid>, group: Gid) -> Result<()> {
        match *self {
            Self::Open(file) => at::fchown(file, user, Some(group)),
            Self::Named { folder, name, .. } => {
                at::chownat(folder, name, user, Some(group), AtFlags::SYMLINK_NOFOLLOW)
            }
        }
    }

    fn set_extended(&self, it: &Extended) -> Result<()> {
        match *self {
            Self::Open(file) => at::fsetxattr(file, &*it.name, &it.value, XattrFlags::empty()),
            Self::Named { folder, name, .. } => special::set_extended(folder, name, it),
        }
    }

    fn set_mode(&self, mode: Mode) -> Result<()> {
        match *self {
            Self::Open(file) => at::fchmod(file, mode),
            Self::Named { kind: FileType::Symlink, .. } => Ok(()),
            Self::Named { folder, name, .. } => special::set_mode(folder, name, mode),
        }
    }

    fn set_time(&self, modified: Time) -> Result<()> {
        let time = Timespec { tv_sec: modified.seconds, tv_nsec: modified.nanoseconds.into() };
        let times = Timestamps { last_access: time, last_modification: time };
        match *self {
            Self::Open(file) => at::futimens(file, &times),
            Self::Named { folder, name, .. } => {
                at::utimensat(folder, name, &times, AtFlags::SYMLINK_NOFOLLOW)
            }
        }
    }
}

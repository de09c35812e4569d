//! What differs between systems: links, FIFOs and devices, which cannot be opened, and syncing.

pub(crate) use self::system::*;

#[cfg(target_os = "linux")]
mod system {
    use std::ffi::OsStr;
    use std::fs::File;
    use std::io;
    use std::num::NonZero;
    use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};

    use tacita_platform::at::{self, Advice, FileType, Mode, OFlags, Result, XattrFlags};

    use crate::disk::extended;
    use crate::entry::Extended;

    pub(crate) const SYNCS_DISKS: bool = true;

    pub(crate) fn sync_disk(of: &File) -> io::Result<()> {
        Ok(at::syncfs(of)?)
    }

    /// Sets the disk writing, so that the sync to come finds little to wait for.
    pub(crate) fn start_writing(file: &File, offset: u64, length: u64) {
        let _ = at::fadvise(file, offset, NonZero::new(length), Advice::DontNeed);
    }

    pub(crate) fn make(
        folder: BorrowedFd<'_>,
        name: &OsStr,
        kind: FileType,
        (major, minor): (u32, u32),
    ) -> Result<()> {
        at::mknodat(folder, name, kind, Mode::RUSR | Mode::WUSR, at::makedev(major, minor))
    }

    pub(crate) fn extended(folder: BorrowedFd<'_>, name: &OsStr) -> io::Result<Vec<Extended>> {
        let (_held, path) = pin(folder, name)?;
        match extended::of_path(&path) {
            // There is no /proc.
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            read => read,
        }
    }

    pub(crate) fn set_extended(folder: BorrowedFd<'_>, name: &OsStr, it: &Extended) -> Result<()> {
        let (_held, path) = pin(folder, name)?;
        at::setxattr(path, &*it.name, &it.value, XattrFlags::empty())
    }

    pub(crate) fn set_mode(folder: BorrowedFd<'_>, name: &OsStr, mode: Mode) -> Result<()> {
        let (_held, path) = pin(folder, name)?;
        at::chmod(path, mode)
    }

    /// Takes away the ACLs that `file` has, such as those handed down by its folder.
    pub(crate) fn clear_acls(file: &File) {
        for name in ["system.posix_acl_access", "system.posix_acl_default"] {
            // It fails where there are none.
            let _ = at::fremovexattr(file, name);
        }
    }

    /// A path that leads to the entry itself, even a link, for as long as the descriptor is held.
    fn pin(folder: BorrowedFd<'_>, name: &OsStr) -> Result<(OwnedFd, String)> {
        let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let held = at::openat(folder, name, flags, Mode::empty())?;
        let path = format!("/proc/self/fd/{}", held.as_raw_fd());
        Ok((held, path))
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::ffi::OsStr;
    use std::fs::File;
    use std::io;

    use tacita_platform::at::{self, AtFlags, BorrowedFd, Errno, FileType, Mode, Result};

    use crate::entry::Extended;

    pub(crate) const SYNCS_DISKS: bool = false;

    pub(crate) fn sync_disk(_: &File) -> io::Result<()> {
        Err(Errno::NOTSUP.into())
    }

    pub(crate) fn start_writing(_: &File, _: u64, _: u64) {}

    pub(crate) fn make(_: BorrowedFd<'_>, _: &OsStr, _: FileType, _: (u32, u32)) -> Result<()> {
        Err(Errno::NOTSUP)
    }

    pub(crate) fn extended(_: BorrowedFd<'_>, _: &OsStr) -> io::Result<Vec<Extended>> {
        Ok(Vec::new())
    }

    pub(crate) fn set_extended(_: BorrowedFd<'_>, _: &OsStr, _: &Extended) -> Result<()> {
        Err(Errno::NOTSUP)
    }

    pub(crate) fn set_mode(folder: BorrowedFd<'_>, name: &OsStr, mode: Mode) -> Result<()> {
        at::chmodat(folder, name, mode, AtFlags::SYMLINK_NOFOLLOW)
    }

    pub(crate) fn clear_acls(_: &File) {}
}

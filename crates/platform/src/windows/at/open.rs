//! Opening, and making files and folders.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsHandle, AsRawHandle, BorrowedHandle, OwnedHandle};
use std::path::{self, Path, PathBuf};

use windows_sys::Wdk::Storage::FileSystem::{
    FILE_CREATE, FILE_DIRECTORY_FILE, FILE_NON_DIRECTORY_FILE, FILE_OPEN, FILE_OPEN_IF,
    FILE_OPEN_REPARSE_POINT,
};
use windows_sys::Win32::Foundation::ERROR_CANT_ACCESS_FILE;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, FILE_GENERIC_READ,
    FILE_GENERIC_WRITE, FILE_READ_ATTRIBUTES, GetFinalPathNameByHandleW,
};

use super::status::{FileType, kind};
use super::{AsFd, BorrowedFd, CWD, Errno, Mode, OFlags, Result};
use crate::system::checked;
use crate::system::nt::{self, Opening};

/// In UTF-16 units, with its NUL.
const LONGEST_PATH: u32 = 1 << 15;

pub fn open(path: impl AsRef<Path>, flags: OFlags, mode: Mode) -> Result<OwnedHandle> {
    openat(CWD, path, flags, mode)
}

pub fn openat(
    folder: impl AsFd,
    name: impl AsRef<Path>,
    flags: OFlags,
    _mode: Mode,
) -> Result<OwnedHandle> {
    let access = match (flags.contains(OFlags::RDWR), flags.contains(OFlags::WRONLY)) {
        (true, _) => FILE_GENERIC_READ | FILE_GENERIC_WRITE,
        (false, true) => FILE_GENERIC_WRITE,
        (false, false) => FILE_GENERIC_READ,
    };
    let (disposition, mut options) = match flags.contains(OFlags::CREATE) {
        true if flags.contains(OFlags::EXCL) => (FILE_CREATE, FILE_NON_DIRECTORY_FILE),
        true => (FILE_OPEN_IF, FILE_NON_DIRECTORY_FILE),
        false => (FILE_OPEN, 0),
    };
    if flags.intersects(OFlags::NOFOLLOW | OFlags::EXCL) {
        options |= FILE_OPEN_REPARSE_POINT;
    }
    let mut file = reach(folder.as_fd(), name.as_ref(), Opening { access, disposition, options })?;
    if flags.intersects(OFlags::NOFOLLOW | OFlags::DIRECTORY) {
        match kind(file.as_handle())? {
            (FileType::Symlink, _) => return Err(Errno::LOOP),
            (kind, _) if flags.contains(OFlags::DIRECTORY) && kind != FileType::Directory => {
                return Err(Errno::NOTDIR);
            }
            // A driver supplies its content, as for a file in the cloud, and was told to keep out.
            (_, true) => file = Opening { options: 0, ..Opening::entry(access) }.reopen(&file)?,
            (_, false) => {}
        }
    }
    Ok(file.into())
}

pub fn mkdirat(folder: impl AsFd, name: impl AsRef<Path>, _mode: Mode) -> Result<()> {
    let making = Opening {
        access: FILE_GENERIC_READ,
        disposition: FILE_CREATE,
        options: FILE_DIRECTORY_FILE,
    };
    Ok(reach(folder.as_fd(), name.as_ref(), making).map(drop)?)
}

/// Opens it with no right to its content, which works even while another program holds it.
pub(in crate::system) fn look_at(path: &Path, follow: bool) -> io::Result<File> {
    let entry = Opening::entry(FILE_READ_ATTRIBUTES);
    match reach(CWD, path, if follow { Opening { options: 0, ..entry } } else { entry }) {
        // A socket cannot be followed.
        Err(error) if error.raw_os_error() == Some(ERROR_CANT_ACCESS_FILE.cast_signed()) => {
            reach(CWD, path, entry)
        }
        opened => opened,
    }
}

pub(super) fn reach(folder: BorrowedFd<'_>, name: &Path, opening: Opening) -> io::Result<File> {
    match folder.0 {
        Some(folder) if name.as_os_str() == "." => opening.reopen(folder),
        // The kernel knows no such name. Whoever asks must check what it gets.
        Some(folder) if name.as_os_str() == ".." => {
            by_path(path_of(folder)?.parent().ok_or(Errno::NOENT)?, opening)
        }
        Some(folder) => opening.open(folder, name.as_os_str()),
        None if opening.disposition == FILE_OPEN => by_path(name, opening),
        None => {
            let path = path::absolute(name)?;
            let (folder, name) = path.parent().zip(path.file_name()).ok_or_else(nt::unusable)?;
            opening.open(look_at(folder, true)?.as_handle(), name)
        }
    }
}

fn by_path(path: &Path, Opening { access, options, .. }: Opening) -> io::Result<File> {
    let link =
        if options & FILE_OPEN_REPARSE_POINT == 0 { 0 } else { FILE_FLAG_OPEN_REPARSE_POINT };
    File::options().access_mode(access).custom_flags(FILE_FLAG_BACKUP_SEMANTICS | link).open(path)
}

/// Where it lies at this moment.
pub(super) fn path_of(open: BorrowedHandle<'_>) -> io::Result<PathBuf> {
    let mut path = vec![0; LONGEST_PATH as usize];
    // SAFETY: the call writes no more than it is told.
    let length = unsafe {
        GetFinalPathNameByHandleW(open.as_raw_handle(), path.as_mut_ptr(), LONGEST_PATH, 0)
    };
    checked(length.cast_signed())?;
    Ok(OsString::from_wide(path.get(..length as usize).ok_or_else(nt::unusable)?).into())
}

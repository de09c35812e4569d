//! Listing, renaming, linking and removing.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::mem::offset_of;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::fs::{symlink_dir, symlink_file};
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::{io, slice};

use windows_sys::Wdk::Storage::FileSystem::{
    FILE_DISPOSITION_DELETE, FILE_DISPOSITION_IGNORE_READONLY_ATTRIBUTE,
    FILE_DISPOSITION_POSIX_SEMANTICS, FILE_RENAME_IGNORE_READONLY_ATTRIBUTE,
    FILE_RENAME_POSIX_SEMANTICS, FILE_RENAME_REPLACE_IF_EXISTS, FileDispositionInformation,
    FileDispositionInformationEx, FileLinkInformation, FileRenameInformation,
    FileRenameInformationEx,
};
use windows_sys::Win32::Foundation::{ERROR_FILE_NOT_FOUND, ERROR_NO_MORE_FILES};
use windows_sys::Win32::Storage::FileSystem::{
    DELETE, FILE_ID_BOTH_DIR_INFO, FILE_READ_ATTRIBUTES, FileIdBothDirectoryInfo,
    FileIdBothDirectoryRestartInfo, GetFileInformationByHandleEx,
};

use super::open::{path_of, reach};
use super::status::kind;
use super::{AsFd, AtFlags, BorrowedFd, Errno, FileType, RenameFlags, Result};
use crate::system::nt::{self, Opening};
use crate::system::{checked, name};

/// The names in a `folder`, without `.` and `..`.
pub fn names(folder: &File) -> io::Result<Vec<OsString>> {
    let (mut names, mut page) = (Vec::new(), vec![0_u64; 8 << 10]);
    let mut class = FileIdBothDirectoryRestartInfo;
    loop {
        let (start, size) = (page.as_mut_ptr().cast(), size_of_val(&*page) as u32);
        // SAFETY: the call writes no more than it is told.
        match checked(unsafe {
            GetFileInformationByHandleEx(folder.as_raw_handle(), class, start, size)
        }) {
            Err(error) if is_end(&error) => return Ok(names),
            read => read?,
        }
        let mut next = Some(start.cast::<FILE_ID_BOTH_DIR_INFO>());
        while let Some(at) = next {
            // SAFETY: the system chains whole entries within the page, each ending in its name.
            unsafe {
                let entry = at.read_unaligned();
                let text = at.byte_add(offset_of!(FILE_ID_BOTH_DIR_INFO, FileName)).cast();
                let length = entry.FileNameLength as usize / 2;
                let name = OsString::from_wide(slice::from_raw_parts(text, length));
                names.extend(Some(name).filter(|name| name != "." && name != ".."));
                let step = entry.NextEntryOffset as usize;
                next = (step != 0).then(|| at.byte_add(step));
            }
        }
        class = FileIdBothDirectoryInfo;
    }
}

/// The top folder of a disk can lack even `.`.
fn is_end(error: &io::Error) -> bool {
    let code = error.raw_os_error().map(i32::cast_unsigned);
    matches!(code, Some(ERROR_NO_MORE_FILES | ERROR_FILE_NOT_FOUND))
}

pub fn renameat(
    from: impl AsFd,
    old: impl AsRef<Path>,
    to: impl AsFd,
    new: impl AsRef<Path>,
) -> Result<()> {
    renameat_with(from, old, to, new, RenameFlags::empty())
}

pub fn renameat_with(
    from: impl AsFd,
    old: impl AsRef<Path>,
    to: impl AsFd,
    new: impl AsRef<Path>,
    flags: RenameFlags,
) -> Result<()> {
    let entry = Opening::entry(DELETE).open(from.as_fd().handle()?, old.as_ref().as_os_str())?;
    let rename = |how| Ok(nt::give_name(&entry, how, to.as_fd().handle()?, new.as_ref().as_ref())?);
    if flags.contains(RenameFlags::NOREPLACE) {
        return rename((FileRenameInformation, 0));
    }
    let despite_all = FILE_RENAME_POSIX_SEMANTICS | FILE_RENAME_IGNORE_READONLY_ATTRIBUTE;
    or_the_old_way(
        rename((FileRenameInformationEx, FILE_RENAME_REPLACE_IF_EXISTS | despite_all)),
        || rename((FileRenameInformation, FILE_RENAME_REPLACE_IF_EXISTS)),
    )
}

pub fn linkat(
    from: impl AsFd,
    old: impl AsRef<Path>,
    to: impl AsFd,
    new: impl AsRef<Path>,
    _flags: AtFlags,
) -> Result<()> {
    let entry = reach(from.as_fd(), old.as_ref(), Opening::entry(FILE_READ_ATTRIBUTES))?;
    let (folder, name) = (to.as_fd().handle()?, new.as_ref().as_os_str());
    Ok(nt::give_name(&entry, (FileLinkInformation, 0), folder, name)?)
}

pub fn unlinkat(folder: impl AsFd, name: impl AsRef<Path>, _flags: AtFlags) -> Result<()> {
    let entry = Opening::entry(DELETE).open(folder.as_fd().handle()?, name.as_ref().as_os_str())?;
    if kind(entry.as_fd().handle()?)?.0 == FileType::Directory {
        return Err(Errno::ISDIR);
    }
    let at_once = FILE_DISPOSITION_DELETE
        | FILE_DISPOSITION_POSIX_SEMANTICS
        | FILE_DISPOSITION_IGNORE_READONLY_ATTRIBUTE;
    let removed = nt::set(&entry, FileDispositionInformationEx, &at_once);
    or_the_old_way(removed.map_err(Errno::from), || {
        Ok(nt::set(&entry, FileDispositionInformation, &true)?)
    })
}

/// Only NTFS can take a name from a file that is open or read-only.
fn or_the_old_way(outcome: Result<()>, old_way: impl FnOnce() -> Result<()>) -> Result<()> {
    match outcome {
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => old_way(),
        outcome => outcome,
    }
}

/// It takes Developer Mode or an administrator. The link is one to a folder only if `target` is one now.
pub fn symlinkat(target: &Path, folder: impl AsFd, name: &OsStr) -> Result<()> {
    let link = whole_path(folder.as_fd(), name)?;
    // A link with `/` in it leads nowhere.
    let target = PathBuf::from_iter(target.components());
    // To look at a path on another machine would offer that machine the user's credentials.
    let is_folder = target.is_relative() && link.with_file_name(&target).is_dir();
    Ok(if is_folder { symlink_dir(target, link) } else { symlink_file(target, link) }?)
}

/// What a link or a junction says.
pub fn read_link(folder: impl AsFd, name: &OsStr) -> io::Result<PathBuf> {
    fs::read_link(whole_path(folder.as_fd(), name)?)
}

fn whole_path(folder: BorrowedFd<'_>, name: &OsStr) -> io::Result<PathBuf> {
    match folder.0 {
        Some(folder) if name::is_usable(name) => Ok(path_of(folder)?.join(name)),
        Some(_) => Err(nt::unusable()),
        None => Ok(name.into()),
    }
}

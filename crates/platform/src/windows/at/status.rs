//! What the disk says of an entry.

use std::io;
use std::os::windows::io::{AsRawHandle, BorrowedHandle};
use std::path::Path;

use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_ATTRIBUTE_DIRECTORY, FILE_ATTRIBUTE_READONLY,
    FILE_ATTRIBUTE_REPARSE_POINT, FILE_ATTRIBUTE_TAG_INFO, FILE_BASIC_INFO, FILE_READ_ATTRIBUTES,
    FileAttributeTagInfo, FileBasicInfo, GetFileInformationByHandle,
};
use windows_sys::Win32::System::SystemServices::IO_REPARSE_TAG_AF_UNIX;

use super::open::{look_at, reach};
use super::{AsFd, AtFlags, Result};
use crate::system::checked;
use crate::system::nt::{self, Opening};

/// Windows counts in these from 1601.
pub(super) const TICKS_A_SECOND: i64 = 10_000_000;
pub(super) const SECONDS_BEFORE_1970: i64 = 11_644_473_600;
/// Set in the tags of links and junctions.
const NAMES_ANOTHER: u32 = 0x2000_0000;

/// Each as its bits in a mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileType {
    RegularFile = 0o100_000,
    Directory = 0o040_000,
    Symlink = 0o120_000,
    Socket = 0o140_000,
    Fifo = 0o010_000,
    CharacterDevice = 0o020_000,
    BlockDevice = 0o060_000,
    Unknown = 0,
}

impl FileType {
    pub fn from_raw_mode(mode: u32) -> Self {
        let mut found =
            [Self::RegularFile, Self::Directory, Self::Symlink, Self::Socket].into_iter();
        found.find(|&kind| kind as u32 == mode & 0o170_000).unwrap_or(Self::Unknown)
    }
}

/// The owner is always 0, and the mode is that of something private.
#[derive(Clone, Copy, Default)]
pub struct Stat {
    pub st_mode: u32,
    pub st_dev: u64,
    pub st_ino: u64,
    pub st_nlink: u64,
    pub st_uid: u32,
    pub st_gid: u32,
    pub st_rdev: u64,
    pub st_size: u64,
    pub st_blocks: u64,
    pub st_mtime: i64,
    pub st_mtime_nsec: i64,
    pub st_ctime: i64,
    pub st_ctime_nsec: i64,
}

pub fn stat(path: impl AsRef<Path>) -> Result<Stat> {
    fstat(look_at(path.as_ref(), true)?)
}

pub fn statat(folder: impl AsFd, name: impl AsRef<Path>, flags: AtFlags) -> Result<Stat> {
    fstat(reach(folder.as_fd(), name.as_ref(), by_flags(FILE_READ_ATTRIBUTES, flags))?)
}

pub fn fstat(file: impl AsFd) -> Result<Stat> {
    let (file, mut found) = (file.as_fd().handle()?, BY_HANDLE_FILE_INFORMATION::default());
    // SAFETY: each structure is the one that its call fills.
    let times: FILE_BASIC_INFO = unsafe {
        checked(GetFileInformationByHandle(file.as_raw_handle(), &raw mut found))?;
        nt::query(file, FileBasicInfo)?
    };
    let (kind, _) = kind(file)?;
    let permissions = match kind {
        FileType::Directory | FileType::Symlink => 0o700,
        _ if found.dwFileAttributes & FILE_ATTRIBUTE_READONLY != 0 => 0o400,
        _ => 0o600,
    };
    let whole = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    let size = whole(found.nFileSizeHigh, found.nFileSizeLow);
    // FAT keeps no time of change.
    let changed = if times.ChangeTime == 0 { times.LastWriteTime } else { times.ChangeTime };
    let ((st_mtime, st_mtime_nsec), (st_ctime, st_ctime_nsec)) =
        (since_1970(times.LastWriteTime), since_1970(changed));
    Ok(Stat {
        st_mode: kind as u32 | permissions,
        st_dev: found.dwVolumeSerialNumber.into(),
        st_ino: whole(found.nFileIndexHigh, found.nFileIndexLow),
        st_nlink: found.nNumberOfLinks.into(),
        st_size: size,
        st_blocks: size.div_ceil(512),
        st_mtime,
        st_mtime_nsec,
        st_ctime,
        st_ctime_nsec,
        ..Stat::default()
    })
}

pub fn major(device: u64) -> u32 {
    (device >> 32) as u32
}

pub fn minor(device: u64) -> u32 {
    device as u32
}

/// Also whether it is a reparse point.
pub(super) fn kind(file: BorrowedHandle<'_>) -> io::Result<(FileType, bool)> {
    // SAFETY: each structure is that of its class.
    let (attributes, tag) = unsafe {
        let attributes = nt::query::<FILE_BASIC_INFO>(file, FileBasicInfo)?.FileAttributes;
        let ask = || nt::query::<FILE_ATTRIBUTE_TAG_INFO>(file, FileAttributeTagInfo);
        (attributes, (attributes & FILE_ATTRIBUTE_REPARSE_POINT != 0).then(ask).transpose()?)
    };
    let kind = match tag.map(|tag| tag.ReparseTag) {
        Some(IO_REPARSE_TAG_AF_UNIX) => FileType::Socket,
        Some(tag) if tag & NAMES_ANOTHER != 0 => FileType::Symlink,
        _ if attributes & FILE_ATTRIBUTE_DIRECTORY != 0 => FileType::Directory,
        _ => FileType::RegularFile,
    };
    Ok((kind, tag.is_some()))
}

pub(super) fn by_flags(access: u32, flags: AtFlags) -> Opening {
    let entry = Opening::entry(access);
    if flags.contains(AtFlags::SYMLINK_NOFOLLOW) { entry } else { Opening { options: 0, ..entry } }
}

fn since_1970(ticks: i64) -> (i64, i64) {
    (ticks.div_euclid(TICKS_A_SECOND) - SECONDS_BEFORE_1970, ticks.rem_euclid(TICKS_A_SECOND) * 100)
}

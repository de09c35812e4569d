//! Times and modes, and what a disk here does not keep.

use std::fs::File;
use std::path::Path;

use windows_sys::Wdk::Storage::FileSystem::FileBasicInformation;
use windows_sys::Win32::Storage::FileSystem::{FILE_BASIC_INFO, FILE_WRITE_ATTRIBUTES};

use super::open::reach;
use super::status::{SECONDS_BEFORE_1970, TICKS_A_SECOND, by_flags};
use super::{AsFd, AtFlags, Errno, Mode, Result, XattrFlags};
use crate::system::nt::{self, Opening};

#[derive(Clone, Copy)]
pub struct Timespec {
    pub tv_sec: i64,
    pub tv_nsec: i64,
}

pub struct Timestamps {
    pub last_access: Timespec,
    pub last_modification: Timespec,
}

/// Only the handle that has written to a file can set its times for good, so this one is tried first.
pub fn futimens(file: &File, times: &Timestamps) -> Result<()> {
    let times = FILE_BASIC_INFO {
        LastAccessTime: ticks(times.last_access)?,
        LastWriteTime: ticks(times.last_modification)?,
        ..FILE_BASIC_INFO::default()
    };
    changing(file, |file| Ok(nt::set(file, FileBasicInformation, &times)?))
}

pub fn utimensat(
    folder: impl AsFd,
    name: impl AsRef<Path>,
    times: &Timestamps,
    flags: AtFlags,
) -> Result<()> {
    futimens(&reach(folder.as_fd(), name.as_ref(), by_flags(FILE_WRITE_ATTRIBUTES, flags))?, times)
}

/// All that is kept is whether a file is read-only.
pub fn fchmod(file: &File, mode: Mode) -> Result<()> {
    let found = file.metadata()?;
    let (mut permissions, is_read_only) = (found.permissions(), !mode.contains(Mode::WUSR));
    if !found.is_file() || permissions.readonly() == is_read_only {
        return Ok(());
    }
    permissions.set_readonly(is_read_only);
    changing(file, |file| Ok(file.set_permissions(permissions.clone())?))
}

pub fn chmodat(
    folder: impl AsFd,
    name: impl AsRef<Path>,
    mode: Mode,
    flags: AtFlags,
) -> Result<()> {
    fchmod(&reach(folder.as_fd(), name.as_ref(), by_flags(FILE_WRITE_ATTRIBUTES, flags))?, mode)
}

fn changing(file: &File, change: impl Fn(&File) -> Result<()>) -> Result<()> {
    match change(file) {
        Err(Errno::ACCESS) => change(&Opening::entry(FILE_WRITE_ATTRIBUTES).reopen(file)?),
        outcome => outcome,
    }
}

/// Zero and less are instructions, and no times.
fn ticks(time: Timespec) -> Result<i64> {
    let ticks = || {
        let seconds = time.tv_sec.checked_add(SECONDS_BEFORE_1970)?;
        seconds.checked_mul(TICKS_A_SECOND)?.checked_add(time.tv_nsec / 100)
    };
    ticks().filter(|&ticks| ticks > 0).ok_or(Errno::INVAL)
}

#[derive(Clone, Copy)]
pub struct Uid(u32);
pub use Uid as Gid;

impl Uid {
    pub const fn from_raw_unchecked(number: u32) -> Self {
        Self(number)
    }
}

/// Every file has the owner 0, and can get no other.
pub fn fchown(_file: impl AsFd, user: Option<Uid>, group: Option<Gid>) -> Result<()> {
    if user.iter().chain(&group).all(|it| it.0 == 0) { Ok(()) } else { Err(Errno::NOTSUP) }
}

pub fn chownat(
    folder: impl AsFd,
    _name: impl AsRef<Path>,
    user: Option<Uid>,
    group: Option<Gid>,
    _flags: AtFlags,
) -> Result<()> {
    fchown(folder, user, group)
}

pub fn flistxattr_query(_file: &File) -> Result<usize> {
    Err(Errno::NOTSUP)
}

pub fn flistxattr(_file: &File, _names: &mut [u8]) -> Result<usize> {
    Err(Errno::NOTSUP)
}

pub fn fgetxattr_query(_file: &File, _name: &[u8]) -> Result<usize> {
    Err(Errno::NOTSUP)
}

pub fn fgetxattr(_file: &File, _name: &[u8], _value: &mut [u8]) -> Result<usize> {
    Err(Errno::NOTSUP)
}

pub fn fsetxattr(
    _file: &File,
    _name: impl AsRef<[u8]>,
    _value: &[u8],
    _flags: XattrFlags,
) -> Result<()> {
    Err(Errno::NOTSUP)
}

pub enum SeekFrom {
    Data(u64),
    Hole(u64),
}

pub fn seek(_file: &File, _to: SeekFrom) -> Result<u64> {
    Err(Errno::NOTSUP)
}

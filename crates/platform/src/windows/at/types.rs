//! Handles, flags and errors.

use std::fs::File;
use std::os::windows::io::{AsHandle, BorrowedHandle};
use std::sync::Arc;
use std::{fmt, io};

use bitflags::bitflags;
use windows_sys::Win32::Foundation as win;

pub type Result<T> = std::result::Result<T, Errno>;

/// An open file or folder, or [`CWD`].
#[derive(Clone, Copy)]
pub struct BorrowedFd<'a>(pub(super) Option<BorrowedHandle<'a>>);

/// In place of a folder, this makes the name a whole path.
pub const CWD: BorrowedFd<'static> = BorrowedFd(None);

impl<'a> BorrowedFd<'a> {
    pub(super) fn handle(self) -> Result<BorrowedHandle<'a>> {
        self.0.ok_or(Errno::INVAL)
    }
}

pub trait AsFd {
    fn as_fd(&self) -> BorrowedFd<'_>;
}

impl AsFd for File {
    fn as_fd(&self) -> BorrowedFd<'_> {
        BorrowedFd(Some(self.as_handle()))
    }
}

impl AsFd for BorrowedFd<'_> {
    fn as_fd(&self) -> BorrowedFd<'_> {
        *self
    }
}

impl<T: AsFd> AsFd for &T {
    fn as_fd(&self) -> BorrowedFd<'_> {
        T::as_fd(self)
    }
}

impl<T: AsFd> AsFd for Arc<T> {
    fn as_fd(&self) -> BorrowedFd<'_> {
        T::as_fd(self)
    }
}

bitflags! {
    #[derive(Clone, Copy)]
    pub struct OFlags: u32 {
        const RDONLY = 0;
        const WRONLY = 1;
        const RDWR = 1 << 1;
        const CREATE = 1 << 2;
        const EXCL = 1 << 3;
        const DIRECTORY = 1 << 4;
        const NOFOLLOW = 1 << 5;
        // These always hold.
        const CLOEXEC = 0;
        const NOCTTY = 0;
        const NONBLOCK = 0;
    }

    #[derive(Clone, Copy)]
    pub struct Mode: u32 {
        const SUID = 0o4000;
        const SGID = 0o2000;
        const RWXU = 0o700;
        const RUSR = 0o400;
        const WUSR = 0o200;
    }

    #[derive(Clone, Copy)]
    pub struct AtFlags: u32 {
        const SYMLINK_NOFOLLOW = 1;
    }

    #[derive(Clone, Copy)]
    pub struct RenameFlags: u32 {
        const NOREPLACE = 1;
    }

    #[derive(Clone, Copy)]
    pub struct XattrFlags: u32 {}
}

impl Mode {
    pub const fn from_raw_mode(mode: u32) -> Self {
        Self::from_bits_truncate(mode)
    }
}

/// A Win32 error code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Errno(u32);

impl Errno {
    pub const ACCESS: Self = Self(win::ERROR_ACCESS_DENIED);
    pub const EXIST: Self = Self(win::ERROR_ALREADY_EXISTS);
    pub const INVAL: Self = Self(win::ERROR_INVALID_PARAMETER);
    pub const ISDIR: Self = Self(win::ERROR_DIRECTORY_NOT_SUPPORTED);
    pub const LOOP: Self = Self(win::ERROR_STOPPED_ON_SYMLINK);
    pub const NODATA: Self = Self(win::ERROR_NO_DATA);
    pub const NOENT: Self = Self(win::ERROR_FILE_NOT_FOUND);
    pub const NOSYS: Self = Self(win::ERROR_INVALID_FUNCTION);
    pub const NOTDIR: Self = Self(win::ERROR_DIRECTORY);
    pub const NOTSUP: Self = Self(win::ERROR_NOT_SUPPORTED);
    pub const NXIO: Self = Self(win::ERROR_HANDLE_EOF);
    pub const PERM: Self = Self(win::ERROR_PRIVILEGE_NOT_HELD);
    pub const RANGE: Self = Self(win::ERROR_INSUFFICIENT_BUFFER);
}

impl From<io::Error> for Errno {
    fn from(error: io::Error) -> Self {
        match error.raw_os_error().map(i32::cast_unsigned) {
            Some(win::ERROR_FILE_EXISTS) => Self::EXIST,
            Some(code) => Self(code),
            None => Self(win::ERROR_INVALID_NAME),
        }
    }
}

impl From<Errno> for io::Error {
    fn from(Errno(code): Errno) -> Self {
        Self::from_raw_os_error(code.cast_signed())
    }
}

impl fmt::Display for Errno {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        io::Error::from(*self).fmt(f)
    }
}

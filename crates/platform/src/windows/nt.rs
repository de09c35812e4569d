//! The kernel's own file calls, which unlike Win32's take a name within an open folder.

use std::ffi::OsStr;
use std::fs::File;
use std::mem::{MaybeUninit, offset_of};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsHandle, AsRawHandle, BorrowedHandle, FromRawHandle};
use std::{io, ptr};

use windows_sys::Wdk::Foundation::OBJECT_ATTRIBUTES;
use windows_sys::Wdk::Storage::FileSystem::{
    FILE_INFORMATION_CLASS, FILE_OPEN, FILE_OPEN_REPARSE_POINT, FILE_RENAME_INFORMATION,
    FILE_SYNCHRONOUS_IO_NONALERT, NtCreateFile, NtSetInformationFile,
};
use windows_sys::Win32::Foundation::{
    ERROR_INVALID_NAME, NTSTATUS, OBJ_CASE_INSENSITIVE, RtlNtStatusToDosError, UNICODE_STRING,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_ATTRIBUTE_NORMAL, FILE_INFO_BY_HANDLE_CLASS, FILE_READ_ATTRIBUTES, FILE_SHARE_DELETE,
    FILE_SHARE_READ, FILE_SHARE_WRITE, GetFileInformationByHandleEx, SYNCHRONIZE,
};
use windows_sys::Win32::System::IO::IO_STATUS_BLOCK;

use super::{checked, name, security};

/// How to open something, in the words of `NtCreateFile`.
#[derive(Clone, Copy)]
pub(super) struct Opening {
    pub(super) access: u32,
    pub(super) disposition: u32,
    pub(super) options: u32,
}

impl Opening {
    /// The entry itself, even if it is a link.
    pub(super) const fn entry(access: u32) -> Self {
        Self { access, disposition: FILE_OPEN, options: FILE_OPEN_REPARSE_POINT }
    }

    /// Whatever this makes is private.
    pub(super) fn open(self, folder: BorrowedHandle<'_>, name: &OsStr) -> io::Result<File> {
        self.create(folder, &wide(name)?)
    }

    /// A handle's rights are fixed when it is opened, so other rights take another handle.
    pub(super) fn reopen(self, open: impl AsHandle) -> io::Result<File> {
        self.create(open.as_handle(), &[])
    }

    fn create(self, root: BorrowedHandle<'_>, name: &[u16]) -> io::Result<File> {
        let length = u16::try_from(size_of_val(name)).map_err(|_| unusable())?;
        let name = UNICODE_STRING {
            Length: length,
            MaximumLength: length,
            Buffer: name.as_ptr().cast_mut(),
        };
        let may_create = self.disposition != FILE_OPEN;
        let private = may_create.then(security::private).transpose()?;
        let attributes = OBJECT_ATTRIBUTES {
            Length: size_of::<OBJECT_ATTRIBUTES>() as u32,
            RootDirectory: root.as_raw_handle(),
            ObjectName: &raw const name,
            Attributes: OBJ_CASE_INSENSITIVE,
            SecurityDescriptor: private.as_ref().map_or(ptr::null(), |it| it.as_ptr().cast()),
            SecurityQualityOfService: ptr::null(),
        };
        let (mut handle, mut outcome) = (ptr::null_mut(), IO_STATUS_BLOCK::default());
        // SAFETY: all that is pointed to outlives the call, and the handle that it gives is new.
        unsafe {
            judged(NtCreateFile(
                &raw mut handle,
                self.access | SYNCHRONIZE | FILE_READ_ATTRIBUTES,
                &raw const attributes,
                &raw mut outcome,
                ptr::null(),
                FILE_ATTRIBUTE_NORMAL,
                FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                self.disposition,
                self.options | FILE_SYNCHRONOUS_IO_NONALERT,
                ptr::null(),
                0,
            ))?;
            Ok(File::from_raw_handle(handle))
        }
    }
}

/// # Safety
///
/// `T` must be the structure of `class`.
pub(super) unsafe fn query<T>(
    file: impl AsHandle,
    class: FILE_INFO_BY_HANDLE_CLASS,
) -> io::Result<T> {
    let (handle, mut answer) = (file.as_handle().as_raw_handle(), MaybeUninit::<T>::zeroed());
    // SAFETY: the call writes no more than it is told, and the caller vouches for what.
    unsafe {
        let size = size_of::<T>() as u32;
        checked(GetFileInformationByHandleEx(handle, class, answer.as_mut_ptr().cast(), size))?;
        Ok(answer.assume_init())
    }
}

/// The kernel copies `value`, and refuses one that does not fit `class`.
pub(super) fn set<T: ?Sized>(
    file: &File,
    class: FILE_INFORMATION_CLASS,
    value: &T,
) -> io::Result<()> {
    let mut outcome = IO_STATUS_BLOCK::default();
    let (start, size) = (ptr::from_ref(value).cast(), size_of_val(value) as u32);
    // SAFETY: the call reads `value` alone, and is over when it returns: the handle is synchronous.
    judged(unsafe {
        NtSetInformationFile(file.as_raw_handle(), &raw mut outcome, start, size, class)
    })
}

/// Renames or links, by `class`. Both take the same structure.
pub(super) fn give_name(
    file: &File,
    (class, flags): (FILE_INFORMATION_CLASS, u32),
    folder: BorrowedHandle<'_>,
    name: &OsStr,
) -> io::Result<()> {
    let name = wide(name)?;
    let length = size_of_val(&*name);
    let mut buffer = vec![0_u64; (size_of::<FILE_RENAME_INFORMATION>() + length).div_ceil(8)];
    let request = buffer.as_mut_ptr().cast::<FILE_RENAME_INFORMATION>();
    // SAFETY: the buffer is aligned, and has room for the structure and the name that ends it.
    unsafe {
        (*request).Anonymous.Flags = flags;
        (*request).RootDirectory = folder.as_raw_handle();
        (*request).FileNameLength = length as u32;
        let place = request.byte_add(offset_of!(FILE_RENAME_INFORMATION, FileName));
        ptr::copy_nonoverlapping(name.as_ptr(), place.cast(), name.len());
    }
    set(file, class, &*buffer)
}

/// A backslash would lead out of the folder, and a colon into another file's streams.
fn wide(name: &OsStr) -> io::Result<Vec<u16>> {
    if name::is_usable(name) { Ok(name.encode_wide().collect()) } else { Err(unusable()) }
}

pub(super) fn unusable() -> io::Error {
    io::Error::from_raw_os_error(ERROR_INVALID_NAME.cast_signed())
}

pub(super) fn judged(status: NTSTATUS) -> io::Result<()> {
    if status >= 0 {
        return Ok(());
    }
    // SAFETY: it only looks a number up.
    Err(io::Error::from_raw_os_error(unsafe { RtlNtStatusToDosError(status) }.cast_signed()))
}

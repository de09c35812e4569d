//! Users and access lists.

use std::ffi::c_void;
use std::fs::File;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::{io, ptr, slice};

use windows_sys::Win32::Foundation::{HANDLE, LocalFree};
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
};
use windows_sys::Win32::Security::{
    ACCESS_ALLOWED_ACE, ACE_HEADER, DACL_SECURITY_INFORMATION, GetAce, GetKernelObjectSecurity,
    GetSecurityDescriptorDacl, GetSecurityDescriptorOwner, GetTokenInformation,
    OWNER_SECURITY_INFORMATION, PSID, SetKernelObjectSecurity, TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::Storage::FileSystem::{READ_CONTROL, WRITE_DAC};
use windows_sys::Win32::System::SystemServices::{ACCESS_ALLOWED_ACE_TYPE, ACCESS_DENIED_ACE_TYPE};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, OpenProcess, OpenProcessToken, PROCESS_QUERY_LIMITED_INFORMATION,
};

use super::checked;
use super::nt::Opening;

/// The system and its administrators, who are to Windows what root is to Unix, and a file's own
/// owner under two names.
const TRUSTED: [&str; 4] = ["S-1-5-18", "S-1-5-32-544", "S-1-3-0", "S-1-3-4"];

/// A security descriptor in one piece.
pub(super) struct Descriptor(Vec<u64>);

/// Gives this user and the system everything, also on what is later made inside. It inherits nothing.
pub(super) fn private() -> io::Result<Descriptor> {
    let text = format!("D:P(A;OICI;FA;;;{})(A;OICI;FA;;;SY)\0", this_user()?);
    let (text, mut made, mut size) = (Vec::from_iter(text.encode_utf16()), ptr::null_mut(), 0);
    // SAFETY: the text ends in NUL. The call allocates `size` bytes, which are copied and freed.
    unsafe {
        checked(ConvertStringSecurityDescriptorToSecurityDescriptorW(
            text.as_ptr(),
            SDDL_REVISION_1,
            &raw mut made,
            &raw mut size,
        ))?;
        let mut copy = room(size);
        ptr::copy_nonoverlapping(made.cast::<u8>(), copy.as_mut_ptr().cast(), size as usize);
        LocalFree(made);
        Ok(Descriptor(copy))
    }
}

impl Descriptor {
    /// The owner and the access list of `file`.
    pub(super) fn of(file: &File) -> io::Result<Self> {
        let file = Opening::entry(READ_CONTROL).reopen(file)?;
        let parts = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
        // SAFETY: the call writes no more than `size` bytes.
        let ask = |buffer, size, needed: &mut u32| unsafe {
            GetKernelObjectSecurity(file.as_raw_handle(), parts, buffer, size, needed)
        };
        sized(ask).map(Self)
    }

    /// Gives `file` the access list.
    pub(super) fn give(&self, file: &File) -> io::Result<()> {
        let file = Opening::entry(READ_CONTROL | WRITE_DAC).reopen(file)?;
        // SAFETY: the descriptor is whole, and is only read.
        checked(unsafe {
            SetKernelObjectSecurity(file.as_raw_handle(), DACL_SECURITY_INFORMATION, self.as_ptr())
        })
    }

    /// Whether it gives no other user any right. An owner can give itself each.
    pub(super) fn is_private(&self) -> io::Result<bool> {
        let user = this_user()?;
        let is_trusted = |it: String| it == user || TRUSTED.contains(&it.as_str());
        let (mut owner, mut list) = (ptr::null_mut(), ptr::null_mut());
        let (mut has_list, mut defaulted) = (0, 0);
        // SAFETY: the system made the descriptor, and each pointer that it gives leads into that.
        unsafe {
            let own = self.as_ptr();
            checked(GetSecurityDescriptorOwner(own, &raw mut owner, &raw mut defaulted))?;
            checked(GetSecurityDescriptorDacl(own, &mut has_list, &mut list, &mut defaulted))?;
            // No list, as on FAT, means no limit.
            if has_list == 0 || list.is_null() || owner.is_null() || !is_trusted(spelled(owner)?) {
                return Ok(false);
            }
            for index in 0..(*list).AceCount {
                let mut entry = ptr::null_mut();
                checked(GetAce(list, index.into(), &raw mut entry))?;
                let is_harmless = match (*entry.cast::<ACE_HEADER>()).AceType.into() {
                    ACCESS_DENIED_ACE_TYPE => true,
                    ACCESS_ALLOWED_ACE_TYPE => {
                        let who = &raw mut (*entry.cast::<ACCESS_ALLOWED_ACE>()).SidStart;
                        is_trusted(spelled(who.cast())?)
                    }
                    _ => false,
                };
                if !is_harmless {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    pub(super) fn as_ptr(&self) -> *mut c_void {
        self.0.as_ptr().cast_mut().cast()
    }
}

/// As in `S-1-5-21-…`.
pub(super) fn this_user() -> io::Result<String> {
    // SAFETY: that handle is a constant, and always valid.
    unsafe { user_behind(GetCurrentProcess()) }
}

pub(super) fn user_of(process: u32) -> io::Result<String> {
    // SAFETY: the handle is new, and is used only if there is one.
    unsafe {
        let handle = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, process);
        checked((!handle.is_null()).into())?;
        let _closing = OwnedHandle::from_raw_handle(handle);
        user_behind(handle)
    }
}

/// # Safety
///
/// `process` must be open.
unsafe fn user_behind(process: HANDLE) -> io::Result<String> {
    let mut token = ptr::null_mut();
    // SAFETY: the token is new. The answer is aligned, and points into itself.
    unsafe {
        checked(OpenProcessToken(process, TOKEN_QUERY, &raw mut token))?;
        let _closing = OwnedHandle::from_raw_handle(token);
        let answer = sized(|buffer, size, needed| {
            GetTokenInformation(token, TokenUser, buffer, size, needed)
        })?;
        spelled((*answer.as_ptr().cast::<TOKEN_USER>()).User.Sid)
    }
}

/// # Safety
///
/// `user` must point to a SID.
unsafe fn spelled(user: PSID) -> io::Result<String> {
    let mut text = ptr::null_mut();
    // SAFETY: the call allocates text that ends in NUL, which is copied and freed.
    unsafe {
        checked(ConvertSidToStringSidW(user, &raw mut text))?;
        let length = (0..).take_while(|&at| *text.add(at) != 0).count();
        let copy = String::from_utf16_lossy(slice::from_raw_parts(text, length));
        LocalFree(text.cast());
        Ok(copy)
    }
}

/// Asks once for the size of an answer, and once for the answer.
fn sized(ask: impl Fn(*mut c_void, u32, &mut u32) -> i32) -> io::Result<Vec<u64>> {
    let mut size = 0;
    ask(ptr::null_mut(), 0, &mut size);
    let mut answer = room(size);
    checked(ask(answer.as_mut_ptr().cast(), size, &mut size)).and(Ok(answer))
}

fn room(bytes: u32) -> Vec<u64> {
    vec![0; bytes.div_ceil(8) as usize]
}

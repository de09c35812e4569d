//! Windows 10 1809 and later.

#![allow(unsafe_code, reason = "the standard library wraps few of these calls")]

pub mod access;
pub mod at;
pub mod file;
pub mod folder;
mod job;
pub mod name;
mod nt;
pub mod peer;
pub mod pipe;
pub mod process;
mod security;
pub mod socket;

use std::io;

/// For a call that returns zero when it fails.
fn checked(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

//! Environment variables in one buffer. With thousands of secrets, allocating for each would take
//! longer than all the rest of a command's start.

use std::ffi::CStr;
use std::iter;

use zeroize::Zeroizing;

use super::RunError;

/// Linux's limit on `NAME=value` with its closing NUL.
const MAX_VARIABLE: usize = 128 * 1024;

/// Variables as a program receives them: `NAME=value` and a NUL, one after another.
#[derive(Default)]
pub struct Variables(Zeroizing<Vec<u8>>);

impl Variables {
    /// Adds a variable of a new name. False if it does not [fit](fits_environment).
    #[must_use]
    pub fn add(&mut self, name: &str, value: &[u8]) -> bool {
        let fits = fits_environment(name, value);
        if fits {
            self.push(name.as_bytes(), value);
        }
        fits
    }

    pub(super) fn push(&mut self, name: &[u8], value: &[u8]) {
        [name, b"=", value, b"\0"].iter().for_each(|part| self.0.extend_from_slice(part));
    }

    /// Each `NAME=value`.
    pub(super) fn entries(&self) -> impl Iterator<Item = &CStr> {
        let mut rest = self.0.as_slice();
        iter::from_fn(move || {
            let entry = CStr::from_bytes_until_nul(rest).ok()?;
            rest = &rest[entry.count_bytes() + 1..];
            Some(entry)
        })
    }

    /// Each name with its value.
    pub(super) fn pairs(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.entries().map(CStr::to_bytes).filter_map(|entry| {
            let end = entry.iter().position(|&byte| byte == b'=')?;
            Some((&entry[..end], &entry[end + 1..]))
        })
    }
}

impl From<Zeroizing<Vec<u8>>> for Variables {
    fn from(joined: Zeroizing<Vec<u8>>) -> Self {
        Self(joined)
    }
}

impl From<Variables> for Zeroizing<Vec<u8>> {
    fn from(variables: Variables) -> Self {
        variables.0
    }
}

/// Whether an environment variable can carry `value`. One that cannot makes a launch fail.
pub fn fits_environment(name: &str, value: &[u8]) -> bool {
    obstacle(name.as_bytes(), value).is_none()
}

pub(super) fn obstacle(name: &[u8], value: &[u8]) -> Option<fn(String) -> RunError> {
    if value.contains(&0) {
        Some(RunError::HoldsNul)
    } else if name.len() + value.len() + "=\0".len() > MAX_VARIABLE {
        Some(RunError::TooLarge)
    } else {
        None
    }
}

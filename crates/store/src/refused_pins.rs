//! The PINs that a home's token has refused since it last accepted one.
//!
//! A service manager or a plugin starts the daemon again and again with the same PIN, and three
//! wrong ones lock a YubiKey. So a PIN that was refused is never sent again. It may be close to the
//! right one, so all that is kept is a hash as slow as a passphrase's.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use tacita_core::{Passphrase, Stretching, TokenGuard};
use tacita_hardware::{HardwareError, Reader};
use tacita_platform::folder;

use crate::error::Result;
use crate::{Home, StoreError, files};

const LARGEST_FILE: u64 = 1 << 20;

pub(crate) struct RefusedPins<'a> {
    folder: &'a Path,
    path: PathBuf,
    stretching: Stretching,
}

impl<'a> RefusedPins<'a> {
    pub(crate) fn of(home: &'a Home, guard: &TokenGuard, reader: &Reader) -> Self {
        // TPMs may share a serial number, and what another refused must not be held against the
        // home's own. The ciphertext is random, and new for each token.
        let has_key = reader.shows_wrapping_key(&guard.wrapping_id);
        let stretching = Stretching::salted_by(&[&guard.wrapped[..], &[has_key.into()]].concat());
        Self { folder: home.path(), path: home.path().join("daemon.refused-pins"), stretching }
    }

    /// Calls `log_in`, unless `pin` was refused before.
    pub(crate) fn attempt<T>(
        &self,
        pin: &Passphrase,
        log_in: impl FnOnce() -> Result<T, HardwareError>,
    ) -> Result<T> {
        // Commands that start together take turns, so that only the first sends a wrong PIN.
        let _turn = (folder::lockable(self.folder)
            .and_then(|folder| folder.lock().and(Ok(folder))))
        .map_err(StoreError::io("lock", self.folder))?;
        let hash = || self.stretching.stretch(pin).map(|hash| *hash.expose());
        let mut refused = Vec::new();
        let _ =
            File::open(&self.path).map(|file| file.take(LARGEST_FILE).read_to_end(&mut refused));
        let known = (!refused.is_empty()).then(hash).transpose()?;
        if known.is_some_and(|hash| refused.as_chunks().0.contains(&hash)) {
            return Err(StoreError::PinRefusedBefore(self.path.clone()));
        }
        let outcome = log_in();
        match &outcome {
            Ok(_) if known.is_some() => drop(fs::remove_file(&self.path)),
            Err(HardwareError::WrongPin) => {
                refused.extend(known.map_or_else(hash, Ok)?);
                // On a full disk the token still keeps its last attempt.
                let _ = files::replace_file(&self.path, refused);
            }
            _ => {}
        }
        Ok(outcome?)
    }
}

//! Installing a list of packages only when it has changed.

use std::fs;
use std::path::Path;

use crate::Result;

/// Runs `install` unless `stamp` is a copy of `list`, and then makes it one.
pub(crate) fn unless_installed(
    list: &Path,
    stamp: &Path,
    install: impl FnOnce() -> Result,
) -> Result {
    let wanted = fs::read(list)?;
    if fs::read(stamp).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }
    install()?;
    Ok(fs::write(stamp, wanted)?)
}

//! The pre-commit hook that runs `tacita scan --staged`.

use std::fs;
use std::path::{Path, PathBuf};

use tacita_platform::access;

use super::Git;
use crate::{ScanError, project};

const OPENING: &str = "#!/bin/sh\n# Written by `tacita git-hook install`.\n";
const CLOSING: &str = "\n[ -x \"$tacita\" ] || tacita=tacita\nexec \"$tacita\" scan --staged\n";

/// Installs the hook in the repository around `folder`, and returns its path. Repeatable.
pub fn install(folder: &Path, binary: &Path) -> Result<PathBuf, ScanError> {
    let (hook, _) = find_own(folder)?;
    // The full path is for editors and other git clients, which often have a short PATH.
    let quoted = binary.to_string_lossy().replace('\'', r"'\''");
    fs::create_dir_all(hook.parent().unwrap_or(folder)).map_err(ScanError::at(&hook))?;
    project::write(&hook, format!("{OPENING}tacita='{quoted}'{CLOSING}").as_bytes())?;
    access::make_program(&hook).map_err(ScanError::at(&hook))?;
    Ok(hook)
}

/// Removes the hook, and returns its path if there was one.
pub fn uninstall(folder: &Path) -> Result<Option<PathBuf>, ScanError> {
    let (hook, exists) = find_own(folder)?;
    if exists {
        fs::remove_file(&hook).map_err(ScanError::at(&hook))?;
    }
    Ok(exists.then_some(hook))
}

/// The hook's path, and whether it exists. Fails if anyone else wrote it or has added to it.
fn find_own(folder: &Path) -> Result<(PathBuf, bool), ScanError> {
    let git = Git(folder);
    let hook = git.path(&git.line(&["rev-parse", "--git-path", "hooks/pre-commit"])?);
    let Some(script) = project::read_text(&hook)? else { return Ok((hook, false)) };
    let middle = script.strip_prefix(OPENING).and_then(|rest| rest.strip_suffix(CLOSING));
    if script.is_empty() || middle.is_some_and(|middle| middle.lines().count() == 1) {
        Ok((hook, true))
    } else {
        Err(ScanError::ForeignHook(hook))
    }
}

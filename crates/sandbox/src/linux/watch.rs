//! Keeps the guards up while the command runs.
//!
//! The command cannot lift one, but the owner can without meaning to: git and most editors save by renaming a new file
//! over the old, and the kernel then drops the mount that was on it.

use std::convert::Infallible;
use std::fs::{self, File, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{AtFlags, CWD, StatxAttributes, StatxFlags, statx};

use super::mounts::{self, Access};
use crate::SandboxError;
use crate::error::Step;
use crate::plan::{Entry, Kind};

/// A dropped mount is announced at once. A file that was moved aside, or a forbidden one, is not.
const LOOK_EVERY: Timespec = Timespec { tv_sec: 0, tv_nsec: 500_000_000 };

/// Held by whichever thread ends the sandbox, so that only one does.
static ENDING: Mutex<()> = Mutex::new(());

/// Returns only when the sandbox has to end.
pub(super) fn guards(layout: &[Entry]) -> SandboxError {
    let Err(error) = keep_up(layout);
    stop();
    error
}

/// Claims the end of the sandbox, or waits for it if another thread has.
pub(super) fn stop() {
    std::mem::forget(ENDING.lock().unwrap_or_else(PoisonError::into_inner));
}

fn keep_up(layout: &[Entry]) -> Result<Infallible, SandboxError> {
    let changes = File::open("/proc/self/mountinfo").to("watch its mounts")?;
    loop {
        remove_forbidden(layout);
        for Entry { path, kind } in layout {
            let uncovered = || SandboxError::Uncovered(path.display().to_string());
            let restored = match kind {
                Kind::Protected if is_bare(path) => mounts::bind(path, path, Access::Read),
                Kind::Hidden if is_bare(path) => mounts::blank(path, path.is_dir()),
                // It may hold new secrets, and may have been read by now. The owner has to know.
                Kind::Replaced(_) if is_bare(path) => return Err(uncovered()),
                _ => Ok(()),
            };
            // It may have been replaced once more meanwhile, which the next round mends.
            if restored.is_err_and(|cause| cause.kind() != ErrorKind::NotFound) {
                return Err(uncovered());
            }
        }
        _ = poll(&mut [PollFd::new(&changes, PollFlags::PRI)], Some(&LOOK_EVERY));
    }
}

/// Whether something is at `path` with no mount on it.
fn is_bare(path: &Path) -> bool {
    statx(CWD, path, AtFlags::SYMLINK_NOFOLLOW, StatxFlags::empty())
        .is_ok_and(|found| !found.stx_attributes.contains(StatxAttributes::MOUNT_ROOT))
}

pub(super) fn remove_forbidden(layout: &[Entry]) {
    for entry in layout.iter().filter(|entry| entry.kind == Kind::Forbidden) {
        if let (Ok(_), Some(folder)) = (fs::symlink_metadata(&entry.path), entry.path.parent()) {
            // The command may have taken away the right to remove it.
            if let Ok(found) = fs::metadata(folder) {
                _ = fs::set_permissions(folder, Permissions::from_mode(found.mode() | 0o700));
            }
            _ = fs::remove_file(&entry.path);
        }
    }
}

//! The parts of the system that every command may read.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::{Guard, View};

const FOLDERS: &[&str] = &[
    "/bin",
    "/etc",
    "/lib",
    "/lib32",
    "/lib64",
    "/libx32",
    "/sbin",
    "/usr",
    // Package managers whose programs refer to each other's files.
    "/gnu/store",
    "/home/linuxbrew/.linuxbrew",
    "/nix/store",
    "/opt/homebrew",
    "/run/current-system",
    // macOS.
    "/Applications/Xcode.app",
    "/Library/Apple",
    "/Library/Developer",
    "/Library/Frameworks",
    "/System/Cryptexes",
    "/System/Library",
    "/System/Volumes/Preboot/Cryptexes",
    "/var/db/timezone",
    "/var/select",
];

const READABLE_BY_ALL: u32 = 0o004;

impl View {
    pub(super) fn add_system(&mut self) {
        FOLDERS.iter().for_each(|folder| self.show(folder.as_ref()));
        self.blank_private_settings("/etc".as_ref());
    }

    /// Root owns the password file and the host's keys, and so needs no capability to read them.
    fn blank_private_settings(&mut self, folder: &Path) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
                continue;
            }
            match entry.metadata() {
                Ok(found) if found.mode() & READABLE_BY_ALL == 0 => {
                    self.guard(&entry.path(), Guard::Blanked);
                }
                Ok(found) if found.is_dir() => self.blank_private_settings(&entry.path()),
                _ => {}
            }
        }
    }
}

/// Whether `path` holds what the sandbox must supply itself: processes, devices and the kernel's settings.
pub(super) fn is_the_kernels(path: &Path) -> bool {
    path.parent().is_none()
        || path == Path::new("/dev")
        || ["/proc", "/sys", "/dev/pts"].iter().any(|folder| path.starts_with(folder))
}

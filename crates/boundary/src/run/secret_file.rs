//! A value as a file that exists only in memory.
//!
//! `/dev/fd/N` will not do: `ssh` closes inherited descriptors before it opens its key. So an idle
//! shell holds the file open, and the path leads through that process's entry in `/proc`. This
//! process cannot be the holder, because once it has forbidden debuggers its own entry is closed.

use std::io;
use std::path::PathBuf;
use std::process::Child;

pub(super) struct SecretFile {
    holder: Child,
}

impl SecretFile {
    #[cfg(target_os = "linux")]
    pub(super) fn new(value: &[u8]) -> io::Result<Self> {
        use std::fs::{self, File};
        use std::io::Write;
        use std::os::unix::fs::MetadataExt;
        use std::os::unix::process::CommandExt;
        use std::process::{Command, Stdio};

        use rustix::fs::{MemfdFlags, Mode, SealFlags, fchmod, fcntl_add_seals, memfd_create};

        let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
        let mut file = File::from(memfd_create("tacita", flags)?);
        fchmod(&file, Mode::RUSR | Mode::WUSR)?;
        file.write_all(value)?;
        // Storing a value drops its last line end, and OpenSSH rejects a key without one.
        if value.starts_with(b"-----BEGIN ") && !value.ends_with(b"\n") {
            file.write_all(b"\n")?;
        }
        fcntl_add_seals(&file, SealFlags::WRITE | SealFlags::SHRINK | SealFlags::GROW)?;

        // The holder's input closes when this process ends in any way, and then the holder ends.
        let holder = Command::new("/bin/sh")
            .args(["-c", "read -r line"])
            .env_clear()
            .current_dir("/")
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(file.try_clone()?)
            .stderr(Stdio::null())
            .spawn()?;
        let secret_file = Self { holder };
        let own = file.metadata()?;
        match fs::metadata(secret_file.path()) {
            Ok(found) if (found.dev(), found.ino()) == (own.dev(), own.ino()) => Ok(secret_file),
            _ => Err(io::Error::other("/proc does not show this user's processes")),
        }
    }

    #[cfg(not(target_os = "linux"))]
    pub(super) fn new(_value: &[u8]) -> io::Result<Self> {
        Err(io::Error::other(
            "only Linux has in-memory files, and a secret is never written to disk",
        ))
    }

    pub(super) fn path(&self) -> PathBuf {
        format!("/proc/{}/fd/1", self.holder.id()).into()
    }
}

impl Drop for SecretFile {
    fn drop(&mut self) {
        _ = self.holder.kill();
        _ = self.holder.wait();
    }
}

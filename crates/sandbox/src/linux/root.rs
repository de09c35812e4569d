//! Builds the command's file system, and leaves the real one behind.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use rustix::mount::{
    MountFlags, MountPropagationFlags, UnmountFlags, mount_change, mount_remount, unmount,
};
use rustix::process::{chdir, pivot_root};
use rustix::stdio::{stderr, stdin, stdout};
use rustix::termios::ttyname;

use super::mounts::{self, Access};
use super::{ALLOW_NAMESPACES, NEWER_KERNEL};
use crate::SandboxError;
use crate::error::Step;
use crate::plan::{Entry, Kind};

/// The new root is put together over this folder, which always exists and holds nothing that a plan can name.
const STAGE: &str = "/proc";
/// Holds the files that only the sandbox has, until they are mounted.
const SCRATCH: &str = "/.scratch";

const DEVICES: [&str; 6] = ["full", "null", "random", "tty", "urandom", "zero"];
const DEVICE_LINKS: [(&str, &str); 5] = [
    ("fd", "/proc/self/fd"),
    ("ptmx", "pts/ptmx"),
    ("stderr", "/proc/self/fd/2"),
    ("stdin", "/proc/self/fd/0"),
    ("stdout", "/proc/self/fd/1"),
];

pub(super) fn build(layout: &[Entry]) -> Result<(), SandboxError> {
    let terminal =
        [stdin(), stdout(), stderr()].into_iter().find_map(|it| ttyname(it, Vec::new()).ok());
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)
        .map_err(io::Error::from)
        .and_then(|()| mounts::private(STAGE.as_ref()))
        .needs("a user namespace may not mount", ALLOW_NAMESPACES)?;

    add_devices().needs("mounts cannot be copied and restricted", NEWER_KERNEL)?;
    if let Some(terminal) = terminal {
        // This is where `ttyname` finds it.
        let terminal = Path::new(OsStr::from_bytes(terminal.as_bytes()));
        mounts::bind(terminal, &staged("/dev/console"), Access::Device).to("show the terminal")?;
    }
    add_processes().needs("a new /proc cannot be mounted", ALLOW_NAMESPACES)?;
    // Programs count processors there, and do without it in containers that allow none.
    _ = mounts::fresh("sysfs", &staged("/sys"), MountFlags::RDONLY | MountFlags::NODEV, c"");

    mounts::private(&staged(SCRATCH)).to("make room for its files")?;
    for (number, Entry { path, kind }) in layout.iter().enumerate() {
        add(path, kind, number).to(format_args!("set up {}", path.display()))?;
    }
    switch().to("leave the real file system")
}

fn staged(path: impl AsRef<Path>) -> PathBuf {
    Path::new(STAGE).join(path.as_ref().strip_prefix("/").unwrap_or(path.as_ref()))
}

fn add_devices() -> io::Result<()> {
    for name in DEVICES {
        let device = Path::new("/dev").join(name);
        mounts::bind(&device, &staged(&device), Access::Device)?;
    }
    DEVICE_LINKS
        .iter()
        .try_for_each(|(name, target)| symlink(target, staged("/dev").join(name)))?;
    mounts::fresh(
        "devpts",
        &staged("/dev/pts"),
        MountFlags::NOEXEC,
        c"newinstance,ptmxmode=0666,mode=620",
    )
}

/// Root may change the kernel's settings there without any capability, so all but the processes is read-only.
fn add_processes() -> io::Result<()> {
    let folder = staged("/proc");
    mounts::fresh("proc", &folder, MountFlags::NODEV | MountFlags::NOEXEC, c"")?;
    for entry in fs::read_dir(&folder)? {
        let entry = entry?;
        match entry.file_name().as_bytes() {
            [b'0'..=b'9', ..] => {}
            b"keys" | b"key-users" | b"kpagecgroup" | b"kpagecount" | b"kpageflags"
            | b"timer_list" => {
                mounts::blank(&entry.path(), false)?;
            }
            _ if entry.file_type()?.is_symlink() => {}
            _ => mounts::bind(&entry.path(), &entry.path(), Access::Read)?,
        }
    }
    Ok(())
}

fn add(path: &Path, kind: &Kind, number: usize) -> io::Result<()> {
    let target = staged(path);
    match kind {
        Kind::Shown | Kind::Protected => mounts::bind(path, &target, Access::Read),
        Kind::Shared { pins } => {
            mounts::bind(path, &target, Access::Write)?;
            if pins.is_empty() {
                return Ok(());
            }
            // What has a mount on it anywhere in the namespace cannot be renamed or removed. These mounts go under a
            // second copy of the folder, because files could not be renamed from one mount into another.
            pins.iter()
                .try_for_each(|pin| mounts::bind(pin.as_ref(), &staged(pin), Access::Read))?;
            mounts::bind(path, &target, Access::Write)
        }
        Kind::Private => mounts::private(&target),
        Kind::Link(to) => mounts::make_parent(&target).and_then(|()| symlink(to, &target)),
        Kind::Made(bytes) | Kind::Replaced(bytes) => {
            let file = staged(SCRATCH).join(number.to_string());
            File::options()
                .write(true)
                .create_new(true)
                .mode(0o600)
                .open(&file)?
                .write_all(bytes)?;
            mounts::bind(&file, &target, Access::Read)
        }
        Kind::Hidden => mounts::blank(&target, path.is_dir()),
        Kind::Forbidden => Ok(()),
    }
}

fn switch() -> io::Result<()> {
    unmount(staged(SCRATCH), UnmountFlags::DETACH)?;
    fs::remove_dir(staged(SCRATCH))?;
    chdir(STAGE)?;
    // This stacks the old root on the new one, from where it is then taken away.
    pivot_root(".", ".")?;
    unmount(".", UnmountFlags::DETACH)?;
    let flags = MountFlags::BIND | MountFlags::RDONLY | MountFlags::NOSUID | MountFlags::NODEV;
    Ok(mount_remount("/", flags, "")?)
}

//! The few kinds of mount that the sandbox is made of.

use std::ffi::CStr;
use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::{CWD, FileType, Mode, OFlags, ResolveFlags, fstat, openat2};
use rustix::mount::{MountFlags, MoveMountFlags, OpenTreeFlags, mount, move_mount, open_tree};

use super::sys;

/// What may be done through a mount.
#[derive(Clone, Copy)]
pub(super) enum Access {
    Read,
    Write,
    /// Reading and writing a device, but no change to its node, which root could otherwise make.
    Device,
}

/// Makes `source`, with the mounts below it, appear at `target`. A link is mounted as itself.
pub(super) fn bind(source: &Path, target: &Path, access: Access) -> io::Result<()> {
    let source = locate(source)?;
    let flags = OpenTreeFlags::OPEN_TREE_CLONE
        | OpenTreeFlags::OPEN_TREE_CLOEXEC
        | OpenTreeFlags::AT_EMPTY_PATH
        | OpenTreeFlags::AT_RECURSIVE;
    let tree = open_tree(&source, "", flags)?;
    let kind = FileType::from_raw_mode(fstat(&source)?.st_mode);
    let restrictions = match access {
        Access::Read => libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NODEV,
        // A device is shared only by its own name.
        Access::Write if kind != FileType::CharacterDevice => libc::MOUNT_ATTR_NODEV,
        Access::Write | Access::Device => libc::MOUNT_ATTR_RDONLY,
    };
    sys::restrict_tree(&tree, restrictions | libc::MOUNT_ATTR_NOSUID)?;
    make_mount_point(target, kind == FileType::Directory)?;
    let flags = MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH | MoveMountFlags::MOVE_MOUNT_T_EMPTY_PATH;
    Ok(move_mount(&tree, "", locate(target)?, "", flags)?)
}

/// A new file system of the kernel's, such as `tmpfs`.
pub(super) fn fresh(
    kind: &str,
    target: &Path,
    flags: MountFlags,
    options: &CStr,
) -> io::Result<()> {
    make_mount_point(target, true)?;
    Ok(mount(kind, target, kind, flags | MountFlags::NOSUID, options)?)
}

pub(super) fn private(target: &Path) -> io::Result<()> {
    fresh("tmpfs", target, MountFlags::NODEV, c"mode=755")
}

/// Covers a file or folder with an empty one.
pub(super) fn blank(target: &Path, is_folder: bool) -> io::Result<()> {
    if is_folder {
        fresh("tmpfs", target, MountFlags::NODEV | MountFlags::RDONLY, c"mode=555")
    } else {
        bind("/dev/null".as_ref(), target, Access::Device)
    }
}

/// The plan's paths hold no links. One that has appeared since could lead anywhere.
fn locate(path: &Path) -> io::Result<OwnedFd> {
    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS)?)
}

fn make_mount_point(path: &Path, is_folder: bool) -> io::Result<()> {
    if fs::symlink_metadata(path).is_ok() {
        return Ok(());
    }
    make_parent(path)?;
    if is_folder { fs::create_dir(path) } else { File::create_new(path).map(drop) }
}

pub(super) fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

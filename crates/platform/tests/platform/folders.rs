//! The calls on a name in an open folder.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{Read, Write};

use tacita_platform::at::{
    self, AtFlags, Errno, FileType, Mode, OFlags, RenameFlags, Timespec, Timestamps,
};
use tacita_platform::{Status, folder};
use tempfile::{TempDir, tempdir};

fn top() -> (TempDir, File) {
    let top = tempdir().unwrap();
    let open = folder::open(top.path()).unwrap();
    (top, open)
}

fn create(folder: &File, name: &str, content: &str) -> at::Result<File> {
    let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL;
    let mut file = File::from(at::openat(folder, name, flags, Mode::RUSR | Mode::WUSR)?);
    file.write_all(content.as_bytes()).unwrap();
    Ok(file)
}

fn enter(folder: &File, name: &str) -> at::Result<File> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW;
    at::openat(folder, name, flags, Mode::empty()).map(File::from)
}

fn content(folder: &File, name: &str) -> String {
    let (flags, mut text) = (OFlags::RDONLY | OFlags::NOFOLLOW, String::new());
    let mut file = File::from(at::openat(folder, name, flags, Mode::empty()).unwrap());
    file.read_to_string(&mut text).unwrap();
    text
}

#[test]
fn a_name_is_replaced_only_on_request() {
    let (_top, top) = top();
    create(&top, "draft", "new").unwrap();
    create(&top, "real", "old").unwrap();
    assert_eq!(create(&top, "real", "").unwrap_err(), Errno::EXIST);

    let keep = |to| at::renameat_with(&top, "draft", &top, to, RenameFlags::NOREPLACE);
    assert_eq!(keep("real"), Err(Errno::EXIST));
    assert_eq!(content(&top, "real"), "old");
    keep("next").unwrap();
    at::renameat(&top, "next", &top, "real").unwrap();
    assert_eq!(content(&top, "real"), "new");
    assert_eq!(at::names(&top).unwrap(), ["real"]);
}

#[test]
fn a_file_gets_a_second_name_and_loses_its_first() {
    let (_top, top) = top();
    create(&top, "first", "same").unwrap();
    at::linkat(&top, "first", &top, "second", AtFlags::empty()).unwrap();
    assert_eq!(at::statat(&top, "second", AtFlags::SYMLINK_NOFOLLOW).unwrap().st_nlink, 2);
    at::unlinkat(&top, "first", AtFlags::empty()).unwrap();
    assert_eq!(at::unlinkat(&top, "first", AtFlags::empty()), Err(Errno::NOENT));
    assert_eq!(content(&top, "second"), "same");
}

#[test]
fn folders_are_entered_and_left_and_not_taken_for_files() {
    let (_top, top) = top();
    at::mkdirat(&top, "inner", Mode::RWXU).unwrap();
    create(&top, "file", "").unwrap();
    assert_eq!(at::mkdirat(&top, "inner", Mode::RWXU), Err(Errno::EXIST));
    assert_eq!(enter(&top, "file").unwrap_err(), Errno::NOTDIR);
    assert!(at::unlinkat(&top, "inner", AtFlags::empty()).is_err());

    let inner = enter(&top, "inner").unwrap();
    let identity = |folder: &File| Status::of(folder).unwrap().identity;
    assert_eq!(FileType::from_raw_mode(at::fstat(&inner).unwrap().st_mode), FileType::Directory);
    assert_eq!(identity(&enter(&inner, "..").unwrap()), identity(&top));
    assert_eq!(identity(&enter(&inner, ".").unwrap()), identity(&inner));
    folder::sync_open(&inner).unwrap();
}

#[test]
fn a_long_listing_has_each_name_once() {
    let (place, top) = top();
    let made =
        Vec::from_iter((0..700).map(|it| OsString::from(format!("{it:04}-größe-{:80}x", ""))));
    made.iter().for_each(|name| fs::write(place.path().join(name), "").unwrap());
    let mut listed = at::names(&top).unwrap();
    listed.sort();
    assert_eq!(listed, made);
}

#[test]
fn times_and_being_read_only_are_kept() {
    let (_top, top) = top();
    let time = Timespec { tv_sec: 1_000_000_000, tv_nsec: 123_456_700 };
    let times = Timestamps { last_access: time, last_modification: time };
    at::mkdirat(&top, "inner", Mode::RWXU).unwrap();
    let file = create(&top, "file", "text").unwrap();
    at::fchmod(&file, Mode::RUSR).unwrap();
    for open in [file, enter(&top, "inner").unwrap()] {
        at::futimens(&open, &times).unwrap();
    }

    for (name, mode) in [("file", 0o400), ("inner", 0o700)] {
        let found = at::statat(&top, name, AtFlags::SYMLINK_NOFOLLOW).unwrap();
        assert_eq!((found.st_mtime, found.st_mtime_nsec), (1_000_000_000, 123_456_700), "{name}");
        assert_eq!(found.st_mode & 0o777, mode, "{name}");
    }
}

#[test]
fn a_link_is_read_and_not_followed() {
    let (_top, top) = top();
    at::mkdirat(&top, "real", Mode::RWXU).unwrap();
    let (target, link) = (std::path::Path::new("real"), std::ffi::OsStr::new("link"));
    // Windows allows this to an administrator, or in Developer Mode.
    at::symlinkat(target, &top, link).unwrap();

    let found = at::statat(&top, link, AtFlags::SYMLINK_NOFOLLOW).unwrap();
    assert_eq!(FileType::from_raw_mode(found.st_mode), FileType::Symlink);
    assert_eq!(at::read_link(&top, link).unwrap(), target);
    assert!(enter(&top, "link").is_err());
}

#[test]
#[cfg(windows)]
fn a_name_cannot_lead_out_of_its_folder() {
    let (_top, top) = top();
    at::mkdirat(&top, "inner", Mode::RWXU).unwrap();
    let inner = enter(&top, "inner").unwrap();
    create(&inner, "draft", "").unwrap();
    for name in [r"..\out", "../out", "draft:stream", "..", ""] {
        assert!(create(&inner, name, "").is_err(), "{name}");
        assert!(at::mkdirat(&inner, name, Mode::RWXU).is_err(), "{name}");
        assert!(at::renameat(&inner, "draft", &inner, name).is_err(), "{name}");
    }
    assert_eq!(at::names(&top).unwrap(), ["inner"]);
}

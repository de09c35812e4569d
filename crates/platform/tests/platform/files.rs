//! Private files, and what tells files apart.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};

use tacita_platform::file::{self, FileExt};
use tacita_platform::{Status, access, folder, name};
use tempfile::tempdir;

#[test]
fn a_private_file_is_made_once_and_reopened_with_its_content() {
    let top = tempdir().unwrap();
    let path = top.path().join("key");
    file::create_private(&path).unwrap().write_all(b"kept").unwrap();

    assert_eq!(file::create_private(&path).unwrap_err().kind(), ErrorKind::AlreadyExists);
    file::open_or_create_private(&path).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"kept");
    assert!(access::is_private(&path).unwrap());
}

#[test]
fn a_draft_stays_private_under_its_real_name() {
    let top = tempdir().unwrap();
    let path = top.path().join("kit");
    file::draft(top.path(), ".draft-").unwrap().persist_noclobber(&path).unwrap();
    assert!(access::is_private(&path).unwrap());
    assert_eq!(fs::read_dir(top.path()).unwrap().count(), 1);
}

#[test]
fn private_folders_are_made_at_any_depth() {
    let top = tempdir().unwrap();
    let path = top.path().join("a/b");
    folder::create_private(&path).unwrap();
    folder::create_private(&path).unwrap();
    folder::make_private(&path).unwrap();
    folder::sync(&path).unwrap();
    assert!(folder::is_own(&path).unwrap() && folder::is_own(&top.path().join("a")).unwrap());
}

#[test]
fn the_systems_own_folder_is_not_private() {
    let path = std::env::var("SystemRoot").unwrap_or("/".to_owned());
    assert!(!access::is_private(path.as_ref()).unwrap());
}

#[test]
fn a_folder_has_one_holder_or_several_sharers() {
    let top = tempdir().unwrap();
    let [one, other, third] = [(); 3].map(|()| folder::lockable(top.path()).unwrap());
    one.try_lock_shared().unwrap();
    other.try_lock_shared().unwrap();
    assert!(matches!(third.try_lock(), Err(TryLockError::WouldBlock)));
    drop((one, other));
    third.lock().unwrap();
    assert!(fs::read_dir(top.path()).unwrap().all(|it| folder::is_lock(&it.unwrap().file_name())));
}

#[test]
fn a_file_is_known_by_any_name_and_its_replacement_is_not() {
    let top = tempdir().unwrap();
    let [first, second] = ["first", "second"].map(|name| top.path().join(name));
    fs::write(&first, "abc").unwrap();
    fs::hard_link(&first, &second).unwrap();

    let status = Status::of(&File::open(&first).unwrap()).unwrap();
    assert_eq!((status.names, status.size), (2, 3));
    assert_eq!(Status::seen(&second, &fs::metadata(&second).unwrap()).unwrap(), status);
    fs::remove_file(&first).unwrap();
    fs::write(&first, "abc").unwrap();
    assert_ne!(Status::at(&first).unwrap().identity, status.identity);
}

#[test]
fn a_file_is_read_at_an_offset_and_touched_without_leave_to_write() {
    let top = tempdir().unwrap();
    let path = top.path().join("pack");
    let written = File::create(&path).unwrap();
    written.write_at(b"0123456", 0).unwrap();
    written.set_modified(std::time::UNIX_EPOCH).unwrap();
    drop(written);

    let (pack, mut part) = (File::open(&path).unwrap(), [0; 3]);
    pack.read_exact_at(&mut part, 2).unwrap();
    assert_eq!(&part, b"234");
    assert_eq!(pack.read_exact_at(&mut part, 5).unwrap_err().kind(), ErrorKind::UnexpectedEof);
    assert_eq!(Status::of(&pack).unwrap().modified, (0, 0));
    file::touch(&pack).unwrap();
    assert!(Status::of(&pack).unwrap().modified.0 > 0);
}

#[test]
fn stored_paths_are_joined_with_a_slash() {
    let path = name::join(&name::join("".as_ref(), "a".as_ref()), "b".as_ref());
    assert_eq!(path.as_os_str(), "a/b");
}

#[test]
fn only_windows_refuses_names_that_mean_more_there() {
    for text in [r"..\up", "C:", "a:stream", "nul", "Con.txt", "COM1", ".env.", "end ", "why?"] {
        assert_eq!(name::is_usable(text.as_ref()), cfg!(unix), "{text}");
    }
    for text in [".env", "console", "COM10", "a b.txt", "größe"] {
        assert!(name::is_usable(text.as_ref()), "{text}");
    }
}

#[test]
#[cfg(windows)]
fn a_real_path_lies_in_its_folder_however_that_is_spelled() {
    assert!(name::lies_in(r"\\?\C:\Users\Me\.SSH\id".as_ref(), r"c:\users\me/.ssh".as_ref()));
    assert!(!name::lies_in(r"\\?\C:\Users\Me\.sshd".as_ref(), r"C:\Users\Me\.ssh".as_ref()));
}

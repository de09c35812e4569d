use std::fs::{self, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::{PermissionsExt, symlink};

use tacita_store::files::{replace_file, write_new_private};

use crate::support::{mode, names_in};

#[test]
fn a_new_file_is_private_and_replaces_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (path, link) = (folder.path().join("kit"), folder.path().join("link"));
    write_new_private(&path, "first").unwrap();
    symlink("nowhere", &link).unwrap();
    for taken in [&path, &link] {
        assert_eq!(
            write_new_private(taken, "second").unwrap_err().kind(),
            ErrorKind::AlreadyExists
        );
    }
    assert_eq!((fs::read_to_string(&path).unwrap().as_str(), mode(&path)), ("first", 0o600));
    assert_eq!(names_in(folder.path()), ["kit", "link"]);
}

#[test]
fn replacing_keeps_the_mode_and_the_link() {
    let folder = tempfile::tempdir().unwrap();
    let (path, link) = (folder.path().join("config"), folder.path().join("link"));
    replace_file(&path, "old").unwrap();
    fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
    symlink("config", &link).unwrap();
    replace_file(&link, "new").unwrap();
    assert_eq!((fs::read_to_string(&path).unwrap().as_str(), mode(&path)), ("new", 0o640));
    assert!(link.is_symlink());
    assert_eq!(replace_file(folder.path(), "").unwrap_err().kind(), ErrorKind::InvalidInput);
    assert_eq!(names_in(folder.path()), ["config", "link"]);
}

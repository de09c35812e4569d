use std::{fs, thread};

use tacita_store::{Class, KeystoreKind, NewKeystore, Passphrase, SpaceKind, Store, StoreError};

use crate::support::{Scratch, mode, names_in, record};

#[test]
fn a_home_reopens_as_the_same_device_and_is_private() {
    let scratch = Scratch::new();
    assert_eq!(scratch.open().unwrap_err().class(), Class::NoHome);
    let (made, opened) = (scratch.init(), scratch.open().unwrap());
    assert_eq!((opened.owner(), opened.device()), (made.owner(), made.device()));
    assert_ne!(opened.owner(), opened.device());
    assert_eq!((opened.device_name(), opened.keystore()), ("laptop", KeystoreKind::File));
    assert!(opened.holds_seed());

    opened.append(opened.space(SpaceKind::Secrets, "a").unwrap(), vec![record("a")]).unwrap();
    let names = names_in(scratch.home.path());
    assert_eq!(names, ["device.keys", "store.db", "store.db-shm", "store.db-wal"]);
    assert!(names.iter().all(|name| mode(&scratch.home.path().join(name)) == 0o600));
    assert_eq!(mode(scratch.home.path()), 0o700);
}

#[test]
fn only_the_daemons_files_may_be_there_before() {
    let scratch = Scratch::new();
    let stranger = scratch.home.path().join("thesis.tex");
    fs::create_dir(scratch.home.path()).unwrap();
    fs::write(scratch.home.path().join("daemon.lock"), "").unwrap();
    fs::write(&stranger, "").unwrap();
    let refused = Store::init(&scratch.home, NewKeystore::File, "laptop");
    assert!(matches!(refused, Err(StoreError::NotEmpty(_))));
    assert_eq!(names_in(scratch.home.path()), ["daemon.lock", "thesis.tex"]);

    fs::remove_file(stranger).unwrap();
    scratch.init();
    assert_eq!(mode(scratch.home.path()), 0o700);
}

#[test]
fn racing_inits_give_one_owner() {
    let scratch = Scratch::new();
    let init = || Store::init(&scratch.home, NewKeystore::File, "laptop");
    let outcomes = thread::scope(|s| [(); 4].map(|()| s.spawn(init)).map(|t| t.join().unwrap()));
    let owners: Vec<_> = outcomes.iter().flatten().map(Store::owner).collect();
    assert_eq!(owners, [scratch.open().unwrap().owner()]);
    assert!(outcomes.iter().all(|o| matches!(o, Ok(_) | Err(StoreError::AlreadyInitialised(_)))));
}

#[test]
fn half_a_home_is_damage_and_is_never_made_anew() {
    let whole = Scratch::new();
    whole.init().space(SpaceKind::Secrets, "a").unwrap();
    for name in ["store.db", "device.keys"] {
        let bytes = fs::read(whole.home.path().join(name)).unwrap();
        let page = 4096.min(bytes.len() / 3);
        for length in [None, Some(0), Some(page), Some(bytes.len() - page), Some(bytes.len() - 1)] {
            let scratch = whole.copy();
            let path = scratch.home.path().join(name);
            length
                .map_or_else(|| fs::remove_file(&path), |n| fs::write(&path, &bytes[..n]))
                .unwrap();
            assert_eq!(scratch.open().unwrap_err().class(), Class::Damaged, "{name} {length:?}");
            let again = Store::init(&scratch.home, NewKeystore::File, "laptop");
            assert!(matches!(again, Err(StoreError::AlreadyInitialised(_))));
            assert_eq!(fs::read(&path).ok().as_deref(), length.map(|n| &bytes[..n]));
        }
    }
}

#[test]
fn another_homes_database_is_refused() {
    let (ours, theirs) = (Scratch::new(), Scratch::new());
    drop((ours.init(), theirs.init()));
    fs::copy(theirs.home.database_path(), ours.home.database_path()).unwrap();
    assert_eq!(ours.open().unwrap_err().class(), Class::Damaged);
}

#[test]
fn a_newer_database_is_refused_by_name() {
    let scratch = Scratch::new();
    scratch.init();
    scratch.sql("PRAGMA user_version = 4");
    let error = scratch.open().unwrap_err();
    assert!(error.to_string().contains("format version 4"), "{error}");
    assert_eq!(error.class(), Class::Invalid);
}

#[test]
fn a_passphrase_guards_the_keys() {
    let scratch = Scratch::new();
    let init =
        |text| Store::init(&scratch.home, NewKeystore::Passphrase(Passphrase::new(text)), "a");
    let open = |text| Store::open(&scratch.home, Some(&Passphrase::new(text)));
    assert!(matches!(init(""), Err(StoreError::EmptyPassphrase)));
    let owner = init("caf\u{e9} au lait").unwrap().owner();

    assert_eq!(scratch.home.keystore().unwrap(), KeystoreKind::Passphrase);
    assert!(matches!(scratch.open(), Err(StoreError::PassphraseNeeded)));
    assert_eq!(open("cafe au lait").unwrap_err().class(), Class::Locked);
    assert_eq!(open("cafe\u{301} au lait").unwrap().owner(), owner);
}

#[test]
fn a_bad_device_name_makes_nothing() {
    let scratch = Scratch::new();
    for name in ["", "two\nlines", &"n".repeat(256)] {
        let refused = Store::init(&scratch.home, NewKeystore::File, name);
        assert!(matches!(refused, Err(StoreError::BadName { .. })));
    }
    assert!(!scratch.home.path().exists());
}

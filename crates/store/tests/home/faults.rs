//! Kills, full disks and failing syncs, made by the kernel in a rerun of each test.

use std::fs;
use std::process::Command;

use tacita_store::{Class, NewKeystore, SpaceKind, Store, StoreError};

use crate::support::{Scratch, assert_passes, bodies, child_home, record};

/// Reruns the test with `fault` injected into its syncs.
fn rerun_with(scratch: &Scratch, fault: &str) -> Command {
    let inject = format!("inject=fsync,fdatasync:{fault}");
    let log = scratch.folder.path().join("syncs");
    let log = log.to_str().unwrap();
    scratch.rerun_under(&["strace", "-f", "-o", log, "-e", "trace=fsync,fdatasync", "-e", &inject])
}

#[test]
#[ignore = "needs strace"]
fn an_init_that_dies_or_fails_at_any_sync_leaves_no_home_or_a_whole_one() {
    if let Some(home) = child_home() {
        if let Err(error) = Store::init(&home, NewKeystore::File, "laptop") {
            assert_eq!((error.class(), home.is_initialised()), (Class::Unavailable, false));
        }
        return;
    }
    let mut unfinished = 0;
    for sync in 1.. {
        let (killed, failed) = (Scratch::new(), Scratch::new());
        let kill = rerun_with(&killed, &format!("signal=KILL:when={sync}")).output().unwrap();
        assert_passes(&mut rerun_with(&failed, &format!("error=EIO:when={sync}+")));
        for scratch in [killed, failed] {
            if !scratch.home.is_initialised() {
                unfinished += 1;
                scratch.init();
            }
            scratch.open().unwrap().verify().unwrap();
        }
        if kill.status.success() {
            break;
        }
    }
    assert!(unfinished >= 10, "only {unfinished} inits were interrupted");
}

#[test]
#[ignore = "needs strace"]
fn an_append_whose_sync_failed_stays_gone_after_a_crash() {
    if let Some(home) = child_home() {
        let store = Store::open(&home, None).unwrap();
        let space = store.space(SpaceKind::Secrets, "a").unwrap();
        let append = |n| store.append(space, vec![record([n])]).err().map(|error| (n, error));
        let (stored, error) = (0..50).find_map(append).unwrap();
        assert_eq!(error.class(), Class::Unavailable, "{error}");
        assert_eq!(store.verify().unwrap().records, u64::from(stored));
        fs::write(home.path().with_file_name("acknowledged"), [stored]).unwrap();
        // As in a crash, SQLite does not get to close.
        return std::mem::forget(store);
    }
    for when in ["when=6", "when=6+"] {
        let scratch = Scratch::new();
        let space = scratch.init().space(SpaceKind::Secrets, "a").unwrap();
        assert_passes(&mut rerun_with(&scratch, &format!("error=EIO:{when}")));
        let acknowledged = fs::read(scratch.folder.path().join("acknowledged")).unwrap()[0];
        let store = scratch.open().unwrap();
        assert!(acknowledged > 0);
        assert_eq!(bodies(&store, space).unwrap().len(), usize::from(acknowledged));
        store.append(space, vec![record("works again")]).unwrap();
    }
}

#[test]
#[ignore = "needs strace"]
fn an_append_costs_one_sync() {
    if let Some(home) = child_home() {
        let store = Store::open(&home, None).unwrap();
        let space = store.space(SpaceKind::Secrets, "a").unwrap();
        return (0..100).for_each(|n| drop(store.append(space, vec![record([n])]).unwrap()));
    }
    let scratch = Scratch::new();
    scratch.init().space(SpaceKind::Secrets, "a").unwrap();
    assert_passes(&mut rerun_with(&scratch, "delay_exit=1"));
    let log = fs::read_to_string(scratch.folder.path().join("syncs")).unwrap();
    // Starting the WAL and the checkpoint at closing take a few more.
    assert!((100..106).contains(&log.matches("sync(").count()), "{log}");
}

#[test]
#[ignore = "needs user namespaces"]
fn a_full_disk_changes_nothing_and_passes() {
    let Some(home) = child_home() else {
        return assert_passes(&mut Scratch::new().rerun_under(&["unshare", "-Urm"]));
    };
    let disk = home.path().parent().unwrap();
    let mut mount = Command::new("mount");
    assert!(
        mount.args(["-t", "tmpfs", "-o", "size=2m", "none"]).arg(disk).status().unwrap().success()
    );
    let filler = disk.join("filler");
    let fill = || assert!(fs::write(&filler, vec![1; 3 << 20]).is_err());

    fill();
    assert!(matches!(Store::init(&home, NewKeystore::File, "a"), Err(StoreError::DiskFull)));
    fs::remove_file(&filler).unwrap();
    let store = Store::init(&home, NewKeystore::File, "a").unwrap();
    let space = store.space(SpaceKind::Secrets, "a").unwrap();
    store.append(space, vec![record("before")]).unwrap();

    fill();
    assert!(matches!(store.append(space, vec![record("lost")]), Err(StoreError::DiskFull)));
    assert!(matches!(store.space(SpaceKind::Secrets, "b"), Err(StoreError::DiskFull)));
    assert!(matches!(store.sign_heads(), Err(StoreError::DiskFull)));
    assert_eq!(bodies(&store, space).unwrap(), [b"before"]);

    fs::remove_file(&filler).unwrap();
    store.append(space, vec![record("after")]).unwrap();
    store.sign_heads().unwrap();
    assert_eq!((store.verify().unwrap().records, store.spaces(SpaceKind::Secrets).len()), (2, 1));

    drop(store);
    fill();
    let error = Store::open(&home, None).unwrap_err();
    assert!(matches!(error, StoreError::DiskFull), "{error}");
    fs::remove_file(&filler).unwrap();
    assert_eq!(Store::open(&home, None).unwrap().verify().unwrap().records, 2);
}

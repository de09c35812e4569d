//! Whatever fails, nothing is half written or passed over in silence.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use super::{names_in, noise};
use crate::support::{Ran, Sandbox};

const RESTORE: &str = "tacita snapshot restore latest --to back";

impl Sandbox {
    /// Runs `script` with a fault injected into some system calls of a daemon that has started.
    fn script_with_fault(&self, filter: &str, calls: &str, fault: &str, script: &str) -> Ran {
        let launcher = format!(
            "strace -f -qq -o /dev/null {filter}-e trace={calls} -e inject={calls}:{fault}"
        );
        self.script_under(&launcher, script)
    }

    fn with_tree(files: usize, size: usize) -> Self {
        let sandbox = Self::new();
        for number in 0..files {
            sandbox.write(&format!("tree/{number:03}"), noise(size));
        }
        sandbox
    }

    /// Asserts that each file under a real name is whole, and counts them.
    fn whole_files(&self) -> usize {
        let mut names = names_in(&self.path("back/tree"));
        names.retain(|name| !name.starts_with(".tacita-draft-"));
        names.iter().for_each(|name| {
            self.assert_same_tree(&format!("tree/{name}"), &format!("back/tree/{name}"))
        });
        names.len()
    }

    fn largest_pack(&self) -> PathBuf {
        self.packs().into_iter().max_by_key(|pack| pack.metadata().unwrap().len()).unwrap()
    }

    fn assert_restores(&self) {
        self.snapshot("restore latest --to back --overwrite").ok();
        self.assert_same_tree("tree", "back/tree");
    }
}

#[test]
#[ignore = "needs setpriv"]
fn what_cannot_be_read_is_named_and_makes_the_snapshot_partial() {
    let sandbox = Sandbox::with_tree(2, 10);

    sandbox.write("closed/inside", "unread");
    sandbox.write("file", "unread");
    let script = "chmod 000 closed file; tacita snapshot create --json tree closed file";
    let ran = sandbox
        .script_as_user(script)
        .exits(1)
        .says("work/closed: Permission")
        .says("work/file: Permission");
    assert_eq!((&ran.json()["partial"], &ran.json()["files"]), (&true.into(), &2.into()));
    sandbox.snapshot("list").ok().says("partial");
    sandbox.snapshot("restore latest --to back").ok().says("partial");
    sandbox.assert_same_tree("tree", "back/tree");
    sandbox.bash("chmod -R u+rwx .").ok();
}

#[test]
fn a_file_that_keeps_changing_is_whole_or_named() {
    let (sandbox, stop) = (Sandbox::with_tree(1, 4 << 20), AtomicBool::new(false));
    let file = File::options().write(true).open(sandbox.path("tree/000")).unwrap();
    let last = (4 << 20) - 8;
    let count = |count: u64| {
        [0, last].into_iter().for_each(|at| file.write_all_at(&count.to_be_bytes(), at).unwrap())
    };
    count(0);
    let made = thread::scope(|scope| {
        scope.spawn(|| (1..).take_while(|_| !stop.load(Relaxed)).for_each(count));
        let made = sandbox.snapshot("create tree");
        stop.store(true, Relaxed);
        made
    });
    sandbox.snapshot("restore latest --to back").ok();
    let back = fs::read(sandbox.path("back/tree/000")).unwrap();
    let [head, tail] =
        [0, last as usize].map(|at| u64::from_be_bytes(back[at..at + 8].try_into().unwrap()));
    // The writer may have been held up for a whole reading.
    if made.status != 0 || head.abs_diff(tail) > 1 {
        made.exits(1).says("000: it kept changing");
    }
}

#[test]
fn a_lost_pack_is_named_by_its_files_and_the_next_snapshot_mends_it() {
    let sandbox = Sandbox::with_tree(2, 100_000);
    sandbox.bash("sleep .1").ok();
    sandbox.create_snapshot("tree");
    let lost = sandbox.largest_pack();
    sandbox.write("tree/later", "in another pack");
    sandbox.create_snapshot("tree");
    fs::remove_file(lost).unwrap();

    sandbox
        .snapshot("restore latest --to back")
        .exits(1)
        .says("tree/000: its data")
        .says("tree/001: its data");
    assert_eq!(names_in(&sandbox.path("back/tree")), ["later"]);
    sandbox.create_snapshot("tree");
    sandbox.assert_restores();
}

#[test]
fn a_lost_listing_is_reported_and_hinders_no_later_snapshot() {
    let sandbox = Sandbox::with_tree(2, 100_000);
    sandbox.create_snapshot("tree");
    let content = sandbox.largest_pack();
    sandbox
        .packs()
        .iter()
        .filter(|pack| **pack != content)
        .for_each(|pack| fs::remove_file(pack).unwrap());
    sandbox.snapshot("restore latest --to back").exits(1).says("back/tree: some entries");
    sandbox.snapshot("prune").exits(1);
    assert!(content.exists());
    sandbox.create_snapshot("tree");
    sandbox.assert_restores();
}

#[test]
fn a_flipped_byte_gives_no_wrong_file() {
    let sandbox = Sandbox::with_tree(8, 100_000);
    sandbox.create_snapshot("tree");
    let pack = sandbox.largest_pack();
    let mut bytes = fs::read(&pack).unwrap();
    bytes[150_000] ^= 1;
    fs::remove_file(&pack).unwrap();
    fs::write(&pack, bytes).unwrap();
    sandbox.snapshot("restore latest --to back").exits(1).says("1 problem");
    assert_eq!(sandbox.whole_files(), 7);
    sandbox.create_snapshot("tree");
    sandbox.assert_restores();
}

#[test]
fn one_entry_that_cannot_be_made_stops_no_other() {
    let sandbox = Sandbox::with_tree(100, 10);
    sandbox.create_snapshot("tree");
    sandbox.write("back/tree/002/mine", "a folder is never removed");
    sandbox
        .snapshot("restore latest --to back --overwrite")
        .exits(1)
        .says("tree/002: ")
        .says("1 problem");
    fs::remove_dir_all(sandbox.path("back/tree/002")).unwrap();
    assert_eq!(sandbox.whole_files(), 99);
}

#[test]
#[ignore = "needs strace"]
fn a_name_that_the_disk_takes_for_another_replaces_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("tree/A", "upper");
    sandbox.write("tree/a", "lower");
    sandbox.create_snapshot("tree");
    // What a disk that folds case answers to the second name.
    let script = format!("{RESTORE} --overwrite");
    sandbox
        .script_with_fault("", "renameat2", "error=EEXIST:when=2", &script)
        .exits(1)
        .says("tree/a: its name collides");
    assert_eq!(
        (sandbox.whole_files(), names_in(&sandbox.path("back/tree"))),
        (1, vec!["A".into()])
    );
}

#[test]
#[ignore = "needs strace"]
fn a_kill_leaves_no_part_of_a_snapshot_or_of_a_file() {
    let sandbox = Sandbox::with_tree(6, 1 << 20);
    sandbox.create_snapshot("tree/000");
    let filter = format!("-P {} ", sandbox.path("tree/005").display());
    assert_ne!(
        sandbox
            .script_with_fault(&filter, "pread64", "signal=KILL", "tacita snapshot create tree")
            .status,
        0
    );
    assert_eq!(sandbox.snapshots().len(), 1);
    sandbox.create_snapshot("tree");

    for (call, fault, whole) in
        [("fchmod", "signal=KILL:when=2", 0), ("renameat2", "signal=KILL:when=3", 2)]
    {
        assert_ne!(sandbox.script_with_fault("", call, fault, RESTORE).status, 0);
        assert_eq!(sandbox.whole_files(), whole);
    }
    sandbox.assert_restores();
}

#[test]
#[ignore = "needs strace"]
fn a_failing_sync_is_never_a_success() {
    let sandbox = Sandbox::with_tree(150, 10);
    sandbox.create_snapshot("tree/000");
    let failing = |calls, script| sandbox.script_with_fault("", calls, "error=EIO", script);
    failing("fsync,fdatasync", "tacita snapshot create tree").exits(3);
    assert_eq!(sandbox.snapshots().len(), 1);

    sandbox.create_snapshot("tree");
    fs::create_dir(sandbox.path("back")).unwrap();
    let one = format!("{RESTORE} --path tree/001");
    for (calls, script) in [("syncfs", RESTORE), ("fsync,fdatasync", &one)] {
        failing(calls, script).exits(3).says("Input/output error");
        assert_eq!(names_in(&sandbox.path("back")), [""; 0]);
    }
    sandbox.assert_restores();
}

#[test]
#[ignore = "needs user namespaces"]
fn a_full_disk_loses_nothing() {
    let sandbox = Sandbox::with_tree(2, 100);
    sandbox.write("large", noise(6 << 20));
    let script = "mkdir small; mount -t tmpfs -o size=4m none small; cp -a ../home small; export TACITA_HOME=$PWD/small/home
        tacita snapshot create tree; tacita snapshot create tree large || echo status $?
        tacita snapshot restore latest --to back; tacita snapshot create tree";
    sandbox.script_under("unshare -Urm", script).ok().says("status 3").says("full");
    assert_eq!(sandbox.whole_files(), 2);

    sandbox.create_snapshot("tree large");
    let script = "mount -t tmpfs -o size=4m none small
        tacita snapshot restore latest --to small || echo status $?; find small -type f -printf '%P ' ";
    let ran =
        sandbox.script_under("unshare -Urm", script).ok().says("status 1").says("large: No space");
    assert!(!ran.stdout.contains("large") && !ran.stdout.contains("draft"), "{}", ran.stdout);
}

//! A restore gives back what `cp -a` would have.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::os::unix::net::UnixListener;

use rustix::fs::{Mode, OFlags, XattrFlags, mkdirat, openat, setxattr};
use serde_json::json;

use super::{describe, names_in, noise};
use crate::support::Sandbox;

/// Linux's form of an ACL that also lets the user 0 read.
fn acl() -> Vec<u8> {
    let entries = [(1_u16, 7_u16, !0_u32), (2, 4, 0), (4, 0, !0), (0x10, 4, !0), (0x20, 0, !0)];
    let entries = entries.map(|(tag, rights, id)| {
        [&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat()
    });
    [2_u32.to_le_bytes().to_vec(), entries.concat()].concat()
}

#[test]
fn every_kind_of_entry_comes_back_with_its_attributes() {
    let sandbox = Sandbox::new();
    // Large enough to be written past the cache, but for its odd end.
    sandbox.write("tree/large", noise(1 << 20).repeat(18).split_off(123));
    sandbox
        .bash(
            r#"set -e; cd tree; mkdir empty sticky sealed listed .git; echo '*' > .gitignore; echo a > .git/HEAD
            : > nothing; echo b > program; echo c > sealed/in; echo d > listed/plain; echo e > $'line\nbreak'
            echo upper > A; echo lower > a; echo nfc > $'\xc3\xa9'; echo nfd > $'e\xcc\x81'; echo f > $(printf 'n%.0s' {1..255})
            ln program sealed/second; ln program third; mkfifo pipe; ln pipe pipe2
            ln -s nowhere dangling; ln -s . loop; ln -s /etc outside
            if [ $(id -u) = 0 ]; then chown -h 1234:5678 program dangling empty; mknod null c 1 3 || :; fi
            chmod 6751 program; chmod 1777 sticky; chmod 444 nothing; chmod 640 pipe
            touch -hd '1961-02-03 04:05:06.123456789' dangling empty; touch -d '2200-01-01 00:00:00.000000001' A pipe
            chmod 555 sealed"#,
        )
        .ok();
    UnixListener::bind(sandbox.path("tree/socket")).unwrap();
    let set = |path, name, value: &[u8]| {
        setxattr(sandbox.path(path), name, value, XattrFlags::empty()).unwrap()
    };
    set("tree/a", "user.note", b"\0\xff");
    set("tree/empty", "user.blank", b"");
    set("tree/a", "system.posix_acl_access", &acl());
    set("tree/pipe", "system.posix_acl_access", &acl());
    set("tree/listed", "system.posix_acl_default", &acl());
    fs::create_dir(sandbox.path("back")).unwrap();
    set("back", "system.posix_acl_default", &acl());

    sandbox.create_snapshot("tree");
    sandbox.snapshot("restore latest --to back").ok();
    sandbox.assert_same_tree("tree", "back/tree");
    sandbox.snapshot("restore latest --to back --overwrite").ok();
    sandbox.assert_same_tree("tree", "back/tree");
    sandbox.snapshot("diff").ok().says("Nothing has changed");

    sandbox.snapshot("restore latest --to one --path tree/third").ok();
    assert_eq!(
        (names_in(&sandbox.path("one")), sandbox.read("one/tree/third")),
        (vec!["tree/third".into()], "b\n".into())
    );
    sandbox.bash("chmod -R u+w .").ok();
}

#[test]
fn names_and_targets_are_bytes() {
    let sandbox = Sandbox::new();
    sandbox
        .bash(r"mkdir $'\xff' && ln -s $'caf\xe9/x' $'\xff/link' && tacita snapshot create $'\xff'")
        .ok();
    assert_eq!(sandbox.snapshots()[0]["names"], json!([{ "bytes": "/w==" }]));
    sandbox.snapshot("list").ok().says(r"work/\xff");
    sandbox.snapshot("restore latest --to back").ok();
    let name = OsStr::from_bytes(b"\xff");
    assert_eq!(describe(&sandbox.path("").join(name)), describe(&sandbox.path("back").join(name)));
}

#[test]
fn a_time_outside_the_calendar_is_kept() {
    let (sandbox, memory) = (Sandbox::new(), tempfile::tempdir_in("/dev/shm").unwrap());
    let folder = memory.path().display();
    let script = format!(
        "set -e; cd {folder}; mkdir tree; cd tree; echo a > far; echo b > near; echo c > old; ln -s far link
         touch -hd @1200000000000.5 far link .; touch -d @-99999999999.25 old; cd ..
         tacita snapshot create tree; tacita snapshot diff; tacita snapshot restore latest --to back"
    );
    sandbox.bash(&script).ok();
    assert_eq!(memory.path().join("back/tree/far").metadata().unwrap().mtime(), 1_200_000_000_000);
    assert_eq!(describe(&memory.path().join("tree")), describe(&memory.path().join("back/tree")));
}

#[test]
fn holes_stay_holes_and_cost_nothing() {
    let (sandbox, size) = (Sandbox::new(), 1 << 40);
    let file = File::create(sandbox.path("disk")).unwrap();
    file.set_len(size).unwrap();
    file.write_all_at(b"early", 1 << 20).unwrap();
    file.write_all_at(b"late", 1 << 39).unwrap();
    assert_eq!(sandbox.create_snapshot("disk")["bytes"], size);
    sandbox.snapshot("restore latest --to back").ok();

    let (back, mut bytes) = (File::open(sandbox.path("back/disk")).unwrap(), [1; 6]);
    let (before, after) = (file.metadata().unwrap(), back.metadata().unwrap());
    assert_eq!((after.len(), after.blocks()), (size, before.blocks()));
    back.read_exact_at(&mut bytes, (1 << 39) - 1).unwrap();
    assert_eq!(&bytes, b"\0late\0");
    back.read_exact_at(&mut bytes, 1 << 20).unwrap();
    assert_eq!(&bytes, b"early\0");
}

#[test]
fn a_tree_may_be_deeper_than_a_path_is_long_and_than_descriptors_are_many() {
    let sandbox = Sandbox::new();
    let descend = |start: &str, make: bool| {
        (0..900).fold(File::open(sandbox.path(start)).unwrap(), |folder, _| {
            if make {
                mkdirat(&folder, "deep", Mode::RWXU).unwrap();
            }
            openat(&folder, "deep", OFlags::RDONLY, Mode::empty()).unwrap().into()
        })
    };
    let open = |folder, flags| File::from(openat(folder, "leaf", flags, Mode::RWXU).unwrap());
    open(descend("", true), OFlags::WRONLY | OFlags::CREATE).write_all_at(b"bottom", 0).unwrap();
    sandbox.write("deep/deep/later", "on the way up");

    let script =
        "ulimit -n 256; tacita snapshot create deep; tacita snapshot restore latest --to back";
    sandbox.script_under("env", script).ok();
    assert_eq!(
        std::io::read_to_string(open(descend("back", false), OFlags::RDONLY)).unwrap(),
        "bottom"
    );
    assert_eq!(sandbox.read("back/deep/deep/later"), "on the way up");
    sandbox.bash("rm -rf deep back").ok();
}

#[test]
fn a_large_tree_comes_back_and_a_change_to_it_adds_little() {
    let sandbox = Sandbox::new();
    for number in 0..1500 {
        sandbox.write(&format!("tree/{}/{number}", number % 250), noise(number));
    }
    fs::hard_link(sandbox.path("tree/0/250"), sandbox.path("tree/99/link")).unwrap();
    let first = sandbox.create_snapshot("tree");
    assert_eq!((&first["files"], &first["bytes"]), (&json!(1501), &json!(1499 * 750 + 250)));
    assert_eq!(sandbox.create_snapshot("tree --reread")["bytes_added"], 0);
    sandbox.write("tree/7/7", "changed");
    let added = sandbox.create_snapshot("tree")["bytes_added"].as_u64().unwrap();
    assert!(added < first["bytes_added"].as_u64().unwrap() / 10, "{added}");
    sandbox.snapshot("restore latest --to back").ok();
    sandbox.assert_same_tree("tree", "back/tree");
}

#[test]
fn a_change_that_keeps_size_and_time_is_seen() {
    let sandbox = Sandbox::new();
    sandbox.bash("mkdir tree; echo one > tree/a; echo one > tree/b; touch -d 2020-01-01 tree/*; sleep .1").ok();
    sandbox.create_snapshot("tree");
    sandbox
        .bash("echo two > tree/a; echo two > new; mv new tree/b; touch -d 2020-01-01 tree/*")
        .ok();
    sandbox.create_snapshot("tree");
    sandbox.snapshot("restore latest --to back").ok();
    sandbox.assert_same_tree("tree", "back/tree");
}

#[test]
#[ignore = "needs setpriv"]
fn a_user_restores_read_only_folders_twice_and_gets_no_set_id_file_of_another() {
    let sandbox = Sandbox::new();
    let script = "mkdir -p tree/sealed; echo a > tree/sealed/a; cd tree; chown 1234 sealed/a; chmod 4555 sealed/a; chmod 555 sealed";
    sandbox.bash(script).ok();
    let is_anothers = sandbox.path("tree/sealed/a").metadata().unwrap().uid() == 1234;
    sandbox.create_snapshot("tree");
    let restore = "tacita snapshot restore latest --to back --overwrite";
    let ran = sandbox
        .script_as_user(&format!("{restore}; {restore}; stat -c %a back/tree/sealed{{,/a}}"))
        .ok();
    ran.says(if is_anothers { "555\n555\n" } else { "555\n4555\n" });
    sandbox.bash("chmod -R u+w .").ok();
}

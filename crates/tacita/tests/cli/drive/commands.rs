//! `tacita drive`

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use crate::support::{Sandbox, letters};

#[test]
fn a_file_has_versions_through_moves_and_removal_until_it_is_purged() {
    let sandbox = Sandbox::new();
    sandbox.write("plan.txt", "first");
    sandbox.drive(&["save", "plan.txt"]).ok();
    sandbox.drive(&["save", "plan.txt"]).ok().says("unchanged");
    sandbox.write("plan.txt", "second");
    sandbox.drive(&["save", "plan.txt"]).ok();
    sandbox.drive(&["mv", "plan.txt", "Work/"]).ok();
    sandbox.tacita(["daemon", "stop"]).ok();
    assert_eq!(sandbox.drive_files(&[]), ["Work/plan.txt"]);

    let versions = sandbox.drive(&["versions", "Work/plan.txt", "--json"]).ok().json();
    assert_eq!(versions["versions"].as_array().unwrap().len(), 3);
    let first = versions["versions"][2]["version"].as_str().unwrap();
    sandbox.drive(&["fetch", "Work/plan.txt", "--version", first]).exits(2).says("--overwrite");
    assert_eq!(sandbox.read("plan.txt"), "second");
    sandbox.drive(&["fetch", "Work/plan.txt", "--version", first, "--overwrite"]).ok();
    assert_eq!(sandbox.read("plan.txt"), "first");

    sandbox.drive(&["rm", "", "--yes"]).exits(2);
    sandbox.drive(&["rm", "Work"]).exits(2).says("--recursive");
    sandbox.drive(&["rm", "-r", "Work"]).ok();
    sandbox.drive(&["fetch", "Work/plan.txt", "--to", "gone"]).exits(2);
    sandbox.drive(&["list", "--removed"]).ok().says("Work/plan.txt");
    sandbox.drive(&["restore", "Work"]).ok();
    sandbox.drive(&["fetch", "Work/plan.txt", "--to", "back"]).ok();
    assert_eq!(sandbox.read("back"), "second");

    sandbox.drive(&["rm", "--purge", "Work"]).exits(2).says("--yes");
    sandbox.drive(&["rm", "--purge", "Work", "--yes"]).ok();
    sandbox.drive(&["versions", "Work/plan.txt"]).exits(2);
    sandbox.tacita(["snapshot", "prune", "--yes"]).ok();
    sandbox.tacita(["check"]).ok();
}

#[test]
fn a_folder_comes_back_and_what_was_left_out_is_named() {
    let sandbox = Sandbox::new();
    let (name, large) = (letters(20), letters(3_000_000));
    sandbox.write(&format!("tree/deep/{name}"), &large);
    sandbox.write("tree/empty", "");
    let odd = sandbox.path("").join(OsStr::from_bytes(b"tree/caf\xe9"));
    fs::write(&odd, "odd").unwrap();
    sandbox.bash("cd tree; echo : > run; chmod +x run; ln -s run link; mkfifo pipe").ok();
    sandbox.drive(&["save", "tree"]).exits(1).says("not UTF-8").says("link").says("pipe");
    sandbox.drive(&["fetch", "tree", "--to", "copy"]).ok();
    assert!(sandbox.read(&format!("copy/deep/{name}")) == large);
    sandbox.bash("test -x copy/run && test -f copy/empty && test ! -x copy/empty").ok();
    sandbox.bash(&format!("grep -r -e {name} -e {} $TACITA_HOME", &large[..20])).exits(1);

    sandbox.tacita(["drive".as_ref(), "save".as_ref(), odd.as_os_str(), "--as=café".as_ref()]).ok();
    for bad in ["../up", "a/../b", "bell\u{7}", "two\nlines", &"n".repeat(256)] {
        sandbox.drive(&["save", "tree/run", "--as", bad]).exits(2);
    }
    sandbox.drive(&["save", "missing"]).exits(2);
    sandbox.drive(&["save", "../home/store.db"]).exits(3);
    sandbox.drive(&["fetch", "café", "--to", "../home/store.db", "--overwrite"]).exits(3);
    assert_eq!(sandbox.drive_files(&[]).len(), 4);
}

#[test]
fn a_link_to_a_pipe_or_a_device_is_never_replaced() {
    let sandbox = Sandbox::new();
    sandbox.bash("echo a > a && tacita drive save a && mkfifo pipe && ln -s pipe out").ok();
    sandbox.bash("tacita drive fetch a --to out --overwrite").exits(3).says("not a regular file");
    assert!(sandbox.path("out").is_symlink());
}

#[test]
fn damage_leaves_no_file_and_replaces_none() {
    let sandbox = Sandbox::new();
    sandbox.write("large", letters(500_000));
    sandbox.drive(&["save", "large"]).ok();
    let found = sandbox.bash("find $TACITA_HOME/packs -type f -size +100k").ok();
    let mut pack = fs::read(found.stdout.trim()).unwrap();
    pack[100_000] ^= 1;
    fs::remove_file(found.stdout.trim()).unwrap();
    fs::write(found.stdout.trim(), pack).unwrap();

    sandbox.write("out/kept", "kept");
    sandbox.drive(&["fetch", "large", "--to", "out/new"]).exits(1).says("large");
    sandbox.drive(&["fetch", "large", "--to", "out/kept", "--overwrite"]).exits(1);
    assert_eq!(sandbox.bash("ls -A out; cat out/kept").stdout, "kept\nkept");
}

#[test]
fn an_agent_has_its_own_drive_and_only_adds_to_it() {
    let sandbox = Sandbox::new();
    sandbox.write("note", "the owner's");
    sandbox.drive(&["save", "note", "--as", "private"]).ok();
    for text in ["one", "two"] {
        sandbox.write("note", text);
        sandbox.drive(&["save", "note", "--agent", "owner"]).ok();
    }
    assert_eq!(sandbox.drive_files(&["--agent", "owner"]), ["note", "note (2)"]);
    assert_eq!(sandbox.drive_files(&["--for", "owner"]), ["note", "note (2)"]);
    assert_eq!(sandbox.drive_files(&["--agent", "other"]), [""; 0]);
    sandbox.drive(&["list", "--agent", "other", "--for", "owner"]).exits(3);
    sandbox.drive(&["fetch", "private", "--agent", "owner"]).exits(2);
    sandbox.drive(&["rm", "note", "--agent", "owner"]).exits(3);
    sandbox.drive(&["mv", "note", "other", "--agent", "owner"]).exits(3);
    sandbox.write("../user/.ssh/config", "");
    sandbox.drive(&["save", "../user/.ssh/config", "--agent", "owner"]).exits(3);
}

#[test]
fn drives_reach_a_restored_device_and_sync_loses_neither_side() {
    let desk = Sandbox::new();
    desk.write("Notes.md", "notes");
    desk.drive(&["save", "Notes.md"]).ok();
    desk.drive(&["save", "Notes.md", "--as", "plan"]).ok();
    desk.drive(&["save", "Notes.md", "--agent", "helper"]).ok();
    let laptop = desk.successor();
    assert_eq!(laptop.drive_files(&["--agent", "helper"]), ["Notes.md"]);

    desk.drive(&["mv", "Notes.md", "notes.md"]).ok();
    for (device, text) in [(&desk, "desk"), (&laptop, "laptop")] {
        device.write("plan", text);
        device.drive(&["save", "plan"]).ok();
    }
    desk.tacita(["sync"]).ok();
    laptop.tacita(["sync"]).ok().says("plan was changed on several devices");
    assert_eq!(laptop.drive_files(&[]), ["notes.md", "plan", "plan"]);
    laptop.drive(&["fetch", "notes.md"]).ok();
    assert_eq!(laptop.read("notes.md"), "notes");
    laptop.drive(&["fetch", "plan", "--to", "either"]).exits(1).says("several devices");
    laptop.drive(&["save", "plan", "--as", "NOTES.md"]).ok().says("only in case");

    laptop.drive(&["save", "plan"]).ok();
    laptop.tacita(["sync"]).ok();
    desk.tacita(["sync"]).ok();
    desk.drive(&["fetch", "plan", "--overwrite"]).ok();
    assert_eq!(desk.read("plan"), "laptop");
}

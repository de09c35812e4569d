//! What goes into a snapshot, and what a restore leaves alone.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::{names_in, noise};
use crate::support::{Sandbox, eventually};

#[test]
fn each_path_comes_back_under_its_last_component() {
    let sandbox = Sandbox::new();
    for name in ["shop/.env", "blog/.env", "other/.env~2", "notes/today"] {
        sandbox.write(name, name);
    }
    symlink("notes", sandbox.path("link")).unwrap();
    let made = sandbox.snapshot("create shop/.env blog/.env other/.env~2 notes/ ./notes/. link/");
    made.ok().says("shop/.env is restored as .env~3");
    sandbox.snapshot("restore latest --to back").ok();
    assert_eq!(
        names_in(&sandbox.path("back")),
        [".env", ".env~2", ".env~3", "link/today", "notes/today"]
    );
    assert_eq!(
        [sandbox.read("back/.env"), sandbox.read("back/.env~3")],
        ["blog/.env", "shop/.env"]
    );

    sandbox
        .snapshot(&format!(
            "restore latest --to one --path {}",
            sandbox.path("shop/.env").display()
        ))
        .ok();
    assert_eq!(names_in(&sandbox.path("one")), [".env~3"]);
    sandbox.snapshot("restore latest --to none --path notes/absent").exits(2).says("does not hold");
    assert!(!sandbox.path("none").exists());

    sandbox.snapshot("create link").ok().says("only the link is stored");
    sandbox
        .bash("cd notes; tacita snapshot create . ../blog/..; tacita snapshot files")
        .ok()
        .says("notes/today")
        .says("work/shop/.env");
}

#[test]
fn mistakes_store_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "a");
    sandbox.snapshot("create").exits(2).says("snapshot track");
    sandbox.snapshot("create a absent").exits(2).says("absent");
    sandbox.snapshot("create a --exclude [").exits(2).says("pattern");
    sandbox.snapshot("create ../home").exits(2).says("own home");
    sandbox.snapshot("create a --agent helper").exits(3);
    sandbox.snapshot("restore latest --to back").exits(2).says("no snapshots");
    assert!(sandbox.snapshots().is_empty());
    sandbox.create_snapshot("a");
    sandbox.snapshot("restore nonsense --to back").exits(2).says("snapshot list");
    sandbox.snapshot("restore latest --to a").exits(2);
    sandbox.snapshot("restore latest --to ../home/new").exits(2).says("own home");
}

#[test]
fn excludes_the_home_and_remotes_are_left_out() {
    let sandbox = Sandbox::new();
    for name in
        ["a.log", "keep", "build/out", "src/build", "src/b.log", "src/top", "top", "docs/x/y.pdf"]
    {
        sandbox.write(name, name);
    }
    sandbox.create_snapshot(
        ". --exclude *.log --exclude build/ --exclude /top --exclude docs/**/*.pdf",
    );
    sandbox.snapshot("restore latest --to ../back").ok();
    assert_eq!(names_in(&sandbox.root().join("back/work")), ["keep", "src/build", "src/top"]);

    sandbox.tacita(["remote", "add", "disk", "remote"]).ok();
    sandbox.tacita(["sync"]).ok();
    sandbox.create_snapshot("..");
    sandbox.snapshot("files").ok().says("work/keep").hides("home/").hides("remote/");
}

#[test]
fn files_that_share_a_folder_with_a_remote_are_stored() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "a");
    sandbox.bash("tacita remote add disk cloud && tacita sync").ok();
    sandbox.snapshot("create cloud").exits(2).says("a remote's folder");
    sandbox.snapshot("create cloud a").exits(1).says("a remote's folder");

    sandbox.write("cloud/photos/b", "b");
    sandbox.create_snapshot(".");
    sandbox.snapshot("restore latest --to ../back").ok();
    assert_eq!(names_in(&sandbox.root().join("back/work")), ["a", "cloud/photos/b"]);
}

#[test]
fn a_tracked_path_means_what_was_typed() {
    let sandbox = Sandbox::new();
    sandbox.write("disk/a", "a");
    sandbox.write("passing/b", "b");
    symlink("disk", sandbox.path("link")).unwrap();
    assert_eq!(sandbox.create_snapshot("link/.")["files"], 1);

    sandbox.snapshot("track link --no-watch").ok().says("add a final slash");
    sandbox.snapshot("track link/ --no-watch").ok();
    assert_eq!(sandbox.snapshot("create --json").ok().json()["files"], 1);

    sandbox.bash("(cd passing; tacita snapshot track ../disk --no-watch) && rm -r passing").ok();
    assert_eq!(sandbox.snapshot("create --json").ok().json()["files"], 2);
    sandbox.snapshot("untrack disk").ok();

    fs::remove_dir_all(sandbox.path("disk")).unwrap();
    sandbox.snapshot("create").exits(2).says("link/");
}

#[test]
fn nothing_is_overwritten_unasked_and_no_link_is_followed() {
    let sandbox = Sandbox::new();
    for name in ["tree/a", "tree/b", "tree/c", "tree/sub/d"] {
        sandbox.write(name, "stored");
    }
    sandbox.create_snapshot("tree");
    for name in ["back/tree/a", "back/tree/extra", "elsewhere/b"] {
        sandbox.write(name, "mine");
    }
    symlink("../../elsewhere/b", sandbox.path("back/tree/b")).unwrap();
    symlink("../../elsewhere", sandbox.path("back/tree/sub")).unwrap();

    sandbox
        .snapshot("restore latest --to back")
        .exits(1)
        .says("tree/a: it exists")
        .says("tree/sub")
        .says("--overwrite");
    assert_eq!([sandbox.read("back/tree/a"), sandbox.read("back/tree/c")], ["mine", "stored"]);
    sandbox.snapshot("restore latest --to back --overwrite").ok();
    assert_eq!(
        (names_in(&sandbox.path("elsewhere")), sandbox.read("elsewhere/b")),
        (vec!["b".into()], "mine".into())
    );
    fs::remove_file(sandbox.path("back/tree/extra")).unwrap();
    for name in ["a", "b", "sub"] {
        sandbox.assert_same_tree(&format!("tree/{name}"), &format!("back/tree/{name}"));
    }
}

#[test]
fn tracked_paths_are_the_default_and_outlast_the_daemon() {
    let sandbox = Sandbox::new();
    for name in ["notes/a", "notes/a.tmp", "key"] {
        sandbox.write(name, name);
    }
    sandbox.snapshot("track notes key --no-watch --exclude *.tmp").ok();
    sandbox.snapshot("track absent").exits(2);
    sandbox.tacita(["daemon", "stop"]).ok();
    assert_eq!(sandbox.snapshot("create --json").ok().json()["files"], 2);

    fs::remove_file(sandbox.path("key")).unwrap();
    sandbox.snapshot("create").exits(1).says("work/key").says("untrack");
    sandbox.snapshot("untrack key").ok().says("notes").hides("key");
    sandbox.snapshot("untrack key").exits(2);
    assert_eq!(
        sandbox.snapshot("create --json").ok().json()["paths"],
        json!([sandbox.path("notes")])
    );
}

#[test]
fn the_daemon_stores_a_tracked_path_once_it_has_changed() {
    let sandbox = Sandbox::new();
    sandbox.write("notes/a", noise(100));
    sandbox.write("key", "old");
    sandbox.snapshot("track notes key --rest 0").ok();
    eventually("the first snapshot is made", || sandbox.snapshots().len() == 1);
    assert_eq!(sandbox.snapshots()[0]["automatic"], true);

    let is_stored = || sandbox.snapshot("diff").ok().stdout.contains("Nothing");
    fs::rename(sandbox.write("saved", "new"), sandbox.path("key")).unwrap();
    eventually("a save by renaming is stored", is_stored);
    sandbox.write("notes/new/b", "b");
    eventually("a new folder is stored", is_stored);
    fs::rename(sandbox.path("notes"), sandbox.path("gone")).unwrap();
    for name in ["notes/c", "notes/d"] {
        sandbox.write(name, name);
        eventually("a folder that was replaced is stored", is_stored);
    }
}

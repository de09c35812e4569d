//! `remote`, `sync` and `check`. The protocol's own cases are in `crates/sync/tests`.

mod faults;
mod receipts;
mod s3;

use std::fs;
use std::path::PathBuf;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::support::{Sandbox, eventually, letters};

/// A home with the remote `usb`, in the working folder.
fn with_remote() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.tacita(["remote", "add", "usb", "usb"]).ok();
    sandbox
}

/// Another device, restored from `first`'s remote.
fn restored(first: &Sandbox) -> Sandbox {
    first.bash("test -e kit || tacita recovery kit --out kit").ok();
    let (second, [kit, usb]) = (Sandbox::empty(), ["kit", "usb"].map(|name| first.path(name)));
    let [kit, usb] = [kit.display(), usb.display()];
    second
        .bash(&format!("tacita recovery restore --kit {kit} --remote {usb} --keystore file"))
        .ok();
    second
}

fn files(sandbox: &Sandbox, find: &str) -> Vec<PathBuf> {
    let found = sandbox.bash(&format!("find {find} -type f")).ok();
    found.stdout.lines().map(|line| sandbox.path(line)).collect()
}

fn flip(path: &PathBuf) {
    let mut bytes = fs::read(path).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(path, bytes).unwrap();
}

fn state(sandbox: &Sandbox) -> String {
    let listed = sandbox.tacita(["remote", "list", "--json"]).ok().json();
    listed["remotes"][0]["state"].as_str().unwrap().to_owned()
}

#[test]
fn remotes_are_added_counted_and_removed() {
    let sandbox = Sandbox::new();
    sandbox.tacita(["sync"]).exits(2).says("remote add");
    sandbox.bash("tacita remote add usb usb && ln -s usb link").ok();
    assert_eq!(state(&sandbox), "never synced");
    sandbox.tacita(["remote", "add", "usb", "elsewhere"]).exits(2).says("remote rm usb");
    sandbox.tacita(["remote", "add", "twin", "link"]).exits(2).says("already the remote usb");
    sandbox.bash("tacita remote add inner $TACITA_HOME/copy").exits(2).says("inside the home");
    sandbox.tacita(["remote", "add", "s3", "s3://bucket"]).exits(2).says("AWS_ACCESS_KEY_ID");
    sandbox.tacita(["--agent", "bot", "remote", "add", "own", "own"]).exits(3);
    sandbox.bash("touch file && tacita remote add file file").exits(3).says("not a folder");
    sandbox.tacita(["sync", "nope"]).exits(2).says("remote list");
    sandbox.tacita(["config", "set", "copies", "none"]).exits(2);
    sandbox.tacita(["config", "set", "sync_minutes", "nan"]).exits(2);

    sandbox.bash("tacita config set copies 2 && tacita remote add nas nas && tacita sync").ok();
    sandbox.scrub("a receipt alone waits for the timer");
    sandbox.tacita(["status"]).says("2 verified, of 2 wanted");
    sandbox.store("KEY");
    assert_eq!(state(&sandbox), "behind");
    sandbox.bash("tacita sync nas && tacita status").says("1 verified, of 2 wanted");
    sandbox.tacita(["sync", "nas"]).ok().says("nothing new");
    sandbox.tacita(["remote", "rm", "usb"]).ok();
    assert!(!files(&sandbox, "usb").is_empty());
    sandbox.tacita(["remote", "list"]).ok().says("nas").hides("usb");
}

#[test]
fn what_one_device_stores_the_other_masks_and_a_conflict_is_told() {
    let first = with_remote();
    first.store("BOTH");
    first.tacita(["sync"]).ok();
    let second = restored(&first);
    let value = first.store("NEW");
    first.store("BOTH");
    second.store("BOTH");
    first.tacita(["sync"]).ok();
    second.tacita(["sync"]).ok().says("secret BOTH");
    assert_eq!(second.scrub(&value), "{{SECRET:NEW}}");
}

#[test]
fn the_timer_syncs_unasked() {
    let sandbox = with_remote();
    sandbox.tacita(["config", "set", "sync_minutes", "0.01"]).ok();
    eventually("the timer has synced", || state(&sandbox) == "in step");
}

#[test]
fn a_remote_put_back_from_a_copy_is_refused_with_the_command_that_mends_it() {
    let sandbox = with_remote();
    sandbox.bash("tacita sync && cp -a usb copy").ok();
    let values = ["ONE", "TWO"].map(|name| (sandbox.store(name), sandbox.tacita(["sync"]).ok()).0);
    sandbox.bash("rm -r usb && mv copy usb").ok();
    for command in ["tacita sync", "tacita check --remote usb"] {
        sandbox
            .bash(command)
            .exits(1)
            .says("went backwards")
            .says("`tacita check --remote usb --repair`");
    }
    sandbox.tacita(["status"]).says("needs you").says("went backwards");
    sandbox.bash("tacita check --remote usb --repair && tacita sync").ok();
    assert_eq!(restored(&sandbox).value_of("{{SECRET:TWO}}"), values[1]);
}

#[test]
fn a_drive_that_is_not_mounted_is_not_taken_for_a_new_remote() {
    let sandbox = with_remote();
    sandbox.bash("mv usb away && tacita sync").exits(3).says("Mount");
    assert!(!sandbox.path("usb").exists());
    sandbox.bash("mkdir usb && tacita sync").exits(1).says("mount it");
    sandbox.tacita(["check", "--repair"]).exits(1).says("--remote usb --repair");
    sandbox.bash("rmdir usb && mv away usb && tacita sync").ok();
    sandbox.bash("rm -r usb && tacita check --remote usb --repair && tacita sync").ok();
}

#[test]
fn another_owners_remote_is_refused_and_a_foreign_object_is_only_reported() {
    let (sandbox, stranger) = (with_remote(), Sandbox::new());
    let before = files(&sandbox, "usb");
    stranger
        .bash(&format!("tacita remote add r {}", sandbox.path("usb").display()))
        .exits(1)
        .says("another owner");
    assert_eq!(files(&sandbox, "usb"), before);
    sandbox.store("KEY");
    sandbox
        .bash("mkfifo usb/pipe && touch usb/control/junk && tacita sync")
        .ok()
        .says("control/junk, pipe");
    sandbox.tacita(["check", "--remote", "usb"]).ok().says("2 foreign objects");
}

#[test]
fn repair_mends_home_and_remotes_from_whichever_copy_is_good() {
    let sandbox = with_remote();
    let (content, value) = (letters(100_000), letters(200_000));
    sandbox.write("tree/file", &content);
    sandbox.pipe(["secret", "set", "KEY"], &value).ok();
    sandbox.bash("tacita remote add nas nas && tacita snapshot create tree && tacita sync && tacita check").ok();
    sandbox.tacita(["daemon", "stop"]).ok();
    files(&sandbox, "$TACITA_HOME usb -path '*/packs/*' -size +0").iter().for_each(flip);
    let database = rusqlite::Connection::open(sandbox.home().join("store.db")).unwrap();
    database
        .execute("UPDATE records SET body = zeroblob(length(body)) WHERE length(body) > 200000", [])
        .unwrap();
    drop(database);

    sandbox.tacita(["check"]).exits(1).says("damaged").says("check --repair");
    sandbox.tacita(["check", "--remote", "usb"]).exits(1);
    sandbox
        .tacita(["check", "--repair"])
        .ok()
        .says("Mended 1 record")
        .says("Dealt with: usb was altered");
    sandbox
        .bash(
            "tacita check && tacita check --remote usb && tacita snapshot restore latest --to out",
        )
        .ok();
    assert_eq!(
        (sandbox.read("out/tree/file"), sandbox.scrub(&value)),
        (content, "{{SECRET:KEY}}".to_owned())
    );
}

#[test]
fn a_home_that_lost_its_database_still_gives_the_kit_for_its_remote() {
    let sandbox = with_remote();
    let value = sandbox.store("KEY");
    sandbox.bash("tacita sync && tacita daemon stop && : > $TACITA_HOME/store.db").ok();
    sandbox.tacita(["check", "--repair"]).exits(1).says("recovery kit").says("recovery restore");
    sandbox.tacita(["--agent", "bot", "recovery", "kit", "--out", "kit"]).exits(3);
    sandbox.tacita(["recovery", "kit", "--out", "kit"]).ok().says("no receipt");
    assert_eq!(restored(&sandbox).value_of("{{SECRET:KEY}}"), value);
}

#[test]
fn a_remote_on_which_no_sync_has_finished_does_not_pass_for_a_backup() {
    let sandbox = with_remote();
    sandbox.store("KEY");
    sandbox.tacita(["recovery", "kit", "--out", "kit"]).ok();
    let restore =
        "TACITA_HOME=$PWD/new tacita recovery restore --kit kit --remote usb --keystore file";
    for command in ["tacita recovery drill --kit kit", restore] {
        sandbox.bash(command).exits(1).says("holds no backup");
    }
    assert!(!sandbox.path("new").exists());
    sandbox.bash("tacita sync && rm -r usb/*/witness usb/*/logs").ok();
    sandbox.bash("tacita recovery drill --kit kit").exits(1).says("no finished sync");
}

#[test]
fn a_pack_that_is_lost_everywhere_is_named_and_holds_up_no_later_backup() {
    let sandbox = with_remote();
    sandbox.write("tree/file", letters(5000));
    sandbox.bash("tacita snapshot create tree && tacita sync").ok();
    sandbox.bash("find $TACITA_HOME usb -path '*/packs/*' -type f -size +0 -delete").ok();
    sandbox.tacita(["check", "--repair"]).exits(1).says("is missing").says("snapshot prune");
    sandbox.store("LATER");
    let synced = sandbox.tacita(["sync", "--json"]).exits(1).json();
    assert!(synced["remotes"][0]["records_sent"].as_u64() > Some(0));
    sandbox.bash("tacita snapshot forget latest --yes && tacita snapshot prune --yes && tacita sync && tacita check").ok();
}

#[test]
fn a_name_changed_only_in_case_survives_a_sync() {
    let first = with_remote();
    first.write("Notes.md", "kept");
    first.bash("tacita drive save Notes.md && tacita sync").ok();
    let second = restored(&first);
    first.bash("tacita drive mv Notes.md notes.md && tacita sync").ok();
    second.bash("tacita sync && tacita drive fetch notes.md --to got && cat got").ok().says("kept");
}

#[test]
fn a_remote_shows_no_name_content_or_plain_hash() {
    let sandbox = Sandbox::empty();
    let [device, name, file, content, card] =
        [(); 5].map(|()| format!("n{}", letters(23).to_lowercase()));
    sandbox.tacita(["init", "--keystore", "file", "--name", &device]).ok();
    let value = sandbox.store(&name);
    sandbox.write(&format!("tree/{file}"), &content);
    sandbox.bash(&format!("tacita snapshot create tree && tacita drive save tree/{file} && tacita memory add 'likes {card}'")).ok();
    sandbox
        .bash(&format!("tacita scrub < tree/{file} && tacita remote add usb usb && tacita sync"))
        .ok();

    let sha256 = sandbox.bash(&format!("sha256sum tree/{file}")).stdout[..64].to_owned();
    let mut shown = sandbox.bash("find usb").bytes;
    shown.extend(files(&sandbox, "usb").iter().flat_map(|path| fs::read(path).unwrap()));
    let shows = |form: &[u8]| shown.windows(form.len()).any(|window| window == form);
    assert!(shows(b"/packs/") && !shows(&hex::decode(&sha256).unwrap()[..12]));
    for private in [device, name, file, content, card, value, sha256] {
        let shifted = (0..3).map(|skip| BASE64_STANDARD.encode(&private[skip..skip + 12]));
        assert!(
            !shifted.chain([private[..16].to_owned()]).any(|form| shows(form.as_bytes())),
            "{private}"
        );
    }
}

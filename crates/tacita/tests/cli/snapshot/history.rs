//! Listing, comparing, forgetting and pruning.

use std::fs;

use serde_json::{Value, json};

use super::noise;
use crate::support::{Sandbox, letters};

fn id(snapshot: &Value) -> String {
    snapshot["id"].as_str().unwrap().to_owned()
}

#[test]
fn a_diff_shows_changed_lines_and_no_secret() {
    let sandbox = Sandbox::new();
    let stored = sandbox.store("STRIPE");
    let [old, new] = [(); 2].map(|()| format!("gh{}_{}", "p", letters(36)));
    let body = Vec::from_iter((0..12).map(|_| letters(64)));
    let key = |body: &[String]| {
        format!("-----BEGIN {0}-----\n{1}\n-----END {0}-----\n", "PRIVATE KEY", body.join("\n"))
    };
    sandbox.write("app/.env", format!("PORT=80\nPAY={stored}\nGITHUB_TOKEN={old}\n"));
    sandbox.write("app/key.pem", key(&body));
    for name in ["app/gone", "app/mode", "app/touched", "app/binary"] {
        sandbox.write(name, name);
    }
    let first = id(&sandbox.create_snapshot("app"));

    sandbox.write("app/.env", format!("PORT=81\nPAY={stored}\nGITHUB_TOKEN={new}\n"));
    sandbox.write("app/key.pem", key(&[&body[..6], &[letters(64)], &body[7..]].concat()));
    sandbox.write("app/binary", b"a\0b");
    sandbox.write(&format!("app/new-{stored}"), "hello\n");
    sandbox.bash("cd app; rm gone; chmod +x mode; touch -d 2001-01-01 touched").ok();
    let on_disk = sandbox.snapshot("diff --json").ok().json();
    let second = id(&sandbox.create_snapshot("app"));

    let shown = sandbox.snapshot(&format!("diff {first} {second}")).ok();
    let shown =
        shown.says("-PORT=80\n").says("+PORT=81\n").says(" PAY={{SECRET:STRIPE}}").says("+hello");
    body.iter().chain([&stored, &old, &new]).fold(shown, |shown, secret| shown.hides(&secret[8..]));
    let between = sandbox.snapshot(&format!("diff --json {} latest", &first[..8])).ok().json();
    assert_eq!(between["changes"], on_disk["changes"]);
    let changes =
        between["changes"].as_array().unwrap().iter().map(|it| json!([it["path"], it["change"]]));
    let expected = json!([
        ["app/.env", "modified"],
        ["app/binary", "modified"],
        ["app/gone", "removed"],
        ["app/key.pem", "modified"],
        ["app/mode", "attributes"],
        ["app/new-{{SECRET:STRIPE}}", "added"],
    ]);
    assert_eq!(Value::from_iter(changes), expected);
}

#[test]
fn forgetting_and_pruning_free_only_what_nothing_needs() {
    let sandbox = Sandbox::new();
    sandbox.write("tree/lasting", noise(1 << 20));
    sandbox.write("other", "other");
    let other = id(&sandbox.create_snapshot("other"));
    let ids = [(); 3].map(|()| {
        sandbox.write("tree/passing", noise(1 << 20));
        id(&sandbox.create_snapshot("tree"))
    });
    let listed = || Vec::from_iter(sandbox.snapshots().iter().map(id));
    assert_eq!(listed(), [std::slice::from_ref(&other), &ids].concat());

    sandbox.snapshot("forget").exits(2);
    sandbox.snapshot("forget --keep-last 1").exits(2).says("--yes");
    sandbox.snapshot("forget --keep-last 1 --dry-run").ok().says(&ids[1]).hides(&ids[2]);
    sandbox.snapshot(&format!("forget {} absent --yes", ids[0])).exits(2);
    assert_eq!(listed().len(), 4);
    sandbox.snapshot(&format!("forget {} --yes", ids[1])).ok();
    sandbox.snapshot("forget --keep-last 0 --yes").ok();
    assert_eq!(listed(), [other, ids[2].clone()]);

    assert!(
        sandbox.snapshot("prune --json").ok().json()["bytes_freed"].as_u64().unwrap() > 1 << 20
    );
    let size: u64 = sandbox.packs().iter().map(|pack| fs::metadata(pack).unwrap().len()).sum();
    assert!(size < 5 << 19, "{size}");
    sandbox.snapshot("restore latest --to back").ok();
    sandbox.assert_same_tree("tree", "back/tree");

    sandbox.snapshot("forget latest --yes").ok();
    sandbox.snapshot("prune").ok();
    sandbox.create_snapshot("tree");
    sandbox.snapshot("restore latest --to again").ok();
    sandbox.assert_same_tree("tree", "again/tree");
}

#[test]
fn devices_share_one_list_and_each_can_forget() {
    let (laptop, desktop) = (Sandbox::new(), Sandbox::empty());
    let [kit, remote] = ["kit", "remote"].map(|name| laptop.path(name).display().to_string());
    laptop
        .bash(&format!(
            "tacita recovery kit --out {kit} && tacita remote add disk {remote} && tacita sync"
        ))
        .ok();
    desktop
        .tacita(["recovery", "restore", "--kit", &kit, "--remote", &remote, "--keystore", "file"])
        .ok();
    let sync = || [&laptop, &desktop, &laptop].map(|device| device.tacita(["sync"]).ok());

    let ids = [&laptop, &desktop, &laptop].map(|device| {
        device.write("note", letters(8));
        id(&device.create_snapshot("note"))
    });
    sync();
    assert_eq!(Vec::from_iter(desktop.snapshots().iter().map(id)), ids);
    desktop.snapshot("restore latest --to back").ok();
    assert_eq!(desktop.read("back/note"), laptop.read("note"));
    desktop.snapshot(&format!("diff {} latest", ids[1])).ok().says("modified    note");

    desktop.snapshot("forget --keep-last 1 --yes").ok();
    sync();
    assert_eq!(Vec::from_iter(laptop.snapshots().iter().map(id)), ids[1..]);
}

#[test]
fn a_prune_asks_the_remote_for_writers_that_it_never_heard_of() {
    let (laptop, desktop) = (Sandbox::new(), Sandbox::empty());
    let [kit, remote] = ["kit", "remote"].map(|name| laptop.path(name).display().to_string());
    laptop
        .bash(&format!("tacita recovery kit --out {kit} && tacita remote add disk {remote}"))
        .ok();
    let store = "tacita snapshot create file && tacita sync";
    let forget = "tacita snapshot forget latest --yes && tacita snapshot prune --json";
    laptop.write("file", noise(100_000));
    laptop.bash(&format!("{store} && {forget}")).ok().says(r#""bytes_waiting":0"#);
    assert!(laptop.packs().is_empty());

    laptop.bash(store).ok();
    desktop
        .tacita(["recovery", "restore", "--kit", &kit, "--remote", &remote, "--keystore", "file"])
        .ok();
    desktop.write("file", fs::read(laptop.path("file")).unwrap());
    desktop.bash(&format!("{store} && tacita daemon stop")).ok();

    laptop.bash(&format!("mv remote away && {forget}")).ok().says(r#""bytes_freed":0"#);
    laptop.bash("mv away remote && tacita snapshot prune").ok().says("after a sync by");
    laptop.bash("tacita sync && tacita check && tacita snapshot restore latest --to back").ok();
    laptop.bash("cmp file back/file").ok();
}

#[test]
fn the_home_shows_no_name_and_no_content() {
    let (sandbox, [name, content]) = (Sandbox::new(), [letters(20), letters(40)]);
    sandbox.write(&format!("{name}/{name}"), &content);
    sandbox.snapshot(&format!("track {name} --no-watch")).ok();
    sandbox.snapshot("create").ok();
    sandbox.bash(&format!("grep -r -D skip -e {name} -e {content} ../home ../tmp")).exits(1);
}

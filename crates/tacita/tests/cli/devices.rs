//! Several devices of one owner, through a folder that they share.

use serde_json::Value;

use crate::support::{Sandbox, letters};

/// A first device with one secret, and a second restored from its kit.
struct Pair {
    laptop: Sandbox,
    desk: Sandbox,
    kit: String,
}

impl Pair {
    fn new() -> Self {
        let (laptop, desk) = (Sandbox::new(), Sandbox::empty());
        let [kit, remote] =
            ["kit.txt", "remote"].map(|name| laptop.path(name).display().to_string());
        laptop.store("KEY");
        laptop.tacita(["recovery", "kit", "--out", &kit]).ok();
        laptop.tacita(["remote", "add", "origin", &remote]).ok();
        laptop.tacita(["sync"]).ok();
        desk.tacita([
            "recovery",
            "restore",
            "--keystore",
            "file",
            "--kit",
            &kit,
            "--remote",
            &remote,
        ])
        .ok();
        let pair = Self { laptop, desk, kit };
        pair.sync();
        pair
    }

    fn sync(&self) {
        for device in [&self.desk, &self.laptop, &self.desk] {
            device.tacita(["sync"]).ok();
        }
    }
}

fn members(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.tacita(["member", "list", "--json"]).ok().json()["members"].as_array().unwrap().clone()
}

fn id_of(sandbox: &Sandbox) -> String {
    let own = members(sandbox).into_iter().find(|member| member["this_device"] == true);
    own.unwrap()["id"].as_str().unwrap().to_owned()
}

/// Keeps the daemon from syncing of its own accord until [`reconnect`].
fn disconnect(sandbox: &Sandbox) {
    sandbox.tacita(["remote", "rm", "origin", "--yes"]).ok();
}

fn reconnect(sandbox: &Sandbox, pair: &Pair) {
    sandbox.tacita(["remote", "add", "origin", pair.laptop.path("remote").to_str().unwrap()]).ok();
}

#[test]
fn a_secret_changed_on_two_devices_is_reported_until_it_is_set_again() {
    let pair @ Pair { laptop, desk, .. } = &Pair::new();
    disconnect(desk);
    let values = [laptop.store("KEY"), desk.store("KEY")];
    reconnect(desk, pair);
    pair.sync();
    for device in [laptop, desk] {
        assert_eq!(device.scrub(&values.join(" ")), "{{SECRET:KEY}} {{SECRET:KEY}}");
        device.tacita(["secret", "list"]).ok().says("on several devices at once");
    }
    assert_eq!(laptop.value_of("{{SECRET:KEY}}"), desk.value_of("{{SECRET:KEY}}"));
    desk.tacita(["secret", "history", "KEY"]).ok().says("in conflict, in use");
    desk.tacita(["doctor"]).says("changed on several devices at once: KEY");

    let settled = desk.store("KEY");
    pair.sync();
    laptop.tacita(["secret", "list"]).ok().hides("at once");
    assert_eq!(laptop.value_of("{{SECRET:KEY}}"), settled);
}

#[test]
fn placeholders_and_receipts_carry_over_to_the_other_device() {
    let pair @ Pair { laptop, desk, .. } = &Pair::new();
    let text = format!("token ghp_{}", letters(36));
    let output = laptop.scrub(&text);
    assert!(output.contains("{{SECRET:"));
    laptop.tacita(["keys", "rotate"]).ok();
    let late = laptop.store("LATE");
    pair.sync();

    assert_eq!(desk.value_of("{{SECRET:LATE}}"), late);
    let found = desk.pipe(["audit", "check", "-", "--json"], &output).ok().json();
    assert_eq!(found["entry"]["device"], id_of(laptop));
    assert_eq!(desk.scrub(&text), output);
    let exported = desk.tacita(["audit", "export", "--out", "all.jsonl", "--json"]).ok().json();
    assert_eq!(exported["entries"], desk.receipts().len());
    desk.tacita(["audit", "verify", "all.jsonl"]).ok();
    let export = desk.read("all.jsonl");
    let second_log = export.rfind("{\"format\":1,\"index\":0,").unwrap();
    desk.pipe(["audit", "verify", "-"], &export[second_log..]).exits(1).says("2 logs were signed");
}

#[test]
fn a_lost_laptop_is_shut_out_and_its_late_work_waits_for_the_owner() {
    let pair @ Pair { laptop, desk, .. } = &Pair::new();
    let id = id_of(laptop);
    disconnect(desk);
    desk.tacita(["member", "revoke", &id_of(desk), "--yes"]).exits(2).says("is this device");
    desk.tacita(["member", "revoke", "nobody", "--yes"]).exits(2).says("no member");
    desk.tacita(["member", "revoke", &id]).exits(2).says("--yes");
    desk.tacita(["--agent", "helper", "member", "revoke", &id, "--yes"]).exits(3);
    let revoked = desk.tacita(["member", "revoke", &id[..8].to_uppercase(), "--yes"]).ok();
    revoked.says("rotate them: KEY").says("held the owner's seed");

    let late = laptop.store("LATE");
    laptop.tacita(["sync"]).ok();
    desk.store("FRESH");
    reconnect(desk, pair);
    desk.tacita(["sync"]).ok();
    desk.tacita(["secret", "list"]).ok().hides("LATE");
    desk.tacita(["member", "list"]).ok().says("revoked").says("kept aside");
    laptop.tacita(["sync"]).exits(3).says("this device was revoked");
    laptop.pipe(["secret", "set", "MORE"], letters(40)).exits(3).says("this device was revoked");
    laptop.tacita(["daemon", "stop"]).ok();
    laptop.tacita(["secret", "list"]).ok().hides("FRESH");
    laptop.tacita(["doctor"]).exits(1).says("this device was revoked");

    desk.tacita(["member", "adopt", &id, "--yes"]).ok();
    assert_eq!(desk.value_of("{{SECRET:LATE}}"), late);
}

#[test]
fn a_prune_keeps_what_late_records_need_until_the_owner_decides() {
    for decision in ["adopt", "dismiss"] {
        let pair @ Pair { laptop, desk, .. } = &Pair::new();
        let (id, content) = (id_of(laptop), letters(5000));
        laptop.write("tree/file", &content);
        laptop.tacita(["snapshot", "create", "tree"]).ok();
        laptop.tacita(["sync"]).ok();
        desk.tacita(["sync"]).ok();
        disconnect(desk);
        desk.tacita(["member", "dismiss", &id, "--yes"]).exits(2).says("not revoked");
        desk.bash(&format!(
            "tacita member revoke {id} --yes && tacita snapshot forget latest --yes"
        ))
        .ok();
        laptop.write("tree/late", "late");
        laptop.bash("tacita snapshot create tree && tacita sync").ok();
        reconnect(desk, pair);
        desk.bash("tacita sync && tacita snapshot prune && tacita sync").ok().says("member adopt");

        desk.tacita(["member", decision, &id, "--yes"]).ok();
        desk.bash("tacita sync && tacita snapshot prune && tacita sync && tacita check")
            .ok()
            .hides("member adopt");
        if decision == "adopt" {
            desk.tacita(["snapshot", "restore", "latest", "--to", "out"]).ok();
            assert_eq!(desk.read("out/tree/file"), content);
        } else {
            assert_eq!(desk.bash("find $TACITA_HOME/packs -type f -size +0").ok().stdout, "");
        }
    }
}

#[test]
fn the_kit_decides_between_devices_that_revoked_each_other() {
    let pair @ Pair { laptop, desk, kit } = &Pair::new();
    let thief = id_of(desk);
    disconnect(laptop);
    laptop.tacita(["member", "revoke", &thief, "--yes"]).ok();
    desk.tacita(["member", "revoke", &id_of(laptop), "--yes"]).ok();
    desk.tacita(["sync"]).ok();
    reconnect(laptop, pair);
    laptop.tacita(["sync"]).exits(3).says("--kit");
    assert!(members(laptop).iter().all(|member| member["disputed"] == true));

    laptop.tacita(["member", "revoke", &thief, "--kit", kit, "--yes"]).ok();
    laptop.store("AGAIN");
    laptop.tacita(["sync"]).ok();
    desk.tacita(["sync"]).exits(3).says("this device was revoked");
}

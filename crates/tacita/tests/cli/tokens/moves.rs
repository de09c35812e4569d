//! `tacita keys move`

use std::fs;

use super::Desk;
use crate::server::Server;
use crate::support::{Sandbox, letters};

/// How many members are not revoked.
fn members(desk: &Desk) -> usize {
    let listed = desk.run("tacita member list --json").ok().json();
    listed["members"].as_array().unwrap().iter().filter(|it| it["revoked"] == false).count()
}

#[test]
fn a_move_between_software_keystores_keeps_the_member() {
    let sandbox = Sandbox::new();
    let value = sandbox.store("KEY");
    let [first, second] = ["first", "second"].map(|name| sandbox.write(name, letters(20)));
    let with =
        |variables: &str, command: &str| sandbox.bash(&format!("{variables} tacita {command}"));
    let (to_passphrase, first, second) =
        ("keys move --keystore passphrase --json", first.display(), second.display());
    with("", to_passphrase).exits(2).says("TACITA_NEW_UNLOCK_FILE");
    with("", "keys move --keystore enclave").exits(3);
    with("", "--agent bot keys move --keystore file").exits(3);
    let moved = with(&format!("TACITA_UNLOCK_FILE={first}"), to_passphrase).ok().json();
    assert!(moved["former_member"].is_null());
    with(&format!("TACITA_UNLOCK_FILE={first} TACITA_NEW_UNLOCK_FILE={second}"), to_passphrase)
        .ok();
    with(&format!("TACITA_UNLOCK_FILE={first}"), "keys move --keystore file")
        .exits(3)
        .says("wrong");
    with(&format!("TACITA_UNLOCK_FILE={second}"), "keys move --keystore file").ok();
    assert_eq!(sandbox.value_of("{{SECRET:KEY}}"), value);
    sandbox.tacita(["recovery", "kit", "--out", "kit"]).ok();
}

#[test]
#[ignore = "needs SoftHSM and OpenSC"]
fn a_home_moves_onto_a_token_and_off_it_with_all_that_it_had() {
    let (desk, server) = (Desk::with_softhsm(), Server::start());
    desk.run("tacita init --keystore file && tacita config set sync_minutes off").ok();
    server.login(&desk.sandbox);
    desk.run("tacita recovery kit --out kit && tacita remote add usb usb && tacita sync").ok();
    // None of this is in the folder before the move.
    let value = desk.store();
    desk.run(
        "set -e; echo notes > notes; tacita drive save notes; tacita snapshot create notes
         tacita memory add 'The owner likes tea.'; echo passed | tacita scrub > scrubbed",
    )
    .ok();
    let settings = desk.run("tacita config list").ok().stdout;
    let assert_whole = || {
        desk.assert_holds(&value);
        assert_eq!((members(&desk), &desk.run("tacita config list").stdout), (1, &settings));
        desk.run(
            "set -ex; tacita audit check scrubbed; tacita audit verify; tacita sync; tacita doctor
             tacita memory recall tea | grep likes; tacita snapshot create notes; tacita sync
             tacita drive fetch notes --to fetched; cmp notes fetched; rm fetched
             tacita check --remote origin; tacita status --check",
        )
        .ok();
    };

    let onto = desk.run("mv usb away; tacita keys move $ON_TOKEN --json").ok();
    let onto = onto.says("lets the former keys in").json();
    desk.run("mv away usb").ok();
    assert_eq!(onto["signs_on_token"], true);
    assert_whole();
    let off = desk.run("tacita keys move --keystore file --json").ok().json();
    assert_eq!(off["former_member"], onto["member"]);
    fs::remove_dir_all(desk.sandbox.path("tokens")).unwrap();
    assert_whole();
    let listed = desk.run("tacita member list --json").ok().json();
    assert!(listed["members"].as_array().unwrap().iter().all(|it| it["held_seed"] == true));
    desk.run("tacita recovery seal --kit kit; tacita daemon stop; rm -r $TACITA_HOME").ok();
    desk.run(&format!("tacita recovery restore --keystore file --kit kit --remote {}", server.url))
        .ok();
    desk.assert_holds(&value);
}

#[test]
#[ignore = "needs SoftHSM and OpenSC"]
fn new_keys_open_what_another_device_added_since_the_last_sync() {
    let desk = Desk::with_softhsm();
    desk.run(
        "set -e; tacita init --keystore file; tacita config set sync_minutes off
         tacita recovery kit --out kit; tacita remote add usb usb; tacita sync; tacita daemon stop
         export TACITA_HOME=$PWD/laptop; trap 'tacita daemon stop' EXIT
         tacita recovery restore --keystore file --kit kit --remote usb
         echo $PIN$PIN | tacita secret set --project unseen OTHER; tacita sync",
    )
    .ok();
    desk.run("tacita keys move $ON_TOKEN").ok().hides("warning");
    desk.run("tacita sync && tacita secret list --project unseen").ok().says("OTHER");
}

#[test]
#[ignore = "needs SoftHSM, OpenSC and strace"]
fn a_killed_move_leaves_one_whole_home_and_one_member() {
    let desk = Desk::with_softhsm();
    desk.run("tacita init $ON_TOKEN && tacita config set sync_minutes off").ok();
    let (value, settings) = (desk.store(), desk.run("tacita config list").ok().stdout);
    desk.run("tacita daemon stop; cp -a $TACITA_HOME before").ok();
    let mut keystores = Vec::new();
    for nth in (1..).step_by(3) {
        let kill =
            format!("-e trace=fsync,fdatasync -e inject=fsync,fdatasync:signal=KILL:when={nth}");
        let ran = desk.run(&format!(
            "tacita daemon stop; rm -r $TACITA_HOME; cp -a before $TACITA_HOME
             strace -o /dev/null {kill} tacita keys move --keystore file; exit $?"
        ));
        desk.assert_holds(&value);
        assert_eq!((members(&desk), &desk.run("tacita config list").stdout), (1, &settings));
        if ran.status != 137 {
            ran.ok();
            break;
        }
        keystores.push(desk.run("tacita status --json").ok().json()["keystore"].take());
    }
    keystores.dedup();
    assert_eq!(keystores, ["pkcs11", "file"]);

    // The new key file is whole by then, and needs no token.
    let drafts = || desk.run("find $TACITA_HOME -name '.tacita-*'").ok().stdout;
    desk.run(
        "tacita daemon stop; rm -r $TACITA_HOME; cp -a before $TACITA_HOME
         strace -o /dev/null -e inject=/^rename:signal=KILL tacita keys move --keystore file; exit $?",
    )
    .exits(137);
    assert_ne!(drafts(), "");
    desk.assert_holds(&value);
    assert_eq!(drafts(), "");
}

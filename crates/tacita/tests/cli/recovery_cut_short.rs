//! A migration, and what a kill leaves of one or of a restore.

use crate::recovery::{Life, backed_up, lose_home, restore};
use crate::support::{Ran, Sandbox};

fn owner(sandbox: &Sandbox) -> String {
    sandbox.tacita(["status", "--json"]).ok().json()["owner"].as_str().unwrap().to_owned()
}

/// Kills `tacita` as it is about to make one of these system calls for the `nth` time.
fn killed_at(sandbox: &Sandbox, calls: &str, nth: usize, arguments: &str) -> Ran {
    sandbox.bash(&format!(
        "strace -o /dev/null -e inject={calls}:signal=KILL:when={nth} tacita {arguments}; exit $?"
    ))
}

#[test]
fn a_migration_moves_everything_out_of_the_old_kits_reach() {
    let sandbox = backed_up();
    let (life, former) = (Life::live(&sandbox), owner(&sandbox));
    sandbox.tacita(["recovery", "migrate", "--out", "new.txt"]).exits(2).says("--yes");
    sandbox.tacita(["recovery", "migrate", "--out", "kit.txt", "--yes"]).exits(2);
    sandbox.tacita(["recovery", "migrate", "--out", "new.txt", "--yes"]).ok();
    assert_ne!(owner(&sandbox), former);
    sandbox.tacita(["remote", "add", "disk", "second"]).ok();
    sandbox.tacita(["sync"]).ok();
    lose_home(&sandbox);

    restore(&sandbox, "kit.txt", "second").exits(1);
    restore(&sandbox, "new.txt", "second").ok();
    life.assert_back(&sandbox);
    sandbox
        .tacita(["drive", "fetch", &format!("Receipts/{former}.jsonl"), "--to", "receipts"])
        .ok();
    sandbox.bash(&format!("tacita audit verify --key {former} receipts")).ok();
}

#[test]
#[ignore = "needs strace"]
fn a_killed_migration_leaves_the_old_home_or_the_new_one_with_its_kit() {
    let sandbox = Sandbox::new();
    let (value, former) = (sandbox.store("KEY"), owner(&sandbox));
    let moved = (1..).find(|round| {
        let arguments = format!("recovery migrate --yes --out kit-{round}");
        killed_at(&sandbox, "fsync,fdatasync", round * 9, &arguments);
        assert_eq!(sandbox.value_of("{{SECRET:KEY}}"), value);
        owner(&sandbox) != former
    });
    assert!(moved > Some(2), "no kill came early");
    sandbox.tacita(["recovery", "seal", "--kit", &format!("kit-{}", moved.unwrap())]).ok();
    assert_eq!(sandbox.bash("ls -d ../home.*").stdout.lines().count(), 1);
}

#[test]
#[ignore = "needs strace"]
fn a_killed_restore_is_run_again() {
    let sandbox = backed_up();
    let life = Life::live(&sandbox);
    sandbox.tacita(["sync"]).ok();
    lose_home(&sandbox);
    let arguments = "recovery restore --keystore file --kit kit.txt --remote remote";
    let mut unfinished = 0;
    // Each run is given a little longer than the one before.
    for nth in (2..).step_by(5) {
        if killed_at(&sandbox, "fsync,fdatasync", nth, arguments).status != 137 {
            break;
        }
        unfinished +=
            usize::from(sandbox.tacita(["status"]).stdout.contains("restore has not ended"));
    }
    assert!(unfinished > 0, "no kill came in the middle");
    life.assert_back(&sandbox);
    sandbox.tacita(["sync"]).ok();
    sandbox.tacita(["status", "--check"]).ok();
}

//! Kills, full disks and failing disks.

use super::{files, restored, state, with_remote};
use crate::support::{Sandbox, finish, letters};

/// Syncs through a daemon whose system calls `strace` tampers with.
fn sync_under(sandbox: &Sandbox, injection: &str) -> crate::support::Ran {
    sandbox.bash(&format!(
        "tacita daemon stop
         strace -f -qq -o /dev/null {injection} \
             bash -c 'tacita sync; echo $? > status; tacita daemon stop'
         exit $(cat status)"
    ))
}

#[test]
#[ignore = "needs strace"]
fn a_sync_killed_at_any_write_resumes_and_leaves_nothing_behind() {
    let sandbox = with_remote();
    sandbox.tacita(["sync"]).ok();
    let (mut kills, mut value) = (0, String::new());
    // Objects arrive by a rename, and go by an unlink.
    for calls in ["/^rename", "/^unlink"] {
        for nth in 1.. {
            value = sandbox.store("KEY");
            sandbox.write("tree/file", &value);
            sandbox.tacita(["snapshot", "create", "tree"]).ok();
            let injection = format!("-e trace={calls} -e inject={calls}:signal=KILL:when={nth}");
            if sync_under(&sandbox, &injection).status == 0 {
                break;
            }
            kills += 1;
            sandbox.bash("tacita check --remote usb && tacita sync").ok().hides("foreign");
            assert_eq!(files(&sandbox, "usb -name '.*'").len(), 0);
        }
    }
    assert!(kills >= 6, "{kills}");
    let second = restored(&sandbox);
    second.tacita(["snapshot", "restore", "latest", "--to", "out"]).ok();
    assert_eq!(
        [second.read("out/tree/file"), second.value_of("{{SECRET:KEY}}")],
        [value.clone(), value]
    );
}

#[test]
#[ignore = "needs strace"]
fn a_failing_fsync_fails_the_sync() {
    let sandbox = with_remote();
    sandbox.tacita(["sync"]).ok();
    let value = sandbox.store("KEY");
    // The first is an object's, and the second its folder's.
    for nth in 1..=3 {
        let injection = format!("-e trace=fsync -e inject=fsync:error=EIO:when={nth}");
        sync_under(&sandbox, &injection).exits(3);
        assert_ne!(state(&sandbox), "in step");
    }
    sandbox.bash("tacita sync && tacita check --remote usb").ok();
    assert_eq!(restored(&sandbox).value_of("{{SECRET:KEY}}"), value);
}

#[test]
fn a_full_remote_fails_the_sync_and_stays_sound() {
    let sandbox = Sandbox::new();
    sandbox.write("tree/file", letters(600_000));
    let script = "tacita daemon stop; mkdir usb && mount -t tmpfs -o size=300k none usb
        tacita remote add usb usb && tacita sync && tacita snapshot create tree || exit
        tacita sync; echo status $?
        tacita check --remote usb && mount -t tmpfs -o remount,size=4m none usb && tacita sync
        ended=$?; tacita daemon stop; exit $ended";
    let mut unshared = sandbox.command("unshare");
    finish(unshared.args(["-Urm", "bash", "-c", script]), "")
        .ok()
        .says("status 3")
        .says("Free some space");
}

//! Anchors.

use super::{files, state, with_remote};
use crate::support::{Sandbox, eventually};

const VERIFY: [&str; 4] = ["audit", "verify", "--remote", "usb"];
const KEEP: &str = "tacita daemon stop && cp -a $TACITA_HOME earlier";
const PUT_BACK: &str = "tacita daemon stop && rm -r $TACITA_HOME && cp -a earlier $TACITA_HOME";

/// A home that was put back to before two anchored receipts.
fn rolled_back() -> Sandbox {
    let sandbox = with_remote();
    sandbox.tacita(VERIFY).exits(1).says("tacita sync usb");
    sandbox.bash(&format!("tacita sync && {KEEP}")).ok();
    sandbox.bash("echo one | tacita scrub && echo two | tacita scrub && tacita sync").ok();
    sandbox.scrub("not anchored yet");
    sandbox.tacita(VERIFY).ok();
    sandbox.bash(&format!("{PUT_BACK} && tacita audit verify")).ok();
    sandbox
}

#[test]
fn a_log_rolled_back_with_its_head_is_caught_and_the_timer_does_not_hide_it() {
    let sandbox = rolled_back();
    sandbox.tacita(VERIFY).exits(1).says("cut short");
    sandbox.tacita(["config", "set", "sync_minutes", "0.01"]).ok();
    eventually("the timer brought them back", || {
        sandbox.pipe(["audit", "check", "-"], "two\n").status == 0
    });
    sandbox.tacita(VERIFY).exits(1).says("do not match their anchor");
    sandbox.tacita(["status"]).says("needs you").says("anchor");
    sandbox.tacita(["sync"]).ok().says("do not match their anchor");
    sandbox.tacita(["check", "--remote", "usb", "--repair"]).ok().says("Cleared");
    sandbox.tacita(VERIFY).ok();
}

#[test]
fn a_rewritten_log_is_caught_and_both_branches_are_kept() {
    let sandbox = rolled_back();
    for text in ["three", "four", "five"] {
        sandbox.scrub(text);
    }
    sandbox.tacita(VERIFY).exits(1).says("rewritten");
    sandbox.tacita(["sync"]).ok().says("new log");
    sandbox.tacita(VERIFY).exits(1);
    for text in ["two\n", "five"] {
        sandbox.pipe(["audit", "check", "-"], text).ok();
    }
}

#[test]
fn asking_for_approval_anchors_the_receipts_and_sends_nothing_else() {
    let sandbox = with_remote();
    sandbox.pipe(["secret", "set", "KEY", "--ask"], crate::support::letters(30)).ok();
    sandbox.tacita(["run", "--only", "KEY", "--", "true"]).exits(3);
    eventually("the receipts are anchored", || sandbox.tacita(VERIFY).status == 0);
    assert_eq!(
        (files(&sandbox, "usb -path '*/logs/*'").len(), state(&sandbox).as_str()),
        (1, "never synced")
    );
    sandbox.bash("tacita sync && tacita check --remote usb").ok();
}

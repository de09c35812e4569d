//! The status line, and the heartbeat.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::Value;

use crate::recovery::backed_up;
use crate::support::{Sandbox, eventually, letters};

/// Plain `status` succeeds in any state, and `--check` only in step.
#[track_caller]
fn assert_state(sandbox: &Sandbox, state: &str) -> Value {
    let checked = sandbox.tacita(["status", "--check"]).exits((state != "in step").into());
    assert!(checked.stdout.starts_with(state), "{}", checked.stdout);
    let status = sandbox.tacita(["status", "--json"]).ok().json();
    assert_eq!(status["state"], state);
    status
}

#[test]
fn it_takes_a_kit_and_a_synced_remote_to_be_in_step() {
    let sandbox = Sandbox::empty();
    sandbox.tacita(["init", "--keystore", "file"]).ok().says("tacita recovery kit");
    assert_state(&sandbox, "needs you");
    sandbox.tacita(["doctor"]).ok().says("no recovery kit").says("no remote");
    sandbox.tacita(["remote", "add", "disk", "remote"]).ok();
    sandbox.tacita(["sync"]).ok();
    assert_eq!(assert_state(&sandbox, "needs you")["has_kit"], false);
    sandbox.tacita(["recovery", "kit", "--out", "kit.txt"]).ok();
    assert_eq!(assert_state(&sandbox, "in step")["copies"], 1);

    sandbox.store("KEY");
    assert_eq!(assert_state(&sandbox, "behind")["copies"], 0);
    sandbox.tacita(["sync"]).ok();
    sandbox.tacita(["check", "--remote", "disk"]).ok();
    sandbox.tacita(["status"]).ok().says("last full check just now");
    sandbox.tacita(["config", "set", "copies", "2"]).ok();
    assert_eq!(assert_state(&sandbox, "needs you")["copies_wanted"], 2);
}

#[test]
fn a_failed_sync_stays_in_sight_until_it_is_mended() {
    let sandbox = backed_up();
    sandbox.tacita(["sync"]).ok();
    fs::rename(sandbox.path("remote"), sandbox.path("unplugged")).unwrap();
    assert_ne!(sandbox.tacita(["sync"]).status, 0);
    sandbox.tacita(["daemon", "stop"]).ok();
    let place = sandbox.path("remote").display().to_string();
    sandbox.tacita(["status", "--check"]).exits(1).says(&place);
    sandbox
        .tacita(["status", "--check", "--agent", "helper"])
        .exits(1)
        .says("remote disk")
        .hides(&place);
    sandbox.tacita(["doctor"]).exits(1).says("remote disk");

    fs::rename(sandbox.path("unplugged"), sandbox.path("remote")).unwrap();
    sandbox.tacita(["sync"]).ok();
    assert_state(&sandbox, "in step");
}

#[test]
fn a_heartbeat_follows_each_verified_sync() {
    let (sandbox, monitor, path) =
        (backed_up(), TcpListener::bind("127.0.0.1:0").unwrap(), letters(24));
    sandbox.tacita(["config", "set", "heartbeat_url", "ftp://localhost/x"]).exits(2);
    let url = format!("http://{}/{path}", monitor.local_addr().unwrap());
    sandbox.tacita(["config", "set", "heartbeat_url", &url]).ok();
    monitor.set_nonblocking(true).unwrap();

    for answer in ["200 OK", "200 OK", "404 Not Found"] {
        sandbox.tacita(["sync"]).ok();
        eventually("the monitor is called", || {
            let Ok((mut caller, _)) = monitor.accept() else { return false };
            caller.set_nonblocking(false).unwrap();
            let lines = BufReader::new(&caller).lines().map(Result::unwrap);
            let request = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            assert_eq!(request[0], format!("GET /{path} HTTP/1.1"));
            write!(caller, "HTTP/1.1 {answer}\r\nContent-Length: 0\r\n\r\n").is_ok()
        });
    }
    eventually("status shows it", || {
        sandbox.tacita(["status"]).hides(&path).stdout.contains("answered 404")
    });
}

#[test]
fn it_names_a_conflict_and_whom_a_prune_awaits() {
    let (first, second) = (backed_up(), Sandbox::empty());
    first.write("file", letters(5000));
    first.tacita(["snapshot", "create", "file"]).ok();
    first.tacita(["sync"]).ok();
    let [kit, remote] = ["kit.txt", "remote"].map(|name| first.path(name).display().to_string());
    second
        .bash(&format!(
            "tacita recovery restore --keystore file --name attic --kit {kit} --remote {remote}"
        ))
        .ok();
    first.store("KEY");
    second.store("KEY");
    second.tacita(["sync"]).ok();
    first
        .bash("tacita sync && tacita snapshot forget latest --yes && tacita snapshot prune --yes")
        .ok();
    assert_state(&first, "needs you");
    first.tacita(["status"]).says("waits for attic").says("changed KEY at once");

    first.store("KEY");
    for device in [&first, &second, &first] {
        device.tacita(["sync"]).ok();
    }
    first.tacita(["status", "--check"]).ok().hides("attic");
}

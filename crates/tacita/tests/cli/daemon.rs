//! The daemon's life, and streams through it.

use std::io::{Read, Write};
use std::process::Stdio;
use std::{fs, thread};

use crate::support::{Sandbox, TACITA, eventually, letters};

fn pid(sandbox: &Sandbox) -> String {
    sandbox.tacita(["daemon", "status", "--json"]).ok().json()["pid"].to_string()
}

#[test]
fn it_starts_on_demand_and_stops_when_asked() {
    let sandbox = Sandbox::new();
    sandbox.tacita(["daemon", "status"]).exits(1);
    sandbox.store("KEY");
    sandbox.tacita(["daemon", "status"]).ok();
    sandbox.tacita(["daemon", "stop"]).ok();
    assert!(!sandbox.home().join("daemon.sock").exists());
    sandbox.tacita(["daemon", "status"]).exits(1);
    sandbox.tacita(["daemon", "stop"]).ok();
}

#[test]
fn commands_that_start_at_once_share_one_daemon_and_lose_nothing() {
    let sandbox = &Sandbox::new();
    let values: Vec<_> = thread::scope(|scope| {
        let writers: Vec<_> = (0..12)
            .map(|number| scope.spawn(move || sandbox.store(&format!("K{number}"))))
            .collect();
        writers.into_iter().map(|writer| writer.join().unwrap()).collect()
    });
    sandbox.tacita(["daemon", "stop"]).ok();
    for (number, value) in values.iter().enumerate() {
        assert_eq!(sandbox.scrub(value), format!("{{{{SECRET:K{number}}}}}"));
    }
    sandbox.tacita(["audit", "verify"]).ok();
}

#[test]
fn a_killed_daemon_is_replaced() {
    let sandbox = Sandbox::new();
    let value = sandbox.store("KEY");
    sandbox.bash(&format!("kill -KILL {}", pid(&sandbox))).ok();
    assert_eq!(sandbox.scrub(&value), "{{SECRET:KEY}}");
    sandbox.tacita(["audit", "verify"]).ok().says("2 receipts");
}

#[test]
fn it_keeps_no_inherited_pipe_or_variable() {
    let sandbox = Sandbox::new();
    // `cat` ends only once nobody holds the pipe.
    sandbox.bash("INHERITED=yes tacita daemon start 7>&1 | cat").ok();
    let environment = fs::read(format!("/proc/{}/environ", pid(&sandbox))).unwrap_or_default();
    assert!(!String::from_utf8_lossy(&environment).contains("INHERITED"));
}

#[test]
fn a_home_that_is_replaced_is_not_served_from_memory() {
    let sandbox = Sandbox::new();
    let value = sandbox.store("KEY");
    fs::remove_dir_all(sandbox.home()).unwrap();
    sandbox.tacita(["init", "--keystore", "file"]).ok();
    assert_eq!(sandbox.scrub(&value), value);
}

#[test]
fn a_home_too_deep_for_a_socket_works() {
    let deep = format!("export TACITA_HOME=$PWD/{}/home", "deep".repeat(40));
    let sandbox = Sandbox::empty();
    sandbox.bash(&format!("{deep}; tacita init --keystore file && tacita run -- echo through && tacita daemon stop")).ok().says("through");
}

#[test]
fn a_live_stream_shows_prompts_joins_halves_and_learns_new_secrets() {
    let sandbox = Sandbox::new();
    let value = sandbox.store("KEY");
    let mut child = sandbox
        .command(TACITA)
        .arg("scrub")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdin, mut stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let mut exchange = |sent: &str, expected: &str| {
        stdin.write_all(sent.as_bytes()).unwrap();
        let mut received = vec![0; expected.len()];
        stdout.read_exact(&mut received).unwrap();
        assert_eq!(String::from_utf8_lossy(&received), expected);
    };
    exchange("Password: ", "Password: ");
    exchange(&format!("\n{}", &value[..20]), "\n");
    thread::sleep(std::time::Duration::from_millis(400));
    exchange(&format!("{}\n", &value[20..]), "{{SECRET:KEY}}\n");
    exchange(&format!("{}\n", sandbox.store("LATER")), "{{SECRET:LATER}}\n");
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_stream_passes_nothing_once_the_daemon_is_gone() {
    let sandbox = Sandbox::new();
    let value = sandbox.store("KEY");
    let output = fs::File::create(sandbox.path("output")).unwrap();
    let mut child = sandbox
        .command(TACITA)
        .arg("scrub")
        .stdin(Stdio::piped())
        .stdout(output)
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(b"before\n").unwrap();
    eventually("the first line passes", || sandbox.read("output") == "before\n");
    sandbox.tacita(["daemon", "stop"]).ok();
    let _ = stdin.write_all(value.as_bytes());
    drop(stdin);
    assert_eq!(child.wait().unwrap().code(), Some(3));
    assert_eq!(sandbox.read("output"), "before\n");
}

#[test]
fn other_bytes_pass_unchanged_and_a_closed_pipe_is_no_error() {
    let sandbox = Sandbox::new();
    sandbox.store("KEY");
    let mut random = fastrand::Rng::with_seed(1);
    let binary: Vec<_> = std::iter::repeat_with(|| random.u8(..)).take(1 << 20).collect();
    assert!(sandbox.pipe(["scrub", "--no-detect"], &binary).ok().bytes == binary);
    let line = letters(8);
    assert_eq!(
        sandbox
            .bash(&format!("yes {line} | tacita scrub | head -n 1; exit ${{PIPESTATUS[1]}}"))
            .ok()
            .stdout
            .trim(),
        line
    );
}

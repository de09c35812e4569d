//! `doctor` finds stored values in agents' transcripts, and `doctor --scrub` takes them out.
//!
//! Hermes's database is tested with Hermes itself, in its own suite.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox, letters};

const SCRUB: &str = "tacita doctor --scrub --yes";

fn keep(sandbox: &Sandbox, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    sandbox.write(&format!("../user/{name}"), content).canonicalize().unwrap()
}

/// Runs a script where it sees no other process, since the real agents may be running here.
fn alone(sandbox: &Sandbox, script: &str) -> Ran {
    sandbox.write("script", script);
    sandbox.bash("unshare --map-current-user --pid --fork --mount-proc bash script")
}

#[test]
#[ignore = "needs unshare"]
fn every_agents_transcripts_are_named_and_scrubbed() {
    let sandbox = Sandbox::new();
    let value = sandbox.store("KEY");
    let line = |text: &str| format!("{{\"text\": \"use {text}\"}}\r\n");
    let names = [
        ".hermes/sessions/request_dump_1.json",
        ".hermes/profiles/work/logs/agent.log.1",
        ".hermes/.hermes_history",
        ".claude/projects/app/1.jsonl",
        ".codex/sessions/2026/01/02/rollout-1.jsonl",
        ".gemini/tmp/app/chats/session-1.json",
        ".openclaw/agents/main/sessions/1.jsonl",
    ];
    let files = names.map(|name| keep(&sandbox, name, line(&value)));
    fs::set_permissions(&files[0], Permissions::from_mode(0o640)).unwrap();
    let before = fs::metadata(&files[0]).unwrap();
    let key_files = [".hermes/.env", ".codex/auth.json", ".hermes/sessions/config.yaml"]
        .map(|name| keep(&sandbox, name, &value));
    symlink(&key_files[0], files[0].with_file_name("link")).unwrap();

    let mut report = sandbox.tacita(["doctor"]).says("Rotate KEY").hides(&value).hides(".env");
    for name in names {
        report = report.says(&format!("{name} (KEY)"));
    }
    sandbox.tacita(["doctor", "--scrub"]).exits(2).says("--yes");
    sandbox.tacita(["--agent", "hermes", "doctor", "--scrub", "--yes"]).exits(3);
    assert_eq!(fs::read_to_string(&files[0]).unwrap(), line(&value));

    alone(&sandbox, SCRUB).ok().says("Scrubbed 7 files").says("Rotate KEY").hides(&value);
    for file in &files {
        assert_eq!(fs::read_to_string(file).unwrap(), line("{{SECRET:KEY}}"));
    }
    for file in key_files {
        assert_eq!(fs::read_to_string(file).unwrap(), value);
    }
    let after = fs::metadata(&files[0]).unwrap();
    assert_eq!(after.permissions(), before.permissions());
    assert_eq!(after.modified().unwrap(), before.modified().unwrap());
    sandbox.tacita(["doctor"]).says("no agent's transcripts hold");
}

#[test]
fn json_stays_valid_wherever_a_value_lies() {
    let sandbox = Sandbox::new();
    let quoted = format!("{}\"\\{}", letters(12), letters(12));
    let (after_escape, number) = (format!("n{}", letters(39)), fastrand::u64(u64::MAX / 2..));
    for (name, value) in [("A", &quoted), ("B", &after_escape), ("C", &number.to_string())] {
        sandbox.pipe(["secret", "set", name], value).ok();
    }
    let call = |key: &str| json!({ "key": key }).to_string();
    let record =
        json!({"arguments": call(&quoted), "text": format!("a\n{after_escape}"), "n": number});
    let half_pair = format!("[\"\\ud83d {after_escape}\"]");
    let torn = format!("{{\"text\": \"{after_escape} and");
    let file = keep(&sandbox, ".hermes/sessions/1.jsonl", format!("{record}\n{half_pair}\n{torn}"));

    sandbox.bash(SCRUB).ok();
    let text = fs::read_to_string(file).unwrap();
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(
        serde_json::from_str::<Value>(lines[0]).unwrap(),
        json!({"arguments": call("{{SECRET:A}}"), "text": "a\n{{SECRET:B}}", "n": "{{SECRET:C}}"})
    );
    assert_eq!(lines[1], "[\"\\ud83d {{SECRET:B}}\"]");
    assert!(lines[2].contains("{{SECRET:B}} and"));
}

#[test]
#[ignore = "needs unshare"]
fn a_running_agent_is_refused_and_the_others_are_scrubbed() {
    let sandbox = Sandbox::new();
    let value = sandbox.store("KEY");
    let [by_name, by_file, stopped] =
        [".claude/history.jsonl", ".hermes/logs/a.log", ".codex/log/a"]
            .map(|name| keep(&sandbox, name, &value));
    sandbox.write("claude", "echo; sleep 600; :");

    let script = format!("read < <(bash claude); exec 7>> ~/.hermes/logs/a.log; {SCRUB}; exit");
    alone(&sandbox, &script).exits(3).says("Claude Code is running").says("Hermes is running");
    assert_eq!(fs::read_to_string(by_name).unwrap(), value);
    assert_eq!(fs::read_to_string(by_file).unwrap(), value);
    assert_eq!(fs::read_to_string(stopped).unwrap(), "{{SECRET:KEY}}");
}

#[test]
fn a_damaged_database_is_reported_and_left_as_it_is() {
    let sandbox = Sandbox::new();
    let value = sandbox.store("KEY");
    let content = format!("SQLite format 3\0 {value} {}", letters(5000));
    let file = keep(&sandbox, ".hermes/state.db", &content);

    sandbox.tacita(["doctor"]).says("state.db (KEY)").says("could not search");
    sandbox.bash(SCRUB).exits(1).says("cannot scrub").hides(&value);
    assert_eq!(fs::read_to_string(&file).unwrap(), content);
    assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
}

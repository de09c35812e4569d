//! A connected host's settings and hooks, inside.

use std::fs;

use serde_json::json;

use crate::connect::{settings, user};
use crate::support::{Ran, Sandbox, letters};

/// Each host, its file of hooks, and its events before and after a call.
const HOSTS: [(&str, &str, [&str; 2]); 3] = [
    ("claude-code", ".claude/settings.json", ["PreToolUse", "PostToolUse"]),
    ("codex", ".codex/hooks.json", ["PreToolUse", "PostToolUse"]),
    ("gemini", ".gemini/settings.json", ["BeforeTool", "AfterTool"]),
];

fn as_host(sandbox: &Sandbox, host: &str, flags: &[&str], script: &str, input: &str) -> Ran {
    sandbox.pipe([&["--agent", host, "wrap"], flags, &["--", "sh", "-c", script]].concat(), input)
}

#[test]
#[ignore = "needs user namespaces"]
fn hooks_work_inside_and_block_without_the_socket() {
    let sandbox = Sandbox::new();
    let key = sandbox.store("KEY");
    for (host, file, [before, after]) in HOSTS {
        sandbox.tacita(["connect", host]).ok();
        let seen = as_host(&sandbox, host, &[], &format!("cat ~/{file}"), "").ok().json();
        assert_eq!(seen, settings(&sandbox, file));
        let command = seen["hooks"][after][0]["hooks"][0]["command"].as_str().unwrap();
        let event = |name: &str| {
            let input = json!({"command": "echo {{SECRET:KEY}}"});
            let response = json!({"stdout": key, "llmContent": key});
            json!({"hook_event_name": name, "tool_name": "Bash", "tool_input": input, "tool_response": response})
                .to_string()
        };

        // Hosts may give a hook no environment. The placeholder stays text, for the broker.
        let bare = format!("unset TACITA_SOCKET; {command}");
        assert_eq!(as_host(&sandbox, host, &[], &bare, &event(before)).ok().json(), json!({}));
        as_host(&sandbox, host, &[], &bare, &event(after)).ok().says("{{SECRET:KEY}}").hides(&key);

        let cut_off = format!("export TACITA_SOCKET=/tmp/none; {command}");
        as_host(&sandbox, host, &[], &cut_off, &event(before)).ok().says("deny");
        as_host(&sandbox, host, &[], &cut_off, &event(after)).ok().says("Tacita").hides(&key);
    }
}

#[test]
#[ignore = "needs user namespaces"]
fn settings_hold_placeholders_and_cannot_be_changed() {
    let sandbox = Sandbox::new();
    let (key, folder) = (sandbox.store("KEY"), user(&sandbox, ".claude"));
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("settings.json"), json!({"env": {"K": key}}).to_string()).unwrap();
    fs::write(folder.join("history.jsonl"), letters(9)).unwrap();
    let list = |host| as_host(&sandbox, host, &[], "find ~ -type f -printf '%P\n'", "").ok();
    assert_eq!(list("claude-code").stdout, "");

    sandbox.tacita(["connect", "claude-code"]).ok();
    sandbox.tacita(["connect", "openclaw"]).ok();
    assert_eq!(list("claude-code").stdout, ".claude/settings.json\n");
    list("openclaw").says("openclaw.json").says("index.mjs").hides(".claude");

    let before = settings(&sandbox, ".claude/settings.json");
    let script = "cd ~/.claude; cat settings.json; touch new
        for file in settings.json tacita-connection.json; do (: > $file) || rm -f $file && exit 1; done; true";
    for flags in [&[][..], &["--allow-path", folder.to_str().unwrap()]] {
        let script = if flags.is_empty() {
            script.replace(" tacita-connection.json", "")
        } else {
            script.into()
        };
        as_host(&sandbox, "claude-code", flags, &script, "")
            .ok()
            .says("{{SECRET:KEY}}")
            .says("http://127.0.0.1:")
            .hides(&key)
            .hides("PWD");
        assert_eq!(folder.join("new").exists(), !flags.is_empty());
    }
    assert_eq!(settings(&sandbox, ".claude/settings.json"), before);
}

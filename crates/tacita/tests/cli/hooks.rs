//! The hook command, as `connect` writes it and as each host calls it.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::connect::settings;
use crate::support::{Ran, Sandbox, TACITA, finish, letters};

/// A host with command hooks, and its words.
#[derive(Clone, Copy)]
struct Host {
    name: &'static str,
    file: &'static str,
    /// For a prompt, before a call and after it.
    events: [&'static str; 3],
    shell: &'static str,
    rewritten: &'static str,
}

const CLAUDE: Host = Host {
    name: "claude-code",
    file: ".claude/settings.json",
    events: ["UserPromptSubmit", "PreToolUse", "PostToolUse"],
    shell: "Bash",
    rewritten: "updatedInput",
};
const CODEX: Host = Host { name: "codex", file: ".codex/hooks.json", ..CLAUDE };
const GEMINI: Host = Host {
    name: "gemini",
    file: ".gemini/settings.json",
    events: ["BeforeAgent", "BeforeTool", "AfterTool"],
    shell: "run_shell_command",
    rewritten: "tool_input",
};
const HOSTS: [Host; 3] = [CLAUDE, CODEX, GEMINI];

struct Hooked<'a>(&'a Sandbox, Host);

impl<'a> Hooked<'a> {
    fn new(sandbox: &'a Sandbox, host: Host) -> Self {
        sandbox.tacita(["connect", host.name, "--no-proxy"]).ok();
        Self(sandbox, host)
    }

    fn pipe(&self, input: impl AsRef<[u8]>) -> Ran {
        let hooks = &settings(self.0, self.1.file)["hooks"][self.1.events[1]];
        let command = hooks[0]["hooks"][0]["command"].as_str().unwrap();
        finish(Command::new("/bin/sh").env_clear().args(["-c", command]), input)
    }

    fn send(&self, event: usize, mut fields: Value) -> Ran {
        fields["hook_event_name"] = json!(self.1.events[event]);
        (fields["session_id"], fields["cwd"]) = (json!("one"), json!(self.0.path("")));
        self.pipe(fields.to_string()).ok()
    }

    fn prompt(&self, text: &str) -> Ran {
        self.send(0, json!({ "prompt": text }))
    }

    fn before(&self, tool: &str, input: Value) -> Ran {
        self.send(1, json!({"tool_name": tool, "tool_input": input}))
    }

    fn shell(&self, command: &str) -> Ran {
        self.before(self.1.shell, json!({"command": command, "timeout": 5}))
    }

    fn printed(&self, text: &str) -> Ran {
        let response = match self.1.name {
            "claude-code" => json!({"stdout": text, "stderr": "", "interrupted": false}),
            "gemini" => json!({"llmContent": text, "returnDisplay": text}),
            _ => json!(text),
        };
        self.send(
            2,
            json!({"tool_name": self.1.shell, "tool_input": {}, "tool_response": response}),
        )
    }
}

#[track_caller]
fn passes(ran: Ran) {
    assert_eq!(ran.json(), json!({}));
}

#[track_caller]
fn stops(ran: Ran) -> Ran {
    let answer = ran.json();
    let decision =
        answer.get("decision").unwrap_or(&answer["hookSpecificOutput"]["permissionDecision"]);
    assert!(decision == "deny" || decision == "block", "{answer}");
    ran
}

#[test]
fn only_a_command_with_a_placeholder_is_rewritten() {
    let sandbox = Sandbox::new();
    let key = sandbox.store("KEY");
    for host in HOSTS {
        let hooked = Hooked::new(&sandbox, host);
        passes(hooked.shell("ls"));
        let answer = hooked
            .shell("printf '%s' {{SECRET:KEY}} | tee -a got; (exit 7) # it's")
            .hides(&key)
            .json();
        let specific = &answer["hookSpecificOutput"];
        assert_eq!(
            specific["permissionDecision"].as_str(),
            (host.name == "codex").then_some("allow")
        );
        assert_eq!(specific[host.rewritten]["timeout"], 5);
        sandbox.write("got", "");
        let ran = sandbox.bash(specific[host.rewritten]["command"].as_str().unwrap()).exits(7);
        assert_eq!((ran.stdout.as_str(), sandbox.read("got")), ("{{SECRET:KEY}}", key.clone()));
        stops(hooked.shell("echo {{SECRET:MISSING}}")).says("MISSING");
    }
}

#[test]
fn a_secret_that_asks_is_put_to_the_person_or_refused() {
    let sandbox = Sandbox::new();
    sandbox.pipe(["secret", "set", "KEY", "--ask"], letters(40)).ok();
    let ask = |host| Hooked::new(&sandbox, host).shell("deploy {{SECRET:KEY}}");
    assert_eq!(ask(CLAUDE).json()["hookSpecificOutput"]["permissionDecision"], "ask");
    assert_eq!(ask(GEMINI).json()["decision"], "ask");
    stops(ask(CODEX)).hides("--yes");
}

#[test]
fn the_guard_refuses_and_leaves_a_receipt() {
    let sandbox = Sandbox::new();
    let key = sandbox.store("KEY");
    for host in HOSTS {
        let hooked = Hooked::new(&sandbox, host);
        stops(hooked.shell("tacita secret reveal KEY"));
        stops(hooked.shell(&format!("tacita disconnect {}", host.name)));
        stops(hooked.before("read_file", json!({"file_path": sandbox.home().join("any")})));
        stops(hooked.before("mcp__chat__post", json!({"to": [{"text": key}]}))).hides(&key);
        let receipt = sandbox.receipts().pop().unwrap();
        assert_eq!([&receipt["agent"], &receipt["rule"]], [host.name, "raw_secret"]);
        passes(hooked.before("mcp__tacita__tacita_redact", json!({ "text": key })));
    }
}

#[test]
fn a_file_tool_cannot_put_a_placeholder_over_a_value() {
    let sandbox = Sandbox::new();
    let key = sandbox.store("KEY");
    sandbox.write(".env", format!("A=1\nKEY={key}\n"));
    sandbox.write("guide.txt", "Write {{SECRET:KEY}}.\n");
    let claude = Hooked::new(&sandbox, CLAUDE);
    let write = |path, text| claude.before("Write", json!({"file_path": path, "content": text}));
    stops(write(".env", "A=2\nKEY={{SECRET:KEY}}\n")).says("shell command").hides(&key);
    stops(write("new.env", "KEY={{SECRET:KEY}}\n"));
    passes(write("guide.txt", "Do write {{SECRET:KEY}}.\n"));
    passes(write("CLAUDE.md", "Use {{SECRET:KEY}}."));
    passes(write("new.txt", "Such as {{SECRET:NAME}}."));
    passes(
        claude
            .before("Edit", json!({"file_path": ".env", "old_string": "A=1", "new_string": "A=2"})),
    );
    let patch = "*** Begin Patch\n*** Add File: .env\n+KEY={{SECRET:KEY}}\n*** End Patch";
    stops(Hooked::new(&sandbox, CODEX).before("apply_patch", json!({ "command": patch })));

    let answer = claude.shell("cat > .env <<'E'\nA=2\nKEY={{SECRET:KEY}}\nE").json();
    sandbox.bash(answer["hookSpecificOutput"]["updatedInput"]["command"].as_str().unwrap()).ok();
    assert_eq!(sandbox.read(".env"), format!("A=2\nKEY={key}\n"));
}

#[test]
fn a_result_is_replaced_only_if_something_was_masked() {
    let sandbox = Sandbox::new();
    let key = sandbox.store("KEY");
    for host in HOSTS {
        let hooked = Hooked::new(&sandbox, host);
        passes(hooked.printed("nothing"));
        let ran = hooked.printed(&format!("a\n{key}")).hides(&key);
        if host.name == "claude-code" {
            let shape = json!({"stdout": "a\n{{SECRET:KEY}}", "stderr": "", "interrupted": false});
            assert_eq!(ran.json()["hookSpecificOutput"]["updatedToolOutput"], shape);
        } else {
            stops(ran).says("a\\n{{SECRET:KEY}}");
        }
        assert_eq!(sandbox.receipts().pop().unwrap()["masked"], json!({"KEY": 1}));
    }
}

#[test]
fn a_prompt_with_a_secret_is_stopped_unless_the_proxy_masks_it() {
    let sandbox = Sandbox::new();
    let key = sandbox.store("KEY");
    for host in HOSTS {
        let hooked = Hooked::new(&sandbox, host);
        passes(hooked.prompt("hello"));
        stops(hooked.prompt(&key)).says("{{SECRET:KEY}}").hides(&key);
        sandbox.tacita(["connect", host.name]).ok();
        match host.name {
            // The hook's environment shows that its `.env` was not loaded.
            "gemini" => drop(stops(hooked.prompt(&key))),
            _ => passes(hooked.prompt(&key)),
        }
    }
}

#[test]
fn what_cannot_be_checked_is_stopped() {
    let sandbox = Sandbox::empty();
    let unlock = sandbox.write("unlock", letters(30));
    let mut init = sandbox.command(TACITA);
    finish(init.args(["init", "--keystore", "passphrase"]).env("TACITA_UNLOCK_FILE", unlock), "")
        .ok();
    sandbox.tacita(["daemon", "stop"]).ok();
    for host in HOSTS {
        let hooked = Hooked::new(&sandbox, host);
        stops(hooked.shell("ls")).says("tacita daemon start");
        stops(hooked.prompt("hello")).says("locked");
        hooked.printed("private").hides("private").says("withheld").says("tacita daemon start");
        for input in ["", "{", "[]", "{}", r#"{"hook_event_name": "Other"}"#] {
            assert!(!hooked.pipe(input).exits(2).stderr.is_empty());
        }
        stops(hooked.send(1, json!({"tool_name": host.shell, "tool_input": "ls"})));
    }
}

#[test]
fn half_a_character_does_not_keep_a_result_from_being_scrubbed() {
    let sandbox = Sandbox::new();
    let key = sandbox.store("KEY");
    let event = r#"{"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_response": {"stdout": "@ \ud83d"}}"#;
    Hooked::new(&sandbox, CLAUDE)
        .pipe(event.replace('@', &key))
        .ok()
        .hides(&key)
        .says("{{SECRET:KEY}}");
}

#[test]
fn before_init_it_masks_by_shape_and_lets_work_go_on() {
    let (sandbox, token) = (Sandbox::empty(), format!("ghp_{}", letters(36)));
    for host in HOSTS {
        let hooked = Hooked::new(&sandbox, host);
        passes(hooked.shell("ls"));
        let shown = hooked.printed(&token).hides(&token).stdout;
        let placeholder = &shown[shown.find("{{").unwrap()..];
        let placeholder = &placeholder[..placeholder.find("}}").unwrap() + 2];
        sandbox.write("token", &token);
        stops(hooked.before("write_file", json!({"file_path": "token", "content": placeholder})));
    }
    assert!(!fs::exists(sandbox.home()).unwrap());
}

#[test]
fn a_result_that_looks_like_signed_thinking_is_masked_too() {
    let sandbox = Sandbox::new();
    let key = sandbox.store("KEY");
    let response = json!({"content": [{"type": "thinking", "signature": "s", "thinking": key}]});
    let event = json!({"tool_name": "mcp__a__b", "tool_input": {}, "tool_response": response});
    Hooked::new(&sandbox, CLAUDE).send(2, event).says("{{SECRET:KEY}}").hides(&key);
}

//! `connect`, `disconnect`, and what `doctor` says of them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Sandbox, TACITA, finish, letters};

const HOSTS: [&str; 4] = ["claude-code", "codex", "gemini", "openclaw"];

pub(crate) fn user(sandbox: &Sandbox, name: &str) -> PathBuf {
    sandbox.root().join("user").join(name)
}

pub(crate) fn settings(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_slice(&fs::read(user(sandbox, name)).unwrap()).unwrap()
}

fn put(sandbox: &Sandbox, name: &str, content: impl AsRef<[u8]>) {
    fs::create_dir_all(user(sandbox, name).parent().unwrap()).unwrap();
    fs::write(user(sandbox, name), content).unwrap();
}

/// Every file and folder below `folder`.
fn tree(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(tree(&path));
        }
        found.insert(path.clone(), fs::read_to_string(path).unwrap_or_default());
    }
    found
}

fn upstreams(sandbox: &Sandbox) -> String {
    sandbox.tacita(["route", "list", "--json"]).ok().stdout
}

#[test]
fn a_fresh_user_is_left_with_nothing() {
    let sandbox = Sandbox::new();
    for host in HOSTS {
        assert_eq!(sandbox.tacita(["connect", host, "--json"]).ok().json()["changed"], true);
        assert_eq!(sandbox.tacita(["connect", host, "--json"]).ok().json()["changed"], false);
        sandbox.tacita(["disconnect", host]).ok().says("Disconnected");
        sandbox.tacita(["disconnect", host]).ok().says("not connected");
        assert_eq!(tree(&user(&sandbox, "")), BTreeMap::new(), "{host}");
    }
    assert!(!upstreams(&sandbox).contains("https:"));
}

#[test]
fn settings_come_back_byte_for_byte_and_are_never_copied() {
    let (sandbox, key) = (Sandbox::new(), letters(30));
    let files = [
        (
            ".claude/settings.json",
            r#"{"env":{"K":"@","ANTHROPIC_BASE_URL":"https://a.test/x"},"hooks":{"PreToolUse":[{"hooks":[]}]}}"#,
        ),
        (
            ".codex/config.toml",
            "# mine\nmodel_provider = 'b'\n\n[model_providers.b]\nbase_url = 'https://b.test/v1' # why\nk = \"@\"",
        ),
        (".gemini/settings.json", "{\n\t// mine\n\t\"mcpServers\": {\"other\": {}} // @\n}\n"),
        (".gemini/.env", "GEMINI_API_KEY=@\nGOOGLE_GEMINI_BASE_URL=\"https://c.test\"\n"),
        (
            ".openclaw/openclaw.json",
            "{\n  plugins: {allow: ['x']},\n  models: {providers: {d: {baseUrl: 'https://d.test/v1', apiKey: '@'}}},\n}\n",
        ),
    ];
    for (name, text) in files {
        put(&sandbox, name, format!("\u{feff}{}", text.replace('@', &key).replace('\n', "\r\n")));
    }
    let before = tree(&user(&sandbox, ""));
    for (host, upstream) in HOSTS.into_iter().zip(["a.test/x", "b.test/v1", "c.test", "d.test/v1"])
    {
        sandbox
            .tacita(["connect", host])
            .ok()
            .says(&format!("Calls to https://{upstream} go through"));
        sandbox.tacita(["connect", host]).ok().says("already").says(upstream);
    }
    for (path, text) in tree(&user(&sandbox, "")) {
        assert_eq!(text.contains(&key), before.get(&path).is_some_and(|old| old.contains(&key)));
        if before.get(&path).is_some_and(|old| old.contains('\r')) {
            assert!(
                text.starts_with('\u{feff}') && !text.replace("\r\n", "").contains('\n'),
                "{text}"
            );
            assert!(!text.contains(".test"), "{text}");
        }
    }
    for host in HOSTS {
        sandbox.tacita(["disconnect", host]).ok();
    }
    assert_eq!(tree(&user(&sandbox, "")), before);
}

#[test]
fn edits_made_in_between_are_kept() {
    let (sandbox, name) = (Sandbox::new(), ".claude/settings.json");
    sandbox.tacita(["connect", "claude-code"]).ok().says("Remote Control");
    let (mut edited, own) = (settings(&sandbox, name), json!({"command": "mine"}));
    edited["model"] = json!("large");
    edited["env"]["ANTHROPIC_BASE_URL"] = json!("https://later.test");
    edited["hooks"]["PreToolUse"][0]["hooks"][0]["timeout"] = json!(500);
    edited["hooks"]["PreToolUse"][0]["hooks"].as_array_mut().unwrap().push(own.clone());
    put(&sandbox, name, edited.to_string());
    sandbox.tacita(["disconnect", "claude-code"]).ok();
    let (env, hooks) = (&edited["env"], json!({"PreToolUse": [{"hooks": [own]}]}));
    assert_eq!(settings(&sandbox, name), json!({"model": "large", "env": env, "hooks": hooks}));

    sandbox.tacita(["connect", "codex"]).ok();
    let config = user(&sandbox, ".codex/config.toml");
    let added = "\n[projects.a]\nx = 1\n";
    let below = "\n[mcp_servers.tacita.tools.tacita_run]\napproval_mode = \"approve\"\n";
    fs::write(&config, fs::read_to_string(&config).unwrap() + added + below).unwrap();
    sandbox.tacita(["disconnect", "codex"]).ok();
    assert_eq!(fs::read_to_string(&config).unwrap(), added);
}

#[test]
fn a_file_that_cannot_be_edited_changes_nothing() {
    let (sandbox, key) = (Sandbox::new(), letters(30));
    let utf16: Vec<u8> = "\u{feff}{}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (host, name, content) in [
        ("claude-code", ".claude.json", format!("{{\"a\": {key}").into_bytes()),
        ("claude-code", ".claude/settings.json", br#"{"hooks": {"PreToolUse": 1}}"#.to_vec()),
        ("claude-code", ".claude/settings.json", "[".repeat(100_000).into_bytes()),
        ("codex", ".codex/config.toml", format!("a = {key}").into_bytes()),
        (
            "codex",
            ".codex/config.toml",
            format!("openai_base_url = 'https://u:{key}@a.test'").into_bytes(),
        ),
        ("gemini", ".gemini/settings.json", utf16),
        ("openclaw", ".openclaw/openclaw.json", b"[]".to_vec()),
    ] {
        put(&sandbox, name, content);
        let before = tree(&user(&sandbox, ""));
        sandbox.tacita(["connect", host]).exits(2).says(name).hides(&key);
        assert_eq!(tree(&user(&sandbox, "")), before);
        fs::remove_file(user(&sandbox, name)).unwrap();
    }
    assert!(!upstreams(&sandbox).contains("https:"));
}

#[test]
fn the_route_follows_the_login_and_the_flag() {
    let sandbox = Sandbox::new();
    sandbox.tacita(["connect", "codex"]).ok().says("https://api.openai.com/v1").says("/hooks");
    put(&sandbox, ".codex/auth.json", r#"{"auth_mode": "chatgpt"}"#);
    sandbox.tacita(["connect", "codex"]).ok().says("https://chatgpt.com/backend-api/codex");
    assert!(!upstreams(&sandbox).contains("api.openai.com"));
    sandbox.tacita(["connect", "codex", "--no-proxy"]).ok();
    assert!(!upstreams(&sandbox).contains("https:"));
    assert!(
        !fs::read_to_string(user(&sandbox, ".codex/config.toml")).unwrap().contains("base_url")
    );

    put(
        &sandbox,
        ".gemini/settings.json",
        r#"{"security": {"auth": {"selectedType": "oauth-personal"}}}"#,
    );
    sandbox.tacita(["connect", "gemini"]).ok().says("Not behind the proxy");
    sandbox.tacita(["--agent", "gemini", "disconnect", "gemini"]).exits(3);
}

#[test]
fn an_exported_url_stays_the_upstream() {
    let sandbox = Sandbox::new();
    let hosts = [("claude-code", "ANTHROPIC_BASE_URL"), ("gemini", "GOOGLE_GEMINI_BASE_URL")];
    for (host, variable) in hosts {
        let mut connect = sandbox.command(TACITA);
        finish(connect.args(["connect", host]).env(variable, "https://a.test"), "").ok();
        sandbox.tacita(["connect", host]).ok().says("already").says("https://a.test");
    }
}

#[test]
fn openclaws_copies_of_a_url_follow_its_settings() {
    let sandbox = Sandbox::new();
    let providers = json!({"providers": {"own": {"baseUrl": "https://a.test/v1"}}});
    let [old, new] = ["old", "new"].map(|it| format!(".openclaw/agents/{it}/agent/models.json"));
    put(&sandbox, ".openclaw/openclaw.json", json!({ "models": providers }).to_string());
    put(&sandbox, &old, providers.to_string());
    sandbox.tacita(["connect", "openclaw"]).ok();
    let routed = &settings(&sandbox, ".openclaw/openclaw.json")["models"];
    assert!(*routed != providers && *routed == settings(&sandbox, &old));
    put(&sandbox, &new, routed.to_string());
    sandbox.tacita(["disconnect", "openclaw"]).ok();
    assert_eq!(
        [settings(&sandbox, &old), settings(&sandbox, &new)],
        [providers.clone(), providers]
    );
}

#[test]
fn doctor_notices_what_has_come_undone() {
    let sandbox = Sandbox::new();
    let check = || {
        let report = sandbox.tacita(["doctor", "--json"]).json();
        let mut checks = report["checks"].as_array().unwrap().iter();
        checks.find(|check| check["name"] == "claude-code").map(|check| check["state"].clone())
    };
    assert_eq!(check(), None);
    sandbox.tacita(["connect", "claude-code", "--no-proxy"]).ok();
    assert_eq!(check(), Some(json!("warning")));
    sandbox.tacita(["connect", "claude-code"]).ok();
    assert_eq!(check(), Some(json!("ok")));
    put(&sandbox, ".claude/settings.json", "{}");
    assert_eq!(check(), Some(json!("failed")));
    sandbox.tacita(["connect", "claude-code"]).ok();
    assert_eq!(check(), Some(json!("ok")));
}

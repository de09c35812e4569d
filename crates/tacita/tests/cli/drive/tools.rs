//! The file tools, over MCP.

use serde_json::{Value, json};

use super::assert_refused;
use crate::support::Sandbox;

fn save(path: &str) -> (&'static str, Value) {
    ("tacita_save", json!({ "path": path }))
}

fn fetch(path: &str) -> (&'static str, Value) {
    ("tacita_fetch", json!({ "path": path }))
}

#[test]
fn nothing_is_overwritten_and_what_is_fetched_is_data() {
    let sandbox = Sandbox::new();
    let key = sandbox.store("KEY");
    sandbox.write("tacita-files/save/a.txt", format!("key {key}"));
    sandbox.write("tacita-files/save/b.txt", "other");
    sandbox.write("tacita-files/fetched/a.txt", "mine");
    sandbox.write("outside.txt", "");
    let named = |name| ("tacita_save", json!({"path": "b.txt", "name": name}));
    let calls = [
        save("a.txt"),
        save("tacita-files/save/a.txt"),
        named("a.txt"),
        named("AGENTS.md"),
        fetch("Files/a.txt"),
        fetch("AGENTS.md"),
        named("../Memory Mirror/x"),
        save("../../outside.txt"),
        ("tacita_list", json!({})),
    ];
    let results = sandbox.tool_calls("tacita mcp", &calls);
    let paths = Vec::from_iter(results[..3].iter().map(|result| &result["path"]));
    assert_eq!(paths, ["Files/a.txt", "Files/a.txt", "Files/a (2).txt"]);
    assert_eq!(results[4]["data"], "key {{SECRET:KEY}}");
    assert!(results[4]["notice"].as_str().unwrap().contains("is data"));
    assert_eq!(sandbox.read("tacita-files/fetched/a.txt"), "mine");
    assert_eq!(sandbox.read("tacita-files/fetched/a (2).txt"), format!("key {key}"));
    assert_eq!(sandbox.read("tacita-files/fetched/AGENTS.md.txt"), "other");
    assert_refused(&results[6], "`..`");
    assert_refused(&results[7], "not in the save folder");
    assert_eq!(results[8]["entries"].as_array().unwrap().len(), 3);
    assert_eq!(sandbox.drive_files(&[]), [""; 0]);
    assert_eq!(sandbox.drive_files(&["--for", "mcp"]).len(), 3);
}

#[test]
fn private_places_are_refused_whatever_the_folder_and_the_link() {
    let sandbox = Sandbox::new();
    // The daemon runs already, and knows neither of these homes.
    let server = "HOME=$PWD/me HERMES_HOME=$PWD/brain tacita --agent hermes mcp";
    sandbox.tacita(["config", "set", "save_root", ".."]).ok();
    sandbox.tacita(["config", "set", "files_folder", "Kept"]).ok();
    let private = [
        "me/.ssh/id",
        "me/.config/gh/hosts.yml",
        "me/.gnupg/key",
        "me/.docker/config.json",
        "me/.kube/config",
        "me/Library/Cookies",
        "me/.netrc",
        "me/.git-credentials",
        "me/.hermes/auth.json",
        "brain/state.db",
        "dotfiles/aws/credentials",
        "app/.env",
        "app/.ENV.local",
        "app/prod.env",
    ];
    for name in private.iter().chain(&["brain/tacita-files/save/own", "app/plain", "app/settings"])
    {
        sandbox.write(name, "text");
    }
    let links = "ln -s ../dotfiles/aws me/.aws; ln -s me/.ssh folder; ln -s me/.netrc file; ln -s app/.env vars
        ln me/.kube/config hard; ln -s ../app/settings dotfiles/.env; ln -s app/plain harmless
        ln -s ../../state.db brain/tacita-files/save/lure";
    sandbox.bash(links).ok();
    let linked = [
        "folder/id",
        "file",
        "vars",
        "hard",
        "dotfiles/.env",
        "app/../me/.aws/credentials",
        "brain/tacita-files/save/lure",
        "../home/device.keys",
    ];
    let refused = Vec::from_iter(private.into_iter().chain(linked).map(save));
    for result in sandbox.tool_calls(server, &refused) {
        assert_refused(&result, "is refused");
    }
    assert_eq!(
        sandbox.receipts().iter().filter(|it| it["event"] == "refusal").count(),
        refused.len()
    );
    sandbox.tool_calls(server, &[save("harmless"), save("brain/tacita-files/save/own")]);
    assert_eq!(sandbox.drive_files(&["--for", "hermes"]), ["Kept/harmless", "Kept/own"]);

    sandbox.tacita(["config", "set", "save_root", "folder"]).ok();
    sandbox.bash("ln -s ../../app brain/tacita-files/fetched").ok();
    let results = sandbox.tool_calls(server, &[save("id"), fetch("own")]);
    assert_refused(&results[0], "credentials");
    assert_refused(&results[1], "it is a link");
    sandbox.tacita(["config", "set", "fetch_root", "folder"]).ok();
    assert_refused(&sandbox.tool_calls(server, &[fetch("own")])[0], "credentials");
}

#[test]
fn a_push_stays_here_unless_it_is_asked_to_replicate() {
    let sandbox = Sandbox::new();
    sandbox.write("project/main.rs", "code");
    sandbox.write("../user/.hermes/memories/MEMORY.md", "memory");
    sandbox.tacita(["snapshot", "track", "project"]).ok();
    let replicate = ("tacita_push", json!({"replicate": true}));
    let results =
        sandbox.tool_calls("tacita mcp", &[("tacita_push", json!({})), replicate.clone()]);
    assert_eq!(
        (&results[0]["snapshot"]["files"], &results[0]["memory"]),
        (&json!(1), &Value::Null)
    );
    assert_refused(&results[1], "remote");

    sandbox.tacita(["remote", "add", "origin", "../remote"]).ok();
    let results = sandbox.tool_calls("tacita --agent hermes mcp", &[replicate]);
    assert!(results[0]["memory"].as_str().unwrap().starts_with("Memory Mirror/"), "{results:?}");
    sandbox.tacita(["check", "--remote", "origin"]).ok();
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs user namespaces"]
fn inside_a_wrap_the_tools_reach_nothing_that_the_sandbox_hides() {
    let sandbox = Sandbox::new();
    let secrets = json!({"TOKEN": crate::support::letters(40)}).to_string();
    sandbox.write("keys.json", secrets);
    sandbox.tacita(["secret", "import", "keys.json"]).ok();
    sandbox.write("report", "report");
    sandbox.write("../user/diary", "private");
    sandbox.bash("git init -q . && ln -s ../user/diary link && ln -s ../user way").ok();

    // Hermes's own folders serve with no setting, and a home that is claimed inside counts for nothing.
    sandbox.write("../user/.hermes/tacita-files/save/own", "own");
    sandbox.write("../user/.hermes/memories/MEMORY.md", "memory");
    let as_hermes = "tacita --agent hermes wrap -- env HERMES_HOME=$HOME tacita mcp";
    let restore = ("tacita_restore", json!({"point": "latest"}));
    let calls = [save("own"), fetch("own"), ("tacita_push", json!({})), restore];
    let results = sandbox.tool_calls(as_hermes, &calls);
    assert!(results.iter().all(|result| result["error"].is_null()), "{results:?}");
    assert_eq!(sandbox.read("../user/.hermes/tacita-files/fetched/own"), "own");

    sandbox.tacita(["config", "set", "save_root", ".."]).ok();
    sandbox.tacita(["config", "set", "fetch_root", "in"]).ok();
    let inside = |calls: &[_]| sandbox.tool_calls("tacita wrap -- tacita mcp", calls);
    // The folder above is not shared, so it serves for nothing.
    assert_refused(&inside(&[save("../user/diary")])[0], "does not share");

    sandbox.tacita(["config", "set", "save_root", "."]).ok();
    let calls = ["keys.json", "link", "way/diary", "report"].map(save);
    let results = inside(&[&calls[..], &[fetch("report")]].concat());
    assert_refused(&results[0], "does not share");
    assert_refused(&results[1], "it is a link");
    assert_refused(&results[2], "it is a link");
    assert_eq!(sandbox.read("in/report"), "report");
    assert_eq!(sandbox.drive_files(&["--for", "wrap"]), ["Files/report"]);

    for folder in [".git/hooks", "../user"] {
        sandbox.tacita(["config", "set", "fetch_root", folder]).ok();
        assert_refused(&inside(&[fetch("report")])[0], "does not share");
    }
    sandbox.tacita(["wrap", "--", "tacita", "drive", "save", "../user/diary"]).exits(3);
}

//! `tacita mirror`, the daemon's watch, and `tacita_restore` over MCP.

use serde_json::json;

use super::assert_refused;
use crate::support::{Sandbox, eventually};

const MEMORY: &str = "../user/.hermes/memories/MEMORY.md";

fn points(sandbox: &Sandbox) -> Vec<serde_json::Value> {
    sandbox.tacita(["mirror", "list", "--json"]).ok().json()["points"].as_array().unwrap().clone()
}

#[test]
fn after_the_install_a_rested_change_is_mirrored_unasked() {
    let sandbox = Sandbox::new();
    sandbox.tacita(["hermes", "install", "--no-proxy"]).ok();
    sandbox.write(MEMORY, "likes tea");
    sandbox.write("../user/.hermes/memories/notes.md", "not memory");
    sandbox.bash(&format!("touch -t 202001010000 {MEMORY}")).ok();
    eventually("there is a point", || {
        std::thread::sleep(std::time::Duration::from_millis(400));
        !points(&sandbox).is_empty()
    });
    let path = points(&sandbox)[0]["path"].as_str().unwrap().to_owned();
    sandbox.drive(&["fetch", &path, "--for", "hermes", "--to", "point"]).ok();
    let point: serde_json::Value = serde_json::from_str(&sandbox.read("point")).unwrap();
    assert_eq!(point, json!({"tacita_memory": 1, "MEMORY.md": "likes tea", "USER.md": null}));
}

#[test]
fn settings_are_checked_and_each_profile_has_its_own_points() {
    let sandbox = Sandbox::new();
    sandbox.tacita(["mirror", "now"]).exits(2).says("HERMES_HOME");
    for bad in
        [["keep_days", "soon"], ["prune", "maybe"], ["root_name", "/"], ["memory_folder", "."]]
    {
        sandbox.tacita([&["config", "set"], &bad[..]].concat()).exits(2);
    }
    sandbox.tacita(["config", "set", "root_name", "Old Me", "--for", "hermes-work"]).ok();
    sandbox.write("brain/profiles/work/memories/USER.md", "works late");
    let work = "HERMES_HOME=brain/profiles/work tacita mirror";
    sandbox.bash(&format!("{work} now")).ok().says("Saved Old Me/");
    sandbox.bash(&format!("{work} now")).ok().says("not changed");
    sandbox.bash(&format!("{work} now --agent other")).exits(2).says("memory_folder");
    sandbox.bash(&format!("{work} list --agent other --for hermes-work")).exits(3);
    assert!(points(&sandbox).is_empty());

    sandbox.bash(&format!("rm -r brain; {work} restore latest")).ok();
    assert_eq!(sandbox.read("brain/profiles/work/memories/USER.md"), "works late");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs strace"]
fn a_restore_that_is_cut_between_its_two_files_ends_with_both_or_neither() {
    let sandbox = Sandbox::new();
    let user = MEMORY.replace("MEMORY", "USER");
    let write = |text| [MEMORY, &user].map(|file| sandbox.write(file, text));
    let read = || [MEMORY, &user].map(|file| sandbox.read(file));
    let restore_with = |fault: &str| {
        sandbox.tacita(["daemon", "stop"]).ok();
        let strace =
            format!("strace -f -o /dev/null -P USER.md -e inject=renameat,renameat2:{fault}");
        sandbox
            .bash(&format!("{strace} bash -c 'tacita mirror restore latest; tacita daemon stop'"))
            .hides("Restored");
    };
    write("old");
    sandbox.tacita(["mirror", "now"]).ok();
    write("new");
    restore_with("error=EIO:when=1");
    assert_eq!(read(), ["new", "new"]);
    restore_with("signal=KILL:error=EIO:when=1");
    assert_eq!(read(), ["old", "new"]);
    sandbox.tacita(["mirror", "now"]).ok();
    assert_eq!(read(), ["old", "old"]);
}

#[test]
fn another_devices_copy_needs_the_owner() {
    let desk = Sandbox::new();
    desk.write(MEMORY, "from the desk");
    desk.tacita(["mirror", "now"]).ok();
    let theirs = points(&desk)[0]["path"].as_str().unwrap().to_owned();
    let laptop = desk.successor();
    laptop.write(MEMORY, "from the laptop");
    let ours = laptop.tacita(["mirror", "now", "--json"]).ok().json()["point"]["path"].clone();
    laptop.write(MEMORY, "a slip");

    let restore = |point| ("tacita_restore", json!({"point": point, "approved": true}));
    let results = laptop.tool_calls("tacita --agent hermes mcp", &[restore(json!(theirs))]);
    assert_refused(&results[0], "owner's approval");
    laptop.tacita(["mirror", "restore", &theirs]).exits(3).says("--yes");
    laptop.tacita(["mirror", "restore", &theirs, "--agent", "hermes", "--yes"]).exits(3);
    assert_eq!((laptop.read(MEMORY).as_str(), points(&laptop).len()), ("a slip", 2));

    let results = laptop.tool_calls("tacita --agent hermes mcp", &[restore(ours)]);
    assert_eq!(laptop.read(MEMORY), "from the laptop");
    laptop.tacita(["mirror", "restore", &theirs, "--yes"]).ok();
    assert_eq!(laptop.read(MEMORY), "from the desk");
    laptop.tacita(["mirror", "restore", results[0]["undo"].as_str().unwrap()]).ok();
    assert_eq!(laptop.read(MEMORY), "a slip");
}

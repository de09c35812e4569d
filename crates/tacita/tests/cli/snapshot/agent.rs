//! Snapshots of Hermes's home. The real Hermes is in `integrations/hermes/tests`.

use std::fs;

use rusqlite::Connection;
use serde_json::json;

use super::names_in;
use crate::support::Sandbox;

const HERMES: &str = "../user/.hermes";
const CONFIG: &str = "model:\n  provider: custom\n  base_url: http://127.0.0.1:9/v1\n";

impl Sandbox {
    fn write_hermes(&self, names: &[&str]) {
        names.iter().for_each(|name| drop(self.write(&format!("{HERMES}/{name}"), name)));
    }

    /// A database whose only row is still in its log, for as long as the connection is open.
    fn live_database(&self, name: &str, row: &str) -> Connection {
        let database = Connection::open(self.path(&format!("{HERMES}/{name}"))).unwrap();
        let script =
            "PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS t (text); DELETE FROM t";
        database.execute_batch(&format!("{script}; INSERT INTO t VALUES ('{row}')")).unwrap();
        database
    }

    fn row(&self, name: &str) -> String {
        let database = Connection::open(self.path(&format!("{HERMES}/{name}"))).unwrap();
        database.query_row("SELECT text FROM t", [], |row| row.get(0)).unwrap()
    }
}

#[test]
fn the_agent_comes_back_without_caches_or_conversations() {
    let sandbox = Sandbox::new();
    let kept = [
        "SOUL.md",
        "cron/jobs.json",
        "memories/USER.md",
        "profiles/work/SOUL.md",
        "skills/hermes-agent/logs/uv.lock",
    ];
    sandbox.write_hermes(&kept);
    sandbox.write_hermes(&[
        "hermes-agent/run.py",
        "logs/agent.log",
        "image_cache/a",
        "gateway.pid",
        "skills/x/.git/HEAD",
    ]);
    sandbox.write_hermes(&[
        "sessions/a.json",
        "state.db.malformed-backup-20260101_000000",
        "profiles/work/state.db",
        "profiles/work/logs/a",
        ".hermes_history",
    ]);
    sandbox.write(&format!("{HERMES}/config.yaml"), CONFIG);
    let live =
        [sandbox.live_database("kanban.db", "a task"), sandbox.live_database("state.db", "a chat")];

    sandbox.tacita(["hermes", "install"]).ok().says("--snapshots");
    sandbox.tacita(["hermes", "restore"]).exits(2).says("no snapshot");
    sandbox
        .tacita(["hermes", "install", "--snapshots"])
        .ok()
        .says("every hour, without conversations");
    sandbox.tacita(["hermes", "install"]).ok().says("every hour").hides("Stored");
    assert!(sandbox.snapshots().is_empty());
    sandbox.tacita(["hermes", "restore", "--overwrite"]).exits(3).says("Hermes is running");
    drop(live);

    fs::remove_dir_all(sandbox.path(HERMES)).unwrap();
    let routes = sandbox.tacita(["route", "list", "--json"]).ok().json();
    sandbox.tacita(["route", "rm", &routes["routes"][0]["port"].to_string()]).ok();
    let restored = sandbox.tacita(["hermes", "restore", "--json"]).ok().json();
    let mut names = names_in(&sandbox.path(HERMES));
    names.retain(|name| !kept.contains(&&**name) && !name.starts_with("plugins/tacita/"));
    assert_eq!(
        (names, &restored["files"]),
        (["config.yaml", "kanban.db", "tacita-install.json"].map(String::from).into(), &json!(8))
    );
    assert_eq!(sandbox.row("kanban.db"), "a task");
    assert!(
        sandbox
            .read(&format!("{HERMES}/config.yaml"))
            .contains(restored["routes"][0]["url"].as_str().unwrap())
    );
    sandbox.tacita(["hermes", "install"]).ok().says("up to date");

    sandbox.tacita(["hermes", "uninstall"]).ok();
    assert_eq!(sandbox.read(&format!("{HERMES}/config.yaml")), CONFIG);
    assert_eq!(
        sandbox.tacita(["hermes", "install", "--json"]).ok().json()["snapshots"],
        json!(null)
    );
}

#[test]
fn a_restore_over_a_home_can_be_undone_and_takes_no_stale_log() {
    let sandbox = Sandbox::new();
    sandbox.write_hermes(&["SOUL.md"]);
    drop(sandbox.live_database("state.db", "then"));
    sandbox
        .tacita(["hermes", "install", "--no-proxy", "--conversations"])
        .ok()
        .says("with conversations");

    let (live, log) =
        (sandbox.live_database("state.db", "now"), sandbox.path(&format!("{HERMES}/state.db-wal")));
    let left_by_a_crash = fs::read(&log).unwrap();
    drop(live);
    fs::write(&log, left_by_a_crash).unwrap();

    sandbox.tacita(["hermes", "restore"]).exits(2).says("--overwrite");
    let restored = sandbox.tacita(["hermes", "restore", "--overwrite", "--json"]).ok().json();
    assert_eq!((sandbox.row("state.db"), &restored["routes"]), ("then".into(), &json!([])));
    sandbox.tacita(["hermes", "restore", "--overwrite", restored["undo"].as_str().unwrap()]).ok();
    assert_eq!(sandbox.row("state.db"), "now");
}

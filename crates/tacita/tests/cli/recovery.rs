//! Losing the machine, and getting everything back.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::services::Minio;
use crate::support::{Ran, Sandbox, TACITA, finish, letters};

/// What [`Life::live`] leaves in a home.
pub(crate) struct Life {
    former: String,
    current: String,
    large: String,
    output: String,
}

impl Life {
    pub(crate) fn live(sandbox: &Sandbox) -> Self {
        let (former, current, large) =
            (sandbox.store("KEY"), sandbox.store("KEY"), letters(200_000));
        sandbox.write("tree/large", &large);
        sandbox.write("tree/below/small", "abc");
        sandbox.write("notes.md", "the plan");
        sandbox.tacita(["snapshot", "create", "tree"]).ok();
        sandbox.tacita(["drive", "save", "notes.md"]).ok();
        sandbox.tacita(["memory", "add", "The boiler is serviced in October."]).ok();
        sandbox.tacita(["config", "set", "projects", "shop", "--for", "helper"]).ok();
        sandbox.tacita(["config", "set", "detect_rules", "ticket=TCK-[0-9]{9}"]).ok();
        sandbox.bash("rm -r tree notes.md").ok();
        Self { output: sandbox.scrub(&format!("it is {current}")), former, current, large }
    }

    pub(crate) fn assert_back(&self, sandbox: &Sandbox) {
        assert_eq!(sandbox.value_of("{{SECRET:KEY}}"), self.current);
        sandbox.tacita(["secret", "reveal", "KEY", "--version", "1", "--out", "former"]).ok();
        assert_eq!(sandbox.read("former"), self.former);
        sandbox.tacita(["snapshot", "restore", "latest", "--to", "back"]).ok();
        assert!(sandbox.read("back/tree/large") == self.large);
        assert_eq!(sandbox.read("back/tree/below/small"), "abc");
        sandbox.tacita(["drive", "fetch", "notes.md", "--to", "fetched"]).ok();
        assert_eq!(sandbox.read("fetched"), "the plan");
        sandbox.tacita(["memory", "recall", "boiler"]).ok().says("October");
        sandbox.tacita(["--agent", "helper", "secret", "list"]).ok().hides("KEY");
        assert!(sandbox.scrub("see TCK-402917365").contains("{{SECRET:ticket_"));
    }
}

pub(crate) fn lose_home(sandbox: &Sandbox) {
    sandbox.tacita(["daemon", "stop"]).ok();
    fs::remove_dir_all(sandbox.home()).unwrap();
}

pub(crate) fn restore(sandbox: &Sandbox, kit: &str, remote: &str) -> Ran {
    sandbox.tacita(["recovery", "restore", "--keystore", "file", "--kit", kit, "--remote", remote])
}

/// With a kit in `kit.txt` and a remote in `remote`.
pub(crate) fn backed_up() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.tacita(["recovery", "kit", "--out", "kit.txt"]).ok();
    sandbox.tacita(["remote", "add", "disk", "remote"]).ok();
    sandbox
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let below = |path: PathBuf| {
        if path.is_dir() { files(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() }
    };
    paths.flat_map(below).collect()
}

fn status(sandbox: &Sandbox) -> Value {
    sandbox.tacita(["status", "--json"]).ok().json()
}

#[test]
fn a_kit_older_than_the_data_brings_everything_back() {
    let sandbox = backed_up();
    let life = Life::live(&sandbox);
    sandbox.tacita(["keys", "rotate", "--yes"]).ok();
    sandbox.store("LATER");
    sandbox.tacita(["sync"]).ok();
    let before = status(&sandbox);
    lose_home(&sandbox);

    restore(&sandbox, "kit.txt", "remote")
        .ok()
        .says("just now")
        .says("kept every member")
        .says("2 secrets");
    let after = status(&sandbox);
    assert_eq!((&after["owner"], &after["holds_seed"]), (&before["owner"], &false.into()));
    assert_eq!(after["state"], "in step", "{after}");
    sandbox.pipe(["audit", "check", "-"], &life.output).ok();
    life.assert_back(&sandbox);
    sandbox.tacita(["sync", "origin"]).ok();
    restore(&sandbox, "kit.txt", "remote").exits(2).says("in use");
}

#[test]
#[ignore = "needs MinIO"]
fn two_of_three_shares_bring_everything_back_from_s3() {
    let (sandbox, minio) = (Sandbox::new(), Minio::start());
    let with_s3 = |line: &str| {
        finish(sandbox.command(TACITA).envs(minio.variables()).args(line.split(' ')), "")
    };
    with_s3("remote add cloud s3://tacita/shares").ok();
    with_s3("recovery shares --threshold 2 --count 3 --out shares").ok();
    let page = sandbox.read("shares/share-2.txt");
    assert!(
        page.contains("s3://tacita/shares") && page.contains("AWS_SECRET_ACCESS_KEY"),
        "{page}"
    );
    let life = Life::live(&sandbox);
    sandbox.tacita(["sync"]).ok();
    lose_home(&sandbox);

    let restore =
        "recovery restore --keystore file --remote s3://tacita/shares --share shares/share-3.txt";
    with_s3(restore).exits(2).says("takes 2 different shares");
    assert!(!sandbox.home().exists());
    with_s3(&format!("{restore} --share shares/share-1.txt")).ok();
    sandbox.pipe(["audit", "check", "-"], &life.output).ok();
    life.assert_back(&sandbox);
}

#[test]
fn a_wrong_word_or_remote_is_refused_before_any_write() {
    let (sandbox, stranger) = (backed_up(), backed_up());
    sandbox.tacita(["sync"]).ok();
    lose_home(&sandbox);
    let (kit, remote) = (sandbox.read("kit.txt"), files(&sandbox.path("remote")));
    let row = kit.lines().filter(|line| line.starts_with(char::is_alphabetic)).nth(1).unwrap();
    let (right, rest) = row.split_once(' ').unwrap();
    let wrong = if right == "zero" { "acid" } else { "zero" };
    sandbox.write("typed.txt", kit.replace(row, &format!("{wrong} {rest}")));
    fs::create_dir(sandbox.path("empty")).unwrap();
    let words = Vec::from_iter(kit.lines().filter(|line| !line.starts_with('#'))).join(" ");

    restore(&sandbox, "typed.txt", "remote").exits(2).says("word 7").hides(wrong);
    restore(&sandbox, &words, "remote").exits(2).hides(row);
    restore(&sandbox, stranger.path("kit.txt").to_str().unwrap(), "remote")
        .exits(1)
        .says("another owner");
    restore(&sandbox, "kit.txt", "empty").exits(1).says("no backup");
    assert_ne!(restore(&sandbox, "kit.txt", "absent").status, 0);
    assert!(!sandbox.home().exists() && !sandbox.path("absent").exists());
    assert!(files(&sandbox.path("remote")) == remote);
}

#[test]
fn papers_are_new_private_files_for_the_owner_alone() {
    let sandbox = backed_up();
    let shares = |threshold| {
        sandbox.tacita([
            "recovery",
            "shares",
            "--threshold",
            threshold,
            "--count",
            "3",
            "--out",
            "shares",
        ])
    };
    let kit = sandbox.read("kit.txt");
    sandbox.tacita(["recovery", "kit", "--out", "kit.txt"]).exits(2);
    assert_eq!(sandbox.read("kit.txt"), kit);
    sandbox.tacita(["--agent", "helper", "recovery", "kit", "--out", "mine"]).exits(3);
    shares("4").exits(2);
    let earlier = sandbox.write("shares/share-2.txt", "an earlier share");
    shares("2").exits(2);
    assert_eq!(
        files(&sandbox.path("shares")),
        [(earlier.clone(), b"an earlier share".into())].into()
    );
    fs::remove_file(earlier).unwrap();
    shares("2").ok();
    for name in ["kit.txt", "shares/share-3.txt"] {
        assert_eq!(sandbox.path(name).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    assert!(sandbox.read("shares/share-1.txt").contains(sandbox.path("remote").to_str().unwrap()));
}

#[test]
fn sealing_takes_the_right_kit_and_erases_the_seed() {
    let (sandbox, stranger) = (backed_up(), backed_up());
    sandbox.pipe(["recovery", "seal", "--kit", "-"], stranger.read("kit.txt")).exits(1);
    assert_eq!(status(&sandbox)["holds_seed"], true);
    sandbox.tacita(["recovery", "seal", "--kit", "kit.txt"]).ok();
    sandbox.tacita(["daemon", "stop"]).ok();
    assert_eq!(status(&sandbox)["holds_seed"], false);
    assert_ne!(sandbox.tacita(["recovery", "kit", "--out", "second.txt"]).status, 0);
    sandbox.tacita(["recovery", "kit", "--out", "second.txt", "--from", "kit.txt"]).ok();
    sandbox.tacita(["recovery", "seal", "--kit", "second.txt"]).ok().says("already");
}

#[test]
fn a_drill_reads_everything_and_leaves_nothing() {
    let sandbox = backed_up();
    let life = Life::live(&sandbox);
    sandbox.tacita(["sync"]).ok();
    let hash = |text: &str| finish(&mut sandbox.command("sha256sum"), text).stdout[..64].to_owned();
    let drilled = sandbox.tacita(["recovery", "drill", "--kit", "kit.txt"]).ok();
    let drilled = drilled
        .says(&hash(&life.large))
        .says(&hash("the plan"))
        .says("secrets/KEY")
        .hides(&hash(&life.current));
    lose_home(&sandbox);

    let remote = files(&sandbox.path("remote"));
    let drill = || sandbox.tacita(["recovery", "drill", "--kit", "kit.txt", "--remote", "remote"]);
    assert_eq!(drill().ok().stdout, drilled.stdout);
    assert!(files(&sandbox.path("remote")) == remote);

    let (pack, mut bytes) = remote.into_iter().max_by_key(|(_, bytes)| bytes.len()).unwrap();
    bytes[1000] ^= 1;
    fs::remove_file(&pack).and_then(|()| fs::write(&pack, bytes)).unwrap();
    assert_eq!(drill().exits(1).stdout, "");
    assert!(!sandbox.home().exists() && files(&sandbox.root().join("tmp")).is_empty());

    restore(&sandbox, "kit.txt", "remote").exits(1).says("restored only");
    assert_eq!(sandbox.value_of("{{SECRET:KEY}}"), life.current);
}

#[test]
#[cfg(target_os = "linux")]
fn a_restore_at_a_terminal_shuts_out_the_lost_device() {
    let mut console = crate::run_terminal::Console::open();
    console.press(
        "tacita recovery kit --out kit && tacita remote add disk remote && tacita sync && \
         TACITA_HOME=second tacita recovery restore --keystore file --kit kit --remote remote; \
         TACITA_HOME=second tacita daemon stop; tacita sync; echo ended=$?\n",
    );
    console.until("lost or retired?");
    console.press("y\n");
    console.until("recovery migrate");
    console.until("Restored 1 secret");
    console.until("revoked");
    console.until("ended=3");
}

#[test]
fn a_running_daemon_gives_no_kit_without_the_passphrase() {
    let sandbox = Sandbox::empty();
    let file = sandbox.write("unlock", letters(20));
    let unlocked = |line: &str| {
        finish(sandbox.command(TACITA).env("TACITA_UNLOCK_FILE", &file).args(line.split(' ')), "")
    };
    unlocked("init --keystore passphrase").ok();
    unlocked("daemon start").ok();
    sandbox.tacita(["recovery", "kit", "--out", "kit.txt"]).exits(3);
    unlocked("recovery kit --out kit.txt").ok();
    unlocked("recovery migrate --yes --out new.txt").ok();
    assert_eq!(status(&sandbox)["keystore"], "passphrase");
}

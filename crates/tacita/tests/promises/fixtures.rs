//! What a build stored: homes, a folder remote and a server's data, each with what that build answered.
//!
//! The keys in a fixture guard nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::script::{self, Kind, Step, beside};
use crate::support::finish;
use crate::world::World;

const FILES: &str = "files.tar.zst";
const ANSWERS: &str = "answers.jsonl";

/// Fields that tell of the moment of asking, or that later builds may word or weigh better.
const PASSING: [&str; 1] = ["score"];

#[test]
fn every_fixture_opens_whole() {
    if let Some(name) = env::var_os("TACITA_NEW_FIXTURE") {
        make(&beside("fixtures").join(name));
    }
    let fixtures = fixtures();
    assert!(!fixtures.is_empty());
    thread::scope(|scope| {
        for fixture in &fixtures {
            let named = thread::Builder::new().name(fixture.display().to_string());
            named.spawn_scoped(scope, || question(fixture)).unwrap();
        }
    });
}

/// So a version gets its fixture while a build that writes it is still at hand.
#[test]
fn todays_databases_have_a_fixture() {
    let mut today = World::new();
    today.play(
        "laptop$ tacita init --keystore file\nserver$ tacita server admin invite --data server",
    );
    today.stop();
    let kept = BTreeSet::from_iter(fixtures().iter().flat_map(|it| versions(&unpack(it))));
    for (database, version) in versions(&today) {
        assert!(
            kept.contains(&(database, version)),
            "No fixture has version {version} of {database}. Run `cargo xtask fixture NAME`."
        );
    }
}

fn versions(world: &World) -> [(&'static str, i64); 2] {
    let databases = [
        ("a home's database", world.home("laptop").join("store.db"), "PRAGMA user_version"),
        (
            "a server's database",
            world.sandbox.path("server/tacita.db"),
            "SELECT max(version) FROM migrations",
        ),
    ];
    let ask = |path, sql| Connection::open(path).unwrap().query_row(sql, [], |row| row.get(0));
    databases.map(|(name, path, sql)| (name, ask(path, sql).unwrap()))
}

fn fixtures() -> Vec<PathBuf> {
    let entries = fs::read_dir(beside("fixtures")).unwrap().map(|entry| entry.unwrap().path());
    entries.filter(|path| path.is_dir()).collect()
}

fn question(fixture: &Path) {
    let mut world = unpack(fixture);
    for line in fs::read_to_string(fixture.join(ANSWERS)).unwrap().lines() {
        let kept: Value = serde_json::from_str(line).unwrap();
        let step = Step::parse(kept["step"].as_str().unwrap());
        let answer = world.take(&step);
        if let Some(Err(loss)) = kept.get("answer").map(|was| holds("", &answer, was)) {
            panic!("What a release stored no longer opens as it did.\n{}\n{loss}", step.line);
        }
    }
}

/// Whether `now` says all that `was` did. Only an object may say more.
fn holds(path: &str, now: &Value, was: &Value) -> Result<(), String> {
    match (now, was) {
        (Value::Object(now), Value::Object(was)) => was.iter().try_for_each(|(key, was)| {
            let path = format!("{path}.{key}");
            holds(&path, now.get(key).ok_or_else(|| format!("{path} is gone"))?, was)
        }),
        (Value::Array(now), Value::Array(was)) if now.len() == was.len() => {
            let mut pairs = now.iter().zip(was).enumerate();
            pairs.try_for_each(|(n, (now, was))| holds(&format!("{path}[{n}]"), now, was))
        }
        _ if now == was => Ok(()),
        _ => Err(format!("{path} was {was}\nand is {now}")),
    }
}

fn unpack(fixture: &Path) -> World {
    let world = World::new();
    let archive = zstd::decode_all(fs::File::open(fixture.join(FILES)).unwrap()).unwrap();
    let mut tar = world.sandbox.command("tar");
    finish(tar.args(["-xpof", "-"]).current_dir(world.sandbox.root()), archive).ok();
    world
}

/// Plays the story, packs what it leaves, and keeps this build's answers to the questions.
fn make(fixture: &Path) {
    assert!(!fixture.exists(), "a fixture is never made again: choose a new name");
    let mut world = World::new();
    world.play(&script::read("story"));
    world.stop();
    let mut tar = world.sandbox.command("tar");
    tar.args(["-cf", "-", "--numeric-owner", "--exclude", "daemon.*", "homes", "user", "work"]);
    let archive = finish(tar.current_dir(world.sandbox.root()), "").ok().bytes;
    // Its paths must lead nowhere, as on any other machine.
    drop(world);

    let draft = tempfile::tempdir().unwrap();
    fs::write(draft.path().join(FILES), zstd::encode_all(&archive[..], 19).unwrap()).unwrap();
    let (mut world, mut answers) = (unpack(draft.path()), String::new());
    for step in script::steps(&script::read("questions")) {
        let mut answer = world.take(&step);
        let mut kept = json!({ "step": step.line });
        if step.kind == Kind::Question {
            keep_what_lasts(&mut answer);
            kept["answer"] = answer;
        }
        answers += &format!("{kept}\n");
    }
    fs::create_dir_all(fixture).unwrap();
    fs::copy(draft.path().join(FILES), fixture.join(FILES)).unwrap();
    fs::write(fixture.join(ANSWERS), answers).unwrap();
}

fn keep_what_lasts(answer: &mut Value) {
    match answer {
        Value::Object(fields) => {
            fields.retain(|key, _| !PASSING.contains(&key.as_str()));
            fields.values_mut().for_each(keep_what_lasts);
        }
        Value::Array(items) => items.iter_mut().for_each(keep_what_lasts),
        _ => {}
    }
}

//! `tacita scan` and `tacita git-hook` in a real repository.

use crate::scan::{places, scan, skipped, token};
use crate::support::Sandbox;

fn repository() -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox
        .bash(
            "git config --global user.name Test && git config --global user.email test@example.com",
        )
        .ok();
    sandbox.bash("git init -q -b main").ok();
    sandbox
}

/// Commits everything, and returns the commit's id.
fn commit(sandbox: &Sandbox) -> String {
    sandbox
        .bash("git add -A && git commit -qm change && git rev-parse HEAD")
        .ok()
        .stdout
        .trim()
        .to_owned()
}

#[test]
fn staged_means_what_the_next_commit_adds() {
    let (sandbox, old) = (repository(), token());
    sandbox.write("a.txt", &old);
    sandbox.bash("git add a.txt").ok();
    assert_eq!(places(&scan(&sandbox, &["--staged"])), ["a.txt:1"]);
    commit(&sandbox);

    sandbox.write("a.txt", format!("note\n{old}\n{}\n", token()));
    sandbox.write("sub/clean.txt", "");
    sandbox.bash("git add -A").ok();
    sandbox.write("a.txt", "cleaned, but not staged again");
    sandbox.write("untracked.txt", token());

    assert_eq!(places(&scan(&sandbox, &["--staged"])), ["a.txt:3"]);
    assert_eq!(places(&sandbox.bash("cd sub && tacita scan --staged --json")), ["../a.txt:3"]);
    assert_eq!(places(&scan(&sandbox, &["--staged", "sub"])), [""; 0]);
}

#[test]
fn history_has_each_secret_once_with_the_commit_that_brought_it() {
    let (sandbox, token) = (repository(), token());
    assert_eq!(places(&scan(&sandbox, &["--history"])), [""; 0]);
    sandbox.write("sub/é a.txt", format!("{}\n{token}\n", " ".repeat(600_000)));
    let first = commit(&sandbox);
    sandbox.write("sub/é a.txt", format!("moved\n\n{token}\n"));
    commit(&sandbox);
    sandbox.bash("git rm -qr sub && git commit -qm gone").ok();

    let ran = scan(&sandbox, &["--history"]).hides(&token);

    assert_eq!(places(&ran), ["sub/é a.txt:2"]);
    assert_eq!(ran.json()["findings"][0]["commit"], first);
    assert_eq!(places(&scan(&sandbox, &["--history", "sub/é a.txt"])), ["sub/é a.txt:2"]);
    assert_eq!(places(&scan(&sandbox, &[])), [""; 0]);
}

#[test]
fn history_covers_other_branches_and_merges_and_reads_a_blob_once() {
    let (sandbox, token) = (repository(), token());
    sandbox.bash("git commit -qm start --allow-empty && git checkout -qb side").ok();
    sandbox.write("one", &token);
    sandbox.write("two", &token);
    commit(&sandbox);
    sandbox
        .bash(
            "git checkout -q main && git checkout -qb other && git commit -qm other --allow-empty",
        )
        .ok();
    sandbox.bash("git checkout -q main && git merge -q --no-ff --no-commit other").ok();
    sandbox.write("only-in-merge", &token);
    commit(&sandbox);

    let ran = scan(&sandbox, &["--history"]);

    assert_eq!(places(&ran), ["one:1", "only-in-merge:1", "two:1"]);
    assert_eq!(ran.json()["files"], 1);
}

#[test]
fn what_history_lacks_is_reported() {
    let sandbox = repository();
    sandbox.write("lost", "first");
    commit(&sandbox);
    sandbox.write("kept", token());
    commit(&sandbox);
    sandbox.bash("git clone -q --depth 1 file://$PWD ../shallow").ok();
    sandbox.bash("id=$(git rev-parse HEAD:lost); rm -f .git/objects/${id:0:2}/${id:2}").ok();

    assert_eq!(skipped(&scan(&sandbox, &["--history", "../shallow"])), ["../shallow shallow"]);
    let damaged = scan(&sandbox, &["--history"]);
    assert_eq!(
        (places(&damaged), skipped(&damaged)),
        (vec!["kept:1".into()], vec!["lost unreadable".into()])
    );
}

#[test]
fn a_folder_that_is_no_repository_is_named_as_such() {
    let sandbox = Sandbox::empty();
    for arguments in [["scan", "--staged"], ["scan", "--history"], ["git-hook", "install"]] {
        sandbox.tacita(arguments).exits(2).says("is not in a git repository");
    }
}

#[test]
fn ignore_rules_are_the_repositorys_and_spare_no_tracked_file() {
    let sandbox = repository();
    sandbox.write("../.gitignore", "*\n");
    sandbox.write("sub/.env", format!("KEY={}\n", token()));
    commit(&sandbox);
    for name in ["sub/a.log", "sub/a.tmp", "sub/new.txt"] {
        sandbox.write(name, token());
    }
    sandbox.write(".gitignore", "*.log\n");
    sandbox.write(".git/info/exclude", "*.tmp\n");

    sandbox.tacita(["scan", "--fix", "sub/.env"]).exits(1).says("git rm --cached sub/.env");

    assert_eq!(places(&scan(&sandbox, &["sub"])), ["sub/.env:1", "sub/new.txt:1"]);
    sandbox.bash("git rm -q --cached sub/.env && git check-ignore sub/.env").ok();
    assert_eq!(places(&scan(&sandbox, &[])), ["sub/new.txt:1"]);
}

#[test]
fn the_hook_stops_a_commit_until_the_secret_is_allowed() {
    let (sandbox, token) = (repository(), token());
    sandbox.tacita(["git-hook", "install"]).ok();
    sandbox.tacita(["git-hook", "install"]).ok();
    sandbox.write("a.txt", "clean");
    commit(&sandbox);

    sandbox.write("a.txt", &token);
    sandbox.bash("git commit -am leak").exits(1).says("a.txt:1:1").hides(&token);
    sandbox.write("a.txt", format!("{token} # tacita:allow"));
    commit(&sandbox);
    sandbox.write("a.txt", &token);
    sandbox.bash("git commit -am leak").exits(1);

    sandbox.tacita(["git-hook", "uninstall"]).ok();
    commit(&sandbox);
}

#[test]
fn someone_elses_hook_is_left_alone() {
    let (sandbox, theirs) = (repository(), "#!/bin/sh\nmake lint\n");
    sandbox.bash("git config core.hooksPath hooks").ok();
    sandbox.write("hooks/pre-commit", theirs);
    for action in ["install", "uninstall"] {
        sandbox.tacita(["git-hook", action]).exits(2).says("tacita scan --staged");
    }
    assert_eq!(sandbox.read("hooks/pre-commit"), theirs);
}

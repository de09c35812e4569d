//! Memory, folders and projects that two owners share, and cards sent by a link.

mod folders;
mod hostile;
mod memory;
mod projects;
mod remotes;

use serde_json::Value;

use crate::support::{Ran, Sandbox};

/// An owner whose daemon syncs only when it is told to.
fn owner() -> Sandbox {
    let owner = Sandbox::new();
    run(&owner, "config set sync_minutes off").ok();
    owner
}

/// The same, with the folder `remote`.
fn owner_with_remote() -> Sandbox {
    let owner = owner();
    run(&owner, "remote add usb remote").ok();
    owner
}

/// Runs the words of `line`.
fn run(sandbox: &Sandbox, line: &str) -> Ran {
    sandbox.tacita(line.split(' '))
}

fn json(sandbox: &Sandbox, line: &str) -> Value {
    run(sandbox, &format!("{line} --json")).ok().json()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// Syncs each in turn.
fn sync(sandboxes: &[&Sandbox]) {
    sandboxes.iter().for_each(|sandbox| drop(run(sandbox, "sync").ok()));
}

/// `sharer` runs `offer`, `guest` asks with the code and `flags`, and `sharer` approves its number.
fn share(sharer: &Sandbox, offer: &str, guest: &Sandbox, flags: &str) {
    let offered = json(sharer, offer);
    let asked = json(guest, &format!("share accept {} --wait 0{flags}", text(&offered["code"])));
    approve(sharer, &offered, &asked);
    sync(&[guest]);
}

fn approve(sharer: &Sandbox, offered: &Value, asked: &Value) {
    let (member, number) = (text(&offered["member"]), text(&asked["confirmation"]));
    run(sharer, &format!("member approve {member} --number {number}")).ok();
}

fn save(sandbox: &Sandbox, path: &str, content: &str) -> Ran {
    sandbox.write("to-save", content);
    run(sandbox, &format!("drive save to-save --as {path}"))
}

fn fetch(sandbox: &Sandbox, path: &str) -> String {
    run(sandbox, &format!("drive fetch {path} --to fetched --overwrite")).ok();
    sandbox.read("fetched")
}

fn files(sandbox: &Sandbox) -> Vec<String> {
    let listing = json(sandbox, "drive list --recursive");
    listing["entries"].as_array().unwrap().iter().map(|it| text(&it["path"]).to_owned()).collect()
}

fn secret(sandbox: &Sandbox, label: &str) -> Value {
    json(sandbox, &format!("secret placeholder {label}"))
}

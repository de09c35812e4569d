//! Types every example of the README and the manual, and looks up each command that the text names.
//!
//! A page's examples run in order on a [furnished](furnished) machine. A page that needs more than
//! that has a walk, which supplies what a reader would: a second machine, a code, a server.

mod page;
mod prose;
mod walks;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use self::page::Page;
use crate::support::{Sandbox, letters};

/// Programs that examples hand secrets to. They do nothing here, so nothing leaves the machine.
const IDLE_PROGRAMS: [&str; 9] = [
    "bin/curl",
    "bin/gh",
    "bin/hermes",
    "bin/loginctl",
    "bin/npm",
    "bin/psql",
    "bin/ssh",
    "bin/systemctl",
    "migrate",
];

/// The files and programs that examples name, before `tacita init`.
fn machine() -> Sandbox {
    let machine = Sandbox::empty();
    for name in ["unlock", "typed", "id_ed25519", "report.pdf", "Files/plan.txt"] {
        machine.write(name, letters(30));
    }
    for name in ["handbook.md", "runbook.md", "cards.md", "../user/.hermes/memories/MEMORY.md"] {
        machine.write(name, format!("# Of {name}\n\nThe team meets on Mondays.\n"));
    }
    let variable = |name| format!("{name}={}\n", letters(30));
    let variables = ["KEY", "API_KEY", "DATABASE_URL", "DEPLOY_KEY", "PGPASSWORD"].map(variable);
    for name in [".env", "../user/shop/.env", "../user/notes/todo", "../user/work/todo"] {
        machine.write(name, variables.concat());
    }
    for name in IDLE_PROGRAMS {
        program(&machine, name, "");
    }
    machine
}

/// The same with a home, which holds the `.env` file.
fn furnished() -> Sandbox {
    let machine = machine();
    machine.bash("tacita init --keystore file && tacita secret import .env").ok();
    machine
}

fn program(machine: &Sandbox, name: &str, script: &str) {
    let path = machine.write(name, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

fn follow(walk: walks::Walk, mut page: Page) {
    walk(&mut page);
    assert!(page.is_done(), "{} has examples that its walk does not type", page.name);
}

#[test]
fn examples_work() {
    let is_local = |page: &Page| !page.is_done() && walks::with_services(&page.name).is_none();
    let pages = Vec::from_iter(Page::all().filter(is_local));
    assert!(pages.len() > 20, "the examples were not found");
    pages.into_iter().for_each(|page| follow(walks::local(&page.name), page));
}

#[test]
#[ignore = "needs anvil, MinIO, SoftHSM and the model"]
fn examples_that_need_services_work() {
    let walks = Page::all().filter_map(|page| Some((walks::with_services(&page.name)?, page)));
    assert_eq!(walks.map(|(walk, page)| follow(walk, page)).count(), 4);
}

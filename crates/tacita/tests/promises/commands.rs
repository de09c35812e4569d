//! The exit status and the JSON of every command, found by running it.

use crate::help::{PAGES, subcommands};
use crate::pins::Facts;
use crate::script::{self, Step};
use crate::world::World;

const EVERYDAY: [&str; 3] = ["story", "questions", "tour"];

/// Commands that no script runs, and why.
const NOT_RUN: [(&str, &str); 9] = [
    ("tacita daemon serve", "it reports nothing"),
    ("tacita hermes-plugin answer", "hosts.rs runs it"),
    ("tacita hermes-plugin job", "hosts.rs runs it"),
    ("tacita hook", "hosts.rs runs it"),
    ("tacita mcp", "hosts.rs runs it"),
    ("tacita memory model install", "it needs the model"),
    ("tacita service install", "it needs a live service manager"),
    ("tacita service uninstall", "it needs a live service manager"),
    ("tacita wrap", "it has no JSON, and its status is its child's"),
];

#[test]
fn commands_answer_as_they_did() {
    pin(&mut World::new(), &EVERYDAY, "answers");
}

#[test]
#[ignore = "needs anvil"]
fn chain_commands_answer_as_they_did() {
    let mut world = World::new();
    world.set("ANVIL", concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/tools/chain/anvil"));
    pin(&mut world, &["chain"], "chain");
}

#[test]
fn no_command_goes_unpinned() {
    let scripts = String::from_iter(EVERYDAY.into_iter().chain(["chain"]).map(script::read));
    let successes = script::steps(&scripts).filter(|step| step.status == 0);
    let mut covered = Vec::from_iter(successes.filter_map(|step| command_of(&step)));
    covered.extend(NOT_RUN.map(|(command, _)| command));
    let commands = PAGES.iter().filter(|(_, page)| subcommands(page).next().is_none());
    let left =
        Vec::from_iter(commands.map(|(it, _)| it.as_str()).filter(|it| !covered.contains(it)));
    assert!(left.is_empty(), "Add a line to scripts/tour.txt, and run `cargo xtask pin`: {left:?}");
}

fn pin(world: &mut World, scripts: &[&str], pins: &str) {
    let (script, mut facts) =
        (String::from_iter(scripts.iter().copied().map(script::read)), Facts::default());
    for step in script::steps(&script) {
        let answer = world.take(&step);
        if let Some(command) = command_of(&step) {
            facts.add_shape(&format!("{command}, exit {}", step.status), &answer);
        }
    }
    facts.hold_to(pins);
}

/// The command whose answer the step prints: the last of a line.
fn command_of(step: &Step<'_>) -> Option<&'static str> {
    let last = step.shell.rsplit([';', '|']).next()?.trim();
    let words = Vec::from_iter(last.split(' '));
    let words = match words[..] {
        [program, "--agent", _, ref rest @ ..] => [&[program], rest].concat(),
        _ => words,
    };
    let command = (1..=words.len()).rev().find_map(|n| PAGES.get_key_value(&words[..n].join(" ")));
    command.map(|(command, _)| command.as_str())
}

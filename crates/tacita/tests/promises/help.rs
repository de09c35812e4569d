//! Every command, argument and flag, as the help gives them.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use crate::pins::{Facts, is_pinning};
use crate::script::beside;
use crate::support::finish;
use crate::world::binary;

/// No help lists them, but installed hooks and plugins call them.
const UNLISTED: [&str; 2] = ["tacita hook", "tacita hermes-plugin"];

/// The help of each command, by its words: `tacita secret set`.
pub(crate) static PAGES: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    let mut pages = BTreeMap::new();
    let mut waiting = Vec::from_iter(UNLISTED.into_iter().chain(["tacita"]).map(str::to_owned));
    while let Some(command) = waiting.pop() {
        let mut asking = Command::new(binary());
        asking.env_clear().args(command.split(' ').skip(1)).arg("--help");
        let page = finish(&mut asking, "").ok().stdout;
        waiting.extend(subcommands(&page).map(|name| format!("{command} {name}")));
        pages.insert(command, page);
    }
    pages
});

pub(crate) fn subcommands(page: &str) -> impl Iterator<Item = &str> {
    let listed = page.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names =
        listed.take_while(|line| !line.is_empty()).filter_map(|it| it[2..].split(' ').next());
    names.filter(|name| !["", "help"].contains(name))
}

#[test]
fn every_command_takes_what_it_took() {
    let mut facts = Facts::default();
    for (command, page) in PAGES.iter() {
        facts.add(command, "exists");
        // One fact for all that is required, so that requiring more is a break.
        let usage = page.lines().find_map(|line| line.strip_prefix("Usage: ")).unwrap();
        let words = usage.split(' ').skip(command.split(' ').count());
        let required = Vec::from_iter(words.filter(|word| !word.starts_with('[')));
        facts.add(command, &format!("requires ({})", required.join(" ")));

        let mut position = 0;
        for (spelling, description) in arguments(&own_part(command, page)) {
            let name = match spelling.split([' ', '.']).find(|word| word.starts_with("--")) {
                Some(flag) => flag.to_owned(),
                None => {
                    position += 1;
                    format!("argument {position}")
                }
            };
            let subject = format!("{command} {name}");
            add_argument(&mut facts, &subject, spelling, &description);
        }
    }
    facts.hold_to("commands");
}

/// Wording may change, but not unnoticed.
#[test]
fn the_help_is_as_pinned() {
    let pages = PAGES.iter().map(|(command, page)| {
        [&format!("$ {command} --help\n"), own_part(command, page).trim_end(), "\n\n"].concat()
    });
    let (help, path) = (String::from_iter(pages), beside("pins/help.txt"));
    if is_pinning() {
        fs::write(&path, &help).unwrap();
    }
    let pinned = fs::read_to_string(path).unwrap();
    let difference = help.lines().zip(pinned.lines()).find(|(now, was)| now != was);
    assert!(
        help == pinned,
        "The help has changed. If that is meant, run `cargo xtask pin`.\n{difference:#?}"
    );
}

fn add_argument(facts: &mut Facts, subject: &str, spelling: &str, description: &str) {
    let takes = match (spelling.contains(['<', '[']), spelling.ends_with("...")) {
        (false, _) => "is a switch",
        (true, false) => "takes a value",
        (true, true) => "takes values",
    };
    facts.add(subject, takes);
    let short = spelling.split_once(", ").map(|(short, _)| short);
    for other in short.into_iter().chain(noted(description, "[alias")) {
        facts.add(subject, &format!("is also {other}"));
    }
    // A default of several words is prose.
    for default in noted(description, "[default").filter(|it| !it.contains(' ')) {
        facts.add(subject, &format!("defaults to {default}"));
    }
    let listed = description.split_once("Possible values:").map_or("", |(_, list)| list);
    let listed = listed.split(" - ").skip(1).filter_map(|item| item.split([':', ' ']).next());
    for value in listed.chain(noted(description, "[possible values")) {
        facts.add(subject, &format!("accepts {value}"));
    }
}

/// The items of a note such as `[possible values: text, json]`.
fn noted<'a>(description: &'a str, start: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let note = description.split_once(start).and_then(|(_, rest)| rest.split_once(": "));
    let items = note.and_then(|(_, rest)| rest.split_once(']'));
    items.into_iter().flat_map(|(items, _)| items.split(", "))
}

/// Each argument's spelling, such as `-k, --limit <N>`, and its description on one line.
fn arguments(page: &str) -> Vec<(&str, String)> {
    let mut found: Vec<(&str, String)> = Vec::new();
    for line in page.lines().filter(|line| line.starts_with("  ")) {
        let text = line.trim_start();
        if line.len() - text.len() <= 6 && text.starts_with(['-', '<', '[']) {
            let (spelling, description) = text.split_once("  ").unwrap_or((text, ""));
            found.push((spelling, description.to_owned()));
        } else if let Some((_, description)) = found.last_mut() {
            description.extend([" ", text]);
        }
    }
    found.retain(|(spelling, _)| *spelling != "-h, --help");
    found
}

/// Without the global options, which only the first page needs to give.
fn own_part(command: &str, page: &str) -> String {
    let mut is_global = false;
    let lines = page.lines().filter(|line| {
        if line.starts_with(char::is_alphabetic) {
            is_global = *line == "Global options:" && command != "tacita";
        }
        !is_global
    });
    lines.flat_map(|line| [line.trim_end(), "\n"]).collect()
}

//! The `tacita` commands that would show a value, loosen what protects it, or destroy something.

use super::Refusal;

/// With all their subcommands. An agent's tools reach its own files and cards, where these would act as the owner.
const WHOLLY_OWNERS: &[&str] = &[
    "chain",
    "connect",
    "disconnect",
    "drive",
    "enrol",
    "enroll",
    "keys",
    "login",
    "memory",
    "mirror",
    "pair",
    "recovery",
    "share",
    "unpair",
    "server",
    "ui",
];

const OWNER_ONLY: &[&str] = &[
    "captured allow",
    "captured drop",
    "config set",
    "config unset",
    "daemon stop",
    "hermes restore",
    "hermes uninstall",
    "member add",
    "member adopt",
    "member approve",
    "member cancel",
    "member change",
    "member dismiss",
    "member renew",
    "member revoke",
    "project link",
    "project share",
    "project unlink",
    "project unshare",
    "remote add",
    "remote rm",
    "route add",
    "route rm",
    "secret export",
    "secret reveal",
    "secret rm",
    "secret unmask",
    "service uninstall",
    "snapshot diff",
    "snapshot forget",
    "snapshot prune",
    "snapshot restore",
    "snapshot track",
    "snapshot untrack",
];

/// The plugin runs these of `hermes tacita` as the owner.
const PLUGINS_OWNER_ONLY: &[&str] = &["bootstrap", "export", "forget", "list", "search", "setup"];

/// Judges the arguments of `hermes`.
pub(super) fn check_hermes(arguments: &[String]) -> Result<(), Refusal> {
    let words: Vec<_> = arguments.iter().filter(|word| !word.starts_with('-')).collect();
    let is_owners =
        |pair: &&[&String]| pair[0] == "tacita" && PLUGINS_OWNER_ONLY.contains(&pair[1].as_str());
    words.windows(2).find(is_owners).map_or(Ok(()), |pair| Err(Refusal::owner_only(pair[1])))
}

/// Judges the arguments of `tacita`.
pub(super) fn check(arguments: &[String]) -> Result<(), Refusal> {
    let mut words = Vec::new();
    let mut options = Vec::new();
    let mut arguments =
        arguments.iter().map(String::as_str).take_while(|&argument| argument != "--");
    while let Some(argument) = arguments.next() {
        if matches!(argument, "--agent" | "--project") {
            arguments.next();
        }
        if argument.starts_with('-') { &mut options } else { &mut words }.push(argument);
    }
    let command = words[..words.len().min(2)].join(" ");
    let has = |spellings: &[&str]| options.iter().any(|option| spellings.contains(option));
    if has(&["--help", "-h"]) || command == "memory guide" {
        Ok(())
    } else if OWNER_ONLY.contains(&command.as_str())
        || words.first().is_some_and(|word| WHOLLY_OWNERS.contains(word))
    {
        Err(Refusal::owner_only(&command))
    } else if words.first() == Some(&"run") && has(&["--yes", "-y"]) {
        Err(Refusal::owner_only("run --yes"))
    } else if words.first() == Some(&"doctor") && has(&["--scrub"]) {
        Err(Refusal::owner_only("doctor --scrub"))
    } else if words.first() == Some(&"check") && has(&["--repair"]) {
        Err(Refusal::owner_only("check --repair"))
    } else {
        Ok(())
    }
}

//! The `tacita` commands that would show a value or loosen what protects it.

use super::Refusal;

const OWNER_ONLY: &[&str] = &[
    "captured allow",
    "captured drop",
    "config set",
    "config unset",
    "daemon stop",
    "hermes uninstall",
    "project link",
    "project unlink",
    "route add",
    "route rm",
    "secret export",
    "secret reveal",
    "secret rm",
    "secret unmask",
    "service uninstall",
];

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
    if has(&["--help", "-h"]) {
        Ok(())
    } else if OWNER_ONLY.contains(&command.as_str())
        || matches!(words.first(), Some(&("connect" | "disconnect")))
    {
        Err(Refusal::owner_only(&command))
    } else if words.first() == Some(&"run") && has(&["--yes", "-y"]) {
        Err(Refusal::owner_only("run --yes"))
    } else if words.first() == Some(&"doctor") && has(&["--scrub"]) {
        Err(Refusal::owner_only("doctor --scrub"))
    } else {
        Ok(())
    }
}

//! Which commands need the person's leave, and what a remembered answer may cover.

use std::collections::BTreeSet;
use std::path::Path;

use tacita_boundary::{Program, Script};

use super::RUN;
use crate::Failure;
use crate::service::Session;

/// What to ask before a command runs.
pub(crate) struct Question {
    /// Says what will run, since a host's prompt may not show the arguments.
    pub(crate) text: String,
    /// A host remembers an answer under this key. It is the same only for the same tool, the same
    /// programs and the same guarded secrets.
    pub(crate) rule: String,
    pub(crate) programs: Vec<String>,
    pub(crate) secrets: Vec<String>,
}

impl Question {
    /// [`RUN`] hands over every secret, so it always asks. Another tool asks only for a secret that
    /// was stored with `--ask`. Neither asks about a program allowed for unattended use.
    pub(crate) fn about(
        session: &Session<'_>,
        tool: &str,
        command: &str,
        script: &Script,
    ) -> Result<Option<Self>, Failure> {
        if session.is_wrapped() {
            return Ok(None); // it hands over placeholders only
        }
        let (mut named, mut guarded) = (BTreeSet::new(), BTreeSet::new());
        for placeholder in script.placeholders() {
            let resolved = session.resolve(placeholder)?;
            guarded.extend(resolved.ask.then(|| resolved.label.clone()));
            named.insert(resolved.label);
        }
        let programs = needing_leave(script.programs(), &session.settings()?.unattended_programs);
        if programs.is_empty() || (tool != RUN && guarded.is_empty()) {
            return Ok(None);
        }

        let mut rule = format!("{tool}:{}", identify(&programs, command, session.folder())?);
        let programs: Vec<String> = programs.iter().map(Program::to_string).collect();
        let guarded = Vec::from_iter(guarded);
        let what = match (tool == RUN, guarded.is_empty()) {
            (true, true) => "your stored secrets".to_owned(),
            (true, false) => format!("your stored secrets, including {}", guarded.join(", ")),
            (false, _) => guarded.join(", "),
        };
        if !guarded.is_empty() {
            rule = format!("{rule}:{}", guarded.join("+"));
        }
        let text = format!(
            "Let {} have {what}? In {}:\n{command}",
            programs.join(", "),
            session.folder().display()
        );
        Ok(Some(Self {
            text: tacita_scan::printable_lines(&text),
            rule,
            programs,
            secrets: Vec::from_iter(named),
        }))
    }
}

fn needing_leave(mut programs: Vec<Program>, unattended: &[String]) -> BTreeSet<Program> {
    if programs.is_empty() {
        programs.push(Program::Computed); // redirections alone can still write a value somewhere
    }
    programs
        .into_iter()
        .filter(|program| !matches!(program, Program::Named(name) if unattended.contains(name)))
        .collect()
}

fn identify(programs: &BTreeSet<Program>, command: &str, folder: &Path) -> Result<String, Failure> {
    let may_move = command.contains("cd") || command.contains("pushd");
    let identity = |program: &Program| match program {
        // `./deploy` is another program in each folder, and after a `cd` only the whole command says which.
        Program::Named(name) if name.contains('/') && !name.starts_with('/') => {
            let path = escaped(&folder.join(name).to_string_lossy());
            Ok(if may_move {
                format!("{path}@{}", &blake3::hash(command.as_bytes()).to_hex()[..32])
            } else {
                path
            })
        }
        Program::Named(name) => Ok(escaped(name)),
        Program::Computed => {
            getrandom::u64().map(|nonce| format!("@once-{nonce:016x}")).map_err(|error| {
                Failure::denied(format!("the system gave no randomness: {error}"), "Try again.")
            })
        }
    };
    Ok(programs.iter().map(identity).collect::<Result<Vec<_>, _>>()?.join("+"))
}

/// Keeps a name from passing for two, or for a pattern.
fn escaped(name: &str) -> String {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte);
    name.bytes()
        .map(|byte| if plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rule(command: &str, folder: &str) -> String {
        let programs =
            needing_leave(Script::parse(command).unwrap().programs(), &["jq".to_owned()]);
        identify(&programs, command, Path::new(folder)).unwrap()
    }

    #[test]
    fn an_answer_covers_the_same_programs_with_other_arguments() {
        assert_eq!(rule("curl -s one", "/a"), "curl");
        assert_eq!(rule("curl two | jq .", "/b"), "curl");
        assert_eq!(rule("wget x; curl y", "/a"), rule("curl z && wget z", "/a"));
    }

    #[test]
    fn an_answer_covers_no_other_program() {
        let rules = [
            rule("curl x", "/a"),
            rule("curl $(wget x)", "/a"),
            rule("curl+wget", "/a"),
            rule("./curl", "/a"),
            rule("./curl", "/b"),
            rule("cd one && ./curl", "/a"),
            rule("cd two && ./curl", "/a"),
            rule("$TOOL", "/a"),
            rule("$TOOL", "/a"),
        ];
        assert_eq!(BTreeSet::from_iter(&rules).len(), rules.len(), "{rules:?}");
    }
}

//! The shell text that runs a command through `tacita run --shell`.
//!
//! The command goes in a here-document and not in quotes. Hermes's danger checks read it there
//! word for word, while quotes would hide `reboot` from them, and the shell expands none of it.

use std::path::Path;

use crate::hooks::quoted;

/// Hermes matches some patterns only at a command's end or before a `;`, so the closing line starts with one.
const CLOSING: &str = ";end-of-command";
const OPENING: &str = "{ TACITA_HOME=";
const OPENING_WITH_FOLDER: &str = "{ tacita_pwd=$(TACITA_HOME=";

/// How to reach `tacita run`.
pub(super) struct Runner<'a> {
    pub(super) binary: &'a Path,
    pub(super) home: &'a Path,
    pub(super) agent: Option<&'a str>,
    /// The person has allowed the secrets that ask first.
    pub(super) approved: bool,
}

impl Runner<'_> {
    pub(super) fn wrap(&self, command: &str, background: bool) -> String {
        let agent =
            self.agent.map(|agent| format!(" --agent {}", quoted(agent))).unwrap_or_default();
        let yes = if self.approved { " --yes" } else { "" };
        let (home, binary) =
            (quoted(&self.home.to_string_lossy()), quoted(&self.binary.to_string_lossy()));
        let run = format!("{home} {binary}{agent} run{yes} --only-placeholders --shell");
        let head = if background || !changes_folder(command) {
            format!("{OPENING}{run} \"$(cat <&3)\" 3<&-; }}")
        } else {
            // The inner shell reports its last folder on descriptor 4, and Hermes's shell follows.
            let text = r#""$(printf '{ %s\n} 4>&-; set -- $?; pwd >&4; exit $1' "$(cat <&3)")""#;
            let follow = r#"tacita_exit=$?; cd "${tacita_pwd:-.}"; (exit $tacita_exit)"#;
            format!("{OPENING_WITH_FOLDER}{run} {text} 3<&- 4>&1 >&5 5>&-); {follow}; }} 5>&1")
        };
        with_document(&head, command)
    }
}

/// Shows `command` to Hermes's danger checks, and runs nothing.
pub(super) fn rehearsal(command: &str) -> String {
    with_document(": 'If this passes, tacita_run will execute the following command'", command)
}

pub(super) fn is_wrapped(command: &str) -> bool {
    command.starts_with(OPENING) || command.starts_with(OPENING_WITH_FOLDER)
}

fn with_document(head: &str, command: &str) -> String {
    // A digest of the command cannot be a line of it.
    let closing = match command.contains(CLOSING) {
        true => format!("{CLOSING}-{}", blake3::hash(command.as_bytes())),
        false => CLOSING.to_owned(),
    };
    format!("{head} 3<<'{closing}'\n{command}\n{closing}")
}

fn changes_folder(command: &str) -> bool {
    command
        .split(|c: char| c.is_whitespace() || ";&|{".contains(c))
        .any(|word| matches!(word, "cd" | "pushd"))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;
    use std::process::Command;

    use super::*;

    /// Runs the wrapper in Bash, with a stand-in for `tacita` that runs its last argument.
    fn output_of(command: &str) -> String {
        let folder = tempfile::Builder::new().prefix("it's $HOME ").tempdir().unwrap();
        let binary = folder.path().join("tacita");
        fs::write(&binary, "#!/bin/sh\nfor last; do :; done\nexec bash -c \"$last\"\n").unwrap();
        fs::set_permissions(&binary, fs::Permissions::from_mode(0o700)).unwrap();
        let runner =
            Runner { binary: &binary, home: folder.path(), agent: Some("hermes"), approved: false };
        let script = format!("{}\necho \"$? $PWD\"", runner.wrap(command, false));
        let output = Command::new("bash").args(["-c", &script]).current_dir("/").output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    }

    #[test]
    fn the_command_arrives_as_written() {
        assert_eq!(output_of("x='a\\b `c` %s'; echo \"$x\"; exit 3 # note"), "a\\b `c` %s\n3 /\n");
        assert_eq!(output_of(&format!("cat <<E\n{CLOSING}\nE")), format!("{CLOSING}\n0 /\n"));
    }

    #[test]
    fn a_change_of_folder_lasts_and_keeps_the_status() {
        assert_eq!(output_of("echo '%s \\n'; cd /usr && false # note"), "%s \\n\n1 /usr\n");
        assert_eq!(output_of("cd /usr; exit 7"), "7 /\n");
    }
}

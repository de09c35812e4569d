//! Scripts: what people type on several machines, one shell command a line.
//!
//! ```text
//! laptop$ tacita member add scout => invited    Must exit 0. Its JSON becomes `$invited_code` and so on.
//! laptop 3$ tacita sync                         Must exit 3.
//! laptop? tacita secret list                    A fixture keeps the answer, and later builds must give it.
//! server& tacita server --listen 0 => server    Goes on running. Its first line is its answer.
//! ```
//!
//! `tacita` always has `--json`. Each machine has a home of its own, and all share one working folder.

use std::fs;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Command,
    Question,
    Service,
}

pub(crate) struct Step<'a> {
    pub(crate) line: &'a str,
    pub(crate) machine: &'a str,
    pub(crate) status: i32,
    pub(crate) kind: Kind,
    pub(crate) shell: &'a str,
    /// The prefix of the variables that take its answer.
    pub(crate) name: Option<&'a str>,
}

impl<'a> Step<'a> {
    pub(crate) fn parse(line: &'a str) -> Self {
        let at = line.find(['$', '?', '&']).unwrap_or_else(|| panic!("no prompt in: {line}"));
        let kind = match &line[at..=at] {
            "$" => Kind::Command,
            "?" => Kind::Question,
            _ => Kind::Service,
        };
        let (prompt, rest) = (&line[..at], line[at + 1..].trim());
        let (machine, status) = prompt.split_once(' ').unwrap_or((prompt, "0"));
        let (shell, name) =
            rest.rsplit_once(" => ").map_or((rest, None), |(shell, name)| (shell, Some(name)));
        Self { line, machine, status: status.parse().unwrap(), kind, shell, name }
    }
}

pub(crate) fn steps(script: &str) -> impl Iterator<Item = Step<'_>> {
    script.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(Step::parse)
}

pub(crate) fn read(name: &str) -> String {
    fs::read_to_string(beside("scripts").join(name).with_extension("txt")).unwrap()
}

/// A file or folder of these tests.
pub(crate) fn beside(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/promises").join(name)
}

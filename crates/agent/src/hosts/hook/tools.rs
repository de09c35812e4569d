//! What the hosts' tools do. No name means one thing in one host and another in the next.

use serde_json::{Map, Value};

use crate::hooks::{strings_of, v4a};
use crate::tools::TOOLS;

/// What each host puts before the names of the MCP server's tools.
const OWN_PREFIXES: [&str; 3] = ["mcp__tacita__", "mcp_tacita_", "tacita__"];

pub(super) enum Action<'a> {
    Run {
        command: &'a str,
        folder: Option<&'a str>,
    },
    Read(Vec<&'a str>),
    /// Each file, with the text that is sought in it or put into it.
    Write(Vec<(&'a str, String)>),
    /// One of Tacita's own tools, which guard themselves.
    Own,
    /// Any other tool is taken to talk to the outside.
    Send(String),
}

impl<'a> Action<'a> {
    pub(super) fn of(tool: &str, input: &'a Map<String, Value>) -> Self {
        let all_text = || strings_of(input.values()).join("\n");
        let is_own = |name: &str| TOOLS.iter().any(|own| own.name == name);
        match (tool, text(input, &["command", "input"]), path(input)) {
            ("Bash" | "Monitor" | "run_shell_command" | "exec", Some(command), _) => {
                Self::Run { command, folder: text(input, &["dir_path", "workdir"]) }
            }
            ("apply_patch", Some(patch), _) => {
                let sections = v4a::sections(patch);
                let changed = sections.iter().filter_map(|it| Some((it.path()?, it.unchanged())));
                let touched = v4a::paths(patch).map(|path| (path, String::new()));
                Self::Write(changed.chain(touched).collect())
            }
            ("Read" | "Grep" | "read_file" | "grep_search" | "read", _, path) => {
                Self::Read(Vec::from_iter(path))
            }
            ("read_many_files", ..) => Self::Read(strings_of(input.get("include"))),
            ("Write" | "Edit" | "MultiEdit" | "NotebookEdit", _, Some(path))
            | ("write_file" | "replace" | "write" | "edit", _, Some(path)) => {
                Self::Write(vec![(path, all_text())])
            }
            _ if OWN_PREFIXES.iter().any(|it| tool.strip_prefix(it).is_some_and(is_own)) => {
                Self::Own
            }
            _ => Self::Send(all_text()),
        }
    }
}

/// The file or folder that a call is about.
pub(super) fn path(input: &Map<String, Value>) -> Option<&str> {
    text(input, &["file_path", "notebook_path", "path", "dir_path"])
}

fn text<'a>(input: &'a Map<String, Value>, names: &[&str]) -> Option<&'a str> {
    names.iter().find_map(|&name| input.get(name)?.as_str())
}

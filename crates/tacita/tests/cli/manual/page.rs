//! A page of the manual, and a reader who types its examples in order.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{fs, iter};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::support::{Ran, Sandbox, finish};

/// The reader agrees to every question, and has the passphrase in a file.
const READER: &str = r#"set -e -o pipefail
export PATH="$PWD/bin:$PATH" TACITA_UNLOCK_FILE="$PWD/unlock"
tacita() { command tacita --yes "$@"; }
"#;

pub(super) struct Page {
    pub(super) name: String,
    pub(super) text: String,
    examples: VecDeque<Example>,
    fillings: Vec<(String, String)>,
    shell: String,
}

struct Example {
    command: String,
    shown_output: Vec<String>,
}

/// An example that goes on until it is answered or dropped.
pub(super) struct Running(Child);

fn top() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

impl Page {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        let docs = fs::read_dir(top().join("docs")).unwrap().map(|entry| entry.unwrap().path());
        let docs = docs.filter(|path| path.extension().is_some_and(|it| it == "md"));
        iter::once(top().join("README.md")).chain(docs).map(|path| {
            let text = fs::read_to_string(&path).unwrap();
            Self {
                name: path.file_stem().unwrap().to_str().unwrap().to_owned(),
                examples: examples(&text),
                text,
                fillings: Vec::new(),
                shell: READER.to_owned(),
            }
        })
    }

    pub(super) fn is_done(&self) -> bool {
        self.examples.is_empty()
    }

    /// From now on, `blank` is typed as `value`.
    pub(super) fn fill(&mut self, blank: &str, value: impl AsRef<str>) -> &mut Self {
        self.fillings.insert(0, (blank.to_owned(), value.as_ref().to_owned()));
        self
    }

    pub(super) fn export(&mut self, name: &str, value: &str) {
        self.shell += &format!("export {name}='{value}'\n");
    }

    /// Passes over the next example, which must hold `words`.
    #[track_caller]
    pub(super) fn leave_out(&mut self, words: &str, _because: &str) {
        let command = self.take().command;
        assert!(command.contains(words), "{}: `{command}` was not to be left out", self.name);
    }

    /// Types the next example, which must succeed and print what the page shows.
    #[track_caller]
    pub(super) fn run(&mut self, machine: &Sandbox) -> Ran {
        let Example { command, shown_output } = self.take();
        let ran = finish(&mut self.shell(machine, &command), machine.read("typed"));
        assert_eq!(ran.status, 0, "{}: {command}\n{}{}", self.name, ran.stdout, ran.stderr);
        shown_output.iter().fold(ran, |ran, line| ran.says(line))
    }

    #[track_caller]
    pub(super) fn run_some(&mut self, count: usize, machine: &Sandbox) {
        for _ in 0..count {
            self.run(machine);
        }
    }

    /// Types the examples before the next one that holds `words`.
    #[track_caller]
    pub(super) fn run_up_to(&mut self, words: &str, machine: &Sandbox) {
        let before = self.examples.iter().position(|example| example.command.contains(words));
        self.run_some(before.unwrap_or_else(|| panic!("{} lacks `{words}`", self.name)), machine);
    }

    #[track_caller]
    pub(super) fn run_the_rest(&mut self, machine: &Sandbox) {
        self.run_some(self.examples.len(), machine);
    }

    /// Types the next example, and leaves its outcome for the caller to judge.
    pub(super) fn attempt(&mut self, machine: &Sandbox) -> Ran {
        let command = self.take().command;
        finish(&mut self.shell(machine, &command), "")
    }

    pub(super) fn start(&mut self, machine: &Sandbox) -> Running {
        let command = self.take().command;
        let mut shell = self.shell(machine, command.trim_end_matches('&'));
        Running(shell.stdin(Stdio::null()).stdout(Stdio::piped()).process_group(0).spawn().unwrap())
    }

    #[track_caller]
    fn take(&mut self) -> Example {
        self.examples.pop_front().unwrap_or_else(|| panic!("{} has no further example", self.name))
    }

    fn shell(&self, machine: &Sandbox, command: &str) -> Command {
        let filled = |line: String, (blank, value): &(String, String)| line.replace(blank, value);
        let command = self.fillings.iter().fold(command.to_owned(), filled);
        let mut shell = machine.command("bash");
        shell.arg("-c").arg(format!("{}{command}", self.shell));
        shell
    }
}

impl Running {
    /// What a server prints when it is ready.
    pub(super) fn url(&mut self) -> String {
        let mut lines = BufReader::new(self.0.stdout.as_mut().unwrap()).lines();
        let url = lines.next().expect("it ended before it was ready").unwrap();
        assert!(url.starts_with("http"), "{url}");
        url
    }

    pub(super) fn succeeds(mut self) {
        assert!(self.0.wait().unwrap().success());
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if matches!(self.0.try_wait(), Ok(None)) {
            let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
            let _ = self.0.wait();
        }
    }
}

/// The lines of `sh` and `console` blocks that call Tacita, make a folder for it, or move its home.
fn examples(text: &str) -> VecDeque<Example> {
    let mut found = VecDeque::<Example>::new();
    for block in text.split("```").skip(1).step_by(2) {
        let mut lines = block.lines().map(str::trim);
        let prompt = match lines.next() {
            Some("sh") => "",
            Some("console") => "$ ",
            _ => continue,
        };
        for line in lines {
            match line.strip_prefix(prompt).map(|typed| typed.split(" # ").next().unwrap().trim()) {
                Some(typed) => {
                    found.push_back(Example { command: typed.to_owned(), shown_output: Vec::new() })
                }
                None => found.back_mut().unwrap().shown_output.push(line.to_owned()),
            }
        }
    }
    found.retain(|example| example.command.split(['&', '|']).any(is_ours));
    found
}

fn is_ours(command: &str) -> bool {
    let program = command.split_whitespace().find(|word| !word.contains('='));
    program == Some("tacita")
        || ["mv \"$TACITA_HOME", "mkdir -p ~/"].iter().any(|it| command.starts_with(it))
}

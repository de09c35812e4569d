//! `tacita wrap`, with the real kernel. Each test aims only at files, sockets and servers that it made itself.
#![cfg(target_os = "linux")]

mod files;
mod hosts;
mod network;
mod process;
mod socket;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use crate::support::{Ran, Sandbox, TACITA};

impl Sandbox {
    fn wrapped(&self, script: &str) -> Ran {
        self.wrapped_with(&[], script)
    }

    fn wrapped_with(&self, flags: &[&str], script: &str) -> Ran {
        self.tacita([&["wrap"], flags, &["--", "bash", "-c", script]].concat())
    }

    /// Asserts that each of these commands fails inside.
    #[track_caller]
    fn refuses(&self, commands: &[&str]) {
        let tries =
            commands.iter().enumerate().map(|(at, it)| format!("( {it} ) >&2 && echo {at}\n"));
        let ran = self.wrapped(&(String::from_iter(tries) + "true")).ok();
        let passed =
            Vec::from_iter(ran.stdout.lines().map(|at| commands[at.parse::<usize>().unwrap()]));
        assert!(passed.is_empty(), "{passed:?}\n{}", ran.stderr);
    }

    /// Starts a script that can `echo` to the test and `read` from it.
    fn start_wrapped(&self, script: &str) -> Running {
        let mut command = self.command(TACITA);
        command.args(["wrap", "--", "bash", "-c", script]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Running { output: BufReader::new(child.stdout.take().unwrap()), child }
    }
}

struct Running {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Running {
    /// Empty once nothing can write any more.
    fn line(&mut self) -> String {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line.trim_end().to_owned()
    }

    fn go_on(&mut self) {
        self.child.stdin.as_ref().unwrap().write_all(b"\n").unwrap();
    }

    fn status(&mut self) -> Option<i32> {
        let _input = self.child.stdin.take();
        self.child.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

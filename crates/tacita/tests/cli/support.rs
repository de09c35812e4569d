//! A private machine for one test: a home, a user's folder and a working folder.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const TACITA: &str = env!("CARGO_BIN_EXE_tacita");

pub(crate) struct Sandbox {
    root: TempDir,
}

/// A finished command.
#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) status: i32,
    pub(crate) bytes: Vec<u8>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Sandbox {
    /// With a home whose keys are in a file.
    pub(crate) fn new() -> Self {
        let sandbox = Self::empty();
        sandbox.tacita(["init", "--keystore", "file"]).ok();
        sandbox
    }

    /// Before `tacita init`.
    pub(crate) fn empty() -> Self {
        let sandbox = Self { root: tempfile::tempdir().unwrap() };
        for folder in ["user", "work", "tmp"] {
            fs::create_dir(sandbox.root().join(folder)).unwrap();
        }
        sandbox
    }

    pub(crate) fn root(&self) -> PathBuf {
        self.root.path().canonicalize().unwrap()
    }

    pub(crate) fn home(&self) -> PathBuf {
        self.root().join("home")
    }

    /// A path in the working folder.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root().join("work").join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Any program, in the working folder, with `tacita` on its `PATH` and nothing of the real user's.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let inherited = env::var_os("PATH").unwrap();
        let folders = [Path::new(TACITA).parent().unwrap().to_owned()]
            .into_iter()
            .chain(env::split_paths(&inherited));
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("PATH", env::join_paths(folders).unwrap())
            .env("HOME", self.root().join("user"))
            .env("TMPDIR", self.root().join("tmp"))
            .env("TACITA_HOME", self.home())
            .env("LANG", "C.UTF-8")
            .current_dir(self.path(""));
        command
    }

    pub(crate) fn tacita<A: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = A>) -> Ran {
        self.pipe(arguments, "")
    }

    /// Runs `tacita` with `input` on its standard input.
    pub(crate) fn pipe<A: AsRef<OsStr>>(
        &self,
        arguments: impl IntoIterator<Item = A>,
        input: impl AsRef<[u8]>,
    ) -> Ran {
        finish(self.command(TACITA).args(arguments), input)
    }

    pub(crate) fn bash(&self, script: &str) -> Ran {
        finish(self.command("bash").args(["-c", script]), "")
    }

    /// Stores a new random value under `name`, and returns it.
    pub(crate) fn store(&self, name: &str) -> String {
        let value = letters(40);
        self.pipe(["secret", "set", name], &value).ok();
        value
    }

    /// What a command gets for `placeholder`, by way of a file, since output is scrubbed.
    pub(crate) fn value_of(&self, placeholder: &str) -> String {
        self.tacita(["run", "--shell", &format!("printf %s {placeholder} > received")]).ok();
        self.read("received")
    }

    pub(crate) fn scrub(&self, text: &str) -> String {
        self.pipe(["scrub"], text).ok().stdout
    }

    /// The receipts, oldest first.
    pub(crate) fn receipts(&self) -> Vec<Value> {
        self.tacita(["audit", "show", "--json"]).ok().json()["entries"].as_array().unwrap().clone()
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.tacita(["daemon", "stop"]);
    }
}

pub(crate) fn finish(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    let output = thread::scope(|scope| {
        // A command may refuse before it has read everything.
        scope.spawn(move || drop(stdin.write_all(input)));
        child.wait_with_output().unwrap()
    });
    Ran {
        status: output.status.code().unwrap_or(-1),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        bytes: output.stdout,
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "stdout: {}\nstderr: {}", self.stdout, self.stderr);
        self
    }

    /// Asserts that either stream holds `text`.
    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        assert!(self.has(text), "no {text:?} in\nstdout: {}\nstderr: {}", self.stdout, self.stderr);
        self
    }

    /// Asserts that neither stream holds `text`.
    #[track_caller]
    pub(crate) fn hides(self, text: &str) -> Self {
        assert!(
            !self.has(text),
            "{text:?} is in\nstdout: {}\nstderr: {}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes)
            .unwrap_or_else(|error| panic!("{error}: {}", self.stdout))
    }

    fn has(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
    }
}

/// Random letters and digits: a fake secret.
pub(crate) fn letters(count: usize) -> String {
    std::iter::repeat_with(fastrand::alphanumeric).take(count).collect()
}

/// `text` as Windows PowerShell saves it: UTF-16, with a byte order mark and CRLF.
pub(crate) fn from_powershell(text: &str) -> Vec<u8> {
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Waits for something that another process does. The limit only keeps a broken test from hanging.
#[track_caller]
pub(crate) fn eventually(what: &str, mut done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !done() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

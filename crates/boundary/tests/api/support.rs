use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, iter};

use tacita_boundary::guard::{Call, Guard, Refusal, Rule};
use tacita_boundary::{Captured, Channel, Launch, Relay, RunError, Script, run_captured};
use tacita_scrub::{Detector, Scrubber, Values};
use tempfile::TempDir;

/// Lets a test see what the command really printed.
pub(crate) struct Unscrubbed;

impl Relay for Unscrubbed {
    fn relay(
        &self,
        _: Channel,
        from: &mut (dyn Read + Send),
        to: &mut dyn Write,
    ) -> io::Result<()> {
        io::copy(from, to).map(drop)
    }
}

pub(crate) fn capture(launch: Launch) -> Result<Captured, RunError> {
    run_captured(launch, &Unscrubbed, Duration::from_secs(60), 1 << 20)
}

/// A launch in which every placeholder has `value`.
pub(crate) fn shell(text: &str, value: &[u8]) -> Launch {
    let script = Script::parse(text).unwrap_or_else(|error| panic!("{text}: {error}"));
    let placeholders = script.placeholders().to_vec();
    placeholders
        .iter()
        .fold(Launch::shell(script), |launch, placeholder| launch.resolved(placeholder, value))
}

pub(crate) fn random(length: usize) -> String {
    iter::repeat_with(fastrand::alphanumeric).take(length).collect()
}

/// A user's home folder, with a Tacita home, a project and a stored value named `KEY`.
pub(crate) struct Machine {
    home: TempDir,
    scrubber: Scrubber,
    pub(crate) stored: String,
    /// Known only by its shape.
    pub(crate) token: String,
}

impl Machine {
    pub(crate) fn new() -> Self {
        let stored = random(40);
        let values = Arc::new(Values::compile([("KEY", stored.as_bytes())]));
        let scrubber =
            Scrubber::new(vec![values]).detecting(Arc::new(Detector::default()), [7; 32]);
        let machine = Self {
            home: TempDir::new().unwrap(),
            scrubber,
            stored,
            token: format!("ghp_{}", random(36)),
        };
        fs::create_dir(machine.project()).unwrap();
        machine.sh("mkdir ~/vault && echo sealed > ~/vault/store.db");
        machine
    }

    pub(crate) fn project(&self) -> PathBuf {
        self.home.path().join("project")
    }

    /// Really runs `script` in the project.
    pub(crate) fn sh(&self, script: &str) {
        let mut bash = Command::new("bash");
        bash.args(["-ec", script]).current_dir(self.project()).env("HOME", self.home.path());
        let output = bash.env("STORED", &self.stored).env("TOKEN", &self.token).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    }

    pub(crate) fn check(&self, call: Call<'_>) -> Result<(), Refusal> {
        let guard = Guard::new(&self.project(), &self.home.path().join("vault"), &self.scrubber);
        guard.user_home(self.home.path()).check(call)
    }

    pub(crate) fn read(&self, path: &str) -> Option<Rule> {
        self.check(Call::Read(Path::new(path))).err().map(|refusal| refusal.rule)
    }

    #[track_caller]
    pub(crate) fn allows(&self, commands: &[&str]) {
        for command in commands {
            assert_eq!(self.check(Call::Shell(command)), Ok(()), "{command}");
        }
    }

    /// Returns the last message.
    #[track_caller]
    pub(crate) fn refuses(&self, rule: Rule, commands: &[&str]) -> String {
        let mut message = String::new();
        for command in commands {
            let refusal = self.check(Call::Shell(command)).expect_err(command);
            assert_eq!(refusal.rule, rule, "{command}");
            message = refusal.message;
            assert!(!message.contains(&self.stored) && !message.contains(&self.token));
        }
        message
    }
}

//! The machines on which a script runs.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use serde_json::Value;

use crate::script::{self, Kind, Step};
use crate::support::{Sandbox, TACITA, finish, letters};

/// The build that is held to the promises: this one, unless another is named.
pub(crate) fn binary() -> OsString {
    env::var_os("TACITA_UNDER_TEST").unwrap_or_else(|| TACITA.into())
}

pub(crate) struct World {
    pub(crate) sandbox: Sandbox,
    variables: BTreeMap<String, String>,
    machines: BTreeSet<String>,
    services: Vec<Child>,
}

impl World {
    pub(crate) fn new() -> Self {
        Self {
            sandbox: Sandbox::empty(),
            variables: BTreeMap::new(),
            machines: BTreeSet::new(),
            services: Vec::new(),
        }
    }

    pub(crate) fn home(&self, machine: &str) -> PathBuf {
        self.sandbox.root().join("homes").join(machine)
    }

    pub(crate) fn set(&mut self, variable: &str, value: &str) {
        self.variables.insert(variable.to_owned(), value.to_owned());
    }

    pub(crate) fn command(&self, machine: &str, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.sandbox.command(program);
        command.envs(&self.variables).env("TACITA", binary()).env("FRESH", letters(40));
        command.env("TACITA_HOME", self.home(machine)).env("TZ", "UTC");
        let passphrase = self.sandbox.path(&format!("{machine}.passphrase"));
        if passphrase.exists() {
            command.env("TACITA_UNLOCK_FILE", passphrase);
        }
        command
    }

    pub(crate) fn play(&mut self, script: &str) {
        script::steps(script).for_each(|step| drop(self.take(&step)));
    }

    /// Returns what the step printed: JSON, or else text.
    pub(crate) fn take(&mut self, step: &Step<'_>) -> Value {
        self.machines.insert(step.machine.to_owned());
        let exec = if step.kind == Kind::Service { "exec" } else { "" };
        let mut bash = self.command(step.machine, "bash");
        bash.args(["-e", "-u", "-c"]);
        bash.arg(format!("tacita() {{ {exec} \"$TACITA\" --json \"$@\"; }}\n{}", step.shell));
        let printed = if step.kind == Kind::Service {
            self.start(&mut bash, step)
        } else {
            let ran = finish(&mut bash, "");
            assert_eq!(ran.status, step.status, "{}\n{}{}", step.line, ran.stdout, ran.stderr);
            ran.stdout
        };
        let answer = serde_json::from_str(&printed).unwrap_or_else(|_| printed.trim_end().into());
        if let Some(name) = step.name {
            self.keep(name, &answer);
        }
        answer
    }

    fn start(&mut self, command: &mut Command, step: &Step<'_>) -> String {
        let log = tempfile::NamedTempFile::new().unwrap();
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log.reopen().unwrap());
        self.services.push(command.spawn().unwrap());
        let stdout = self.services.last_mut().unwrap().stdout.as_mut().unwrap();
        let line = BufReader::new(stdout).lines().next();
        line.unwrap_or_else(|| panic!("{}\n{}", step.line, fs::read_to_string(&log).unwrap()))
            .unwrap()
    }

    fn keep(&mut self, name: &str, value: &Value) {
        match value {
            Value::Object(fields) => {
                fields.iter().for_each(|(key, it)| self.keep(&format!("{name}_{key}"), it));
            }
            Value::Array(items) => {
                items.iter().zip(0..).for_each(|(it, n)| self.keep(&format!("{name}_{n}"), it));
            }
            Value::String(text) => self.set(name, text),
            other => self.set(name, &other.to_string()),
        }
    }

    /// Ends every daemon and service, so that the files are at rest.
    pub(crate) fn stop(&mut self) {
        for machine in std::mem::take(&mut self.machines) {
            finish(self.command(&machine, binary()).args(["daemon", "stop"]), "");
        }
        for mut service in self.services.drain(..) {
            let _ = service.kill();
            let _ = service.wait();
        }
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.stop();
    }
}

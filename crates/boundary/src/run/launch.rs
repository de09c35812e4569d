//! What to start, and with which values.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::Command;

use tacita_platform::{name, process};
use tacita_scrub::{Form, Placeholder};
use zeroize::Zeroizing;

use super::RunError;
use super::secret_file::SecretFile;
use super::variables::{Variables, obstacle};
use crate::shell::{self, Program, Script};

/// A command and the values that it will receive.
pub struct Launch {
    target: Target,
    placeholders: Vec<Placeholder>,
    folder: Option<PathBuf>,
    is_supervisor: bool,
    /// `None` removes an inherited variable.
    variables: BTreeMap<OsString, Option<Zeroizing<Vec<u8>>>>,
    secrets: Variables,
    values: BTreeMap<Placeholder, Zeroizing<Vec<u8>>>,
}

enum Target {
    Program(Vec<OsString>),
    Shell(Script),
}

/// A command that lacks only its streams.
pub(crate) struct Prepared {
    pub(super) command: Command,
    /// All of its variables. No name is there twice.
    pub(super) environment: [Variables; 2],
    /// To be kept until the child has ended.
    pub(super) files: Vec<SecretFile>,
    /// See [`Launch::supervisor`].
    #[cfg_attr(windows, expect(dead_code, reason = "nothing is paused there"))]
    pub(super) is_supervisor: bool,
}

impl Launch {
    /// A program and its arguments.
    ///
    /// Every user can read arguments, so no value goes there: `{{SECRET:NAME|file}}` becomes a path,
    /// and any other placeholder stays text.
    pub fn program(arguments: Vec<OsString>) -> Self {
        let found = arguments
            .iter()
            .flat_map(|argument| Placeholder::find_all(argument.as_encoded_bytes()));
        let files = found.map(|(_, found)| found).filter(|found| found.form() == Form::File);
        let placeholders = shell::distinct(files);
        Self::new(Target::Program(arguments), placeholders)
    }

    /// A script for bash, or for `sh` where there is no bash.
    pub fn shell(script: Script) -> Self {
        let placeholders = script.placeholders().to_vec();
        Self::new(Target::Shell(script), placeholders)
    }

    fn new(target: Target, placeholders: Vec<Placeholder>) -> Self {
        Self {
            target,
            placeholders,
            folder: None,
            is_supervisor: false,
            variables: BTreeMap::new(),
            secrets: Variables::default(),
            values: BTreeMap::new(),
        }
    }

    /// The placeholders that must be [`resolved`](Self::resolved) before it can start.
    pub fn placeholders(&self) -> &[Placeholder] {
        &self.placeholders
    }

    /// Every program that it can start.
    pub fn programs(&self) -> Vec<Program> {
        match &self.target {
            Target::Shell(script) => script.programs(),
            Target::Program(arguments) => {
                shell::programs_of(arguments.iter().map(|word| word.to_string_lossy().into_owned()))
            }
        }
    }

    /// Sets the working folder.
    #[must_use]
    pub fn folder(mut self, folder: PathBuf) -> Self {
        self.folder = Some(folder);
        self
    }

    /// For a program that passes signals on to another. It is asked to pause with SIGTSTP, and not stopped itself.
    #[must_use]
    pub fn supervisor(mut self) -> Self {
        self.is_supervisor = true;
        self
    }

    /// Adds a variable to the inherited environment.
    #[must_use]
    pub fn variable(mut self, name: impl Into<OsString>, value: impl AsRef<[u8]>) -> Self {
        self.variables.insert(name.into(), Some(value.as_ref().to_vec().into()));
        self
    }

    /// Gives it many variables at once. They take the place of any others of their names.
    #[must_use]
    pub fn secrets(mut self, secrets: Variables) -> Self {
        self.secrets = secrets;
        self
    }

    /// Withholds an inherited variable.
    #[must_use]
    pub fn without_variable(mut self, name: impl Into<OsString>) -> Self {
        self.variables.insert(name.into(), None);
        self
    }

    /// Gives a placeholder its value, already in the placeholder's form. A file takes the plain one.
    #[must_use]
    pub fn resolved(mut self, placeholder: &Placeholder, value: impl AsRef<[u8]>) -> Self {
        self.values.insert(placeholder.clone(), value.as_ref().to_vec().into());
        self
    }

    pub(super) fn prepare(mut self) -> Result<Prepared, RunError> {
        let mut files = Vec::new();
        for placeholder in &self.placeholders {
            let unresolved = || RunError::Unresolved(placeholder.clone());
            let value = self.values.get_mut(placeholder).ok_or_else(unresolved)?;
            if placeholder.form() == Form::File {
                let failed =
                    |cause| RunError::NoSecretFile { placeholder: placeholder.clone(), cause };
                let file = SecretFile::new(value).map_err(failed)?;
                *value = file.path().as_os_str().as_encoded_bytes().to_vec().into();
                files.push(file);
            }
        }
        let mut command = match &self.target {
            Target::Program(arguments) => self.program_command(arguments)?,
            Target::Shell(script) => shell_command(script),
        };
        let environment = [self.other_variables()?, self.secrets];
        if let Some(folder) = self.folder {
            if !folder.is_dir() {
                return Err(RunError::NoFolder(folder));
            }
            command.current_dir(folder);
        }
        Ok(Prepared { command, environment, files, is_supervisor: self.is_supervisor })
    }

    /// All that are not among its `secrets`: inherited ones, placeholders' and single ones.
    fn other_variables(&self) -> Result<Variables, RunError> {
        let mut all: BTreeMap<_, _> = env::vars_os()
            .map(|(name, value)| (name.into_encoded_bytes(), value.into_encoded_bytes()))
            .collect();
        let mut set = |name: &[u8], value: Option<&Zeroizing<Vec<u8>>>, label: String| {
            if let Some(error) = value.and_then(|value| obstacle(name, value)) {
                return Err(error(label));
            }
            if cfg!(windows) {
                // Names have no case there, so an inherited one could take this one's place.
                all.retain(|other, _| !other.eq_ignore_ascii_case(name));
            }
            match value {
                Some(value) => all.insert(name.to_vec(), value.to_vec()),
                None => all.remove(name),
            };
            Ok(())
        };
        if let Target::Shell(_) = self.target {
            for (index, placeholder) in self.placeholders.iter().enumerate() {
                let (name, value) = (shell::variable(index), &self.values[placeholder]);
                set(name.as_bytes(), Some(value), placeholder.to_string())?;
            }
        }
        for (name, value) in &self.variables {
            set(name.as_encoded_bytes(), value.as_ref(), name.display().to_string())?;
        }
        for (name, _) in self.secrets.pairs() {
            all.remove(name);
        }
        let mut variables = Variables::default();
        all.iter().for_each(|(name, value)| variables.push(name, value));
        Ok(variables)
    }

    fn program_command(&self, arguments: &[OsString]) -> Result<Command, RunError> {
        let mut arguments =
            arguments.iter().map(|argument| self.with_paths(argument.as_encoded_bytes()));
        let mut command = process::program(arguments.next().ok_or(RunError::NoCommand)?);
        command.args(arguments);
        Ok(command)
    }

    fn with_paths(&self, argument: &[u8]) -> OsString {
        let mut replaced = Vec::new();
        let mut copied = 0;
        for (span, placeholder) in Placeholder::find_all(argument) {
            if let (Form::File, Some(path)) = (placeholder.form(), self.values.get(&placeholder)) {
                replaced.extend_from_slice(&argument[copied..span.start]);
                replaced.extend_from_slice(path);
                copied = span.end;
            }
        }
        replaced.extend_from_slice(&argument[copied..]);
        name::from_bytes(replaced)
    }
}

fn shell_command(script: &Script) -> Command {
    let mut command = process::shell();
    command.args(["-c", "--", script.rewritten()]);
    command
}

/// Why the system did not start `program`.
pub(super) fn refusal(program: String, environment: &[Variables], cause: io::Error) -> RunError {
    let largest =
        environment.iter().flat_map(Variables::pairs).max_by_key(|(_, value)| value.len());
    match (cause.kind(), largest) {
        (ErrorKind::NotFound, _) => RunError::NotFound(program),
        (ErrorKind::ArgumentListTooLong, Some((name, _))) => {
            RunError::EnvironmentFull(String::from_utf8_lossy(name).into_owned())
        }
        _ => RunError::NotExecutable { program, cause },
    }
}

use std::io;
use std::path::PathBuf;

use tacita_scrub::Placeholder;

/// Why a command did not start, or was stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// The argument list was empty.
    #[error("no command was given")]
    NoCommand,
    /// There is no such program.
    #[error("{0}: command not found")]
    NotFound(String),
    /// The system refused to start the program.
    #[error("{program} cannot be run: {cause}")]
    NotExecutable {
        /// The program as it was given.
        program: String,
        /// The system's reason.
        cause: io::Error,
    },
    /// The working folder does not exist.
    #[error("there is no folder {}", .0.display())]
    NoFolder(PathBuf),
    /// A placeholder was given no value.
    #[error("{0} has no value")]
    Unresolved(Placeholder),
    /// The environment cannot carry the named value.
    #[error("{0} holds a NUL byte, which an environment variable cannot carry")]
    HoldsNul(String),
    /// The named value exceeds the limit for one variable.
    #[error("{0} is larger than the 128 KiB that an environment variable can carry")]
    TooLarge(String),
    /// The variables together exceed the system's limit. The largest is named.
    #[error("the environment is larger than the system allows; its largest value is {0}")]
    EnvironmentFull(String),
    /// An in-memory file could not be made.
    #[error("{placeholder} cannot be given as a file: {cause}")]
    NoSecretFile {
        /// The placeholder that asked for a file.
        placeholder: Placeholder,
        /// What is missing.
        cause: io::Error,
    },
    /// The output could not be scrubbed.
    #[error("the command was stopped, because its output could not be scrubbed: {0}")]
    Relay(io::Error),
    /// The scrubbed output could not be delivered.
    #[error("the command was stopped, because its output could not be written: {0}")]
    Output(io::Error),
    /// A pipe, terminal or thread could not be set up.
    #[error("the command could not be supervised: {0}")]
    System(#[from] io::Error),
}

impl RunError {
    /// The remedy, as a sentence.
    pub fn next_step(&self) -> String {
        match self {
            Self::NoCommand => "Name one after `--`, as in `tacita run -- npm test`.",
            Self::NotFound(_) => {
                "Check its spelling and PATH. For shell syntax, use `tacita run --shell`."
            }
            Self::NotExecutable { .. } => {
                "Check that it is a program, and that you may execute it."
            }
            Self::NoFolder(_) => "Make the folder, or run the command in another.",
            Self::Unresolved(_) => "`tacita secret list` shows the names.",
            Self::HoldsNul(_) | Self::TooLarge(_) => {
                "Pass it as a file with {{SECRET:NAME|file}}, or leave it out with `--only`."
            }
            Self::EnvironmentFull(_) => "Name the secrets that the command needs with `--only`.",
            Self::NoSecretFile { .. } => "Pipe the value to the command's input instead.",
            Self::Relay(_) => "Run `tacita doctor`, then run the command again.",
            Self::Output(_) => "Check the place that the output goes to, such as a full disk.",
            Self::System(_) => "Check the limits on open files and processes with `ulimit -a`.",
        }
        .to_owned()
    }

    /// The status to exit with: 127 and 126 as in a shell, 2 for wrong use, otherwise 3.
    pub fn exit_status(&self) -> i32 {
        match self {
            Self::NotFound(_) => 127,
            Self::NotExecutable { .. } => 126,
            Self::NoCommand
            | Self::NoFolder(_)
            | Self::Unresolved(_)
            | Self::HoldsNul(_)
            | Self::TooLarge(_)
            | Self::EnvironmentFull(_) => 2,
            Self::NoSecretFile { .. } | Self::Relay(_) | Self::Output(_) | Self::System(_) => 3,
        }
    }
}

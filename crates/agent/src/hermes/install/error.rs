//! Why the plugin cannot be installed or removed.

use std::io;
use std::path::{Path, PathBuf};

use crate::Failure;

/// Why installing or uninstalling stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InstallError {
    /// Neither `$HERMES_HOME` nor the user's home folder is known.
    #[error("there is no home folder in which to look for Hermes")]
    NoUserHome,
    /// The plugin could not reach the daemon, and would withhold every result.
    #[error("the plugin needs Unix sockets, which Python lacks on Windows")]
    Windows,
    /// Hermes itself would refuse to start.
    #[error("{} names a Hermes profile that does not exist", .0.display())]
    NoProfile(PathBuf),
    /// The configuration is in another encoding.
    #[error("{} is not UTF-8, the only encoding that Hermes reads it in", .0.display())]
    NotUtf8(PathBuf),
    /// The configuration does not parse.
    #[error("{} is not valid YAML at line {line}", path.display())]
    NotYaml {
        /// The file.
        path: PathBuf,
        /// Counted from 1.
        line: usize,
    },
    /// The plugin cannot be enabled without the risk of changing something else.
    #[error("{} was left alone: enabling the plugin could have changed other settings", .0.display())]
    CannotEnable(PathBuf),
    /// The plugin cannot be disabled without the risk of changing something else.
    #[error("{} was left alone: disabling the plugin could have changed other settings", .0.display())]
    CannotRestore(PathBuf),
    /// The memory provider cannot be set without the risk of changing something else.
    #[error("{} was left alone: setting memory.provider could have changed other settings", .0.display())]
    CannotSelectMemory(PathBuf),
    /// Something else is where the plugin goes.
    #[error("{} holds files that are not Tacita's plugin", .0.display())]
    Foreign(PathBuf),
    /// The record of what was installed does not parse.
    #[error("{} is damaged, or from a newer version", .0.display())]
    BadJournal(PathBuf),
    /// A file cannot be read or written.
    #[error("cannot use {}: {source}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
}

const LINES_TO_ADD: &str = "\
plugins:
  enabled:
    - tacita
secrets:
  tacita:
    enabled: true";

impl InstallError {
    /// The remedy, to print under the message.
    pub fn next_step(&self) -> String {
        match self {
            Self::NoUserHome => "Set HERMES_HOME to the folder that holds Hermes's config.yaml.",
            Self::Windows => "Run Hermes and Tacita in WSL 2, or give Hermes `tacita mcp` as a server.",
            Self::NoProfile(_) => "Choose a profile with `hermes profile use NAME`.",
            Self::NotUtf8(_) => "Save it as UTF-8, and run the command again.",
            Self::NotYaml { .. } => "Correct that line, and run the command again.",
            Self::CannotEnable(_) => {
                return format!(
                    "Merge these lines into it without aliases, keep tacita out of \
                     plugins.disabled, and run the command again:\n\n{LINES_TO_ADD}"
                );
            }
            Self::CannotRestore(_) => {
                "Take tacita out of plugins.enabled, delete secrets.tacita, and run the command again."
            }
            Self::CannotSelectMemory(_) => "Set `provider: tacita` under `memory:` in it yourself.",
            Self::Foreign(_) => "Move it away, or remove it with `hermes plugins remove tacita`.",
            Self::BadJournal(_) => {
                "Delete it and run the command again; config.yaml then keeps its tacita entries."
            }
            Self::Io { .. } => "Check its permissions and the free space, and run the command again.",
        }
        .to_owned()
    }

    pub(super) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}

impl From<InstallError> for Failure {
    fn from(error: InstallError) -> Self {
        Self::usage(&error, error.next_step())
    }
}

/// Turns "no such file" into `None`.
pub(super) fn if_present<T>(result: io::Result<T>, path: &Path) -> Result<Option<T>, InstallError> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some).map_err(InstallError::at(path)),
    }
}

//! Why a scan cannot run.

use std::io;
use std::path::{Path, PathBuf};

use tacita_scrub::RuleError;

/// Why there is no report.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ScanError {
    /// A path that was asked for, or one of the project's own files, cannot be used.
    #[error("cannot use {}: {source}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// A file that git reads was saved as UTF-16.
    #[error("{} is not UTF-8, so git cannot read it", .0.display())]
    NotUtf8(PathBuf),
    /// The project's rules do not parse. They are not quoted, as an allowance may hold a value.
    #[error("line {line} of {} is not valid TOML, or not a known setting", path.display())]
    Rules {
        /// The file.
        path: PathBuf,
        /// Counted from 1.
        line: usize,
    },
    /// One of the project's rules or allowances cannot be used.
    #[error("in .tacita.toml, {0}")]
    Rule(#[from] RuleError),
    /// The system gives no random bytes.
    #[error("cannot get random bytes: {0}")]
    NoRandomness(getrandom::Error),
    /// The baseline does not parse.
    #[error("line {line} of {} is not a fingerprint and a path", path.display())]
    Baseline {
        /// The file.
        path: PathBuf,
        /// Counted from 1.
        line: usize,
    },
    /// The `git` program does not start.
    #[error("cannot run git: {0}")]
    NoGit(io::Error),
    /// The folder has no staged changes, history or hooks to speak of.
    #[error("{} is not in a git repository", .0.display())]
    NotARepository(PathBuf),
    /// Git ran and failed, for this reason.
    #[error("git failed: {0}")]
    Git(String),
    /// The repository has a pre-commit hook from elsewhere.
    #[error("{} is a hook that tacita did not write", .0.display())]
    ForeignHook(PathBuf),
}

impl ScanError {
    /// The remedy, to print under the message.
    pub fn next_step(&self) -> String {
        match self {
            Self::Io { .. } => "Check the path and its permissions.",
            Self::NotUtf8(_) => "Save it as UTF-8, then try again.",
            Self::Rules { .. } => {
                "The settings are `generic = false` or a number, `allow = ['PATTERN']`, and \
                 `[[rules]]` tables with `kind` and `pattern`."
            }
            Self::Rule(error) => return error.next_step(),
            Self::NoRandomness(_) => "Allow this program the system's source of randomness.",
            Self::Baseline { .. } => {
                "Correct it, or delete it and run `tacita scan --write-baseline`."
            }
            Self::NoGit(_) => "Install git. Plain `tacita scan` works without it.",
            Self::NotARepository(_) => {
                "Run this in a repository. Plain `tacita scan` reads any folder."
            }
            Self::Git(_) => "Check the repository with `git status`, then try again.",
            Self::ForeignHook(_) => {
                "Edit it yourself; the line to have is `tacita scan --staged || exit`."
            }
        }
        .to_owned()
    }

    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}

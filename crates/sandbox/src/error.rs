use std::fmt::Display;
use std::io;

use serde::{Deserialize, Serialize};

/// The exit status when there is no sandbox.
pub(crate) const REFUSED: u8 = 3;

/// Why a command did not start in a sandbox, or was ended.
#[derive(Debug, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SandboxError {
    /// The system lacks something that the sandbox is made of.
    #[error("the sandbox cannot be enforced here: {feature} ({cause})")]
    Missing {
        /// What is missing.
        feature: String,
        /// The system's reason.
        cause: String,
        /// How to get it.
        remedy: String,
    },
    /// A step of building it failed.
    #[error("the sandbox could not {doing}: {cause}")]
    Setup {
        /// The step.
        doing: String,
        /// The system's reason.
        cause: String,
    },
    /// A path cannot be opened to the command.
    #[error("{path} cannot be shared with the sandbox: {reason}")]
    Unshareable {
        /// The path as it was given.
        path: String,
        /// Why not.
        reason: String,
    },
    /// A tunnel cannot be made.
    #[error("there can be no tunnel to {address}: {reason}")]
    BadTunnel {
        /// The address as it was given.
        address: String,
        /// Why not.
        reason: String,
    },
    /// The program is not among the files that the command sees.
    #[error("{0}: command not found")]
    NotFound(String),
    /// The system refused to start the program.
    #[error("{program} cannot be run: {cause}")]
    NotExecutable {
        /// The program as it was given.
        program: String,
        /// The system's reason.
        cause: String,
    },
    /// A file that was shown in altered form has been replaced from outside, which uncovers it.
    #[error("the command was ended, because {0} was replaced while it ran")]
    Uncovered(String),
}

impl SandboxError {
    /// The remedy, as a sentence.
    pub fn next_step(&self) -> String {
        match self {
            Self::Missing { remedy, .. } => remedy.as_str(),
            Self::Setup { .. } => "Mend that, then try again. The command was not started.",
            Self::Unshareable { .. } => "Choose a folder that holds only what the command needs.",
            Self::BadTunnel { .. } => "Pass a name or an IPv4 address with a port, as in `db.internal:5432`.",
            Self::NotFound(_) => {
                "Check its spelling and PATH. If its interpreter lies elsewhere, pass that folder to `--allow-path`."
            }
            Self::NotExecutable { .. } => "Check that it is a program, and that you may execute it.",
            Self::Uncovered(_) => {
                "Import the file again, then start the command anew. End it before the next edit."
            }
        }
        .to_owned()
    }

    /// The status to exit with: 127 and 126 as in a shell, 2 for wrong use, otherwise 3.
    pub fn exit_status(&self) -> u8 {
        match self {
            Self::NotFound(_) => 127,
            Self::NotExecutable { .. } => 126,
            Self::Unshareable { .. } | Self::BadTunnel { .. } => 2,
            Self::Missing { .. } | Self::Setup { .. } | Self::Uncovered(_) => REFUSED,
        }
    }
}

/// Names the step that a system call belongs to.
pub(crate) trait Step<T> {
    /// `doing` completes "the sandbox could not …".
    fn to(self, doing: impl Display) -> Result<T, SandboxError>;

    /// For a call whose failure means that the system lacks a feature.
    fn needs(self, feature: &str, remedy: &str) -> Result<T, SandboxError>;
}

impl<T, E: Into<io::Error>> Step<T> for Result<T, E> {
    fn to(self, doing: impl Display) -> Result<T, SandboxError> {
        self.map_err(|cause| SandboxError::Setup {
            doing: doing.to_string(),
            cause: cause.into().to_string(),
        })
    }

    fn needs(self, feature: &str, remedy: &str) -> Result<T, SandboxError> {
        self.map_err(|cause| SandboxError::Missing {
            feature: feature.to_owned(),
            cause: cause.into().to_string(),
            remedy: remedy.to_owned(),
        })
    }
}

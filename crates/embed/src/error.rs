//! What can go wrong with the model.

use std::io;

/// A failure to obtain, load or run the model.
#[derive(Debug, thiserror::Error)]
pub enum EmbedError {
    /// A file is missing, or its download broke off.
    #[error("cannot read the model's {name}: {cause}")]
    Unreadable {
        /// The file.
        name: &'static str,
        /// Why not.
        cause: io::Error,
    },
    /// A file is damaged, or of another model.
    #[error("{name} does not have the checksum of the model's file")]
    WrongChecksum {
        /// The file.
        name: &'static str,
    },
    /// The runtime refused the model or its input.
    #[error("the model failed: {0}")]
    Runtime(String),
}

impl EmbedError {
    /// What to do about it.
    pub fn next_step(&self) -> String {
        match self {
            Self::Unreadable { .. } | Self::WrongChecksum { .. } => {
                let paths = crate::FILES.map(|file| file.path).join(" and ");
                format!(
                    "Run `tacita memory model install`. With --from, the folder must hold {paths} of {}.",
                    crate::REPOSITORY
                )
            }
            Self::Runtime(_) => {
                "`tacita memory model remove` goes back to recall without it.".to_owned()
            }
        }
    }

    pub(crate) fn runtime(cause: impl ToString) -> Self {
        Self::Runtime(cause.to_string())
    }
}

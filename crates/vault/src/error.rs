//! What the vault refuses, and what to do about it.

use tacita_store::StoreError;

use crate::allowance::ALLOWANCE;
use crate::change::{MAX_BYTES, MAX_SECRETS};
use crate::name::MAX_NAME;
use crate::{GLOBAL, Label, ProjectName, Value};

/// Messages hold names and never values. Text that is not a name is not repeated, since it may be a pasted value.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum VaultError {
    #[error("that is not a valid name for a secret")]
    BadName,
    #[error("that is not a valid name for a project")]
    BadProject,
    #[error("that is not a host")]
    BadHost,
    #[error("there is no secret named {0}")]
    Unknown(Label),
    #[error("the value for {0} is empty")]
    Empty(Label),
    #[error("the value for {0} is over the limit of {mib} MiB", mib = Value::MAX >> 20)]
    TooLarge(Label),
    #[error("the value for {0} holds a NUL byte, which no environment variable can")]
    Nul(Label),
    #[error("the value for {0} is a placeholder, not a secret")]
    PlaceholderAsValue(Label),
    #[error("the value of {0} is not text, so a .env file cannot hold it")]
    NotText(Label),
    #[error("the file's path is not valid UTF-8")]
    PathNotText,
    #[error("that would pass the limit of {MAX_SECRETS} secrets in a home")]
    TooMany,
    #[error("that would pass the limit of {} MiB for all values, former ones included", MAX_BYTES >> 20)]
    Full,
    #[error("that would pass the limit of {} MiB that an agent or a guest may write to one project", ALLOWANCE >> 20)]
    OverAllowance,
    #[error("{0} is in a project that was shared with you to read")]
    ReadOnly(Label),
    #[error(
        "only the owner of {0} can set its hosts, its masking or its need for approval, or store a variable that programs obey"
    )]
    Reserved(Label),
    #[error("{0} is in no project, and only a project's secrets are shared")]
    NoProject(Label),
    #[error("{0} is another owner's project, which only that owner can share")]
    NotOwn(ProjectName),
    #[error("the vault holds a `{0}` record from a newer Tacita")]
    Newer(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl VaultError {
    /// The line printed under the message.
    pub fn next_step(&self) -> String {
        let spelling = || {
            format!(
                "A name starts with a letter or `_`, goes on with those, digits, `.` or `-`, and has at most {MAX_NAME} characters."
            )
        };
        match self {
            Self::BadName => format!("{} A value is never an argument: type it at the prompt, or pipe it in.", spelling()),
            Self::BadProject => format!("{} `{GLOBAL}` is reserved.", spelling()),
            Self::BadHost => "Give HOST or HOST:PORT, such as `api.example.com`, with no scheme, path or wildcard.".into(),
            Self::Unknown(_) => "`tacita secret list` shows the names.".into(),
            Self::Empty(_) => "Type the value at the prompt, or pipe it in. Nothing was stored.".into(),
            Self::TooLarge(_) => "Store the key that protects the data, not the data. Nothing was stored.".into(),
            Self::Nul(_) => "Save it as UTF-8 if it is text, or store it as base64. Nothing was stored.".into(),
            Self::PlaceholderAsValue(_) => "Use the original, not a scrubbed copy. Nothing was stored.".into(),
            Self::NotText(label) => format!("`tacita secret reveal {label} --out FILE` writes it as it is."),
            Self::PathNotText => "Pipe the file in instead: `tacita secret import - < FILE`.".into(),
            Self::TooMany => "Remove unused secrets, or use a second home. Nothing was stored.".into(),
            Self::Full => "Move what is current to a new home with `tacita secret export`. Nothing was stored.".into(),
            Self::OverAllowance => "Former values count too. Ask the owner to store it, or for a new invitation. Nothing was stored.".into(),
            Self::ReadOnly(label) | Self::Reserved(label) => format!("Ask its owner, or keep a version of your own with `tacita secret set {label} --personal`."),
            Self::NoProject(_) => "Leave out `--personal`, or name a project.".into(),
            Self::NotOwn(_) => "Ask its owner to invite them.".into(),
            Self::Newer(_) => "Upgrade Tacita.".into(),
            Self::Store(error) => error.next_step(),
        }
    }
}

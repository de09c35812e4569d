//! Checks of the home and of its hosts, each with its fix.

mod binary;
mod connected;
mod home;
mod host;
mod proxy;
mod stale;
mod transcripts;

use serde::{Deserialize, Serialize};

pub use self::binary::binary;
pub use self::connected::connected;
pub use self::host::hermes;
pub use self::proxy::proxy;
pub use self::transcripts::{rotation, transcripts};
use crate::Failure;

/// One finding.
#[derive(Debug, Serialize, Deserialize)]
pub struct Check {
    /// What was checked.
    pub name: String,
    /// How it went.
    pub state: Health,
    /// What was found.
    pub detail: String,
    /// What to do, unless all is well.
    pub fix: Option<String>,
}

/// How a check went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    /// Nothing to do.
    Ok,
    /// Tacita works, and could protect more.
    Warning,
    /// Something is broken or exposed.
    Failed,
}

impl Check {
    /// All is well.
    pub fn ok(name: &str, detail: impl Into<String>) -> Self {
        Self { name: name.to_owned(), state: Health::Ok, detail: detail.into(), fix: None }
    }

    /// See [`Health::Warning`].
    pub fn warning(name: &str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { state: Health::Warning, fix: Some(fix.into()), ..Self::ok(name, detail) }
    }

    /// See [`Health::Failed`].
    pub fn failed(name: &str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { state: Health::Failed, ..Self::warning(name, detail, fix) }
    }

    /// A check that could not be passed because of `failure`.
    pub fn of_failure(name: &str, failure: Failure) -> Self {
        Self::failed(name, failure.message, failure.next_step)
    }
}

/// Names the first few of many.
fn some_of(names: &[String]) -> String {
    const SHOWN: usize = 10;
    match names.split_at_checked(SHOWN) {
        Some((shown, rest)) if !rest.is_empty() => {
            format!("{} and {} more", shown.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}

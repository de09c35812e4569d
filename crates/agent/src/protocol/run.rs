//! Requests and replies about commands and their output.

use serde::{Deserialize, Serialize};
use tacita_vault::{Label, SecretName, Value};

use super::Place;

/// Asks for the values of a command that is about to start.
#[derive(Default, Serialize, Deserialize)]
pub struct GetEnvironment {
    /// Where bare names belong.
    pub place: Place,
    /// The only secrets to put in variables. `None` means all but those that need approval.
    pub only: Option<Vec<String>>,
    /// The placeholders in the command's text.
    pub placeholders: Vec<String>,
    /// The programs that it can start. `None` stands for one that is known only at run time.
    pub programs: Vec<Option<String>>,
    /// Whether the person has approved it.
    pub approved: bool,
    /// Whether the client takes [`Environment::joined`].
    #[serde(default)]
    pub joined: bool,
}

/// The answer to [`GetEnvironment`].
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Provision {
    /// The command may start.
    Granted(Environment),
    /// These secrets were stored with `--ask`.
    NeedsApproval(Vec<String>),
}

/// The values of one command.
#[derive(Default, Serialize, Deserialize)]
pub struct Environment {
    /// Secrets under their own names.
    pub variables: Vec<(SecretName, Value)>,
    /// More of them, as [`Variables`](tacita_boundary::Variables).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub joined: Option<Value>,
    /// A value for each placeholder, in the order asked.
    pub resolved: Vec<Value>,
    /// The secrets that were asked for by name.
    pub named: Vec<String>,
    /// Secrets left out because they need approval and were not named.
    pub withheld: Vec<Label>,
}

/// Reports that a command ended, for its receipt.
#[derive(Serialize, Deserialize)]
pub struct FinishCommand {
    /// The programs that it could start.
    pub programs: Vec<String>,
    /// The secrets that it asked for by name.
    pub secrets: Vec<String>,
    /// Its status.
    pub exit: i32,
}

/// Scrubs the bytes that the client sends next, until it shuts its side of the connection.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scrub {
    /// What the receipt calls the stream.
    pub origin: Origin,
    /// Whether to detect secrets that are not stored.
    pub detect: bool,
    /// Whether to keep those, so that their placeholders resolve.
    pub capture: bool,
    /// Secrets that the stream's command was given by name. Captured ones are masked here even if they are weak.
    pub given: Vec<String>,
}

/// Where a stream comes from.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// `tacita scrub`.
    Filter,
    /// A command's standard output.
    Stdout,
    /// A command's standard error.
    Stderr,
    /// A command's terminal.
    Terminal,
}

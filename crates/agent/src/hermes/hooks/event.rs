//! What the plugin sends. None of it has `Debug`: any field may hold a secret.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value};
use tacita_audit::Receipt;

use crate::memory::Venue;
use crate::protocol::{RawPath, Surroundings};
use crate::tools::Host;

/// One message from the plugin. A reply's `scrubbed` is null when nothing had to change.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Event {
    /// The strings of a model request.
    Request {
        request: Value,
        conversation: Option<String>,
    },
    /// The model's last words in a turn.
    Reply {
        text: String,
        conversation: Option<String>,
        /// Absent if nobody will read it.
        venue: Option<Venue>,
    },
    /// Hermes has started.
    Started {},
    /// Does this call need the person's approval?
    Approval {
        call: Call,
    },
    /// A call is about to run.
    Before {
        call: Call,
    },
    /// A call to one of Tacita's own tools.
    Tool {
        call: Call,
    },
    TerminalOutput(Finished),
    After(Returned),
    /// A chat message whose sender is not yet authorised. `awaited` names the secret whose value is due.
    Message {
        text: String,
        awaited: Option<String>,
    },
    /// A chat message with a pasted secret has proved to be authorised.
    Admitted {
        text: String,
        sender: String,
    },
    /// An authorised `/secret` message. There is no sender at Hermes's own prompt.
    Secret {
        text: String,
        sender: Option<String>,
    },
    /// The memory provider, or `/tacita`, wants something of the cards.
    Memory {
        request: super::memory::Request,
        venue: Venue,
    },
    /// The dashboard or Desktop wants something to show, or a change.
    Panel {
        request: super::panel::Request,
    },
    /// Hermes wants these variables for itself.
    Environment {
        names: Vec<String>,
    },
}

/// A tool call, and the Hermes in which it happens.
#[derive(Deserialize)]
pub(crate) struct Call {
    pub(super) tool: String,
    pub(super) args: Map<String, Value>,
    pub(super) conversation: Option<String>,
    /// Hermes has put Tacita's question to the person, and let the call through.
    pub(super) approved: bool,
    /// The rule of that question.
    pub(super) approved_rule: Option<String>,
    #[serde(default)]
    pub(super) venue: Venue,
    pub(super) backend: String,
    pub(super) binary: PathBuf,
    pub(super) hermes_home: PathBuf,
    pub(super) user_home: PathBuf,
    /// The pattern of Hermes's `approvals.deny` that the command matches.
    pub(super) deny_rule: Option<String>,
}

/// A foreground command has ended, and Hermes has not yet masked its output.
#[derive(Deserialize)]
pub(crate) struct Finished {
    pub(super) command: String,
    pub(super) output: String,
    pub(super) exit: Option<i32>,
    pub(super) conversation: Option<String>,
}

/// A tool has returned.
#[derive(Deserialize)]
pub(crate) struct Returned {
    pub(super) call: Call,
    pub(super) result: Value,
    /// The secrets that the call was given.
    pub(super) secrets: Vec<String>,
    /// A command's output, as Tacita last saw it.
    pub(super) terminal_output: Option<String>,
    /// The result was scrubbed once already, and another plugin has changed it since.
    pub(super) again: bool,
}

impl Call {
    pub(super) fn text(&self, argument: &str) -> Option<&str> {
        self.args.get(argument)?.as_str()
    }

    pub(super) fn host(&self) -> Host {
        let [user_home, hermes_home] =
            [&self.user_home, &self.hermes_home].map(|home| Some(RawPath(home.clone())));
        let approved_rule = self.approved_rule.clone();
        Host {
            surroundings: Surroundings { user_home, hermes_home },
            venue: self.venue.clone(),
            approved_rule,
        }
    }

    pub(super) fn is_local(&self) -> bool {
        self.backend == "local"
    }

    pub(super) fn receipt(&self, event: tacita_audit::Event) -> Receipt {
        Receipt {
            tool: Some(self.tool.clone()),
            conversation: self.conversation.clone(),
            ..Receipt::new(event)
        }
    }
}

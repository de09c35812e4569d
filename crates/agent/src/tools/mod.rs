//! The tools that Tacita gives an agent, whatever its host.
//!
//! A host adapter lists [`TOOLS`], passes calls to [`call`], and scrubs and receipts the result as
//! it does any other tool's.

mod approval;
mod chain;
mod drill;
mod files;
pub(crate) mod guide;
mod job;
mod memory;
mod push;
mod restore;
mod scan;
mod table;

use serde_json::{Map, Value, json};

pub(crate) use self::approval::Question;
pub(crate) use self::chain::GROUP as CHAIN;
pub use self::job::Job;
pub(crate) use self::restore::RESTORE;
pub use self::table::{ADVICE, RUN, TOOLS};
use crate::Failure;
use crate::protocol::Surroundings;
use crate::service::Session;

/// The tools that work inside `wrap`. None may change a secret or a setting, or reach a file that the sandbox
/// hides.
const WRAPPED: [&str; 16] = [
    "tacita_guide",
    "tacita_remember",
    "tacita_make_cards",
    "tacita_recall",
    "tacita_forget",
    "tacita_audit",
    "tacita_doctor",
    "tacita_redact",
    RUN,
    "tacita_secrets",
    "tacita_status",
    "tacita_fetch",
    "tacita_list",
    "tacita_push",
    RESTORE,
    "tacita_save",
];

/// One row of the table.
pub struct Tool {
    /// What the model calls.
    pub name: &'static str,
    /// The owner can turn off a whole group.
    pub group: &'static str,
    pub(crate) description: &'static str,
    pub(crate) effect: Effect,
    parameters: &'static [Parameter],
    answer: fn(&Session<'_>, &Arguments<'_>) -> Result<Outcome, Failure>,
}

/// What a call can change, receipts aside. Hosts decide by it whether to ask.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    Reads,
    /// It adds to the store, and loses nothing.
    Adds,
    /// As [`Self::Adds`], and it may reach the owner's remotes.
    Sends,
    /// It replaces something of the agent's, on this machine.
    Changes,
    Anything,
}

struct Parameter {
    name: &'static str,
    /// A type of JSON Schema.
    kind: &'static str,
    required: bool,
    description: &'static str,
}

/// What the host of a call knows, and the model cannot set.
pub(crate) struct Host {
    pub(crate) surroundings: Surroundings,
    /// The rule of the [`Question`] that the person has answered with a yes.
    pub(crate) approved_rule: Option<String>,
    pub(crate) venue: crate::memory::Venue,
}

/// What a call comes to.
pub(crate) enum Outcome {
    Done(Value),
    /// The daemon starts no process: the host asks any [`Question`], then runs this itself.
    Start(Job),
}

pub(crate) fn call(
    session: &Session<'_>,
    name: &str,
    arguments: &Map<String, Value>,
    host: &Host,
) -> Result<Outcome, Failure> {
    (find(session, name)?.answer)(session, &Arguments(arguments, host))
}

/// The tool of this name, if the owner has left it on.
pub(crate) fn find(session: &Session<'_>, name: &str) -> Result<&'static Tool, Failure> {
    let tool = TOOLS.iter().find(|tool| tool.name == name).ok_or_else(|| {
        Failure::usage(
            format!("there is no tool named {name}"),
            "The owner can run the installer again to renew the list.",
        )
    })?;
    if session.settings()?.disabled_tools.iter().any(|off| off == tool.name || off == tool.group) {
        return Err(Failure::denied(
            format!("{name} is turned off"),
            "The owner can take it out of `disabled_tools`.",
        ));
    }
    if tool.group == CHAIN {
        session.chain()?;
    }
    if session.is_wrapped() && !WRAPPED.contains(&tool.name) {
        let next_step = "Run the `tacita` command in the terminal instead, or ask the owner.";
        return Err(Failure::denied(
            format!("{name} is not offered inside `tacita wrap`"),
            next_step,
        ));
    }
    Ok(tool)
}

impl Tool {
    /// Its name, description and JSON Schema, as model providers take them.
    pub fn schema(&self) -> Value {
        json!({"name": self.name, "description": self.description, "parameters": self.parameters()})
    }

    pub(crate) fn parameters(&self) -> Map<String, Value> {
        let property = |it: &Parameter| {
            let mut schema = json!({"type": it.kind, "description": it.description});
            if it.kind == "array" {
                schema["items"] = json!({"type": "string"});
            }
            (it.name.to_owned(), schema)
        };
        let properties: Map<_, _> = self.parameters.iter().map(property).collect();
        let required: Vec<_> =
            self.parameters.iter().filter(|it| it.required).map(|it| it.name).collect();
        let fields = [
            ("type", json!("object")),
            ("properties", json!(properties)),
            ("required", json!(required)),
        ];
        fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }
}

/// What the model passed. Its errors never repeat a value.
struct Arguments<'a>(&'a Map<String, Value>, &'a Host);

impl Arguments<'_> {
    fn host(&self) -> &Host {
        self.1
    }

    fn text(&self, name: &str) -> Result<&str, Failure> {
        self.0
            .get(name)
            .and_then(Value::as_str)
            .ok_or_else(|| Failure::usage(format!("`{name}` is missing"), "Pass it as a string."))
    }

    fn optional_text(&self, name: &str) -> Result<Option<&str>, Failure> {
        self.0.get(name).filter(|given| !given.is_null()).map(|_| self.text(name)).transpose()
    }

    fn count(&self, name: &str, default: u64, most: u64) -> Result<u64, Failure> {
        let Some(given) = self.0.get(name).filter(|given| !given.is_null()) else {
            return Ok(default);
        };
        given.as_u64().filter(|count| (1..=most).contains(count)).ok_or_else(|| {
            Failure::usage(
                format!("`{name}` is out of range"),
                format!("Pass a whole number from 1 to {most}."),
            )
        })
    }
}

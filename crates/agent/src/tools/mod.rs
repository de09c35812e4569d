//! The tools that Tacita gives an agent, whatever its host.
//!
//! A host adapter lists [`TOOLS`], passes calls to [`call`], and scrubs and receipts the result as
//! it does any other tool's.

mod approval;
mod job;
mod scan;
mod table;

use serde_json::{Map, Value, json};

pub(crate) use self::approval::Question;
pub use self::job::Job;
pub use self::table::{ADVICE, RUN, TOOLS};
use crate::Failure;
use crate::service::Session;

/// The tools that work inside `wrap`. None may read a file that its caller names, or change a secret or a setting.
const WRAPPED: [&str; 6] =
    ["tacita_audit", "tacita_doctor", "tacita_redact", RUN, "tacita_secrets", "tacita_status"];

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
    Anything,
}

struct Parameter {
    name: &'static str,
    /// A type of JSON Schema.
    kind: &'static str,
    required: bool,
    description: &'static str,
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
) -> Result<Outcome, Failure> {
    (find(session, name)?.answer)(session, &Arguments(arguments))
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
            (it.name.to_owned(), json!({"type": it.kind, "description": it.description}))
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
struct Arguments<'a>(&'a Map<String, Value>);

impl Arguments<'_> {
    fn text(&self, name: &str) -> Result<&str, Failure> {
        self.0
            .get(name)
            .and_then(Value::as_str)
            .ok_or_else(|| Failure::usage(format!("`{name}` is missing"), "Pass it as a string."))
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

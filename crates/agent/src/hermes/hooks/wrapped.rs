//! Events from a Hermes that runs inside `wrap`.
//!
//! The sandbox does the guard's work there, and a placeholder stays text for the broker to find. No answer may come
//! from a file: the daemon sees files that the sandbox hides.

use serde_json::{Value, json};

use super::{Event, Hooks};
use crate::Failure;

impl Hooks<'_> {
    /// Lists every event, so that a new one cannot be added without a decision here.
    pub(super) fn answer_wrapped(&self, event: Event) -> Result<Value, Failure> {
        match event {
            Event::Approval { .. } => Ok(Value::Null),
            Event::Before { .. } => Ok(json!({"args": null, "secrets": []})),
            // A wrapped session offers fewer tools, changes no secret, and gives placeholders for variables.
            Event::Tool { .. }
            | Event::Secret { .. }
            | Event::Memory { .. }
            | Event::Panel { .. }
            | Event::Environment { .. }
            // This only brings forward what the timer would do.
            | Event::Started {}
            // These only scrub what they are sent.
            | Event::Request { .. }
            | Event::Reply { .. }
            | Event::TerminalOutput(_)
            | Event::After(_)
            | Event::Message { .. }
            | Event::Admitted { .. } => self.answer(event),
        }
    }
}

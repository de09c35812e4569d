//! `tacita_recovery_drill`: would the remote give everything back?

use serde_json::json;

use super::{Arguments, Effect, Outcome, Parameter, Tool};
use crate::Failure;
use crate::service::Session;

/// More would only crowd the model's context.
const MOST_LISTED: usize = 100;

pub(super) const TOOL: Tool = Tool {
    name: "tacita_recovery_drill",
    group: "backup",
    effect: Effect::Reads,
    description: "Test the backup: recover everything from a remote into a temporary folder, verify it, and remove \
        the folder. Returns counts, and a SHA-256 manifest of your own files. It needs no kit: never ask for one.",
    parameters: &[Parameter {
        name: "remote",
        kind: "string",
        required: false,
        description: "The remote's name: by default, one that is in step.",
    }],
    answer,
};

fn answer(session: &Session<'_>, arguments: &Arguments<'_>) -> Result<Outcome, Failure> {
    let mut drilled = session.drill_as_this_device(arguments.optional_text("remote")?)?;
    let unlisted = drilled.manifest.len().saturating_sub(MOST_LISTED);
    drilled.manifest.truncate(MOST_LISTED);
    let mut answer = json!(drilled);
    answer["verified"] = true.into();
    answer["unlisted"] = unlisted.into();
    Ok(Outcome::Done(answer))
}

//! `tacita_restore`: the agent's memory, back as it was.

use serde_json::json;
use tacita_drive::Point;

use super::{Arguments, Effect, Host, Outcome, Parameter, Question, Tool};
use crate::Failure;
use crate::protocol::{FindPoint, RestorePoint, WhichMemory};
use crate::service::Session;

pub(crate) const RESTORE: &str = "tacita_restore";

pub(super) const TOOL: Tool = Tool {
    name: RESTORE,
    group: "backup",
    effect: Effect::Changes,
    description: "Put MEMORY.md and USER.md back as a restore point has them, after saving an undo point. \
        tacita_list shows the points. One that another device made needs the user's approval.",
    parameters: &[Parameter {
        name: "point",
        kind: "string",
        required: true,
        description: "The point's path, name, date or version.",
    }],
    answer,
};

fn answer(session: &Session<'_>, arguments: &Arguments<'_>) -> Result<Outcome, Failure> {
    let host = arguments.host();
    let point = find(session, host, arguments.text("point")?)?;
    // Inside a sandbox the host is the agent's to change, so its word counts for nothing.
    let approved = !session.is_wrapped() && host.approved_rule == Some(rule(&point));
    let request = RestorePoint { memory: own_memory(host), version: point.version, approved };
    let restored = session.restore_memory(request, &session.progress())?;
    Ok(Outcome::Done(json!({
        "restored": restored.point.path,
        "undo": restored.undo.map(|undo| undo.path),
        "notice": "The memory in your prompt is renewed when the next conversation starts.",
    })))
}

impl Question {
    /// An answer covers this one version of this one file.
    pub(crate) fn about_restore(
        session: &Session<'_>,
        host: &Host,
        name: &str,
    ) -> Result<Option<Self>, Failure> {
        super::find(session, RESTORE)?;
        let point = find(session, host, name)?;
        let text = format!(
            "Replace the agent's memory with {:?}? It is from the device {:?}, {}, and was not made by this \
             device's mirror. An undo point is saved first.",
            point.path.as_str(),
            point.device,
            point.time.strftime("%Y-%m-%d %H:%M UTC"),
        );
        let question = Self { text, rule: rule(&point), programs: Vec::new(), secrets: Vec::new() };
        Ok(Some(question).filter(|_| !point.made_here && !session.is_wrapped()))
    }
}

pub(super) fn own_memory(host: &Host) -> WhichMemory {
    WhichMemory { holder: None, surroundings: host.surroundings.clone() }
}

fn find(session: &Session<'_>, host: &Host, name: &str) -> Result<Point, Failure> {
    session.find_point(FindPoint(own_memory(host), name.to_owned()))
}

fn rule(point: &Point) -> String {
    format!("{RESTORE}:{}", point.version)
}

//! `tacita_push`: a backup now, of what the owner chose.

use serde_json::{Value, json};

use super::restore::own_memory;
use super::{Arguments, Effect, Outcome, Parameter, Tool};
use crate::Failure;
use crate::protocol::{MirrorNow, SyncRemotes};
use crate::service::Session;

pub(super) const TOOL: Tool = Tool {
    name: "tacita_push",
    group: "backup",
    effect: Effect::Sends,
    description: "Back up now: a snapshot of the paths that the user tracks, and a restore point of your memory. It \
        stays on this machine unless replicate is true.",
    parameters: &[Parameter {
        name: "replicate",
        kind: "boolean",
        required: false,
        description: "Also send everything, encrypted, to the user's remotes: false by default.",
    }],
    answer,
};

fn answer(session: &Session<'_>, arguments: &Arguments<'_>) -> Result<Outcome, Failure> {
    let replicate = match arguments.0.get("replicate").unwrap_or(&Value::Null) {
        Value::Null => false,
        Value::Bool(wish) => *wish,
        _ => return Err(Failure::usage("`replicate` is no boolean", "Pass true or false.")),
    };
    let (progress, memory) = (session.progress(), own_memory(arguments.host()));
    let mirror = || {
        let has_memory = session.has_memory(&memory)?;
        has_memory.then(|| session.mirror_now(MirrorNow(memory), &progress)).transpose()
    };
    // Each part is done even if another fails.
    let (mirrored, snapshot) = (mirror(), session.snapshot_tracked(&progress));
    if replicate {
        session.sync(SyncRemotes::default(), &progress)?.verdict()?;
    }
    let (mirrored, snapshot) = (mirrored?, snapshot?);
    Ok(Outcome::Done(json!({
        // Neither the owner's paths, nor the bytes added, which would tell what their files hold.
        "snapshot": snapshot.map(|made| json!({"id": made.snapshot.id, "files": made.snapshot.files, "partial": made.snapshot.partial})),
        "memory": mirrored.map(|captured| captured.point.path),
        "replicated": replicate,
    })))
}

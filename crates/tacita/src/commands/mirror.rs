//! `tacita mirror`

use clap::Subcommand;
use serde_json::json;
use tacita_agent::protocol::{
    FindPoint, ListPoints, MirrorNow, RestorePoint, Surroundings, WhichMemory,
};
use tacita_agent::{AgentName, Failure};
use tacita_drive::Point;

use super::Outcome;
use crate::context::Context;
use crate::output::{self, count};

#[derive(clap::Args)]
#[command(after_help = "\
After `tacita hermes install`, MEMORY.md and USER.md are saved whenever they have changed and then
rested. These commands act on the Hermes in $HERMES_HOME or ~/.hermes.

Examples:
  tacita mirror now
  tacita mirror restore 2026-03-14
  tacita mirror list --for hermes-work")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
    /// Act on this agent's memory
    #[arg(long = "for", global = true, value_name = "AGENT")]
    holder: Option<String>,
}

#[derive(Subcommand)]
enum Action {
    /// Save today's restore point without waiting
    Now,
    /// List the restore points, oldest first
    List,
    /// Save an undo point, then put the memory back as a point has it
    Restore {
        /// The point's name, date or id, or `latest`
        point: String,
    },
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    let holder: Option<AgentName> = args.holder.as_deref().map(str::parse).transpose()?;
    let memory = || WhichMemory { holder: holder.clone(), surroundings: Surroundings::here() };
    match args.action {
        Action::Now => now(context, memory()),
        Action::List => list(context, memory()),
        Action::Restore { point } => {
            let point = context.client()?.call(&FindPoint(memory(), point))?;
            restore(context, memory(), point)
        }
    }
}

fn now(context: &Context, memory: WhichMemory) -> Outcome {
    let captured = context.task(&MirrorNow(memory))?;
    context.report(&captured, || {
        let saved = match captured.saved {
            true => format!("Saved {}.", captured.point.path),
            false => format!("The memory has not changed since {}.", captured.point.path),
        };
        match captured.pruned {
            0 => saved,
            pruned => format!("{saved} Erased {}.", count(pruned, "old point")),
        }
    })
}

fn list(context: &Context, memory: WhichMemory) -> Outcome {
    let points = context.client()?.call(&ListPoints(memory))?;
    context.report(&json!({ "points": points }), || {
        if points.is_empty() {
            return "There are no restore points yet. `tacita mirror now` saves one.".to_owned();
        }
        output::table(points.iter().map(|point| {
            let remark = if point.made_here { "" } else { "needs approval" };
            [
                point.version.clone(),
                output::local_time(point.time),
                point.path.to_string(),
                remark.into(),
            ]
        }))
    })
}

fn restore(context: &Context, memory: WhichMemory, point: Point) -> Outcome {
    // The daemon refuses an agent, and says whom to ask.
    let approved = !point.made_here && context.agent.is_none();
    if approved {
        let origin =
            format!("{} is from {}, and not of this device's mirror", point.path, point.device);
        let refusal = Failure::denied(&origin, "Pass `--yes` to restore it.");
        context.confirm(&format!("{origin}. Replace the memory with it?"), refusal)?;
    }
    let restored = context.task(&RestorePoint { memory, version: point.version, approved })?;
    context.report(&restored, || match &restored.undo {
        None => format!("The memory is as {} has it already.", point.path),
        Some(undo) => format!(
            "Restored {}. New conversations use it; `tacita mirror restore {}` undoes this.",
            point.path, undo.version
        ),
    })
}

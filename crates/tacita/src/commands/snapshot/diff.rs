//! `tacita snapshot diff`

use tacita_agent::protocol::{DiffSnapshots, Difference, EntryChange};

use super::{Whose, conclude, shown};
use crate::commands::Outcome;
use crate::context::Context;
use crate::output::count;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The earlier snapshot
    #[arg(default_value = "latest")]
    from: String,
    /// The later one; by default, the disk as it is now
    to: Option<String>,
    /// Name what has changed, and show no lines
    #[arg(long)]
    names: bool,
    #[command(flatten)]
    whose: Whose,
}

pub(super) fn run(context: &Context, Args { from, to, names, whose }: Args) -> Outcome {
    let diff = context.task(&DiffSnapshots { of: whose.of(context)?, from, to, lines: !names })?;
    context.report(&diff, || {
        let mut lines = Vec::from_iter(diff.changes.iter().map(describe));
        if diff.omitted > 0 {
            lines.push(format!("And {}.", count(diff.omitted, "more change")));
        }
        if lines.is_empty() { "Nothing has changed.".to_owned() } else { lines.join("\n") }
    })?;
    Ok(conclude(&diff.problems, "not everything could be compared"))
}

fn describe(EntryChange { path, change, diff }: &EntryChange) -> String {
    let word = match change {
        Difference::Added => "added",
        Difference::Removed => "removed",
        Difference::Modified => "modified",
        Difference::Attributes => "attributes",
    };
    let heading = format!("{word:10}  {}", shown(path));
    match diff.as_deref() {
        None => heading,
        Some("") => format!("{heading}  (only in masked values)"),
        Some(hunks) => {
            let lines = hunks.lines().map(|line| line.replace('\t', "    "));
            format!("{heading}\n{}", Vec::from_iter(lines).join("\n"))
        }
    }
}

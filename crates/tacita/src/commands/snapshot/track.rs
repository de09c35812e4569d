//! `tacita snapshot track` and `untrack`

use std::path::PathBuf;

use serde_json::json;
use tacita_agent::protocol::{TrackPaths, TrackedPath, UntrackPaths};

use super::{absolute, note_links, shown};
use crate::commands::Outcome;
use crate::context::Context;
use crate::output::{self, join};

#[derive(clap::Args)]
pub(super) struct Args {
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Leave out what matches this glob
    #[arg(long = "exclude", value_name = "PATTERN", requires = "paths")]
    excludes: Vec<String>,
    /// How long a change must rest before the daemon takes a snapshot
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    rest: u64,
    /// Let changes to these paths start no snapshot
    #[arg(long, conflicts_with = "rest", requires = "paths")]
    no_watch: bool,
}

pub(super) fn track(context: &Context, args: Args) -> Outcome {
    let (paths, rest_seconds) = (absolute(&args.paths)?, (!args.no_watch).then_some(args.rest));
    let tracked = paths.iter().cloned().map(|path| TrackedPath {
        path,
        excludes: args.excludes.clone(),
        rest_seconds,
    });
    let tracked = context.client()?.call(&TrackPaths(tracked.collect()))?;
    note_links(&paths);
    report(context, &tracked)
}

pub(super) fn untrack(context: &Context, paths: &[PathBuf]) -> Outcome {
    report(context, &context.client()?.call(&UntrackPaths(absolute(paths)?))?)
}

fn report(context: &Context, tracked: &[TrackedPath]) -> Outcome {
    context.report(&json!({ "tracked": tracked }), || {
        if tracked.is_empty() {
            return "No path is tracked. `tacita snapshot track PATH` adds one.".to_owned();
        }
        output::table(tracked.iter().map(|it| {
            let watch = match it.rest_seconds {
                Some(seconds) => format!("stored {seconds} s after a change"),
                None => "not watched".to_owned(),
            };
            let without = if it.excludes.is_empty() { "" } else { "without " };
            [shown(&it.path), watch, format!("{without}{}", join(&it.excludes))]
        }))
    })
}

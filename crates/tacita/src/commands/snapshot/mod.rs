//! `tacita snapshot`

mod diff;
mod forget;
mod track;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Subcommand;
use indicatif::HumanBytes;
use serde_json::json;
use tacita_agent::protocol::{
    CreateSnapshot, EntryProblem, ListSnapshotFiles, ListSnapshots, RawPath, RestoreSnapshot,
    SnapshotInfo, SnapshotMade, SnapshotRestored, SnapshotsOf,
};
use tacita_agent::{Failure, Kind};
use tacita_store::{Fingerprint, StoreError};

use super::Outcome;
use crate::argument;
use crate::context::Context;
use crate::output::{self, count, join};

#[derive(clap::Args)]
#[command(after_help = "\
An ID may be shortened, or be `latest`. A pattern without a slash matches a name at any depth, one
with a slash a path from PATH, and one that ends in a slash only folders.

Examples:
  tacita snapshot track ~/notes ~/shop --exclude node_modules/
  tacita snapshot create
  tacita snapshot diff
  tacita snapshot restore latest --to /tmp/back --path shop/.env
  tacita snapshot forget --keep-daily 7 --keep-monthly 12 && tacita snapshot prune")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Snapshot paths whenever they have changed; with no path, list those that are tracked
    Track(track::Args),
    /// Stop tracking paths; their snapshots stay
    Untrack {
        #[arg(value_name = "PATH", required = true)]
        paths: Vec<PathBuf>,
    },
    /// Store files and folders as they are now
    Create {
        /// By default, the tracked paths
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Leave out what matches this glob
        #[arg(long = "exclude", value_name = "PATTERN")]
        excludes: Vec<String>,
        /// A note to list it with
        #[arg(long, value_name = "TEXT")]
        label: Option<String>,
        /// Read every file, also those that look unchanged
        #[arg(long)]
        reread: bool,
    },
    /// List every device's snapshots, oldest first
    List(Whose),
    /// List the files in a snapshot
    Files {
        #[arg(default_value = "latest")]
        id: String,
        #[command(flatten)]
        whose: Whose,
    },
    /// Show what has changed, with secrets masked
    Diff(diff::Args),
    /// Bring a snapshot back, each path as DIR/<its last component>
    Restore {
        /// An id, or `latest`
        id: String,
        /// The folder to restore into
        #[arg(long, value_name = "DIR", value_parser = argument::destination())]
        to: PathBuf,
        /// Only this file or folder, as it was or as it would lie in DIR
        #[arg(long = "path", value_name = "PATH")]
        only: Vec<PathBuf>,
        /// Replace files that are in the way
        #[arg(long)]
        overwrite: bool,
        #[command(flatten)]
        whose: Whose,
    },
    /// Drop snapshots, by id or by rules of what to keep
    Forget(forget::Args),
    /// Free the space of content that nothing needs any more
    Prune,
}

#[derive(clap::Args)]
struct Whose {
    /// Mean the snapshots of Hermes's home
    #[arg(long)]
    hermes: bool,
    /// Mean those that this enrolled agent has stored
    #[arg(long = "for", value_name = "AGENT")]
    holder: Option<String>,
}

impl Whose {
    fn of(&self, context: &Context) -> Result<SnapshotsOf, Failure> {
        let Some(agent) = &self.holder else {
            return Ok(if self.hermes { SnapshotsOf::Hermes } else { SnapshotsOf::Owner });
        };
        let members = context.client()?.call(&tacita_agent::protocol::ListMembers)?;
        let member: Fingerprint =
            super::member::find(&members, agent)?.id.parse().map_err(StoreError::from)?;
        Ok(SnapshotsOf::Agent { member: *member.as_bytes(), hermes: self.hermes })
    }
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    match args.action {
        Action::Track(args) => track::track(context, args),
        Action::Untrack { paths } => track::untrack(context, &paths),
        Action::Create { paths, excludes, label, reread } => {
            let request = CreateSnapshot { paths: absolute(&paths)?, excludes, label, reread };
            let made = context.task(&request)?;
            note_links(&request.paths);
            report_made(context, &made)
        }
        Action::List(whose) => {
            let snapshots = context.client()?.call(&ListSnapshots(whose.of(context)?))?;
            context.report(&json!({ "snapshots": snapshots }), || match snapshots.is_empty() {
                true => "No snapshots yet. `tacita snapshot create PATH` makes one.".to_owned(),
                false => table(&snapshots),
            })
        }
        Action::Files { id, whose } => {
            let files = context.task(&ListSnapshotFiles(whose.of(context)?, id))?;
            context.report(&json!({ "files": files }), || {
                output::table(
                    files.iter().map(|it| [HumanBytes(it.bytes).to_string(), shown(&it.path)]),
                )
            })
        }
        Action::Diff(args) => diff::run(context, args),
        Action::Restore { id, to, only, overwrite, whose } => {
            let (to, only) = (RawPath::absolute(to)?, only.into_iter().map(RawPath).collect());
            let request = RestoreSnapshot { of: whose.of(context)?, id, to, only, overwrite };
            let restored = context.task(&request)?;
            context.report(&restored, || restored_line(&restored, &request.to))?;
            note_names(&restored.snapshot);
            Ok(conclude_restore(&restored))
        }
        Action::Forget(args) => forget::forget(context, args),
        Action::Prune => forget::prune(context),
    }
}

fn report_made(context: &Context, made: &SnapshotMade) -> Outcome {
    context.report(made, || made_line(made))?;
    note_names(&made.snapshot);
    Ok(conclude_made(made))
}

pub(super) fn made_line(SnapshotMade { snapshot, bytes_added, .. }: &SnapshotMade) -> String {
    let (files, bytes, added) =
        (count(snapshot.files, "file"), HumanBytes(snapshot.bytes), HumanBytes(*bytes_added));
    let kind = if snapshot.partial { "partial snapshot" } else { "snapshot" };
    format!("Stored {kind} {}: {files}, {bytes}, {added} added.", snapshot.id)
}

pub(super) fn conclude_made(made: &SnapshotMade) -> ExitCode {
    conclude(&made.problems, "the snapshot is partial")
}

pub(super) fn restored_line(restored: &SnapshotRestored, to: &RawPath) -> String {
    let (files, bytes) = (count(restored.files, "file"), HumanBytes(restored.bytes));
    format!("Restored {files}, {bytes}, from snapshot {} into {}.", restored.id, shown(to))
}

pub(super) fn conclude_restore(restored: &SnapshotRestored) -> ExitCode {
    if restored.snapshot.partial {
        output::note("This snapshot is partial: not everything could be read when it was made.");
    }
    if restored.simplified > 0 {
        output::note(&format!(
            "This user or this disk could not give {} their owner or an extended attribute.",
            count(restored.simplified, "item")
        ));
    }
    conclude(&restored.problems, "the restore is incomplete")
}

/// Names each problem, and then each remedy once.
fn conclude(problems: &[EntryProblem], verdict: &str) -> ExitCode {
    if problems.is_empty() {
        return ExitCode::SUCCESS;
    }
    let lines = problems.iter().map(|it| format!("{}: {}", shown(&it.path), it.reason));
    output::note(&Vec::from_iter(lines).join("\n"));
    output::note(&format!("error: {verdict}, with {}", count(problems.len(), "problem")));
    BTreeSet::from_iter(problems.iter().map(|it| &it.next_step))
        .into_iter()
        .for_each(|it| output::note(it));
    Kind::No.exit_status().into()
}

fn table(snapshots: &[SnapshotInfo]) -> String {
    output::table(snapshots.iter().map(|it| {
        let marks = [(it.partial, "partial"), (it.automatic, "automatic")];
        let marks = marks.into_iter().filter_map(|(is, mark)| is.then_some(mark));
        [
            it.id.clone(),
            output::local_time(it.time),
            it.device.clone(),
            count(it.files, "file"),
            HumanBytes(it.bytes).to_string(),
            join(marks.chain(it.label.as_deref())),
            join(it.paths.iter().map(shown)),
        ]
    }))
}

fn note_names(snapshot: &SnapshotInfo) {
    for (path, name) in snapshot.paths.iter().zip(&snapshot.names) {
        if path.file_name() != Some(name.as_os_str()) {
            output::note(&format!("{} is restored as {}.", shown(path), shown(name)));
        }
    }
}

fn note_links(paths: &[RawPath]) {
    for path in paths.iter().filter(|path| path.is_symlink()) {
        output::note(&format!(
            "{} is a link, and only the link is stored. For a folder's content, add a final slash.",
            shown(path)
        ));
    }
}

fn absolute(paths: &[PathBuf]) -> Result<Vec<RawPath>, Failure> {
    paths.iter().map(|typed| Ok(direct(typed, RawPath::absolute(typed)?.0))).collect()
}

/// Without `..`, so that a tracked path outlives the folder in which it was typed. A link that was
/// typed as a folder, `link/` or `link/.`, ends in a slash.
fn direct(typed: &Path, absolute: PathBuf) -> RawPath {
    let detour = absolute.ancestors().find(|above| above.ends_with(".."));
    let shortened = detour.and_then(|detour| {
        Some(detour.canonicalize().ok()?.join(absolute.strip_prefix(detour).ok()?))
    });
    let mut path = PathBuf::from_iter(shortened.as_ref().unwrap_or(&absolute).components());
    let typed = typed.as_os_str().as_encoded_bytes();
    if (typed.ends_with(b"/") || typed.ends_with(b"/.")) && path.is_symlink() {
        path.push("");
    }
    RawPath(path)
}

/// On one line, with bytes that are not UTF-8 spelled out.
fn shown(path: &RawPath) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    chunks
        .map(|it| format!("{}{}", it.valid().replace('\n', "\\n"), it.invalid().escape_ascii()))
        .collect()
}

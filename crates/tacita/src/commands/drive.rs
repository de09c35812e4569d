//! `tacita drive`

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Subcommand;
use indicatif::HumanBytes;
use serde_json::json;
use tacita_agent::protocol::{
    ChangeFiles, DriveItem, FetchFiles, FileChange, ListFiles, ListVersions, RawPath, SaveFiles,
    Shareable, Surroundings,
};
use tacita_agent::{AgentName, Failure};
use tacita_drive::{Change, DrivePath, Entry, Item, Scope};

use super::Outcome;
use super::share::offer;
use crate::argument;
use crate::context::Context;
use crate::output::{self, count};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tacita drive save report.pdf --as Work/report.pdf
  tacita drive fetch Work/report.pdf --to copy.pdf
  tacita drive versions Work/report.pdf
  tacita drive list Files --for hermes")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
    /// Use this agent's drive in place of your own
    #[arg(long = "for", global = true, value_name = "AGENT")]
    holder: Option<String>,
}

#[derive(Subcommand)]
enum Action {
    /// Store a file or a folder; where the drive has a file already, as its new version
    Save {
        /// The file or folder
        file: PathBuf,
        /// Its path in the drive, or a folder to put it in [default: its own name]
        #[arg(long = "as", value_name = "PATH")]
        path: Option<OsString>,
    },
    /// Write a file or a folder to disk
    Fetch {
        #[command(flatten)]
        from: Target,
        /// Where to write it [default: its own name, here]
        #[arg(long, value_name = "FILE", value_parser = argument::destination())]
        to: Option<PathBuf>,
        /// Replace files that are there
        #[arg(long)]
        overwrite: bool,
    },
    /// List a folder
    #[command(alias = "ls")]
    List {
        /// The folder [default: the top one]
        path: Option<OsString>,
        /// The files at any depth
        #[arg(short, long)]
        recursive: bool,
        /// The removed files, at any depth
        #[arg(long)]
        removed: bool,
    },
    /// List a file's versions, newest first
    Versions {
        /// Its path in the drive
        path: OsString,
    },
    /// Rename or move a file or a folder, never over another
    Mv {
        #[command(flatten)]
        from: Target,
        /// Its new path, or a folder to put it in
        to: OsString,
    },
    /// Remove a file or a folder; its versions stay until it is purged
    Rm {
        #[command(flatten)]
        target: Target,
        /// Remove a folder, with all in it
        #[arg(short, long)]
        recursive: bool,
        /// Erase it for good, with every version
        #[arg(long, conflicts_with = "version")]
        purge: bool,
    },
    /// Bring back what was removed, or an earlier version
    Restore(Target),
    /// Invite another person to a folder, with its current files and nothing else
    Share {
        /// The folder
        path: OsString,
        #[command(flatten)]
        invitee: offer::Invitee,
    },
    /// Shut guests out of a folder
    Unshare {
        /// The folder
        path: OsString,
        #[command(flatten)]
        leaver: offer::Leaver,
    },
}

#[derive(clap::Args)]
struct Target {
    /// Its path in the drive
    path: OsString,
    /// One of the file's versions
    #[arg(long, value_name = "ID")]
    version: Option<String>,
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    let holder: Option<AgentName> = args.holder.as_deref().map(str::parse).transpose()?;
    let item = |path, version| DriveItem { holder: holder.clone(), path, version };
    let named = |it: Target| Ok::<_, Failure>(item(parse(&it.path)?, it.version));
    match args.action {
        Action::Save { file, path } => {
            let to = destination(&path.unwrap_or_else(|| "/".into()), || own_name(&file))?;
            save(context, &file, item(to, None))
        }
        Action::Fetch { from, to, overwrite } => fetch(context, named(from)?, to, overwrite),
        Action::List { path, recursive, removed } => {
            let scope = match (removed, recursive) {
                (true, _) => Scope::Removed,
                (_, true) => Scope::Tree,
                _ => Scope::Folder,
            };
            list(context, ListFiles(item(parse(&path.unwrap_or_default())?, None), scope))
        }
        Action::Versions { path } => versions(context, item(parse(&path)?, None)),
        Action::Mv { from, to } => {
            let from = named(from)?;
            let to = destination(&to, || from.path.name().into())?;
            change(context, ChangeFiles(from, FileChange::Move(to)), "Moved", "to")
        }
        Action::Rm { target, purge: true, .. } => purge(context, named(target)?),
        Action::Rm { target, recursive, .. } => {
            let removal = FileChange::Remove { recursive: recursive || context.yes };
            change(context, ChangeFiles(not_blank(named(target)?)?, removal), "Removed", "at")
        }
        Action::Restore(target) => {
            change(context, ChangeFiles(named(target)?, FileChange::Restore), "Restored", "at")
        }
        Action::Share { .. } | Action::Unshare { .. } if holder.is_some() => Err(Failure::usage(
            "only the folders of your own drive are shared",
            "Fetch it from the agent's drive, and save it in yours.",
        )),
        Action::Share { path, invitee } => {
            offer::share(context, Shareable::Folder(parse(&path)?), invitee)
        }
        Action::Unshare { path, leaver } => {
            offer::unshare(context, &Shareable::Folder(parse(&path)?), leaver)
        }
    }
}

fn save(context: &Context, file: &Path, to: DriveItem) -> Outcome {
    let (from, surroundings, folder) =
        (RawPath::absolute(file)?, Surroundings::here(), to.path.clone());
    let saved = context.task(&SaveFiles { from, to, surroundings })?;
    let bytes: u64 = saved.entries.iter().map(|entry| entry.bytes).sum();
    let path = match saved.entries.as_slice() {
        [only] if !file.is_dir() => &only.path,
        _ => &folder,
    };
    let mut data = json!(saved);
    (data["path"], data["files"], data["bytes"]) =
        (json!(path), json!(saved.entries.len()), json!(bytes));
    context.report(&data, || match (saved.entries.len(), saved.unchanged) {
        (1, 1) => format!("{path} is unchanged."),
        (files, 0) => format!("Saved {} ({}) as {path}.", count(files, "file"), HumanBytes(bytes)),
        (files, same) => {
            format!("Saved {} in {path}; {same} unchanged.", count(files - same, "file"))
        }
    })?;
    point_out_conflicts(&saved.entries);
    Ok(conclude(&saved.problems))
}

fn fetch(context: &Context, from: DriveItem, to: Option<PathBuf>, overwrite: bool) -> Outcome {
    let to = RawPath::absolute(to.unwrap_or_else(|| Path::new(".").join(from.path.name())))?;
    let fetched =
        context.task(&FetchFiles { from, to, overwrite, surroundings: Surroundings::here() })?;
    context.report(&fetched, || {
        let (files, bytes) = (count(fetched.files, "file"), HumanBytes(fetched.bytes));
        format!("Fetched {files} ({bytes}) to {}.", fetched.to.display())
    })?;
    Ok(conclude(&fetched.problems))
}

fn list(context: &Context, request: ListFiles) -> Outcome {
    let listing = context.client()?.call(&request)?;
    let outcome = context.report(&listing, || {
        let row = |entry: &Entry| {
            let (name, detail) = match &entry.item {
                Item::File { version, .. } => (entry.path.to_string(), version.clone()),
                Item::Folder { files } => (format!("{}/", entry.path), count(*files, "file")),
            };
            let is_marked = entry.shared && matches!(entry.item, Item::Folder { .. });
            let mark = if is_marked { "shared" } else { "" }.to_owned();
            let is_empty = matches!(entry.item, Item::Folder { files: 0 });
            let time = if is_empty { String::new() } else { output::local_time(entry.time) };
            [time, HumanBytes(entry.bytes).to_string(), detail, name, mark]
        };
        output::table(listing.entries.iter().map(row))
    });
    point_out_conflicts(&listing.entries);
    if !context.json && !listing.agents.is_empty() {
        output::note(&format!(
            "`--for AGENT` opens the drive of {}.",
            output::join(&listing.agents)
        ));
    }
    outcome
}

fn versions(context: &Context, item: DriveItem) -> Outcome {
    let versions = context.client()?.call(&ListVersions(item))?;
    let row = |entry: &Entry| {
        let Item::File { version, change, device } = &entry.item else { return None };
        let done = match change {
            Change::Saved => "saved as",
            Change::Moved => "moved to",
            Change::Removed => "removed from",
            Change::Restored => "restored to",
        };
        let (time, bytes) = (output::local_time(entry.time), HumanBytes(entry.bytes).to_string());
        Some([version.clone(), time, bytes, format!("{done} {} on {device}", entry.path)])
    };
    context
        .report(&json!({ "versions": versions }), || output::table(versions.iter().filter_map(row)))
}

fn purge(context: &Context, item: DriveItem) -> Outcome {
    context.require_owner()?;
    let item = not_blank(item)?;
    context.confirm(
        &format!("Erase {} for good, with every version?", item.path),
        Failure::usage("nothing was erased", "Pass `--yes` to erase it for good."),
    )?;
    let outcome = change(context, ChangeFiles(item, FileChange::Purge), "Erased", "at")?;
    output::note("`tacita snapshot prune` deletes the content and frees its space.");
    Ok(outcome)
}

fn change(context: &Context, request: ChangeFiles, done: &str, preposition: &str) -> Outcome {
    let changed = context.client()?.call(&request)?;
    let text =
        || format!("{done} {} {preposition} {}.", count(changed.files, "file"), changed.path);
    let outcome = context.report(&changed, text);
    changed.conflicts.iter().for_each(|conflict| output::note(&format!("conflict: {conflict}.")));
    outcome
}

fn point_out_conflicts(entries: &[Entry]) {
    for same_path in entries.chunk_by(|a, b| a.path == b.path) {
        if let Entry { path, conflict: Some(conflict), .. } = &same_path[0] {
            output::note(&format!("conflict: {path} {conflict}. Nothing is lost."));
        }
    }
}

/// Work that left something out must not pass for whole.
fn conclude(problems: &[Failure]) -> ExitCode {
    for problem in problems {
        output::note(&format!("left out: {}. {}", problem.message, problem.next_step));
    }
    if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn parse(typed: &OsString) -> Result<DrivePath, Failure> {
    Ok(DrivePath::default().join(typed)?)
}

/// A final slash names a folder, even one that does not exist yet.
fn destination(typed: &OsString, name: impl FnOnce() -> OsString) -> Result<DrivePath, Failure> {
    let path = parse(typed)?;
    Ok(if typed.as_encoded_bytes().ends_with(b"/") { path.join(name())? } else { path })
}

/// `.` and `..` go by their folders' names.
fn own_name(file: &Path) -> OsString {
    let real = || Some(file.canonicalize().ok()?.file_name()?.to_owned());
    file.file_name().map(OsString::from).or_else(real).unwrap_or_default()
}

/// A script's unset variable must not mean the whole drive.
fn not_blank(item: DriveItem) -> Result<DriveItem, Failure> {
    if item.path.is_top() {
        return Err(Failure::usage("that names the whole drive", "Name a file or a folder in it."));
    }
    Ok(item)
}

//! Snapshots, which a page knows by id alone. An agent's machine chooses the ids and paths of its own.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use tacita_agent::Failure;
use tacita_agent::protocol::{
    DiffSnapshots, ListMembers, ListSnapshotFiles, ListSnapshots, RawPath, RestoreSnapshot,
    SnapshotDiff, SnapshotFile, SnapshotInfo, SnapshotsOf,
};
use tacita_store::{Fingerprint, StoreError};

use crate::{App, machine, names};

const LONGEST_ID: usize = 64;

#[derive(Serialize)]
pub(crate) struct Listed {
    #[serde(flatten)]
    snapshot: SnapshotInfo,
    agent: Option<String>,
    /// Only snapshots of one shelf can be compared.
    shelf: usize,
    #[serde(skip)]
    of: SnapshotsOf,
}

/// Both sides are snapshots, since the other choice is to read this machine's disk.
#[derive(Deserialize)]
pub(crate) struct Comparison {
    from: String,
    to: String,
}

#[derive(Deserialize)]
pub(crate) struct Restoring {
    id: String,
    /// One of its files, as the page was given it.
    only: Option<String>,
}

/// The owner's, Hermes's and each agent's, oldest first.
pub(crate) fn list(app: &App) -> Result<Vec<Listed>, Failure> {
    let mut shelves = vec![(SnapshotsOf::Owner, None), (SnapshotsOf::Hermes, None)];
    for agent in app.call(&ListMembers)?.into_iter().filter(|member| member.role == "agent") {
        let member = *agent.id.parse::<Fingerprint>().map_err(StoreError::from)?.as_bytes();
        let shelf = |hermes| (SnapshotsOf::Agent { member, hermes }, agent.name.clone());
        shelves.extend([false, true].map(shelf));
    }
    let (mut all, mut ids) = (Vec::new(), HashSet::new());
    for (shelf, (of, agent)) in shelves.into_iter().enumerate() {
        let found = app.call(&ListSnapshots(of))?.into_iter();
        let unseen = found.filter(|snapshot| ids.insert(snapshot.id.clone()));
        all.extend(unseen.map(|snapshot| Listed { snapshot, agent: agent.clone(), shelf, of }));
    }
    all.sort_by_key(|listed| listed.snapshot.time);
    Ok(all)
}

pub(crate) fn files(app: &App, id: String) -> Result<Vec<SnapshotFile>, Failure> {
    app.task(&ListSnapshotFiles(whose(app, &id)?, id))
}

pub(crate) fn diff(
    app: &App,
    Comparison { from, to }: Comparison,
) -> Result<SnapshotDiff, Failure> {
    app.task(&DiffSnapshots { of: whose(app, &to)?, from, to: Some(to), lines: true })
}

pub(crate) fn restore(app: &App, Restoring { id, only }: Restoring) -> Result<RawPath, Failure> {
    let of = whose(app, &id)?;
    let plain = String::from_iter(id.chars().filter(char::is_ascii_alphanumeric).take(LONGEST_ID));
    let to = machine::unused(&format!("tacita-restored-{plain}"), "")?;
    let only = Vec::from_iter(only.map(|shown| meant(app, &id, &shown)).transpose()?);
    let restore = RestoreSnapshot { of, id, to: to.clone(), only, overwrite: false };
    match app.task(&restore)?.problems.as_slice() {
        [] => Ok(to),
        problems @ [first, ..] => {
            let (to, count, path) = (to.display(), problems.len(), first.path.display());
            let message = format!("{to} lacks {count} of the entries; {path}: {}", first.reason);
            Err(Failure::no(message, &first.next_step))
        }
    }
}

fn meant(app: &App, id: &str, shown: &str) -> Result<RawPath, Failure> {
    let paths = Vec::from_iter(files(app, id.to_owned())?.into_iter().map(|file| file.path));
    names::meant_among(app, &paths, shown)
}

fn whose(app: &App, id: &str) -> Result<SnapshotsOf, Failure> {
    let found = list(app)?.into_iter().find(|listed| listed.snapshot.id == id);
    let gone = || Failure::usage("there is no such snapshot", "Reload the page.");
    Ok(found.ok_or_else(gone)?.of)
}

//! Moving, removing, restoring and purging.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;
use tacita_blobs::Blobs;
use tacita_store::{NewRecord, Progress, SpaceId};

use crate::drive::{spaces, unsettled};
use crate::error::{DriveError, Result};
use crate::view::{Heads, View};
use crate::{Change, Drive, DrivePath, Revision, State, record};

/// Keeps a tombstone well within the size of a record.
const ERASED_AT_ONCE: usize = 10_000;

impl Drive<'_> {
    /// Renames a file or a folder, or moves it into the folder `to`. It replaces nothing.
    ///
    /// `id` picks one of a file's conflicting versions. Returns the new path, and how many files moved.
    pub fn rename(
        &self,
        from: &DrivePath,
        id: Option<&str>,
        to: &DrivePath,
    ) -> Result<(DrivePath, usize)> {
        self.amend(|view, amendments| {
            let files = view.chosen(from, id)?;
            let is_into = view.is_folder(to) && to != from;
            let to = if is_into { to.join(from.name())? } else { to.clone() };
            if to.below(from).is_some() {
                return Err(DriveError::IntoItself(from.clone()));
            }
            for file in &files {
                let path = to.join(file.state.path.below(from).unwrap_or_default())?;
                view.check_room(&path)?;
                if !view.files_at(path.as_str()).is_empty() {
                    return Err(DriveError::Taken(path));
                }
                let state = State { path, ..self.changed(file, Change::Moved) };
                amendments.push((Arc::clone(file), view.successor(view.twins(file), &state)));
            }
            Ok((to, files.len()))
        })
    }

    /// Takes a file or a folder out of the listing, and keeps its versions. Returns how many files.
    pub fn remove(&self, path: &DrivePath, id: Option<&str>) -> Result<usize> {
        let view = self.view()?;
        let files = view.chosen(path, id)?;
        self.append(files.iter().map(|file| {
            (file.space, view.successor(view.twins(file), &self.changed(file, Change::Removed)))
        }))?;
        Ok(files.len())
    }

    /// Makes the version `id` the current one, or else brings back what was removed at or in `path`.
    pub fn restore(&self, path: &DrivePath, id: Option<&str>) -> Result<usize> {
        self.amend(|view, amendments| {
            let revisions = match id {
                Some(_) => vec![(path.clone(), view.find(path, id)?)],
                None => view.removed(path)?,
            };
            for (path, revision) in revisions {
                view.check_room(&path)?;
                let heads = view.at(path.as_str());
                let state = State { path, ..self.changed(&revision, Change::Restored) };
                amendments.push((revision, view.successor(heads, &state)));
            }
            Ok(amendments.len())
        })
    }

    /// Erases the files at or in `path`, removed or not, with all their versions. Returns how many files.
    pub fn purge(&self, path: &DrivePath) -> Result<usize> {
        let view = self.view()?;
        let heads = Vec::from_iter(view.at(path.as_str()).iter().chain(view.under(path)).cloned());
        if heads.is_empty() {
            return Err(DriveError::NotFound(path.clone()));
        }
        self.erase(&view, &heads).and(Ok(heads.len()))
    }

    /// Spares the versions that also led to another head.
    pub(crate) fn erase(&self, view: &View, heads: &[Arc<Revision>]) -> Result<()> {
        let going: HashSet<_> = heads.iter().map(|head| head.version).collect();
        let staying = view.under(&DrivePath::default()).filter(|it| !going.contains(&it.version));
        let spared: HashSet<_> = view.history(staying).iter().map(|it| it.version).collect();
        let mut doomed = view.history(heads);
        doomed.retain(|revision| !spared.contains(&revision.version));
        doomed.sort_by_key(|revision| revision.space);
        let by_space = doomed.chunk_by(|a, b| a.space == b.space);
        self.append(by_space.flat_map(|all| all.chunks(ERASED_AT_ONCE)).map(|some| {
            let replaces = some.iter().flat_map(|it| it.replaces.iter().chain([&it.version]));
            let erased = some.iter().map(|revision| revision.version).collect();
            (some[0].space, record::purge(replaces.copied().collect(), erased))
        }))
    }

    fn changed(&self, from: &Revision, change: Change) -> State {
        let device = self.store.device_name().to_owned();
        State { change, time: Timestamp::now(), device, ..from.state.clone() }
    }

    /// Commits the records that `plan` lists, each beside the version whose content it cites.
    fn amend<T>(
        &self,
        plan: impl FnOnce(&View, &mut Vec<(Arc<Revision>, NewRecord)>) -> Result<T>,
    ) -> Result<T> {
        // A writer may wait for a prune, so it is taken before the view, as everywhere.
        let (spaces, progress) = (spaces(self.store, &self.name), Progress::default());
        let blobs = spaces.iter().map(|space| Blobs::open(self.store, *space));
        let blobs = blobs.collect::<Result<Vec<_>, _>>()?;
        let writers = blobs.iter().map(|it| it.writer(&progress)).collect::<Result<Vec<_>, _>>()?;
        let (view, mut amendments) = (self.view()?, Vec::new());
        let outcome = plan(&view, &mut amendments)?;
        if let Some((late, _)) = amendments.iter().find(|(it, _)| !spaces.contains(&it.space)) {
            return Err(DriveError::NotFound(late.state.path.clone())); // a sync has only just brought it
        }
        for (space, writer) in spaces.iter().zip(&writers) {
            let mut records = Vec::new();
            for (cited, record) in amendments.extract_if(.., |(it, _)| it.space == *space) {
                writer.carry(&cited.state.content)?;
                records.push(record);
            }
            writer.commit(records)?;
        }
        Ok(outcome)
    }

    /// For records that keep no content alive.
    fn append(&self, records: impl IntoIterator<Item = (SpaceId, NewRecord)>) -> Result<()> {
        let mut by_space = BTreeMap::<_, Vec<_>>::new();
        for (space, record) in records {
            by_space.entry(space).or_default().push(record);
        }
        for (space, records) in by_space {
            self.store.append(space, records)?;
        }
        Ok(())
    }
}

impl View {
    /// The record that puts `state` in the place of `heads`.
    ///
    /// Whoever changes a file that has rivals has seen them, so it goes on as a file of its own.
    pub(crate) fn successor<'a>(
        &self,
        heads: impl IntoIterator<Item = &'a Arc<Revision>>,
        state: &State,
    ) -> NewRecord {
        let heads = Vec::from_iter(heads);
        let undisputed = heads.first().filter(|head| self.rivals(head).next().is_none());
        state.record(
            undisputed.map(|head| head.lineage),
            heads.iter().map(|it| it.version).collect(),
        )
    }

    /// The current file at `path`, or else those in it.
    fn chosen(&self, path: &DrivePath, id: Option<&str>) -> Result<Heads> {
        if id.is_none() && self.files_at(path.as_str()).is_empty() {
            let files = Some(self.files_under(path)).filter(|files| !files.is_empty());
            return files.ok_or_else(|| DriveError::NotFound(path.clone()));
        }
        let file = self.find(path, id)?;
        let is_current = self.at(path.as_str()).iter().any(|head| head.version == file.version);
        if is_current && !file.is_removed() {
            Ok(vec![file])
        } else {
            Err(DriveError::NoVersion(path.clone()))
        }
    }

    /// The removed files at or in `path`, where no other has taken their place.
    fn removed(&self, path: &DrivePath) -> Result<Vec<(DrivePath, Arc<Revision>)>> {
        let heads = Vec::from_iter(self.at(path.as_str()).iter().chain(self.under(path)).cloned());
        let mut removed = Vec::new();
        for same_path in heads.chunk_by(|a, b| a.state.path == b.state.path) {
            let first = &same_path[0];
            if same_path.iter().any(|head| !head.is_removed()) {
                continue;
            }
            if same_path.iter().any(|head| !head.is_like(first)) {
                return Err(unsettled(&first.state.path, same_path));
            }
            removed.push((first.state.path.clone(), Arc::clone(first)));
        }
        if removed.is_empty() { Err(DriveError::NothingRemoved(path.clone())) } else { Ok(removed) }
    }
}

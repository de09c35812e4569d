//! Moving, removing, restoring and purging.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;
use tacita_blobs::Blobs;
use tacita_store::{NewRecord, Progress, Unit};

use crate::drive::unsettled;
use crate::error::{DriveError, Result};
use crate::mount::Part;
use crate::view::{Heads, View};
use crate::{Change, Drive, DrivePath, Mount, Revision, State, record};

/// Keeps a tombstone well within the size of a record.
const ERASED_AT_ONCE: usize = 10_000;

/// A new version that has the content of an older one.
pub(crate) struct Amendment {
    cited: Arc<Revision>,
    state: State,
    replaces: Heads,
    /// Whether `cited` leaves its place.
    is_move: bool,
}

impl Amendment {
    pub(crate) fn moving(view: &View, file: Arc<Revision>, state: State) -> Self {
        Self { replaces: view.twins(&file).cloned().collect(), cited: file, state, is_move: true }
    }
}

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
        self.amend(&Progress::default(), |view, amendments| {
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
                amendments.push(Amendment::moving(view, Arc::clone(file), state));
            }
            Ok((to, files.len()))
        })
    }

    /// Takes a file or a folder out of the listing, and keeps its versions. Returns how many files.
    pub fn remove(&self, path: &DrivePath, id: Option<&str>) -> Result<usize> {
        let view = self.view()?;
        let files = view.chosen(path, id)?;
        self.append(files.iter().map(|file| self.removal(&view, file)))?;
        Ok(files.len())
    }

    /// Makes the version `id` the current one, or else brings back what was removed at or in `path`.
    pub fn restore(&self, path: &DrivePath, id: Option<&str>) -> Result<usize> {
        self.amend(&Progress::default(), |view, amendments| {
            let revisions = match id {
                Some(_) => vec![(path.clone(), view.find(path, id)?)],
                None => view.removed(path)?,
            };
            for (path, revision) in revisions {
                view.check_room(&path)?;
                let replaces = view.at(path.as_str()).to_vec();
                let state = State { path, ..self.changed(&revision, Change::Restored) };
                amendments.push(Amendment { cited: revision, state, replaces, is_move: false });
            }
            Ok(amendments.len())
        })
    }

    /// Erases the files at or in `path`, removed or not, with all their versions. Returns how many files.
    pub fn purge(&self, path: &DrivePath) -> Result<usize> {
        let view = self.view()?;
        view.check_holds_no_mount(path)?;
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
            (some[0].part(), record::purge(replaces.copied().collect(), erased))
        }))
    }

    fn changed(&self, from: &Revision, change: Change) -> State {
        let device = self.store.device_name().to_owned();
        State { change, time: Timestamp::now(), device, ..from.state.clone() }
    }

    fn removal(&self, view: &View, file: &Revision) -> (Part, NewRecord) {
        let state = self.changed(file, Change::Removed);
        (file.part(), view.successor(file.mount.as_deref(), view.twins(file), &state))
    }

    /// Commits the versions that `plan` lists. Content that enters or leaves a shared folder is copied.
    pub(crate) fn amend<T>(
        &self,
        progress: &Progress,
        plan: impl Fn(&View, &mut Vec<Amendment>) -> Result<T>,
    ) -> Result<T> {
        // A writer may wait for a prune, so it is taken while the view is not held, as everywhere.
        let (_, draft) = self.planned(&*self.view()?, &plan)?;
        let parts = BTreeMap::from_iter(draft.iter().map(|(part, _)| (part.space, part)));
        let blobs = parts.values().map(|part| Blobs::open(part.store(self.store), part.space));
        let blobs = blobs.collect::<Result<Vec<_>, _>>()?;
        let writers = blobs.iter().map(|it| it.writer(progress)).collect::<Result<Vec<_>, _>>()?;
        let writers = BTreeMap::from_iter(parts.keys().copied().zip(writers));
        let mut copies = HashMap::new();
        let crossing = || draft.iter().filter(|(part, it)| part.space != it.cited.space);
        let bytes = crossing().map(|(_, it)| it.state.content.len()).fold(0, u64::saturating_add);
        progress.begin("Copying files", Unit::Bytes, Some(bytes));
        for (part, Amendment { cited, .. }) in crossing() {
            let copy = self.copy_content(cited, &writers[&part.space])?;
            copies.insert((part.space, cited.version), copy);
        }

        let view = self.view()?;
        let (outcome, amendments) = self.planned(&view, &plan)?;
        let (mut records, mut removals) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (part, Amendment { cited, mut state, replaces, is_move }) in amendments {
            // A sync has only just brought it.
            let late = || DriveError::NotFound(cited.state.path.clone());
            if part.space == cited.space {
                writers.get(&part.space).ok_or_else(late)?.carry(&state.content)?;
            } else {
                state.content = *copies.get(&(part.space, cited.version)).ok_or_else(late)?;
                removals.extend(is_move.then(|| self.removal(&view, &cited)));
            }
            let record = view.successor(part.mount.as_deref(), &replaces, &state);
            records.entry(part.space).or_default().push(record);
        }
        for (space, records) in records {
            writers[&space].commit(records)?;
        }
        self.append(removals).and(Ok(outcome))
    }

    /// What `plan` comes to, and the space that each of its versions belongs in.
    fn planned<T>(
        &self,
        view: &View,
        plan: impl Fn(&View, &mut Vec<Amendment>) -> Result<T>,
    ) -> Result<(T, Vec<(Part, Amendment)>)> {
        let mut amendments = Vec::new();
        let outcome = plan(view, &mut amendments)?;
        let placed = amendments.into_iter().map(|it| {
            let source = it.cited.part().writable();
            let part = match view.mount_of(&it.state.path) == it.cited.mount.as_ref() {
                true => source?,
                false if it.is_move => source.and_then(|_| self.part_for(view, &it.state.path))?,
                false => self.part_for(view, &it.state.path)?,
            };
            Ok((part, it))
        });
        Ok((outcome, placed.collect::<Result<_>>()?))
    }

    /// For records that keep no content alive.
    fn append(&self, records: impl IntoIterator<Item = (Part, NewRecord)>) -> Result<()> {
        let mut by_space = BTreeMap::new();
        for (part, record) in records {
            let part = part.writable()?;
            by_space.entry(part.space).or_insert((part, Vec::new())).1.push(record);
        }
        for (part, records) in by_space.into_values() {
            part.store(self.store).append(part.space, records)?;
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
        mount: Option<&Mount>,
        heads: impl IntoIterator<Item = &'a Arc<Revision>>,
        state: &State,
    ) -> NewRecord {
        let within = mount.map(|mount| mount.space);
        let heads = Vec::from_iter(heads.into_iter().filter(|head| head.within() == within));
        let undisputed = heads.first().filter(|head| self.rivals(head).next().is_none());
        let lineage = undisputed.map(|head| head.lineage);
        let versions = Vec::from_iter(heads.iter().map(|it| it.version));
        match mount {
            Some(mount) => state.record_in(mount, lineage, &versions),
            None => state.record(lineage, versions),
        }
    }

    /// The current file at `path`, or else those in it.
    fn chosen(&self, path: &DrivePath, id: Option<&str>) -> Result<Heads> {
        if id.is_none() && self.files_at(path.as_str()).is_empty() {
            self.check_holds_no_mount(path)?;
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
        let heads = self.at(path.as_str()).iter().chain(self.under(path));
        let heads = Vec::from_iter(heads.filter(|head| !self.was_gathered(head)).cloned());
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

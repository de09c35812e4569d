//! A drive's records, folded. The result does not depend on the order in which they come.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::ops::Bound;
use std::sync::Arc;

use tacita_store::{Cursor, SpaceId, Store, Version};

use crate::drive::spaces;
use crate::error::{DriveError, Result};
use crate::record::Fact;
use crate::{Conflict, DrivePath, Revision, conflict};

/// Versions that nothing has replaced.
pub(crate) type Heads = Vec<Arc<Revision>>;

#[derive(Default)]
pub(crate) struct View {
    cursors: HashMap<SpaceId, Cursor>,
    revisions: HashMap<Version, Arc<Revision>>,
    replaced: HashSet<Version>,
    erased: HashSet<Version>,
    by_path: BTreeMap<DrivePath, Heads>,
    by_lineage: HashMap<Version, Heads>,
    conflicts: OnceCell<BTreeMap<DrivePath, Conflict>>,
}

impl View {
    /// Takes in what is new.
    pub(crate) fn refresh(&mut self, store: &Store, name: &str) -> Result<()> {
        if self.cursors.values().any(|cursor| store.outdates(cursor)) {
            *self = Self::default();
        }
        spaces(store, name).into_iter().try_for_each(|space| self.read(store, space)).inspect_err(
            |_| {
                *self = Self::default(); // what came before the failure was not verified
            },
        )
    }

    fn read(&mut self, store: &Store, space: SpaceId) -> Result<()> {
        let mut cursor = self.cursors.remove(&space).unwrap_or_default();
        store.read_since(space, &mut cursor, |record| {
            Fact::of(space, record).map(|fact| fact.into_iter().for_each(|fact| self.fold(fact)))
        })?;
        self.cursors.insert(space, cursor);
        Ok(())
    }

    fn fold(&mut self, fact: Fact) {
        self.conflicts.take();
        match fact {
            Fact::File(revision) => self.add(revision.into()),
            Fact::Purge { replaces, erased } => {
                replaces.iter().chain(&erased).for_each(|version| self.retire(*version));
                erased.iter().for_each(|version| drop(self.revisions.remove(version)));
                self.erased.extend(erased);
            }
        }
    }

    fn add(&mut self, revision: Arc<Revision>) {
        revision.replaces.iter().for_each(|version| self.retire(*version));
        let version = revision.version;
        if self.erased.contains(&version) || self.revisions.contains_key(&version) {
            return;
        }
        if !self.replaced.contains(&version) {
            let heads = self.by_path.entry(revision.state.path.clone()).or_default();
            heads.push(Arc::clone(&revision));
            heads.sort_by_key(|head| head.version);
            self.by_lineage.entry(revision.lineage).or_default().push(Arc::clone(&revision));
        }
        self.revisions.insert(version, revision);
    }

    fn retire(&mut self, version: Version) {
        self.replaced.insert(version);
        let Some(revision) = self.revisions.get(&version) else { return };
        let empties = |heads: &mut Heads| {
            heads.retain(|head| head.version != version);
            heads.is_empty()
        };
        if self.by_path.get_mut(&revision.state.path).is_some_and(empties) {
            self.by_path.remove(&revision.state.path);
        }
        if self.by_lineage.get_mut(&revision.lineage).is_some_and(empties) {
            self.by_lineage.remove(&revision.lineage);
        }
    }

    pub(crate) fn revisions(&self) -> impl Iterator<Item = &Arc<Revision>> {
        self.revisions.values()
    }

    /// The heads at a path, removed ones included.
    pub(crate) fn at(&self, path: &str) -> &[Arc<Revision>] {
        self.by_path.get(path).map_or(&[], Vec::as_slice)
    }

    /// The heads at any depth below a folder, by path, removed ones included.
    pub(crate) fn under(
        &self,
        folder: &DrivePath,
    ) -> impl Iterator<Item = &Arc<Revision>> + use<'_> {
        let start = if folder.is_top() { String::new() } else { format!("{folder}/") };
        (self.by_path.range::<str, _>((Bound::Included(start.as_str()), Bound::Unbounded)))
            .take_while(move |(path, _)| path.as_str().starts_with(&start))
            .flat_map(|(_, heads)| heads)
    }

    /// The files at a path: more than one only if devices disagree.
    pub(crate) fn files_at(&self, path: &str) -> Heads {
        self.distinct(self.at(path).iter().filter(|head| !head.is_removed()))
    }

    pub(crate) fn files_under(&self, folder: &DrivePath) -> Heads {
        self.distinct(self.under(folder).filter(|head| !head.is_removed()))
    }

    /// Two devices that did the same thing do not disagree.
    fn distinct<'a>(&self, heads: impl Iterator<Item = &'a Arc<Revision>>) -> Heads {
        let is_first = |head: &&Arc<Revision>| {
            self.twins(head).next().is_some_and(|first| first.version == head.version)
        };
        heads.filter(is_first).cloned().collect()
    }

    /// The heads that are like this one, itself included.
    pub(crate) fn twins<'a>(
        &'a self,
        head: &'a Revision,
    ) -> impl Iterator<Item = &'a Arc<Revision>> {
        self.at(head.state.path.as_str()).iter().filter(move |other| other.is_like(head))
    }

    /// What other devices made of the same file meanwhile, where it differs.
    pub(crate) fn rivals<'a>(
        &'a self,
        head: &'a Revision,
    ) -> impl Iterator<Item = &'a Arc<Revision>> {
        self.by_lineage.get(&head.lineage).into_iter().flatten().filter(|it| !it.is_like(head))
    }

    pub(crate) fn is_folder(&self, path: &DrivePath) -> bool {
        path.is_top() || self.under(path).any(|head| !head.is_removed())
    }

    /// Fails if a file at `path` would be a folder too, or lie in a file.
    pub(crate) fn check_room(&self, path: &DrivePath) -> Result<()> {
        if let Some(file) = path.folders().find(|folder| !self.files_at(folder).is_empty()) {
            return Err(DriveError::Taken(DrivePath::part(file)));
        }
        if self.is_folder(path) { Err(DriveError::IsFolder(path.clone())) } else { Ok(()) }
    }

    /// These versions and all that led to them, nearest first.
    pub(crate) fn history<'a>(&self, from: impl IntoIterator<Item = &'a Arc<Revision>>) -> Heads {
        let mut waiting = VecDeque::from_iter(from.into_iter().map(|it| it.version));
        let (mut history, mut seen) = (Vec::new(), HashSet::new());
        while let Some(version) = waiting.pop_front() {
            if let Some(revision) = self.revisions.get(&version).filter(|_| seen.insert(version)) {
                waiting.extend(&revision.replaces);
                history.push(Arc::clone(revision));
            }
        }
        history
    }

    pub(crate) fn conflicts(&self) -> &BTreeMap<DrivePath, Conflict> {
        self.conflicts.get_or_init(|| conflict::find(self))
    }
}

//! A drive's records, folded. The result does not depend on the order in which they come.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::ops::Bound;
use std::sync::Arc;

use tacita_store::{Cursor, SpaceId, Version};

use crate::error::{DriveError, Result};
use crate::record::Fact;
use crate::{Conflict, DrivePath, Mount, Revision, conflict};

/// Versions that nothing has replaced.
pub(crate) type Heads = Vec<Arc<Revision>>;

/// A version as a record names it: within its shared folder's space, or within the rest of the drive.
pub(crate) type Named = (Option<SpaceId>, Version);

#[derive(Default)]
pub(crate) struct View {
    pub(crate) cursors: HashMap<SpaceId, (Option<Arc<Mount>>, Cursor)>,
    /// Where this owner's shared folders lie, by the records that nothing replaces.
    pub(crate) placements: BTreeMap<Version, (SpaceId, DrivePath)>,
    pub(crate) mounts: Vec<Arc<Mount>>,
    revisions: HashMap<Named, Arc<Revision>>,
    replaced: HashSet<Named>,
    erased: HashSet<Named>,
    by_path: BTreeMap<DrivePath, Heads>,
    by_lineage: HashMap<Named, Heads>,
    conflicts: OnceCell<BTreeMap<DrivePath, Conflict>>,
}

impl View {
    /// `within` is the shared folder that the record lies in.
    pub(crate) fn fold(&mut self, within: Option<SpaceId>, fact: Fact) {
        self.conflicts.take();
        match fact {
            Fact::File(revision) => self.add(revision.into()),
            Fact::Purge { replaces, erased } => {
                replaces.iter().chain(&erased).for_each(|version| self.retire((within, *version)));
                for version in erased {
                    self.revisions.remove(&(within, version));
                    self.erased.insert((within, version));
                }
            }
            Fact::Placement { version, replaces, space, at } => {
                replaces.into_iter().for_each(|version| self.retire((None, version)));
                self.placements.insert(version, (space, at));
                self.placements.retain(|version, _| !self.replaced.contains(&(None, *version)));
            }
        }
    }

    fn add(&mut self, revision: Arc<Revision>) {
        revision.replaced().for_each(|named| self.retire(named));
        let named = revision.named();
        if self.erased.contains(&named) || self.revisions.contains_key(&named) {
            return;
        }
        if !self.replaced.contains(&named) {
            let heads = self.by_path.entry(revision.state.path.clone()).or_default();
            heads.push(Arc::clone(&revision));
            heads.sort_by_key(|head| head.version);
            let lineage = self.by_lineage.entry((revision.within(), revision.lineage)).or_default();
            lineage.push(Arc::clone(&revision));
        }
        self.revisions.insert(named, revision);
    }

    fn retire(&mut self, named: Named) {
        self.replaced.insert(named);
        let Some(revision) = self.revisions.get(&named) else { return };
        let empties = |heads: &mut Heads| {
            heads.retain(|head| !Arc::ptr_eq(head, revision));
            heads.is_empty()
        };
        if self.by_path.get_mut(&revision.state.path).is_some_and(empties) {
            self.by_path.remove(&revision.state.path);
        }
        let lineage = (revision.within(), revision.lineage);
        if self.by_lineage.get_mut(&lineage).is_some_and(empties) {
            self.by_lineage.remove(&lineage);
        }
    }

    /// Whether `head` only says that its file went on in a shared folder.
    pub(crate) fn was_gathered(&self, head: &Revision) -> bool {
        head.mount.is_none()
            && head.is_removed()
            && self.at(head.state.path.as_str()).iter().any(|other| other.mount.is_some())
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
        let lineage = self.by_lineage.get(&(head.within(), head.lineage));
        lineage.into_iter().flatten().filter(|it| !it.is_like(head))
    }

    pub(crate) fn is_folder(&self, path: &DrivePath) -> bool {
        path.is_top()
            || self.under(path).any(|head| !head.is_removed())
            || self.mounts.iter().any(|mount| mount.at == *path || mount.at.below(path).is_some())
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
        let mut waiting = VecDeque::from_iter(from.into_iter().map(|it| it.named()));
        let (mut history, mut seen) = (Vec::new(), HashSet::new());
        while let Some(named) = waiting.pop_front() {
            if let Some(revision) = self.revisions.get(&named).filter(|_| seen.insert(named)) {
                waiting.extend(revision.replaced());
                history.push(Arc::clone(revision));
            }
        }
        history
    }

    pub(crate) fn conflicts(&self) -> &BTreeMap<DrivePath, Conflict> {
        self.conflicts.get_or_init(|| conflict::find(self))
    }
}

//! Opening a drive, and looking into it.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tacita_blobs::{BlobError, Marker};
use tacita_store::{SpaceId, SpaceKind, Store};

use crate::error::{DriveError, Result};
use crate::record::Fact;
use crate::view::View;
use crate::{Conflict, DrivePath, Mount, Revision, shared_title};

/// Keeps each drive's view in memory from its first use, so that later ones read only what is new.
#[derive(Default)]
pub struct Drives(Mutex<HashMap<String, Kept>>);

#[derive(Default)]
struct Kept {
    view: Arc<Mutex<View>>,
    received: Vec<Arc<Mount>>,
}

/// The files of the owner, or of one agent.
pub struct Drive<'a> {
    pub(crate) store: &'a Store,
    pub(crate) name: String,
    pub(crate) received: Vec<Arc<Mount>>,
    view: Arc<Mutex<View>>,
}

/// The names of the drives that have ever been written to.
pub fn names(store: &Store) -> Vec<String> {
    let mut names = Vec::from_iter(store.spaces(SpaceKind::Drive).into_iter().map(|it| it.name));
    names.retain(|name| shared_title(name).is_none());
    names.dedup();
    names
}

/// Two devices may each have made a space for one drive.
pub(crate) fn spaces(store: &Store, name: &str) -> Vec<SpaceId> {
    let all = store.spaces(SpaceKind::Drive).into_iter();
    let mut spaces = Vec::from_iter(all.filter(|it| it.name == name).map(|it| it.id));
    spaces.sort_unstable();
    spaces
}

/// Marks the content of every version in a drive's space, for a prune or a check.
pub fn mark(store: &Store, space: SpaceId, marker: &mut Marker) -> Result<(), BlobError> {
    store.read(space, |record| match Fact::of(space, record) {
        // A removal only repeats the content of the version before it.
        Ok(Some(Fact::File(it))) if !it.is_removed() => marker.keep(&it.state.content).map(drop),
        Ok(_) => Ok(()),
        Err(_) => Err(BlobError::Malformed("a file's record")),
    })
}

impl Drives {
    /// The drive of this name, which is empty until something is saved. Always pass the same store.
    pub fn open<'a>(&self, store: &'a Store, name: &str) -> Drive<'a> {
        let mut drives = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Kept { view, received } = drives.entry(name.to_owned()).or_default();
        Drive { store, name: name.to_owned(), received: received.clone(), view: Arc::clone(view) }
    }

    /// Sets the folders of other owners that the drive of this name shows.
    pub fn receive(&self, name: &str, mounts: Vec<Mount>) {
        let mut drives = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        drives.entry(name.to_owned()).or_default().received =
            mounts.into_iter().map(Arc::new).collect();
    }
}

impl Drive<'_> {
    /// Every current file, by path.
    pub fn files(&self) -> Result<Vec<Arc<Revision>>> {
        Ok(self.view()?.files_under(&DrivePath::default()))
    }

    /// Every version whose content is kept, in no order.
    pub fn revisions(&self) -> Result<Vec<Arc<Revision>>> {
        Ok(self.view()?.revisions().filter(|it| !it.is_removed()).cloned().collect())
    }

    /// The versions of the file that is at `path`, or was removed there: the current ones first.
    pub fn versions(&self, path: &DrivePath) -> Result<Vec<Arc<Revision>>> {
        self.view()?.versions(path)
    }

    /// The file at `path`, or its version with this id.
    pub fn find(&self, path: &DrivePath, id: Option<&str>) -> Result<Arc<Revision>> {
        self.view()?.find(path, id)
    }

    /// Whether `path` is a folder, and no file.
    pub fn is_folder(&self, path: &DrivePath) -> Result<bool> {
        let view = self.view()?;
        Ok(view.is_folder(path) && view.files_at(path.as_str()).is_empty())
    }

    /// What the owner has to settle.
    pub fn conflicts(&self) -> Result<BTreeMap<DrivePath, Conflict>> {
        Ok(self.view()?.conflicts().clone())
    }

    /// Up to date with the store. Holding it keeps this process's other changes out.
    pub(crate) fn view(&self) -> Result<MutexGuard<'_, View>> {
        let mut view = self.view.lock().unwrap_or_else(|poisoned| {
            self.view.clear_poison();
            let mut view = poisoned.into_inner();
            *view = View::default();
            view
        });
        view.refresh(self)?;
        Ok(view)
    }
}

impl View {
    pub(crate) fn versions(&self, path: &DrivePath) -> Result<Vec<Arc<Revision>>> {
        match self.at(path.as_str()) {
            [] => Err(self.no_file(path)),
            heads => {
                // What a file was before its folder was shared comes last.
                let (earlier, heads): (Vec<_>, Vec<_>) =
                    heads.iter().partition(|head| self.was_gathered(head));
                Ok([self.history(heads), self.history(earlier)].concat())
            }
        }
    }

    pub(crate) fn find(&self, path: &DrivePath, id: Option<&str>) -> Result<Arc<Revision>> {
        let Some(id) = id else {
            return match self.files_at(path.as_str()).as_slice() {
                [] => Err(self.no_file(path)),
                [file] => Ok(Arc::clone(file)),
                several => Err(unsettled(path, several)),
            };
        };
        let mut named = self.versions(path)?;
        named.retain(|revision| revision.has_id(id));
        named.pop().filter(|_| named.is_empty()).ok_or_else(|| DriveError::NoVersion(path.clone()))
    }

    fn no_file(&self, path: &DrivePath) -> DriveError {
        if self.is_folder(path) {
            DriveError::IsFolder(path.clone())
        } else {
            DriveError::NotFound(path.clone())
        }
    }
}

pub(crate) fn unsettled(path: &DrivePath, files: &[Arc<Revision>]) -> DriveError {
    let versions = files.iter().map(|file| file.id()).collect();
    DriveError::Unsettled { path: path.clone(), versions }
}

//! Shared folders. Each is a space of its own, which a drive shows at a path.
//!
//! Its records name paths from the folder's top, and reach no record outside it. So a guest learns nothing of where the
//! folder lies, and can change nothing around it.

use std::fmt;
use std::sync::Arc;

use tacita_store::{LogId, Progress, SpaceId, SpaceKind, Store, StoreError};

use crate::change::Amendment;
use crate::error::{DriveError, Result};
use crate::view::View;
use crate::{Change, Drive, DrivePath, State, record};

/// No agent's drive can have a name that starts so.
const PREFIX: &str = "(shared) ";
/// How much of a folder's name fits into its space's.
const LONGEST_TITLE: usize = 200;

/// A shared folder, in its place.
pub struct Mount {
    /// Where the drive shows it.
    pub at: DrivePath,
    /// The space that holds it.
    pub space: SpaceId,
    /// The store that holds the space, if that is another owner's.
    pub guest: Option<Arc<Store>>,
    /// Whether this home may change it.
    pub is_writable: bool,
}

/// A space that a drive writes to.
#[derive(Clone, PartialEq)]
pub(crate) struct Part {
    pub(crate) space: SpaceId,
    pub(crate) mount: Option<Arc<Mount>>,
}

/// What its owner calls a shared folder, if `space_name` is that of one.
pub fn shared_title(space_name: &str) -> Option<&str> {
    Some(space_name.strip_prefix(PREFIX)?.split_once('/')?.1)
}

impl Drive<'_> {
    /// The shared folders, this owner's and others'.
    pub fn mounts(&self) -> Result<Vec<Arc<Mount>>> {
        Ok(self.view()?.mounts.clone())
    }

    /// Moves the current files of the folder `at` into a space of its own, unless it has one.
    pub fn share(&self, at: &DrivePath, progress: &Progress) -> Result<SpaceId> {
        let view = self.view()?;
        let space = match view.mounts.iter().find(|mount| mount.overlaps(at)) {
            Some(mount) if mount.at == *at && mount.guest.is_none() => mount.space,
            Some(mount) => return Err(DriveError::Overlaps(mount.at.clone())),
            None if at.is_top() || !view.is_folder(at) => {
                return Err(DriveError::NoFolder(at.clone()));
            }
            None => {
                let title = &at.name()[..at.name().floor_char_boundary(LONGEST_TITLE)];
                let unique = LogId::random().map_err(StoreError::from)?;
                let space =
                    self.store.space(SpaceKind::Drive, &format!("{PREFIX}{unique}/{title}"))?;
                self.place_mount(&view, space, at).and(Ok(space))?
            }
        };
        drop(view);
        self.gather(progress).and(Ok(space))
    }

    /// Shows one of this owner's shared folders at another path. Its guests notice nothing.
    pub fn move_mount(&self, mount: &Mount, to: &DrivePath) -> Result<()> {
        let view = self.view()?;
        view.check_free(to)?;
        self.place_mount(&view, mount.space, to)
    }

    /// Fails unless a shared folder could be shown at `path`.
    pub fn check_free(&self, path: &DrivePath) -> Result<()> {
        self.view()?.check_free(path)
    }

    /// Moves into each of this owner's shared folders the files that lie at its path but outside its space, as after a
    /// device saved there before it heard of the share. Returns how many.
    pub fn gather(&self, progress: &Progress) -> Result<usize> {
        self.amend(progress, |view, amendments| {
            for mount in view.mounts.iter().filter(|mount| mount.guest.is_none()) {
                let strays = view.files_under(&mount.at).into_iter();
                // Adding to the owner's drive is no leave to publish.
                let strays = strays.filter(|it| it.mount.is_none() && it.by_admin);
                amendments.extend(strays.map(|file| {
                    let state = State { change: Change::Saved, ..file.state.clone() };
                    Amendment::moving(view, file, state)
                }));
            }
            Ok(amendments.len())
        })
    }

    /// Where a new file at `path` is stored.
    pub(crate) fn part_for(&self, view: &View, path: &DrivePath) -> Result<Part> {
        let mount = view.mount_of(path).cloned();
        let space = match &mount {
            Some(mount) => mount.space,
            None => self.store.space(SpaceKind::Drive, &self.name)?,
        };
        Part { space, mount }.writable()
    }

    fn place_mount(&self, view: &View, space: SpaceId, at: &DrivePath) -> Result<()> {
        let record = record::placement(space, at, view.placements_of(space));
        self.store.append(self.store.space(SpaceKind::Drive, &self.name)?, vec![record])?;
        Ok(())
    }
}

impl View {
    /// The shared folder that `path` lies in.
    pub(crate) fn mount_of(&self, path: &DrivePath) -> Option<&Arc<Mount>> {
        self.mounts.iter().find(|mount| path.below(&mount.at).is_some())
    }

    /// Fails if `path` is a folder that holds a shared one, which a change to it would reach unseen.
    pub(crate) fn check_holds_no_mount(&self, path: &DrivePath) -> Result<()> {
        match self.mounts.iter().find(|mount| mount.at.below(path).is_some()) {
            Some(mount) => Err(DriveError::Overlaps(mount.at.clone())),
            None => Ok(()),
        }
    }

    fn check_free(&self, path: &DrivePath) -> Result<()> {
        if let Some(mount) = self.mounts.iter().find(|mount| mount.overlaps(path)) {
            return Err(DriveError::Overlaps(mount.at.clone()));
        }
        self.check_room(path)?;
        match self.files_at(path.as_str()).is_empty() {
            true => Ok(()),
            false => Err(DriveError::Taken(path.clone())),
        }
    }
}

impl Mount {
    fn overlaps(&self, path: &DrivePath) -> bool {
        self.at == *path || self.at.below(path).or(path.below(&self.at)).is_some()
    }
}

impl Part {
    pub(crate) fn store<'a>(&'a self, own: &'a Store) -> &'a Store {
        store_of(self.mount.as_deref(), own)
    }

    pub(crate) fn writable(self) -> Result<Self> {
        match &self.mount {
            Some(mount) if !mount.is_writable => Err(DriveError::ReadOnly(mount.at.clone())),
            _ => Ok(self),
        }
    }
}

pub(crate) fn store_of<'a>(mount: Option<&'a Mount>, own: &'a Store) -> &'a Store {
    mount.and_then(|mount| mount.guest.as_deref()).unwrap_or(own)
}

impl PartialEq for Mount {
    fn eq(&self, other: &Self) -> bool {
        let store = |mount: &Self| mount.guest.as_ref().map(Arc::as_ptr);
        (&self.at, self.space, self.is_writable, store(self))
            == (&other.at, other.space, other.is_writable, store(other))
    }
}

impl fmt::Debug for Mount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mount").field("at", &self.at).finish_non_exhaustive()
    }
}

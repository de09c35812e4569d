//! The entries that a restore is asked for.

use std::path::{Component, Path, PathBuf};

use tacita_blobs::Blobs;

use crate::entry::{Entry, Kind, below};
use crate::error::Result;
use crate::listing::Listing;
use crate::{Root, Snapshot, SnapshotError};

pub(super) struct Selection<'a> {
    blobs: &'a Blobs<'a>,
    roots: &'a [Root],
    /// Each as it was asked for, and as it would lie in the destination.
    only: Vec<(&'a PathBuf, PathBuf)>,
}

/// An entry with its path from the destination, or the root of which a page is lost.
pub(super) type Selected<'a> = Result<Entry, (&'a Root, SnapshotError)>;

impl<'a> Selection<'a> {
    pub(super) fn new(blobs: &'a Blobs<'a>, snapshot: &'a Snapshot, only: &'a [PathBuf]) -> Self {
        let roots = &snapshot.roots;
        Self {
            blobs,
            roots,
            only: only.iter().map(|path| (path, as_restored(path, roots))).collect(),
        }
    }

    /// What is asked for, and the folders that lead to it.
    pub(super) fn entries(&self) -> impl Iterator<Item = Selected<'a>> {
        let roots = self.roots.iter().filter(|root| self.takes(&root.name, true));
        let entries = roots.flat_map(|root| {
            Listing::new(self.blobs, &root.listing).map(move |entry| match entry {
                Ok(entry) => Ok(Entry { path: below(&root.name, &entry.path), ..entry }),
                Err(error) => Err((root, error)),
            })
        });
        entries.filter(|entry| {
            entry
                .as_ref()
                .ok()
                .is_none_or(|entry| self.takes(&entry.path, entry.kind == Kind::Folder))
        })
    }

    /// The number of entries, and the bytes to write. Fails if a path that is asked for is not there.
    pub(super) fn measure(&self) -> Result<(u64, u64)> {
        let (mut entries, mut bytes, mut lost) = (0, 0_u64, None);
        let mut missing = Vec::from_iter(&self.only);
        for entry in self.entries() {
            match entry {
                Ok(entry) => {
                    missing.retain(|(_, path)| *path != entry.path);
                    entries += 1;
                    bytes = bytes.saturating_add(entry.data().map_or(0, |data| data.content.len()));
                }
                Err((_, error)) => lost = Some(error),
            }
        }
        match missing.first() {
            Some(&&(asked, _)) => {
                Err(lost.unwrap_or_else(|| SnapshotError::NotInSnapshot(asked.clone())))
            }
            None => Ok((entries, bytes)),
        }
    }

    fn takes(&self, path: &Path, is_folder: bool) -> bool {
        self.only.is_empty()
            || (self.only.iter())
                .any(|(_, only)| path.starts_with(only) || is_folder && only.starts_with(path))
    }
}

/// Takes a path as it lay, as it would be restored, or from the only root.
fn as_restored(path: &Path, roots: &[Root]) -> PathBuf {
    let path = PathBuf::from_iter(path.components().filter(|part| *part != Component::CurDir));
    let as_it_lay = |root: &Root| Some(below(&root.name, path.strip_prefix(&root.path).ok()?));
    match roots {
        _ if path.is_absolute() => roots.iter().rev().find_map(as_it_lay).unwrap_or(path),
        [only] if !path.starts_with(&only.name) => below(&only.name, &path),
        _ => path,
    }
}

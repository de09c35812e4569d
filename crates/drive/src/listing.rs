//! What a folder holds.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::{DriveError, Result};
use crate::path::folded;
use crate::view::View;
use crate::{Change, Conflict, Drive, DrivePath, Mount, NameMask, Revision};

/// Which entries to list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// The folder's own files and folders.
    #[default]
    Folder,
    /// The files at any depth.
    Tree,
    /// The removed files at any depth.
    Removed,
}

/// A line of a listing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    /// From the top of the drive.
    pub path: DrivePath,
    /// The file's length, or that of all files in the folder.
    pub bytes: u64,
    /// The last change.
    pub time: Timestamp,
    /// File or folder.
    #[serde(flatten)]
    pub item: Item,
    /// What is to be settled here, or for a file in a folder above it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conflict: Option<Conflict>,
    /// Whether it is a shared folder, or a file in one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shared: bool,
}

/// What an entry is.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Item {
    /// One version of a file.
    File {
        /// Its id.
        version: String,
        /// What made it.
        change: Change,
        /// Where.
        device: String,
    },
    /// A folder, which exists for as long as it holds a file.
    Folder {
        /// How many it holds, at any depth.
        files: u64,
    },
}

impl Drive<'_> {
    /// What is at or in `path`: folders first, then files, each by path.
    pub fn list(&self, path: &DrivePath, scope: Scope) -> Result<Vec<Entry>> {
        let view = self.view()?;
        if scope == Scope::Removed {
            let heads = view.at(path.as_str()).iter().chain(view.under(path));
            return Ok(heads
                .filter(|head| head.is_removed() && !view.was_gathered(head))
                .map(|head| Entry::of(head))
                .collect());
        }
        let (mut folders, mut files) = (BTreeMap::new(), Vec::new());
        for file in view.files_at(path.as_str()).iter().chain(&view.files_under(path)) {
            let deeper = file.state.path.folders().find(|it| it.len() > path.as_str().len());
            match deeper.filter(|_| scope == Scope::Folder).map(DrivePath::part) {
                Some(folder) => folders.entry(folder).or_insert_with_key(Entry::folder).count(file),
                None => files.push(view.entry(file)),
            }
        }
        // A shared folder is there even while it is empty.
        for Mount { at, .. } in
            view.mounts.iter().map(AsRef::as_ref).filter(|_| scope == Scope::Folder)
        {
            let mut above = at.folders().chain([at.as_str()]);
            if at.below(path).is_some()
                && let Some(folder) = above.find(|it| it.len() > path.as_str().len())
            {
                folders.entry(DrivePath::part(folder)).or_insert_with_key(Entry::folder);
            }
        }
        for (path, folder) in &mut folders {
            folder.shared = view.mounts.iter().any(|mount| mount.at == *path);
            folder.conflict = view.conflicts().get(path).cloned();
        }
        let entries = Vec::from_iter(folders.into_values().chain(files));
        if entries.is_empty() && !view.is_folder(path) {
            return Err(DriveError::NotFound(path.clone()));
        }
        Ok(entries)
    }

    /// The first `limit` files at any depth in `folder` whose path holds `text`, in any case.
    ///
    /// Paths are searched and given as `mask` shows them, or searches could spell out a value.
    pub fn search(
        &self,
        folder: &DrivePath,
        text: &str,
        limit: usize,
        mask: &NameMask,
    ) -> Result<Vec<Entry>> {
        let (view, text) = (self.view()?, folded(text.trim()));
        let files = view.files_under(folder);
        let holds_text = |path| folded(mask.path(path).as_str()).contains(&text);
        let found = files.iter().filter(|file| holds_text(&file.state.path));
        Ok(mask.entries(found.take(limit).map(|file| view.entry(file)).collect()))
    }
}

impl View {
    pub(crate) fn entry(&self, file: &Revision) -> Entry {
        let (conflicts, path) = (self.conflicts(), &file.state.path);
        let above = || path.folders().find_map(|folder| conflicts.get(folder));
        Entry { conflict: conflicts.get(path).or_else(above).cloned(), ..Entry::of(file) }
    }
}

impl Entry {
    /// The line for one version.
    pub fn of(revision: &Revision) -> Self {
        let state = &revision.state;
        let (version, device) = (revision.id(), state.device.clone());
        Self {
            path: state.path.clone(),
            bytes: state.content.len(),
            time: state.time,
            item: Item::File { version, change: state.change, device },
            conflict: None,
            shared: revision.mount.is_some(),
        }
    }

    fn folder(path: &DrivePath) -> Self {
        let item = Item::Folder { files: 0 };
        Self {
            path: path.clone(),
            bytes: 0,
            time: Timestamp::UNIX_EPOCH,
            item,
            conflict: None,
            shared: false,
        }
    }

    fn count(&mut self, file: &Revision) {
        self.bytes = self.bytes.saturating_add(file.state.content.len());
        self.time = self.time.max(file.state.time);
        if let Item::Folder { files } = &mut self.item {
            *files += 1;
        }
    }
}

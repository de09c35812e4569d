//! Putting files from a disk into a drive.

use std::collections::{BTreeMap, btree_map};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tacita_blobs::{BlobError, Blobs, Writer};
use tacita_platform::access;
use tacita_store::{Progress, Unit};

use crate::error::{DriveError, Result};
use crate::{Drive, DrivePath, Fence, Saved, State, Taken};

/// Files on this machine, each with the path that it is to have in the drive.
#[derive(Default)]
pub struct Sources {
    files: Vec<(PathBuf, DrivePath)>,
    bytes: u64,
    skipped: Vec<DriveError>,
}

impl Sources {
    /// One file. `from` must be absolute and hold no link.
    pub fn file(from: PathBuf, to: DrivePath) -> Self {
        let bytes = fs::symlink_metadata(&from).map_or(0, |found| found.len());
        Self { files: vec![(from, to)], bytes, skipped: Vec::new() }
    }

    /// The files at any depth in a folder. No link is followed.
    pub fn tree(from: &Path, to: &DrivePath, fence: &Fence, progress: &Progress) -> Result<Self> {
        let mut sources = Self::default();
        let mut waiting = vec![(from.to_owned(), to.clone())];
        while let Some((from, to)) = waiting.pop() {
            progress.check()?;
            if let Err(error) =
                fence.check(&from).and_then(|()| sources.add(&from, &to, &mut waiting))
            {
                sources.skipped.push(error);
            }
        }
        sources.files.sort_by(|(_, a), (_, b)| a.cmp(b));
        Ok(sources)
    }

    fn add(
        &mut self,
        folder: &Path,
        to: &DrivePath,
        waiting: &mut Vec<(PathBuf, DrivePath)>,
    ) -> Result<()> {
        for entry in fs::read_dir(folder).map_err(DriveError::io("read", folder))? {
            let entry = entry.map_err(DriveError::io("read", folder))?;
            match (to.join(entry.file_name()), entry.metadata()) {
                (Err(error), _) => self.skipped.push(error),
                (Ok(to), Ok(found)) if found.is_dir() => waiting.push((entry.path(), to)),
                (Ok(to), found) => {
                    self.bytes += found.map_or(0, |found| found.len());
                    self.files.push((entry.path(), to));
                }
            }
        }
        Ok(())
    }
}

impl Drive<'_> {
    /// Stores every source that can be read and has room. They become visible together, or those of each shared folder do.
    pub fn save(
        &self,
        Sources { files, bytes, skipped }: Sources,
        fence: &Fence,
        taken: Taken,
        progress: &Progress,
    ) -> Result<Saved> {
        let (view, mut parts) = (self.view()?, BTreeMap::new());
        for (from, to) in files {
            let within = view.mount_of(&to).map(|mount| mount.space);
            let (_, files) = match parts.entry(within) {
                btree_map::Entry::Occupied(part) => part.into_mut(),
                btree_map::Entry::Vacant(room) => {
                    room.insert((self.part_for(&view, &to)?, Vec::new()))
                }
            };
            files.push((from, to));
        }
        drop(view);
        progress.begin("Saving", Unit::Bytes, Some(bytes));
        let mut saved = Saved { skipped, ..Saved::default() };
        for (part, files) in parts.into_values() {
            let blobs = Blobs::open(part.store(self.store), part.space)?;
            let (writer, mut states) = (blobs.writer(progress)?, Vec::new());
            for (from, to) in files {
                match self.put(&writer, fence, &from, to) {
                    Ok(state) => states.push(state),
                    Err(error @ DriveError::Blob(_)) => return Err(error),
                    Err(error) => saved.skipped.push(error),
                }
            }
            self.publish(&part, &writer, states, taken, &mut saved)?;
        }
        saved.entries.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(saved)
    }

    fn put(&self, writer: &Writer, fence: &Fence, from: &Path, path: DrivePath) -> Result<State> {
        let failed = DriveError::io("read", from);
        let mut file = fence.file(from)?;
        let before = file.metadata().map_err(&failed)?;
        let content = writer.put(&mut file).map_err(|error| match error {
            BlobError::Source(cause) => failed(cause),
            other => other.into(),
        })?;
        if stamp(&file.metadata().map_err(&failed)?) != stamp(&before) {
            return Err(DriveError::Changed(from.to_owned()));
        }
        Ok(State { executable: access::is_program(&before), ..self.saved(path, content) })
    }
}

fn stamp(metadata: &Metadata) -> (u64, Option<SystemTime>) {
    (metadata.len(), metadata.modified().ok())
}

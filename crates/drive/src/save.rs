//! Putting files into a drive.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use tacita_blobs::{BlobError, Blobs, Writer};
use tacita_store::{Progress, SpaceKind, Unit};

use crate::error::{DriveError, Result};
use crate::view::View;
use crate::{Change, Drive, DrivePath, Entry, Fence, State};

const OWNER_MAY_RUN: u32 = 0o100;

/// Files on this machine, each with the path that it is to have in the drive.
#[derive(Default)]
pub struct Sources {
    files: Vec<(PathBuf, DrivePath)>,
    bytes: u64,
    skipped: Vec<DriveError>,
}

/// What to do where the drive has a file already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Taken {
    /// Save a new version of it.
    NewVersion,
    /// Leave it, and number the new file's name.
    Beside,
}

/// What a save came to.
pub struct Saved {
    /// The files as the drive now has them.
    pub entries: Vec<Entry>,
    /// How many of them were there already, just so.
    pub unchanged: usize,
    /// By how much the home grew.
    pub bytes_added: u64,
    /// Why each of the others was left out.
    pub skipped: Vec<DriveError>,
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
    /// Stores every source that can be read and has room. They become visible together.
    pub fn save(
        &self,
        Sources { files, bytes, mut skipped }: Sources,
        fence: &Fence,
        taken: Taken,
        progress: &Progress,
    ) -> Result<Saved> {
        let blobs = Blobs::open(self.store, self.store.space(SpaceKind::Drive, &self.name)?)?;
        let writer = blobs.writer(progress)?;
        progress.begin("Saving", Unit::Bytes, Some(bytes));
        let mut states = Vec::new();
        for (from, to) in files {
            match self.put(&writer, fence, &from, to) {
                Ok(state) => states.push(state),
                Err(error @ DriveError::Blob(_)) => return Err(error),
                Err(error) => skipped.push(error),
            }
        }
        writer.flush()?;

        let mut view = self.view()?;
        let (mut placed, mut records) = (HashSet::new(), Vec::new());
        for mut state in states {
            match view.place(&state, taken, &placed) {
                Ok(path) => state.path = path,
                Err(error) => {
                    skipped.push(error);
                    continue;
                }
            }
            let is_settled =
                view.at(state.path.as_str()).iter().all(|it| view.rivals(it).count() == 0);
            if !view.has_just(&state.path, &state) || (taken == Taken::NewVersion && !is_settled) {
                records.push(view.successor(view.at(state.path.as_str()), &state));
            }
            placed.insert(state.path);
        }
        let unchanged = placed.len() - records.len();
        let bytes_added = writer.commit(records)?.bytes_added;

        view.refresh(self.store, &self.name)?;
        let files = placed.iter().flat_map(|path| view.files_at(path.as_str()));
        let mut entries = Vec::from_iter(files.map(|file| view.entry(&file)));
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Saved { entries, unchanged, bytes_added, skipped })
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
        Ok(State {
            path,
            content,
            executable: before.mode() & OWNER_MAY_RUN != 0,
            change: Change::Saved,
            time: Timestamp::now(),
            device: self.store.device_name().to_owned(),
            point: None,
        })
    }
}

impl View {
    fn place(&self, state: &State, taken: Taken, placed: &HashSet<DrivePath>) -> Result<DrivePath> {
        let fits = |path: &DrivePath| {
            taken == Taken::NewVersion
                || (!placed.contains(path)
                    && (self.has_just(path, state) || self.at(path.as_str()).is_empty()))
        };
        let path = state.path.first_alternative(fits)?;
        // Where devices made a file and a folder, the file can still be changed.
        if self.files_at(path.as_str()).is_empty() {
            self.check_room(&path)?;
        }
        Ok(path)
    }

    fn has_just(&self, path: &DrivePath, state: &State) -> bool {
        matches!(self.files_at(path.as_str()).as_slice(), [file] if file.state.holds_the_same(state))
    }
}

fn stamp(metadata: &Metadata) -> (u64, i64, i64) {
    (metadata.len(), metadata.mtime(), metadata.mtime_nsec())
}

//! Making files of stored content.

use std::collections::HashSet;
use std::io::Read;

use jiff::Timestamp;
use tacita_blobs::{Blobs, Content, Writer};
use tacita_store::Progress;

use crate::error::{DriveError, Result};
use crate::mount::Part;
use crate::view::View;
use crate::{Change, Drive, DrivePath, Entry, State};

/// What to do where the drive has a file already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Taken {
    /// Save a new version of it.
    NewVersion,
    /// Leave it, and number the new file's name.
    Beside,
}

/// What a save came to.
#[derive(Default)]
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

impl Drive<'_> {
    /// Stores all of `source` as a new version of `path`. If it fails part of the way, nothing is kept.
    pub fn save_from(
        &self,
        source: &mut dyn Read,
        path: DrivePath,
        progress: &Progress,
    ) -> Result<Entry> {
        let part = self.room_for(&path)?;
        let blobs = Blobs::open(part.store(self.store), part.space)?;
        let writer = blobs.writer(progress)?;
        self.publish_one(&part, &writer, path, writer.put(source)?)
    }

    /// Asked before the content is read, which may be long in coming.
    pub(crate) fn room_for(&self, path: &DrivePath) -> Result<Part> {
        let view = self.view()?;
        if view.files_at(path.as_str()).is_empty() {
            view.check_room(path)?;
        }
        self.part_for(&view, path)
    }

    pub(crate) fn publish_one(
        &self,
        part: &Part,
        writer: &Writer,
        path: DrivePath,
        content: Content,
    ) -> Result<Entry> {
        let (state, mut saved) = (self.saved(path.clone(), content), Saved::default());
        self.publish(part, writer, vec![state], Taken::NewVersion, &mut saved)?;
        saved.entries.pop().ok_or_else(|| saved.skipped.pop().unwrap_or(DriveError::NotFound(path)))
    }

    /// Makes files of `states`, whose content `writer` has put into `part`.
    pub(crate) fn publish(
        &self,
        part: &Part,
        writer: &Writer,
        states: Vec<State>,
        taken: Taken,
        saved: &mut Saved,
    ) -> Result<()> {
        writer.flush()?;

        let mut view = self.view()?;
        let (mut placed, mut records) = (HashSet::new(), Vec::new());
        for mut state in states {
            match view.place(&state, taken, &placed) {
                Ok(path) => state.path = path,
                Err(error) => {
                    saved.skipped.push(error);
                    continue;
                }
            }
            let is_settled =
                view.at(state.path.as_str()).iter().all(|it| view.rivals(it).count() == 0);
            if !view.has_just(&state.path, &state) || (taken == Taken::NewVersion && !is_settled) {
                let heads = view.at(state.path.as_str());
                records.push(view.successor(part.mount.as_deref(), heads, &state));
            }
            placed.insert(state.path);
        }
        saved.unchanged += placed.len() - records.len();
        saved.bytes_added += writer.commit(records)?.bytes_added;

        view.refresh(self)?;
        let files = placed.iter().flat_map(|path| view.files_at(path.as_str()));
        saved.entries.extend(files.map(|file| view.entry(&file)));
        Ok(())
    }

    pub(crate) fn saved(&self, path: DrivePath, content: Content) -> State {
        let (time, device) = (Timestamp::now(), self.store.device_name().to_owned());
        State { path, content, executable: false, change: Change::Saved, time, device, point: None }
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

//! Putting a point back: both files or neither.
//!
//! Two renames cannot be one step. So both happen under Hermes's locks, after a note of what is intended, and a
//! restore that a crash cut in half is finished the next time that the mirror looks.

use jiff::ZonedDateTime;
use serde::{Deserialize, Serialize};

use super::files::Files;
use super::memory::Memory;
use super::{Mirror, Point};
use crate::error::Result;

/// What a restore came to.
#[derive(Debug, Serialize, Deserialize)]
pub struct Restored {
    /// What the memory now holds.
    pub point: Point,
    /// What it held before. `None` if it already was as the point has it.
    pub undo: Option<Point>,
}

#[derive(Serialize, Deserialize)]
struct Intent {
    before: Memory,
    wanted: Memory,
}

impl Mirror<'_> {
    /// Saves an undo point, and then makes the files what `point` holds. Approval is the caller's to get.
    pub fn restore(&self, point: Point, now: &ZonedDateTime) -> Result<Restored> {
        let wanted = self.load(&point)?;
        let files = Files::open_or_make(&self.folder)?;
        self.finish_restore(&files)?;
        let lock = files.lock(self.progress)?;
        let (before, _) = files.read()?;
        if before == wanted {
            return Ok(Restored { point, undo: None });
        }
        let undo = Some(self.save_undo(&before, now)?);

        let (store, note, intent) =
            (self.drive.store, self.note("restore"), Intent { before, wanted });
        store.set_note(&note, &intent)?;
        let written = files.write(&intent.wanted, &lock);
        let is_as_before = || files.read().is_ok_and(|(found, _)| found == intent.before);
        if written.is_ok() || is_as_before() || files.write(&intent.before, &lock).is_ok() {
            store.remove_note(&note)?;
        }
        written.and(Ok(Restored { point, undo }))
    }

    /// A restore that had not begun stays undone, and so does one that Hermes has since written over.
    pub(super) fn finish_restore(&self, files: &Files) -> Result<()> {
        let (store, note) = (self.drive.store, self.note("restore"));
        if store.note::<Intent>(&note)?.is_none() {
            return Ok(());
        }
        let lock = files.lock(self.progress)?;
        let Some(Intent { before, wanted }) = store.note(&note)? else { return Ok(()) };
        let (found, _) = files.read()?;
        if found != before && found.0 == [wanted.0[0].clone(), before.0[1].clone()] {
            files.write(&wanted, &lock)?;
        }
        store.remove_note(&note)?;
        Ok(())
    }
}

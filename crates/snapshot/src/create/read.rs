//! Storing one entry.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use tacita_blobs::{BlobError, Content, Writer};
use tacita_platform::at::FileType;
use tacita_store::Progress;

use super::Substitute;
use crate::disk::holes::{self, Dense};
use crate::disk::{self, Found, Status, extended};
use crate::entry::{Data, Entry, Kind, below};
use crate::error::Result;
use crate::{Cause, Source};

const ATTEMPTS: u32 = 3;
/// Enough for a program that saves in several writes to finish.
const RESPITE: Duration = Duration::from_millis(50);

pub(super) struct Reader<'a> {
    pub(super) writer: &'a Writer<'a>,
    pub(super) substitute: Option<&'a dyn Substitute>,
    pub(super) progress: &'a Progress,
}

/// What has vanished has neither part, and what kept changing has both.
pub(super) struct Reading {
    pub(super) entry: Option<Entry>,
    pub(super) cause: Option<Cause>,
}

impl Reader<'_> {
    /// Fails only if the home does.
    pub(super) fn read(
        &self,
        source: &Source,
        found: &Found,
        earlier: Option<Entry>,
    ) -> Result<Reading> {
        self.progress.check()?;
        let reading = match found.status.kind {
            FileType::RegularFile => self.read_file(source, found, earlier),
            _ => found.describe().map(whole).map_err(BlobError::Source),
        };
        match reading {
            Err(BlobError::Source(error)) => {
                let cause = (!found.has_vanished(&error)).then(|| error.into());
                Ok(Reading { entry: None, cause })
            }
            reading => Ok(reading?),
        }
    }

    fn read_file(
        &self,
        source: &Source,
        found: &Found,
        earlier: Option<Entry>,
    ) -> Result<Reading, BlobError> {
        if let Some(earlier) = earlier
            && let Some(data) = earlier.data()
            && self.writer.reuse(&data.content)?
        {
            self.progress.advance(data.content.len())?;
            return Ok(whole(Entry { shared: found.status.shared(), ..earlier }));
        }
        let mut attempt = 1;
        loop {
            let (entry, is_settled) = self.attempt(source, found)?;
            if is_settled || attempt == ATTEMPTS {
                let cause = (!is_settled).then_some(Cause::Changing);
                return Ok(Reading { entry: Some(entry), cause });
            }
            attempt += 1;
            self.progress.pause(RESPITE)?;
        }
    }

    /// Also says whether the file held still.
    fn attempt(&self, source: &Source, found: &Found) -> Result<(Entry, bool), BlobError> {
        let (file, before) =
            disk::open_file(found.folder(), &found.name).map_err(BlobError::Source)?;
        let attributes = before.attributes(extended::of_open(&file).map_err(BlobError::Source)?);
        let entry =
            |data| Entry { shared: before.shared(), ..found.entry(Kind::File(data), attributes) };

        let mut stamp = Some(before.stamp());
        if let Some(substitute) = self.substitute
            && let path = below(&source.path, &found.path)
            && substitute.may_apply(&path)
        {
            stamp = None;
            if let Some(content) = self.substituted(substitute, &path, &file)? {
                return Ok((entry(Data { content, holes: Vec::new() }), true));
            }
        }

        let mut holes = holes::find(&file, &before);
        let dense = before.size - holes.iter().map(|hole| hole.length).sum::<u64>();
        // A file that grows is not chased. Those of /proc have content, and no size.
        let limit = if before.size == 0 { 1 << 20 } else { dense };
        let content = self.writer.put(&mut Dense::new(&file, &holes).take(limit))?;
        let after = Status::of(&file).map_err(BlobError::Source)?;
        let is_settled = (after.stamp(), after.modified, after.size)
            == (before.stamp(), before.modified, before.size);
        if content.len() < dense {
            let mut skipped = 0;
            holes.retain(|hole| {
                let is_reached = hole.offset - skipped <= content.len();
                skipped += hole.length;
                is_reached
            });
        }
        let stamp = stamp.filter(|_| is_settled && before.size > 0);
        Ok((Entry { stamp, ..entry(Data { content, holes }) }, is_settled))
    }

    fn substituted(
        &self,
        substitute: &dyn Substitute,
        path: &Path,
        file: &File,
    ) -> Result<Option<Content>, BlobError> {
        let mut stored = None;
        let supplied: io::Result<()> =
            substitute.supply(path, file, &mut |content| stored = Some(self.writer.put(content)));
        supplied.map_err(BlobError::Source)?;
        stored.transpose()
    }
}

fn whole(entry: Entry) -> Reading {
    Reading { entry: Some(entry), cause: None }
}

//! Finding the chunks that a space's records reach.

use std::collections::HashSet;
use std::sync::Arc;

use tacita_store::{Progress, Unit};

use crate::content::DEEPEST;
use crate::error::Result;
use crate::index::{Index, Location};
use crate::pack_parts::unless_lost;
use crate::{BlobError, Blobs, Content};

/// Gives the marker all content that the space's records reach. It must read those records when
/// it is called, and fail if it cannot read something that names other content.
pub type Roots<'a> = &'a dyn Fn(&Blobs<'_>, &mut Marker<'_>) -> Result<()>;

/// Collects the content that is to be kept.
pub struct Marker<'a> {
    blobs: &'a Blobs<'a>,
    progress: &'a Progress,
    pub(crate) marks: Marks,
}

pub(crate) struct Marks {
    pub(crate) index: Arc<Index>,
    /// At the first location of each chunk, a bit for each depth at which it was reached.
    depths: Vec<u8>,
    /// What was reached, but is in no pack that can be read.
    pub(crate) absent: HashSet<Content>,
    /// Whether a list could not be read, so that more may be reached than is marked.
    pub(crate) is_incomplete: bool,
}

impl<'a> Marker<'a> {
    pub(crate) fn new(blobs: &'a Blobs<'a>, index: Arc<Index>, progress: &'a Progress) -> Self {
        progress.begin("Tracing", Unit::Items, None);
        let depths = vec![0; index.locations.len()];
        let marks = Marks { index, depths, absent: HashSet::new(), is_incomplete: false };
        Self { blobs, progress, marks }
    }

    /// Keeps `content`, and says whether that is news. Equal bytes are equal content, so a tree
    /// may be old news because a file has the same bytes.
    pub fn keep(&mut self, content: &Content) -> Result<bool> {
        if content.is_empty() || !self.marks.mark(content)? {
            return Ok(false);
        }
        self.progress.advance(1)?;
        match unless_lost(self.blobs.parts(content))? {
            Some(parts) => parts.iter().try_for_each(|part| self.keep(part).map(drop))?,
            None => self.marks.is_incomplete = true,
        }
        Ok(true)
    }
}

impl Marks {
    /// The copies of each chunk that was reached.
    pub(crate) fn reached(&self) -> impl Iterator<Item = &[Location]> {
        (self.index.locations.iter().zip(&self.depths))
            .filter(|&(_, &depths)| depths != 0)
            .map(|(first, _)| self.index.copies(first.entry.id))
    }

    fn mark(&mut self, content: &Content) -> Result<bool> {
        if content.depth() > DEEPEST {
            return Err(BlobError::Malformed("list of chunks"));
        }
        let Some(first) = self.index.find(content.id()).next() else {
            return Ok(self.absent.insert(*content));
        };
        let before = self.depths[first];
        self.depths[first] |= 1 << content.depth();
        Ok(self.depths[first] != before)
    }
}

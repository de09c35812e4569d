//! Moving snapshots to another owner's keys.

use std::collections::HashMap;
use std::io::{self, Write};
use std::thread;

use tacita_blobs::{BlobError, Blobs, Content, Writer};
use tacita_store::{Progress, SpaceKind, Store};

use crate::Snapshots;
use crate::entry::Kind;
use crate::error::Result;
use crate::listing::{Listing, ListingWriter};

/// Up to this, content is held whole; a pipe and a thread would cost more.
const SMALL: usize = 1 << 20;

impl Snapshots<'_> {
    /// Stores in `other` each snapshot that it lacks, with the same id and time. Says how many.
    pub fn copy_to(&self, other: &Store, progress: &Progress) -> Result<u64> {
        let present = Snapshots::open(other, &self.name)?;
        let missing = Vec::from_iter(self.list().iter().filter(|it| present.space_of(it).is_err()));
        let mut copies = HashMap::new();
        for &snapshot in &missing {
            let from = self.blobs_of(snapshot)?;
            let to = Blobs::open(other, other.space(SpaceKind::Snapshots, &self.name)?)?;
            let (writer, lister) = (to.writer(progress)?, to.writer(progress)?);
            let mut listing = ListingWriter::new(&lister);
            let (space, mut copy) = (self.space_of(snapshot)?, snapshot.clone());
            for root in &mut copy.roots {
                for entry in Listing::new(&from, &root.listing) {
                    let mut entry = entry?;
                    if let Kind::File(data) = &mut entry.kind {
                        let original = (space, data.content);
                        data.content = match copies.get(&original) {
                            Some(copied) if writer.reuse(copied)? => *copied,
                            _ => copy_content(&from, &data.content, &writer)?,
                        };
                        copies.insert(original, data.content);
                    }
                    listing.push(&entry)?;
                }
                root.listing = listing.finish()?;
            }
            writer.flush()?;
            lister.commit(vec![copy.to_record()])?;
        }
        Ok(missing.len() as u64)
    }
}

fn copy_content(
    from: &Blobs<'_>,
    content: &Content,
    to: &Writer<'_>,
) -> Result<Content, BlobError> {
    if content.len() <= SMALL as u64 {
        return to.put_bytes(&from.read_to_vec(content, SMALL)?);
    }
    let (mut output, mut input) = io::pipe().map_err(BlobError::Source)?;
    thread::scope(|scope| {
        let reading = scope
            .spawn(move || from.read(content, &mut input as &mut dyn Write, &Progress::default()));
        let copied = to.put(&mut output);
        drop(output);
        let read = reading.join().expect("reading does not panic");
        let copied = copied?;
        read.map(|()| copied)
    })
}

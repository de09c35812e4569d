//! A tree's entries, as pages and an index of those.

use std::{mem, vec};

use minicbor::Encode;
use tacita_blobs::{Blobs, Content, Writer};

use crate::SnapshotError;
use crate::entry::Entry;
use crate::error::Result;

/// A page ends here at the latest, with the entry that takes it past.
const FULL_PAGE: usize = 256 << 10;
const LARGEST_PAGE: usize = 64 << 20;
const LARGEST_INDEX: usize = 256 << 20;

pub(crate) struct ListingWriter<'a> {
    writer: &'a Writer<'a>,
    page: Vec<u8>,
    pages: Vec<Content>,
}

impl<'a> ListingWriter<'a> {
    pub(crate) fn new(writer: &'a Writer<'a>) -> Self {
        Self { writer, page: Vec::new(), pages: Vec::new() }
    }

    pub(crate) fn push(&mut self, entry: &Entry) -> Result<()> {
        encode(entry, &mut self.page);
        // Paths choose the cuts, so that an entry more or less moves none of them.
        let is_cut = blake3::hash(entry.path.as_os_str().as_encoded_bytes()).as_bytes()[0] == 0;
        if is_cut || self.page.len() >= FULL_PAGE { self.end_page() } else { Ok(()) }
    }

    /// Stores the index of what was pushed, and begins another listing.
    pub(crate) fn finish(&mut self) -> Result<Content> {
        self.end_page()?;
        let mut index = Vec::new();
        encode(mem::take(&mut self.pages), &mut index);
        Ok(self.writer.put_bytes(&index)?)
    }

    fn end_page(&mut self) -> Result<()> {
        if !self.page.is_empty() {
            self.pages.push(self.writer.put_bytes(&self.page)?);
            self.page.clear();
        }
        Ok(())
    }
}

/// The entries in order. An error stands for those of one page, and the next page follows it.
pub(crate) struct Listing<'a> {
    blobs: &'a Blobs<'a>,
    index: Option<&'a Content>,
    pages: vec::IntoIter<Content>,
    entries: vec::IntoIter<Entry>,
}

impl<'a> Listing<'a> {
    pub(crate) fn new(blobs: &'a Blobs<'a>, index: &'a Content) -> Self {
        Self { blobs, index: Some(index), pages: Default::default(), entries: Default::default() }
    }

    fn advance(&mut self) -> Result<Option<Entry>> {
        if let Some(index) = self.index.take() {
            self.pages = read_index(self.blobs, index)?.into_iter();
        }
        while self.entries.len() == 0 {
            let Some(page) = self.pages.next() else { return Ok(None) };
            self.entries = read_page(self.blobs, &page)?.into_iter();
        }
        Ok(self.entries.next())
    }
}

impl Iterator for Listing<'_> {
    type Item = Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        self.advance().transpose()
    }
}

pub(crate) fn read_index(blobs: &Blobs<'_>, index: &Content) -> Result<Vec<Content>> {
    minicbor::decode(&blobs.read_to_vec(index, LARGEST_INDEX)?).or(Err(malformed()))
}

pub(crate) fn read_page(blobs: &Blobs<'_>, page: &Content) -> Result<Vec<Entry>> {
    let bytes = blobs.read_to_vec(page, LARGEST_PAGE)?;
    let (mut decoder, mut entries) = (minicbor::Decoder::new(&bytes), Vec::new());
    while decoder.position() < bytes.len() {
        entries.push(decoder.decode().ok().filter(Entry::is_well_formed).ok_or_else(malformed)?);
    }
    Ok(entries)
}

pub(crate) fn encode(value: impl Encode<()>, to: &mut Vec<u8>) {
    minicbor::encode(value, to).expect("a vector takes every write");
}

fn malformed() -> SnapshotError {
    SnapshotError::Malformed("listing")
}

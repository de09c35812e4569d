//! Long streams, with a pause after each piece, in which a browser's worker answers other calls.

use std::collections::VecDeque;
use std::io::{self, Read};

use tacita_pack::{Batch, Splitter};

use crate::content::Lists;
use crate::{BlobError, Blobs, Content, Writer};

impl Writer<'_> {
    /// Like [`put`](Self::put). `pause` is told how many bytes are done, and may end the work.
    pub async fn put_paced<E: From<BlobError>>(
        &self,
        source: &mut dyn Read,
        pause: impl AsyncFn(u64) -> Result<(), E>,
    ) -> Result<Content, E> {
        let mut splitter = Splitter::new(&self.blobs.chunker, source);
        let (mut batch, mut done) = (Batch::default(), 0);
        let mut lists = Lists::new(|list| self.put_chunk(list));
        while !splitter.is_done() {
            splitter.fill(&mut batch).map_err(BlobError::Source)?;
            for chunk in batch.chunks() {
                lists.push(Content::of_chunk(self.put_chunk(chunk)?, chunk.len()))?;
                done += chunk.len() as u64;
            }
            pause(done).await?;
        }
        Ok(lists.finish()?)
    }
}

impl Blobs<'_> {
    /// Has `to` store `content` of this space in its own.
    pub fn copy(&self, content: &Content, to: &Writer<'_>) -> Result<Content, BlobError> {
        let pending = Vec::from_iter((!content.is_empty()).then_some(*content));
        let mut source = Chunks { blobs: self, pending, chunk: VecDeque::new() };
        to.put(&mut source).map_err(|error| match error {
            BlobError::Source(cause) => cause.downcast().unwrap_or_else(BlobError::Source),
            other => other,
        })
    }

    /// Gives `take` each checked chunk of `content` in turn, for as long as it answers `true`.
    pub async fn read_paced<E: From<BlobError>>(
        &self,
        content: &Content,
        mut take: impl AsyncFnMut(&[u8]) -> Result<bool, E>,
    ) -> Result<(), E> {
        let mut pending = Vec::from_iter((!content.is_empty()).then_some(*content));
        while let Some(chunk) = self.next_chunk(&mut pending)? {
            let decoder = self.fetch_data(chunk)?;
            if !take(decoder.chunk()).await? {
                break;
            }
            self.decoders.put(decoder);
        }
        Ok(())
    }
}

/// Content that is pulled, since there is no second thread to push it into a pipe.
struct Chunks<'a> {
    blobs: &'a Blobs<'a>,
    pending: Vec<Content>,
    chunk: VecDeque<u8>,
}

impl Read for Chunks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.is_empty()
            && let Some(next) =
                self.blobs.next_chunk(&mut self.pending).map_err(io::Error::other)?
        {
            self.chunk.extend(self.blobs.fetch_data(next).map_err(io::Error::other)?.chunk());
        }
        self.chunk.read(buffer)
    }
}

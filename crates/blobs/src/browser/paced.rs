//! Long streams, with a pause after each piece, in which a browser's worker answers other calls.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io::{self, Read};

use tacita_pack::{Batch, MAX_CHUNK, Splitter};

use crate::content::Lists;
use crate::{BlobError, Blobs, Content, Writer};

/// More than the splitter takes at once.
const AHEAD: usize = 5 * MAX_CHUNK;

impl Writer<'_> {
    /// Like [`put`](Self::put), of the pieces that `next` gives. `pause` is told how many bytes are
    /// done, and may end the work. It comes last too, once the shelf has every pack.
    pub async fn put_paced<E: From<BlobError>>(
        &self,
        mut next: impl AsyncFnMut() -> Result<Option<Vec<u8>>, E>,
        pause: impl AsyncFn(u64) -> Result<(), E>,
    ) -> Result<Content, E> {
        let ahead = Ahead::default();
        let mut source = &ahead;
        let mut splitter = Splitter::new(&self.blobs.chunker, &mut source);
        let (mut batch, mut done) = (Batch::default(), 0);
        let mut lists = Lists::new(|list| self.put_chunk(list));
        while !splitter.is_done() {
            while !ahead.has_ended.get() && ahead.bytes.borrow().len() < AHEAD {
                match next().await? {
                    Some(piece) => ahead.bytes.borrow_mut().extend(piece),
                    None => ahead.has_ended.set(true),
                }
            }
            splitter.fill(&mut batch).map_err(BlobError::Source)?;
            for chunk in batch.chunks() {
                let shelved = self.bytes_shelved();
                lists.push(Content::of_chunk(self.put_chunk(chunk)?, chunk.len()))?;
                done += chunk.len() as u64;
                // So that the full pack leaves before the next takes any memory.
                if self.bytes_shelved() != shelved {
                    pause(done).await?;
                }
            }
            pause(done).await?;
        }
        let content = lists.finish()?;
        self.finish_packs()?;
        pause(done).await.and(Ok(content))
    }
}

/// What has come of a stream, and is not cut yet.
#[derive(Default)]
struct Ahead {
    bytes: RefCell<VecDeque<u8>>,
    has_ended: Cell<bool>,
}

impl Read for &Ahead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.bytes.borrow_mut().read(buffer)? {
            // Running dry must never pass for the end.
            0 if !self.has_ended.get() => Err(io::ErrorKind::WouldBlock.into()),
            count => Ok(count),
        }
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

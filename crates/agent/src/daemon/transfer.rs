//! A drive's file on its way from a client or to one. Each has a connection of its own.

use std::io::{self, BufWriter, Cursor, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::time::Duration;

use serde::Serialize;
use tacita_platform::socket::UnixStream;
use tacita_store::Progress;

use super::Shared;
use super::connection::{Frames, streamed};
use crate::Failure;
use crate::protocol::{Caller, ReadFile, UploadFile, frame};

const LOOK_UP_EVERY: Option<Duration> = Some(Duration::from_millis(500));

pub(super) fn take(
    socket: &UnixStream,
    shared: &Shared,
    caller: &Caller,
    request: UploadFile,
) -> io::Result<()> {
    transfer(socket, shared, |client| {
        let mut content = Content { client, piece: Cursor::default(), has_ended: false };
        shared.with_session(caller, |session| session.upload_file(request, &mut content))
    })
}

pub(super) fn give(
    socket: &UnixStream,
    shared: &Shared,
    caller: &Caller,
    request: ReadFile,
) -> io::Result<()> {
    transfer(socket, shared, |client| {
        let mut frames = BufWriter::with_capacity(1 << 16, Frames(client));
        shared.with_session(caller, |session| session.read_file(request, &mut frames))?;
        frames.flush().map_err(|error| Failure::io("send the file", &error))
    })
}

fn transfer<T: Serialize>(
    socket: &UnixStream,
    shared: &Shared,
    work: impl FnOnce(Patient<'_>) -> Result<T, Failure>,
) -> io::Result<()> {
    socket.set_read_timeout(LOOK_UP_EVERY)?;
    socket.set_write_timeout(LOOK_UP_EVERY)?;
    streamed(socket, || {
        let outcome = work(Patient { socket, progress: shared.progress() });
        // The home is no longer held, so the last frames may wait as long as they must.
        let _ = socket.set_write_timeout(None);
        outcome
    })?;
    // After a refusal, what the client still sends must not be taken for requests.
    socket.shutdown(Shutdown::Both).and(Err(ErrorKind::ConnectionAborted.into()))
}

/// Waits for a client that has paused, but does not keep the daemon from ending.
struct Patient<'a> {
    socket: &'a UnixStream,
    progress: Progress,
}

impl Patient<'_> {
    fn persist(&self, mut step: impl FnMut(&UnixStream) -> io::Result<usize>) -> io::Result<usize> {
        loop {
            self.progress.check().map_err(io::Error::other)?;
            match step(self.socket) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                outcome => return outcome,
            }
        }
    }
}

impl Read for Patient<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.persist(|mut socket| socket.read(buffer))
    }
}

impl Write for Patient<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.persist(|mut socket| socket.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Ends at an empty frame. A connection that ends before it is an error, so half a file is never kept.
struct Content<'a> {
    client: Patient<'a>,
    piece: Cursor<Vec<u8>>,
    has_ended: bool,
}

impl Read for Content<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.has_ended && self.piece.position() == self.piece.get_ref().len() as u64 {
            frame::read(&mut self.client, self.piece.get_mut())
                .map_err(|_| io::Error::other("the upload broke off"))?;
            self.piece.set_position(0);
            self.has_ended = self.piece.get_ref().is_empty();
        }
        self.piece.read(buffer)
    }
}

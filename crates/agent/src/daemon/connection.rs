//! One client's requests, in turn.

use std::io::{self, BufWriter, Write};

use serde::Serialize;
use tacita_platform::socket::UnixStream;
use zeroize::Zeroizing;

use super::{Ending, Shared, stream};
use crate::Failure;
use crate::protocol::frame::{self, MAX_FRAME};
use crate::protocol::{Caller, Covered, Offer, Op, Reply, Request};

/// Ends when the client leaves. The socket's mode, and its folder's, keep other users from getting this far.
pub(super) fn serve(mut socket: &UnixStream, shared: &Shared) -> io::Result<()> {
    loop {
        let mut payload = Zeroizing::new(Vec::new());
        if let Err(error) = frame::read(&mut socket, &mut payload) {
            return if error.kind() == io::ErrorKind::FileTooLarge {
                refuse(socket, too_large("request"))
            } else {
                Ok(())
            };
        }
        if !shared.has_its_home() {
            // Hanging up makes the client start a daemon for what is there now.
            return shared.stop.send(Ending::Stopped).map_err(io::Error::other);
        }
        match serde_json::from_slice::<Request<Op>>(&payload) {
            Ok(Request { agent, folder, op }) => {
                answer(socket, shared, &Caller { agent, folder }, op)?
            }
            Err(error) => refuse(socket, not_understood(&error))?,
        }
    }
}

fn answer(socket: &UnixStream, shared: &Shared, caller: &Caller, op: Op) -> io::Result<()> {
    let _busy = (!matches!(op, Op::offer(_))).then(|| shared.busy.clone());
    match op {
        // The client then starts another daemon, which says what is wrong with the token.
        Op::hello(_) if shared.end_if_unplugged() => Err(io::ErrorKind::ConnectionAborted.into()),
        Op::hello(_) => reply(socket, Ok(&shared.identity)),
        Op::stop(_) => {
            reply(socket, Ok(()))?;
            shared.stop.send(Ending::Stopped).map_err(io::Error::other)
        }
        Op::offer(Offer(binary)) => {
            shared.succession.offer(binary);
            reply(socket, Ok(shared.hand_over_if_idle()))
        }
        Op::scrub(request) => match stream::Scrubbing::begin(shared, caller, request) {
            Ok(scrubbing) => streamed(socket, || scrubbing.run(socket)),
            Err(failure) => refuse(socket, failure),
        },
        Op::clear_request(request) => super::model::clear(socket, shared, caller, request),
        Op::export_audit(_) => streamed(socket, || {
            let mut frames = BufWriter::with_capacity(1 << 16, Frames(socket));
            let summary = shared.with_session(caller, |session| {
                session.require_owner()?;
                Ok(session.audit().export(&mut frames)?)
            })?;
            frames.flush().map_err(|error| Failure::io("send the export", &error))?;
            Ok(Covered::from(summary))
        }),
        Op::upload_file(request) => super::transfer::take(socket, shared, caller, request),
        Op::read_file(request) => super::transfer::give(socket, shared, caller, request),
        #[cfg(unix)]
        Op::wrap(request) => super::wrap::serve(socket, shared, caller, request),
        #[cfg(windows)]
        Op::wrap(_) => refuse(socket, crate::wrap::no_sandbox()),
        task if task.is_task() => super::task::serve(socket, shared, caller, task),
        call => reply(socket, shared.with_session(caller, |session| call.answer(session))),
    }
}

pub(super) fn streamed<T: Serialize>(
    mut socket: &UnixStream,
    send: impl FnOnce() -> Result<T, Failure>,
) -> io::Result<()> {
    reply(socket, Ok(()))?;
    let outcome = send();
    frame::write(&mut socket, &[])?;
    reply(socket, outcome)
}

pub(super) fn reply<T: Serialize>(
    mut socket: &UnixStream,
    outcome: Result<T, Failure>,
) -> io::Result<()> {
    match frame::write_json(&mut socket, &Reply::from(outcome)) {
        Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
            refuse(socket, too_large("answer"))
        }
        written => written,
    }
}

fn refuse(mut socket: &UnixStream, failure: Failure) -> io::Result<()> {
    frame::write_json(&mut socket, &Reply::<()>::Error(failure))
}

fn too_large(what: &str) -> Failure {
    Failure::usage(
        format!("the {what} is over the limit of {} MiB", MAX_FRAME >> 20),
        "Split it, or stream it through `tacita scrub`.",
    )
}

/// The parser's own message may quote the request, so only its position is passed on.
pub(super) fn not_understood(error: &serde_json::Error) -> Failure {
    Failure::usage(
        format!("the daemon did not understand the request at byte {}", error.column()),
        "JSON may nest 128 levels. After an upgrade, run `tacita daemon stop` and `tacita hermes install`.",
    )
}

/// Sends each write as one frame.
pub(super) struct Frames<W>(pub(super) W);

impl<W: Write> Write for Frames<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // An empty frame would end the stream.
        if !bytes.is_empty() {
            frame::write(&mut self.0, bytes)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

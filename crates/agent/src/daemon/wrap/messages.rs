//! Scrubs a stream from inside a sandbox as a series of whole messages.
//!
//! The usual stream holds back what could become a secret, so whoever watches it can find a value byte by byte. Here
//! only line ends, pauses and sizes decide where a message ends.

use std::io::{self, Read};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use tacita_audit::{Event, OutputHasher, Receipt};
use zeroize::Zeroizing;

use super::restricted::Restricted;
use crate::Failure;
use crate::budget::CALL;
use crate::daemon::stream::broken;
use crate::protocol::{Origin, Scrub, frame};
use crate::service::Tally;

const MAX_MESSAGE: usize = 8 << 20;
const PAUSE: Duration = Duration::from_millis(100);

pub(super) struct Messages<'a> {
    wrap: &'a Restricted<'a>,
    socket: &'a UnixStream,
    request: Scrub,
    tally: Tally,
    sent: OutputHasher,
}

impl<'a> Messages<'a> {
    pub(super) fn new(wrap: &'a Restricted<'a>, socket: &'a UnixStream, request: Scrub) -> Self {
        Self { wrap, socket, request, tally: Tally::default(), sent: OutputHasher::default() }
    }

    /// Whatever has left is receipted, even if the stream broke off.
    pub(super) fn run(mut self) -> Result<(), Failure> {
        let scrubbed = self.scrub_all();
        let receipt = Receipt::new(match self.request.origin {
            Origin::Filter => Event::Scrub,
            Origin::Stdout => Event::Stdout,
            Origin::Stderr => Event::Stderr,
            Origin::Terminal => Event::Terminal,
        });
        self.wrap.with_session(|session| {
            session.record_uncaptured(receipt, self.sent.finish(), self.tally)
        })?;
        scrubbed
    }

    fn scrub_all(&mut self) -> Result<(), Failure> {
        self.socket.set_read_timeout(Some(PAUSE)).map_err(|error| broken(&error))?;
        let mut waiting = Zeroizing::new(Vec::new());
        loop {
            // A time-out leaves what was read in `waiting`.
            let room = MAX_MESSAGE - waiting.len();
            let paused = match self.socket.take(room as u64).read_to_end(&mut waiting) {
                Ok(count) if count < room => return self.scrub(&waiting),
                Ok(_) => false,
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => true,
                Err(error) => return Err(broken(&error)),
            };
            let lines = memchr::memrchr(b'\n', &waiting).map(|end| end + 1);
            let length = match (self.request.origin, lines) {
                (Origin::Filter, None) if !paused => return Err(line_too_long()),
                (Origin::Filter, lines) => lines.unwrap_or(0),
                (_, Some(lines)) if !paused => lines,
                // A command's prompt has to show.
                _ => waiting.len(),
            };
            self.scrub(&waiting[..length])?;
            waiting.drain(..length);
        }
    }

    fn scrub(&mut self, message: &[u8]) -> Result<(), Failure> {
        if message.is_empty() {
            return Ok(());
        }
        self.wrap
            .budget
            .spend(CALL + message.len(), self.socket)
            .map_err(|error| broken(&error))?;
        let text = self.wrap.with_session(|session| {
            let scrubbed = session.scrubber_for(self.request.detect, &[])?.scrub(message);
            self.tally.count(scrubbed.findings);
            if self.request.capture {
                session.capture(&mut self.tally)?;
            }
            Ok(scrubbed.text)
        })?;
        frame::write(&mut self.socket, text.as_bytes()).map_err(|error| broken(&error))?;
        self.sent.update(text.as_bytes());
        Ok(())
    }
}

fn line_too_long() -> Failure {
    let message = format!(
        "a line is over the limit of {} MiB for scrubbing inside a wrap",
        MAX_MESSAGE >> 20
    );
    Failure::usage(message, "Scrub it outside.")
}

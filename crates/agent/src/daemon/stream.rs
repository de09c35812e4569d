//! Scrubs one stream of any length. One thread scrubs while another hashes and sends.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::Duration;

use tacita_audit::{Event, Output, OutputHasher, Receipt};
use tacita_platform::socket::UnixStream;
use tacita_scrub::{Redacted, Scrubbed, Scrubber};
use zeroize::Zeroizing;

use super::Shared;
use crate::Failure;
use crate::protocol::{Caller, Origin, Scrub, frame};
use crate::service::Tally;

const CHUNK: usize = 256 << 10;
/// How long a stream may be silent before its last few bytes are shown, as a prompt's must be.
const IDLE: Duration = Duration::from_millis(100);

pub(super) struct Scrubbing<'a> {
    shared: &'a Shared,
    caller: &'a Caller,
    request: Scrub,
    scrubber: Scrubber,
    generation: u64,
    tally: Tally,
}

impl<'a> Scrubbing<'a> {
    pub(super) fn begin(
        shared: &'a Shared,
        caller: &'a Caller,
        request: Scrub,
    ) -> Result<Self, Failure> {
        let generation = shared.with_service(|service| Ok(service.generation()))?;
        let scrubber = shared.with_session(caller, |session| {
            // The receipt comes last, and a revoked home can write none.
            session.store().check_standing()?;
            session.scrubber_for(request.detect, &request.given)
        })?;
        Ok(Self { shared, caller, request, scrubber, generation, tally: Tally::default() })
    }

    /// Whatever has left is receipted, even if the stream broke off.
    pub(super) fn run(mut self, socket: &UnixStream) -> Result<(), Failure> {
        let (pieces, to_send) = mpsc::sync_channel(4);
        let (scrubbed, output) = thread::scope(|scope| {
            let sender = scope.spawn(move || send(socket, &to_send));
            (self.scrub(socket, pieces), sender.join())
        });
        let output = output.map_err(|_| broken(&io::ErrorKind::Other.into()))?;
        let event = match self.request.origin {
            Origin::Filter => Event::Scrub,
            Origin::Stdout => Event::Stdout,
            Origin::Stderr => Event::Stderr,
            Origin::Terminal => Event::Terminal,
        };
        self.shared.with_session(self.caller, |session| {
            session.record_uncaptured(Receipt::new(event), output, self.tally)
        })?;
        scrubbed
    }

    fn scrub(
        &mut self,
        mut socket: &UnixStream,
        pieces: SyncSender<Redacted>,
    ) -> Result<(), Failure> {
        let mut stream = self.scrubber.stream();
        let mut buffer = Zeroizing::new(vec![0; CHUNK]);
        let mut patience = None;
        loop {
            let read = socket.read(&mut buffer);
            // Input restarts the wait for a pause. After one pause, time releases nothing more.
            let wanted = read.is_ok().then_some(IDLE);
            if std::mem::replace(&mut patience, wanted) != wanted {
                socket.set_read_timeout(wanted).map_err(|error| broken(&error))?;
            }
            let scrubbed = match read {
                Ok(0) => return self.pass_on(stream.finish(), &pieces),
                Ok(count) => {
                    if self.refresh()? {
                        stream.switch_to(self.scrubber.clone());
                    }
                    stream.push(&buffer[..count])
                }
                Err(error)
                    if matches!(
                        error.kind(),
                        io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted
                    ) =>
                {
                    stream.idle()
                }
                Err(error) => return Err(broken(&error)),
            };
            self.pass_on(scrubbed, &pieces)?;
        }
    }

    /// Picks up secrets that were stored since the stream began.
    fn refresh(&mut self) -> Result<bool, Failure> {
        let generation = self.shared.with_service(|service| Ok(service.generation()))?;
        let stale = std::mem::replace(&mut self.generation, generation) != generation;
        if stale {
            let Scrub { detect, given, .. } = &self.request;
            self.scrubber = self
                .shared
                .with_session(self.caller, |session| session.scrubber_for(*detect, given))?;
        }
        Ok(stale)
    }

    fn pass_on(
        &mut self,
        Scrubbed { text, findings }: Scrubbed,
        pieces: &SyncSender<Redacted>,
    ) -> Result<(), Failure> {
        let may_capture =
            self.request.capture && findings.iter().any(|finding| finding.detected.is_some());
        self.tally.count(findings);
        if may_capture {
            // Before the text leaves, so that a placeholder resolves as soon as anyone can read it.
            self.shared.with_session(self.caller, |session| session.capture(&mut self.tally))?;
        }
        if text.as_bytes().is_empty() {
            return Ok(());
        }
        pieces.send(text).map_err(|_| broken(&io::ErrorKind::BrokenPipe.into()))
    }
}

fn send(mut socket: &UnixStream, pieces: &Receiver<Redacted>) -> Output {
    let mut hasher = OutputHasher::default();
    for piece in pieces {
        if frame::write(&mut socket, piece.as_bytes()).is_err() {
            break;
        }
        hasher.update(piece.as_bytes());
    }
    hasher.finish()
}

pub(super) fn broken(error: &io::Error) -> Failure {
    Failure::denied(format!("the stream broke off: {error}"), "Try again.")
}

//! Streams through the daemon, each on a connection of its own.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::thread;

use tacita_boundary::{Channel, Relay};
use tacita_platform::socket::UnixStream;
use tacita_store::Stage;
use zeroize::Zeroizing;

use super::{Client, garbled, lost, receive, send};
use crate::Failure;
use crate::protocol::{
    Covered, ExportAudit, Origin, ReadFile, Scrub, Streamed, Task, UploadFile, frame,
};

const CHUNK: usize = 256 << 10;

/// Which end of a stream failed.
#[derive(Debug)]
pub enum StreamError {
    /// The input could not be read.
    Input(io::Error),
    /// The output could not be written.
    Output(io::Error),
    /// The daemon refused, or was lost.
    Daemon(Failure),
}

impl From<Failure> for StreamError {
    fn from(failure: Failure) -> Self {
        Self::Daemon(failure)
    }
}

impl From<StreamError> for Failure {
    fn from(error: StreamError) -> Self {
        match error {
            StreamError::Input(error) => Self::io("read the input", &error),
            StreamError::Output(error) => Self::io("write the output", &error),
            StreamError::Daemon(failure) => failure,
        }
    }
}

impl Client {
    /// Copies `from` to `to` through the scrubber. It returns once the receipt is durable.
    pub fn scrub(
        &self,
        request: &Scrub,
        from: &mut (dyn Read + Send),
        to: &mut dyn Write,
    ) -> Result<(), StreamError> {
        let socket = self.begin(request)?;
        thread::scope(|scope| {
            let feeder = scope.spawn(|| feed(from, &socket));
            let drained = drain::<Scrub>(&socket, to);
            // After a failure this stops the feeder at its next write.
            let _ = socket.shutdown(Shutdown::Both);
            let fed = feeder.join().unwrap_or_else(|_| Err(io::ErrorKind::Other.into()));
            fed.map_err(StreamError::Input).and(drained)
        })
    }

    /// Writes the signed log of receipts to `to`.
    pub fn export_audit(&self, to: &mut dyn Write) -> Result<Covered, StreamError> {
        drain::<ExportAudit>(&self.begin(&ExportAudit)?, to)
    }

    /// Stores the pieces that `next` gives, up to its `None`. After an error nothing is stored.
    pub fn upload_file<B: AsRef<[u8]>>(
        &self,
        request: &UploadFile,
        mut next: impl FnMut() -> io::Result<Option<B>>,
    ) -> Result<tacita_drive::Entry, StreamError> {
        let mut socket = &self.begin(request)?;
        // A daemon that stops reading has refused, and says why below.
        let mut is_heard = true;
        while is_heard && let Some(piece) = next().map_err(StreamError::Input)? {
            let mut frames = piece.as_ref().chunks(CHUNK);
            is_heard = frames.all(|bytes| frame::write(&mut socket, bytes).is_ok());
        }
        let _ = if is_heard {
            frame::write(&mut socket, &[])
        } else {
            socket.shutdown(Shutdown::Write)
        };
        drain::<UploadFile>(socket, &mut io::sink())
    }

    /// Writes a file of a drive to `to`. Only `Ok` says that it was whole.
    pub fn read_file(&self, request: &ReadFile, to: &mut dyn Write) -> Result<(), StreamError> {
        drain::<ReadFile>(&self.begin(request)?, to)
    }

    /// Has the daemon do long work, and gives `show` its stage several times a second.
    pub fn task<T: Task>(
        &self,
        task: &T,
        mut show: impl FnMut(Stage),
    ) -> Result<T::Reply, Failure> {
        let mut socket = &self.redial()?;
        send(socket, &self.caller, T::NAME, task)?;
        receive::<()>(socket)?;
        let mut stage = Vec::new();
        loop {
            frame::read(&mut socket, &mut stage).map_err(|error| lost(&error))?;
            if stage.is_empty() {
                return receive(socket);
            }
            show(serde_json::from_slice(&stage).map_err(|_| garbled())?);
        }
    }

    fn begin<S: Streamed>(&self, request: &S) -> Result<UnixStream, Failure> {
        let socket = self.redial()?;
        send(&socket, &self.caller, S::NAME, request)?;
        receive::<()>(&socket)?;
        Ok(socket)
    }
}

/// Fails only for the input: when the daemon is lost, [`drain`] has the better message.
fn feed(from: &mut (dyn Read + Send), mut socket: &UnixStream) -> io::Result<()> {
    let mut buffer = Zeroizing::new(vec![0; CHUNK]);
    loop {
        match from.read(&mut buffer) {
            Ok(0) => return socket.shutdown(Shutdown::Write).or(Ok(())),
            Ok(count) if socket.write_all(&buffer[..count]).is_err() => return Ok(()),
            Ok(_) => {}
            // A silent command's reader returns now and then, so that a lost daemon is noticed.
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {
                if socket.write(&[]).is_err() {
                    return Ok(());
                }
            }
            Err(error) => {
                // Not a clean end: that would release a held tail which may be the start of a value.
                let _ = socket.shutdown(Shutdown::Both);
                return Err(error);
            }
        }
    }
}

fn drain<S: Streamed>(
    mut socket: &UnixStream,
    to: &mut dyn Write,
) -> Result<S::Reply, StreamError> {
    let mut piece = Vec::new();
    loop {
        frame::read(&mut socket, &mut piece).map_err(|error| lost(&error))?;
        if piece.is_empty() {
            return Ok(receive(socket)?);
        }
        to.write_all(&piece).and_then(|()| to.flush()).map_err(StreamError::Output)?;
    }
}

/// Scrubs a command's output through the daemon. For an agent, what is detected is captured.
pub struct Relayed<'a> {
    pub(super) client: &'a Client,
    /// Whether to detect secrets that are not stored.
    pub detect: bool,
    /// The secrets that the command was given by name.
    pub(super) given: Vec<String>,
    pub(super) programs: Vec<String>,
}

impl Relay for Relayed<'_> {
    fn relay(
        &self,
        channel: Channel,
        from: &mut (dyn Read + Send),
        to: &mut dyn Write,
    ) -> io::Result<()> {
        let origin = match channel {
            Channel::Stdout => Origin::Stdout,
            Channel::Stderr => Origin::Stderr,
            Channel::Terminal => Origin::Terminal,
        };
        let capture = self.client.caller.agent.is_some();
        let request = Scrub { origin, detect: self.detect, capture, given: self.given.clone() };
        self.client.scrub(&request, from, to).map_err(|error| match error {
            StreamError::Input(error) | StreamError::Output(error) => error,
            StreamError::Daemon(failure) => io::Error::other(failure),
        })
    }
}

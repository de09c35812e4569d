//! Runs a command on this process's own streams.

use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::{panic, thread};

use tacita_platform::file;

use super::{Child, Tap};
use crate::run::{Channel, Launch, Relay, RunError};

/// Runs a command in this process's place, and returns its status. The caller should exit soon after.
pub fn run(launch: Launch, relay: &dyn Relay) -> Result<i32, RunError> {
    let mut prepared = launch.prepare()?;
    let ((stdout, child_stdout), (stderr, child_stderr)) = (io::pipe()?, io::pipe()?);
    prepared.command.stdout(child_stdout).stderr(child_stderr);
    // The child cannot read this console, so it is passed what is typed.
    if io::stdin().is_terminal() {
        let (child_stdin, mut typed) = io::pipe()?;
        prepared.command.stdin(child_stdin);
        thread::Builder::new().spawn(move || io::copy(&mut io::stdin(), &mut typed))?;
    }
    let routes = [
        (Channel::Stdout, stdout, file::standard_output()?),
        (Channel::Stderr, stderr, file::standard_error()?),
    ];
    let (ended, running) = io::pipe()?;
    let child = Child::start(prepared)?;

    let carry = |(channel, source, destination)| {
        let mut sink = Sink { destination, failure: None };
        let relayed = relay.relay(channel, &mut Tap::new(source, &ended), &mut sink);
        let carried = match sink.failure {
            Some(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
            Some(cause) => Err(RunError::Output(cause)),
            None => relayed.map_err(RunError::Relay),
        };
        carried.inspect_err(|_| child.kill())
    };
    let outcome = thread::scope(|scope| {
        let carriers = routes.map(|route| scope.spawn(|| carry(route)));
        child.announce_end(running);
        carriers.map(|it| it.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    });
    let status = child.status();
    outcome.into_iter().collect::<Result<(), _>>()?;
    Ok(status?)
}

/// Remembers a failure, so that it is not blamed on the relay.
struct Sink {
    destination: File,
    failure: Option<io::Error>,
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.destination.write(bytes).map_err(|cause| self.failure.insert(cause).kind().into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

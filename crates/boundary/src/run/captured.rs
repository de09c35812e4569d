//! Runs a command for a caller that wants its output as a value.

use std::io::{self, Write};
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{panic, thread};

use tacita_platform::pipe;

use super::system::{Child, Tap};
use super::{Channel, Launch, Relay, RunError};

const ASK_EVERY: Duration = Duration::from_millis(100);

/// How a command ended, and what the relay let through.
#[derive(Debug)]
pub struct Captured {
    /// Its status, or 128 + N after signal N.
    pub exit: i32,
    /// Standard output.
    pub stdout: Vec<u8>,
    /// Standard error.
    pub stderr: Vec<u8>,
    /// It was killed at the time limit.
    pub timed_out: bool,
    /// A stream was longer than the limit.
    pub truncated: bool,
}

/// Runs a command with no input and no terminal, and leaves nothing of its process group running.
///
/// Each stream is cut to `output_limit` bytes after the relay, so a cut never exposes half a secret.
pub fn run_captured(
    launch: Launch,
    relay: &dyn Relay,
    time_limit: Duration,
    output_limit: usize,
) -> Result<Captured, RunError> {
    run_captured_while(launch, relay, time_limit, output_limit, &|| true)
}

/// As [`run_captured`], but its time is also up once the caller no longer wants it.
pub fn run_captured_while(
    launch: Launch,
    relay: &dyn Relay,
    time_limit: Duration,
    output_limit: usize,
    is_wanted: &dyn Fn() -> bool,
) -> Result<Captured, RunError> {
    let (stdout, child_stdout) = io::pipe()?;
    let (stderr, child_stderr) = io::pipe()?;
    let (ended, running) = io::pipe()?;
    let mut prepared = launch.prepare()?;
    prepared.command.stdin(Stdio::null()).stdout(child_stdout).stderr(child_stderr);
    let child = Child::start(prepared)?;

    let collect = |channel, source| {
        let mut kept = Kept { bytes: Vec::new(), limit: output_limit, truncated: false };
        let outcome = relay.relay(channel, &mut Tap::new(source, &ended), &mut kept);
        outcome.map(|()| kept).inspect_err(|_| child.kill())
    };
    let (in_time, streams) = thread::scope(|scope| {
        scope.spawn(|| child.announce_end(running));
        let streams = [
            scope.spawn(|| collect(Channel::Stdout, stdout)),
            scope.spawn(|| collect(Channel::Stderr, stderr)),
        ];
        let start = Instant::now();
        let in_time = loop {
            let left = time_limit.saturating_sub(start.elapsed());
            match pipe::await_input(&ended, Instant::now() + left.min(ASK_EVERY)) {
                Ok(false) if left > ASK_EVERY && is_wanted() => {}
                outcome => break outcome,
            }
        };
        if !matches!(in_time, Ok(true)) {
            child.kill();
        }
        (
            in_time,
            streams.map(|stream| stream.join().unwrap_or_else(|cause| panic::resume_unwind(cause))),
        )
    });
    child.kill();
    let exit = child.status()?;

    let [stdout, stderr] = streams.map(|stream| stream.map_err(RunError::Relay));
    let (stdout, stderr) = (stdout?, stderr?);
    let truncated = stdout.truncated || stderr.truncated;
    Ok(Captured {
        exit,
        stdout: stdout.bytes,
        stderr: stderr.bytes,
        timed_out: !in_time?,
        truncated,
    })
}

/// The start of a stream.
struct Kept {
    bytes: Vec<u8>,
    limit: usize,
    truncated: bool,
}

impl Write for Kept {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = bytes.len().min(self.limit - self.bytes.len());
        self.bytes.extend_from_slice(&bytes[..room]);
        self.truncated |= room < bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

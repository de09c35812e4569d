//! Runs a command on this process's own streams, terminal and signals.

use std::io::{self, PipeReader, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{panic, thread};

use rustix::event::{PollFd, PollFlags};
use rustix::fs::{FileType, fstat};
use rustix::io::Errno;
use rustix::process::{Signal, getpid, kill_process, kill_process_group};
use rustix::stdio::{stderr, stdin, stdout};
use rustix::termios::isatty;
use tacita_platform::pipe::await_input;
use tacita_platform::poll::wait_for;
use tacita_platform::signal::FATAL;

use super::child::Child;
use super::os;
use super::signals::Signals;
use super::tap::Tap;
use super::terminal::Terminal;
use crate::run::{Channel, Launch, Relay, RunError};

/// How long the last output may take once the child has ended and this process is told to end too.
const LAST_WORDS: Duration = Duration::from_secs(2);

/// Runs a command in this process's place, and returns its status: 128 + N after signal N.
///
/// It takes over the process's signals for good, so the caller should exit soon after.
pub fn run(launch: Launch, relay: &dyn Relay) -> Result<i32, RunError> {
    let mut prepared = launch.prepare()?;
    let mut signals = Signals::catch()?;
    let mut terminal = Terminal::open()?;
    let routes = connect(&mut prepared.command, terminal.as_ref())?;
    let (ended, running) = io::pipe()?;
    let (drained, draining) = io::pipe()?;
    let routes = routes.into_iter().map(|route| Ok((route, draining.try_clone()?)));
    let routes = routes.collect::<io::Result<Vec<_>>>()?;
    drop(draining);
    let controlling = terminal.as_ref().map(Terminal::child_side).transpose()?;
    let child = Child::spawn(prepared, controlling, signals.ignored.clone())?;

    let outcome = thread::scope(|scope| {
        let (child, ended) = (&child, &ended);
        scope.spawn(|| child.announce_end(running));
        let carriers = routes.into_iter().map(|(route, draining)| {
            scope.spawn(move || {
                let _draining = draining;
                route.carry(relay, ended.as_fd()).inspect_err(|_| child.kill())
            })
        });
        let carriers: Vec<_> = carriers.collect();

        let supervised = supervise(child, ended, &mut signals, terminal.as_mut());
        if supervised.is_err() {
            child.kill();
        }
        terminal.iter_mut().for_each(Terminal::child_ended);
        let last = await_output(child, &drained, &mut signals, terminal.as_mut());
        for carrier in carriers {
            carrier.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?;
        }
        supervised.and(last).map_err(RunError::System)
    });
    let status = child.status();
    outcome?;
    Ok(status?)
}

/// The way from one of the child's streams to where it was bound.
struct Route {
    channel: Channel,
    source: OwnedFd,
    destination: OwnedFd,
}

/// Gives the child the pseudo-terminal where this process has a terminal, and pipes elsewhere.
fn connect(command: &mut Command, terminal: Option<&Terminal>) -> io::Result<Vec<Route>> {
    let mut routes = Vec::new();
    if let Some(terminal) = terminal {
        let (source, destination) = terminal.output()?;
        routes.push(Route { channel: Channel::Terminal, source, destination });
        if isatty(stdin()) {
            command.stdin(terminal.child_side()?);
        }
    }
    let mut stream = |channel, own: BorrowedFd<'_>| match terminal {
        Some(terminal) if isatty(own) => terminal.child_side(),
        _ => {
            let (source, child_side) = io::pipe()?;
            routes.push(Route {
                channel,
                source: source.into(),
                destination: own.try_clone_to_owned()?,
            });
            Ok(child_side.into())
        }
    };
    let output = stream(Channel::Stdout, stdout())?;
    // After `2>&1` a single pipe keeps the two in the order in which they were written.
    let identity = |fd| fstat(fd).map(|stat| (stat.st_dev, stat.st_ino));
    let merged = identity(stdout())? == identity(stderr())?;
    command.stderr(if merged { output.try_clone()? } else { stream(Channel::Stderr, stderr())? });
    command.stdout(output);
    Ok(routes)
}

impl Route {
    fn carry(self, relay: &dyn Relay, ended: BorrowedFd<'_>) -> Result<(), RunError> {
        let mut tap = Tap::new(self.source, &ended);
        let kind =
            FileType::from_raw_mode(fstat(&self.destination).map_err(io::Error::from)?.st_mode);
        if matches!(kind, FileType::Fifo | FileType::Socket) {
            tap = tap.until_closed(self.destination.as_fd());
        }
        let mut sink =
            Sink { channel: self.channel, destination: self.destination.as_fd(), failure: None };
        let relayed = relay.relay(self.channel, &mut tap, &mut sink);
        match sink.failure {
            Some(Errno::PIPE) => Ok(()),
            Some(cause) => Err(RunError::Output(cause.into())),
            None => relayed.map_err(RunError::Relay),
        }
    }
}

/// Writes without a buffer, and remembers a failure so that it is not blamed on the relay.
struct Sink<'a> {
    channel: Channel,
    destination: BorrowedFd<'a>,
    failure: Option<Errno>,
}

impl Write for Sink<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let watch = |events| [PollFd::from_borrowed_fd(self.destination, events)];
        loop {
            match rustix::io::write(self.destination, bytes) {
                Ok(count) => return Ok(count),
                Err(Errno::AGAIN | Errno::INTR) => _ = wait_for(&mut watch(PollFlags::OUT), None)?,
                // The child hears of a lost terminal by SIGHUP, and must not block meanwhile.
                Err(Errno::IO) if self.channel == Channel::Terminal => return Ok(bytes.len()),
                // The tap sees this too and ends, which lets the relay finish in good order.
                Err(Errno::PIPE)
                    if wait_for(&mut watch(PollFlags::empty()), Some(Instant::now()))? =>
                {
                    return Ok(bytes.len());
                }
                Err(cause) => return Err((*self.failure.insert(cause)).into()),
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Passes on signals and keys until the child has ended.
fn supervise(
    child: &Child,
    ended: &PipeReader,
    signals: &mut Signals,
    mut terminal: Option<&mut Terminal>,
) -> io::Result<()> {
    loop {
        let mut watched =
            vec![PollFd::new(ended, PollFlags::IN), PollFd::new(&*signals, PollFlags::IN)];
        watched.extend(terminal.as_deref().and_then(Terminal::awaited));
        wait_for(&mut watched, terminal.as_deref().and_then(Terminal::next_look))?;
        if !watched[0].revents().is_empty() {
            return Ok(());
        }
        for signal in signals.take() {
            forward(signal, child, terminal.as_deref_mut());
        }
        if let Some(terminal) = &mut terminal {
            terminal.pass_keys(child.id());
        }
    }
}

fn forward(signal: Signal, child: &Child, terminal: Option<&mut Terminal>) {
    match (signal, terminal) {
        (Signal::CHILD, _) => {}
        (Signal::TSTP, terminal) => {
            // The kernel discards SIGTSTP for a group whose parent is in another session.
            child.signal(child.pause);
            terminal.into_iter().for_each(Terminal::restore);
            os::suspend();
            // If this process was not stopped after all, no one else will continue the child.
            _ = kill_process(getpid(), Signal::CONT);
        }
        (Signal::CONT, Some(terminal)) => {
            terminal.resume();
            child.signal(signal);
        }
        // The pseudo-terminal signals the child when its size changes.
        (Signal::WINCH, Some(terminal)) if terminal.copy_size() => {}
        (Signal::INT | Signal::QUIT, Some(terminal))
            if let Some(job) = terminal.foreground_job() =>
        {
            _ = kill_process_group(job, signal);
        }
        _ => child.signal(signal),
    }
}

/// Waits for the relays to finish. A reader that never reads must not make this process immortal.
fn await_output(
    child: &Child,
    drained: &PipeReader,
    signals: &mut Signals,
    terminal: Option<&mut Terminal>,
) -> io::Result<()> {
    let signal = loop {
        let mut watched =
            [PollFd::new(drained, PollFlags::IN), PollFd::new(&*signals, PollFlags::IN)];
        wait_for(&mut watched, None)?;
        if !watched[0].revents().is_empty() {
            return Ok(());
        }
        if let Some(signal) = signals.take().into_iter().find(|signal| FATAL.contains(signal)) {
            break signal;
        }
    };
    child.signal(signal);
    if !await_input(drained, Instant::now() + LAST_WORDS)? {
        terminal.into_iter().for_each(Terminal::restore);
        signal_hook::low_level::emulate_default_handler(signal.as_raw())?;
    }
    Ok(())
}

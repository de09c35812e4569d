//! The real terminal, and the pseudo-terminal that stands for it toward the child.

use std::io;
use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};
use rustix::fs::{Mode, OFlags, fcntl_setfl, open};
use rustix::io::{Errno, FdFlags, fcntl_setfd};
use rustix::process::{Pid, Signal, getpgrp, kill_current_process_group};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::stdio::{stderr, stdin, stdout};
use rustix::termios::{
    InputModes, LocalModes, OptionalActions, OutputModes, SpecialCodeIndex, Termios, isatty,
    tcgetattr, tcgetpgrp, tcgetwinsize, tcsetattr, tcsetwinsize, ttyname,
};
use tacita_platform::pipe::await_input;

/// No event tells of a change of modes or of foreground job, so a shared terminal is looked at.
const LOOK_EVERY: Duration = Duration::from_millis(50);

pub(super) struct Terminal {
    real: OwnedFd,
    master: OwnedFd,
    /// Kept open while the child lives, since it may open `/dev/tty` at any time.
    slave: Option<OwnedFd>,
    tenure: Tenure,
    /// The real terminal's modes, while it has others from us.
    saved: Option<Termios>,
    /// Keys that the pseudo-terminal has had no room for yet.
    typed: Vec<u8>,
    listening: bool,
    hung_up: bool,
}

enum Tenure {
    /// The real terminal is raw, and the pseudo-terminal edits, echoes and signals.
    Exclusive,
    /// A pipeline or the shell uses it too. It goes on editing, echoing and signalling, and takes
    /// the child's modes only while they differ from those that the child was `given`.
    Shared { given: Box<Termios> },
}

impl Terminal {
    /// `None` when this process has no terminal.
    pub(super) fn open() -> io::Result<Option<Self>> {
        let Some(real) = real_terminal()? else { return Ok(None) };
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        fcntl_setfd(&master, FdFlags::CLOEXEC)?;
        fcntl_setfl(&master, OFlags::NONBLOCK)?;
        grantpt(&master)?;
        unlockpt(&master)?;
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave = open(ptsname(&master, Vec::new())?, flags, Mode::empty())?;

        let current = tcgetattr(&real)?;
        let tenure = if isatty(stdin()) && isatty(stdout()) && in_foreground(&real) {
            tcsetattr(&slave, OptionalActions::Now, &current)?;
            Tenure::Exclusive
        } else {
            // The real modes may be those of a pager or of the shell's line editor.
            let mut modes = if edits_lines(&current) { current } else { tcgetattr(&slave)? };
            modes.local_modes |= LocalModes::EXTPROC;
            modes.output_modes -= OutputModes::OPOST;
            tcsetattr(&slave, OptionalActions::Now, &modes)?;
            Tenure::Shared { given: Box::new(tcgetattr(&slave)?) }
        };
        let mut terminal = Self {
            real,
            master,
            slave: Some(slave),
            tenure,
            saved: None,
            typed: Vec::new(),
            listening: false,
            hung_up: false,
        };
        terminal.resume();
        Ok(Some(terminal))
    }

    pub(super) fn child_side(&self) -> io::Result<OwnedFd> {
        self.slave.as_ref().ok_or(io::ErrorKind::NotConnected)?.try_clone()
    }

    /// Where the child's terminal output is read, and where it is shown.
    pub(super) fn output(&self) -> io::Result<(OwnedFd, OwnedFd)> {
        Ok((self.master.try_clone()?, self.real.try_clone()?))
    }

    pub(super) fn child_ended(&mut self) {
        self.slave = None;
    }

    /// The group that Ctrl-C is for: the child's, unless the child is a shell running a job.
    pub(super) fn foreground_job(&self) -> Option<Pid> {
        tcgetpgrp(&self.master).ok()
    }

    /// Returns whether the size had changed.
    pub(super) fn copy_size(&self) -> bool {
        let Ok(size) = tcgetwinsize(&self.real) else { return false };
        tcgetwinsize(&self.master) != Ok(size) && tcsetwinsize(&self.master, size).is_ok()
    }

    /// Takes up the terminal at the start and after a stop.
    pub(super) fn resume(&mut self) {
        self.copy_size();
        self.set_modes();
    }

    pub(super) fn restore(&mut self) {
        if let Some(saved) = self.saved.take()
            && in_foreground(&self.real)
        {
            // A terminal that has gone away needs no restoring.
            _ = tcsetattr(&self.real, OptionalActions::Now, &saved);
        }
    }

    /// What must become ready before [`pass_keys`](Self::pass_keys) has work.
    pub(super) fn awaited(&self) -> Option<PollFd<'_>> {
        if self.typed.is_empty() {
            self.listening.then(|| PollFd::new(&self.real, PollFlags::IN))
        } else {
            Some(PollFd::new(&self.master, PollFlags::OUT))
        }
    }

    pub(super) fn next_look(&self) -> Option<Instant> {
        let settled = matches!(self.tenure, Tenure::Exclusive) && self.listening;
        (!settled && !self.hung_up).then(|| Instant::now() + LOOK_EVERY)
    }

    pub(super) fn pass_keys(&mut self, child: Pid) {
        self.set_modes();
        // Ctrl-D means the end of input only if the child reads it alone, so it waits its turn.
        if matches!(self.tenure, Tenure::Shared { .. })
            && self.slave.as_ref().is_some_and(has_input)
        {
            self.listening = false;
        }
        if self.typed.is_empty() && self.listening {
            self.read_keys();
            self.catch_suspend_key(child);
        }
        if !self.typed.is_empty() {
            match rustix::io::write(&self.master, &self.typed) {
                Ok(count) => _ = self.typed.drain(..count),
                Err(Errno::AGAIN | Errno::INTR) => {}
                Err(_) => self.typed.clear(),
            }
        }
    }

    /// Gives the real terminal the modes that it should have now, and decides whether to read it.
    fn set_modes(&mut self) {
        self.listening = false;
        let (Ok(current), Ok(inner)) = (tcgetattr(&self.real), tcgetattr(&self.master)) else {
            return;
        };
        if self.hung_up || !in_foreground(&self.real) {
            return;
        }
        let mut wanted = current.clone();
        match &self.tenure {
            Tenure::Exclusive => {
                self.typed.extend(typed_ahead(&self.real, &current));
                wanted.make_raw();
            }
            Tenure::Shared { given } if input_modes(&inner) == input_modes(given) => {
                self.restore();
                // Other modes than these mean that another program is reading the keys.
                self.listening = tcgetattr(&self.real).is_ok_and(|modes| edits_lines(&modes));
                return;
            }
            Tenure::Shared { .. } => {
                (wanted.input_modes, wanted.local_modes) = input_modes(&inner);
                wanted.special_codes = inner.special_codes;
            }
        }
        // Raw mode that another program set is left for that program to undo.
        if input_modes(&wanted) != input_modes(&current) {
            self.saved.get_or_insert(current);
            _ = tcsetattr(&self.real, OptionalActions::Now, &wanted);
        }
        self.listening = true;
    }

    fn read_keys(&mut self) {
        let mut keys = [0; 4096];
        if !has_input(&self.real) {
            return;
        }
        match (rustix::io::read(&self.real, &mut keys), tcgetattr(&self.real)) {
            (Err(Errno::AGAIN | Errno::INTR), _) => {}
            (Ok(0), Ok(modes)) => self.typed.push(modes.special_codes[SpecialCodeIndex::VEOF]),
            (Ok(count), Ok(_)) => self.typed.extend_from_slice(&keys[..count]),
            _ => (self.hung_up, self.listening) = (true, false),
        }
    }

    /// Ctrl-Z must stop the job that the user's shell knows of, which is this process's group.
    fn catch_suspend_key(&mut self, child: Pid) {
        let Ok(modes) = tcgetattr(&self.master) else { return };
        let key = modes.special_codes[SpecialCodeIndex::VSUSP];
        let live = modes.local_modes.contains(LocalModes::ISIG) && key != libc::_POSIX_VDISABLE;
        if live && self.typed.contains(&key) && self.foreground_job() == Some(child) {
            self.typed.retain(|&typed| typed != key);
            _ = kill_current_process_group(Signal::TSTP);
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.restore();
    }
}

/// Opened afresh where possible, so that it can be non-blocking without affecting the shell.
fn real_terminal() -> io::Result<Option<OwnedFd>> {
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC | OFlags::NONBLOCK;
    let controlling = || open("/dev/tty", flags, Mode::empty());
    let Some(stream) = [stdout(), stderr(), stdin()].into_iter().find(|stream| isatty(stream))
    else {
        return Ok(controlling().ok());
    };
    let by_name = ttyname(stream, Vec::new()).and_then(|name| open(name, flags, Mode::empty()));
    by_name.or_else(|_| controlling()).or_else(|_| stream.try_clone_to_owned()).map(Some)
}

/// Whole lines typed before raw mode. Linux would turn a waiting Ctrl-D into a NUL byte.
fn typed_ahead(terminal: &OwnedFd, modes: &Termios) -> Vec<u8> {
    let (mut typed, mut line) = (Vec::new(), [0; 4096]);
    while modes.local_modes.contains(LocalModes::ICANON)
        && typed.len() < line.len()
        && has_input(terminal)
    {
        let Ok(count) = rustix::io::read(terminal, &mut line) else { break };
        typed.extend_from_slice(&line[..count]);
        if !line[..count].ends_with(b"\n") {
            typed.push(modes.special_codes[SpecialCodeIndex::VEOF]);
        }
    }
    typed
}

fn has_input(terminal: &OwnedFd) -> bool {
    await_input(terminal, Instant::now()).unwrap_or(false)
}

/// A terminal that does not control this process has no background.
fn in_foreground(terminal: &OwnedFd) -> bool {
    tcgetpgrp(terminal).ok().is_none_or(|group| group == getpgrp())
}

/// With no echo, an earlier command of the pipeline may be asking for a password.
fn edits_lines(modes: &Termios) -> bool {
    modes.local_modes.contains(LocalModes::ICANON)
        && (modes.local_modes.contains(LocalModes::ECHO) || isatty(stdin()))
}

fn input_modes(modes: &Termios) -> (InputModes, LocalModes) {
    (modes.input_modes, modes.local_modes - LocalModes::EXTPROC)
}

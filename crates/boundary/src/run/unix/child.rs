//! A running command and its process group.

use std::ffi::c_int;
use std::io::{self, PipeWriter};
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::process;

use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use super::os;
use crate::run::RunError;
use crate::run::launch::{Prepared, refusal};
use crate::run::secret_file::SecretFile;

/// It is reaped only by [`Child::status`], so until then its id cannot pass to another process.
pub(crate) struct Child {
    process: process::Child,
    /// The signal that pauses it.
    pub(super) pause: Signal,
    _files: Vec<SecretFile>,
}

impl Child {
    /// With no terminal.
    pub(crate) fn start(prepared: Prepared) -> Result<Self, RunError> {
        Self::spawn(prepared, None, Vec::new())
    }

    pub(super) fn spawn(
        Prepared { mut command, environment, files, is_supervisor }: Prepared,
        terminal: Option<OwnedFd>,
        ignored: Vec<c_int>,
    ) -> Result<Self, RunError> {
        os::isolate(&mut command, terminal, ignored);
        let program = command.get_program().display().to_string();
        let process = os::spawn(command, &environment)
            .map_err(|cause| refusal(program, &environment, cause))?;
        let pause = if is_supervisor { Signal::TSTP } else { Signal::STOP };
        Ok(Self { process, pause, _files: files })
    }

    /// Its process id, which is also that of its group.
    pub(super) fn id(&self) -> Pid {
        Pid::from_child(&self.process)
    }

    pub(super) fn signal(&self, signal: Signal) {
        // This fails only when none of the group is left to receive it.
        _ = kill_process_group(self.id(), signal);
    }

    pub(crate) fn kill(&self) {
        self.signal(Signal::KILL);
    }

    /// Blocks until it has ended, then closes `running` to tell whoever polls the other end.
    pub(crate) fn announce_end(&self, running: PipeWriter) {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        _ = retry_on_intr(|| waitid(WaitId::Pid(self.id()), options));
        drop(running);
    }

    /// Its exit status as a shell gives it.
    pub(crate) fn status(mut self) -> io::Result<i32> {
        let status = self.process.wait()?;
        Ok(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default()))
    }
}

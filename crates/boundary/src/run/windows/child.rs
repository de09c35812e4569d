//! A running command and its job.

use std::io::{self, ErrorKind, PipeWriter};
use std::process::Command;

use tacita_platform::process::Job;

use crate::run::launch::{Prepared, refusal};
use crate::run::secret_file::SecretFile;
use crate::run::{RunError, Variables};

pub(crate) struct Child {
    job: Job,
    _files: Vec<SecretFile>,
}

impl Child {
    pub(crate) fn start(
        Prepared { mut command, environment, files, .. }: Prepared,
    ) -> Result<Self, RunError> {
        let program = command.get_program().display().to_string();
        let job = give(&mut command, &environment).and_then(|()| Job::spawn(&mut command));
        Ok(Self { job: job.map_err(|cause| refusal(program, &environment, cause))?, _files: files })
    }

    pub(crate) fn kill(&self) {
        self.job.kill();
    }

    /// Blocks until it has ended, then closes `running` to tell whoever watches the other end.
    pub(crate) fn announce_end(&self, running: PipeWriter) {
        self.job.await_end();
        drop(running);
    }

    pub(crate) fn status(self) -> io::Result<i32> {
        Ok(self.job.status()?.code().unwrap_or(1))
    }
}

/// An environment is UTF-16 here. A value that is no text is refused, and not altered.
fn give(command: &mut Command, environment: &[Variables]) -> io::Result<()> {
    command.env_clear();
    // Those that seem to have no name, such as `=C:`, are cmd's notes.
    let pairs = environment.iter().flat_map(Variables::pairs).filter(|(name, _)| !name.is_empty());
    for (name, value) in pairs {
        let name = String::from_utf8_lossy(name);
        let no_text = |_| io::Error::new(ErrorKind::InvalidInput, format!("{name} is not UTF-8"));
        command.env(&*name, str::from_utf8(value).map_err(no_text)?);
    }
    Ok(())
}

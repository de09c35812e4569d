//! Runs git so that it only reads, and only this machine.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tacita_platform::name;

use crate::ScanError;

/// Git, in a folder.
#[derive(Clone, Copy)]
pub(super) struct Git<'a>(pub(super) &'a Path);

impl Git<'_> {
    pub(super) fn command(self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command
            // A repository's own configuration could name any program as its file monitor.
            .args(["-c", "core.fsmonitor=false", "--no-replace-objects", "--literal-pathspecs"])
            .args(arguments)
            .current_dir(self.0)
            .envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_OPTIONAL_LOCKS", "0"), ("LC_ALL", "C")])
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub(super) fn output(self, arguments: &[&str]) -> Result<Vec<u8>, ScanError> {
        self.checked(self.command(arguments).output().map_err(ScanError::NoGit)?)
    }

    /// The output of a command that prints one line, less its line end.
    pub(super) fn line(self, arguments: &[&str]) -> Result<Vec<u8>, ScanError> {
        let mut line = self.output(arguments)?;
        line.pop();
        Ok(line)
    }

    /// What a command printed, or its complaint.
    pub(super) fn checked(self, output: Output) -> Result<Vec<u8>, ScanError> {
        if output.status.success() {
            return Ok(output.stdout);
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        Err(match complaint.lines().next() {
            Some(line) if line.contains("not a git repository") => {
                ScanError::NotARepository(self.0.to_owned())
            }
            Some(line) => ScanError::Git(line.trim_start_matches("fatal: ").to_owned()),
            None => ScanError::Git(output.status.to_string()),
        })
    }

    /// A path as git prints it, made absolute.
    pub(super) fn path(self, printed: &[u8]) -> PathBuf {
        self.0.join(name::from_bytes(printed))
    }
}

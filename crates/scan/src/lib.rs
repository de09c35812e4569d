//! Finds secrets in folders, staged changes and git history.
//!
//! A scan lists its files or blobs, then streams them through a [`Scrubber`] on every core. Nearly
//! all of them hold nothing, so that pass does no other work: lines and columns are counted in a
//! second reading, of only those that had a finding. No type that leaves this crate holds a value.

mod baseline;
mod content;
mod error;
mod fingerprint;
mod fix;
mod git;
mod ignored;
mod locate;
mod printable;
mod project;
mod report;
mod target;
mod tree;
mod workers;

use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::time::Instant;

use tacita_scrub::Scrubber;

pub use baseline::Baseline;
pub use error::ScanError;
pub use fix::{SecretFile, ignore_secret_files};
pub use git::hook;
pub use printable::{printable, printable_lines};
pub use project::Project;
pub use report::{Finding, Reason, Report, Skipped};
use target::Target;

/// One scan, ready to run.
pub struct Scan<'a> {
    /// Says what counts as a secret.
    pub scrubber: &'a Scrubber,
    /// The repository or folder that the paths belong to.
    pub project: &'a Project,
    /// Findings to leave out.
    pub baseline: &'a Baseline,
    /// Where relative paths start.
    pub folder: PathBuf,
    /// What to scan. With none, it is `folder`, or for git the whole project.
    pub paths: Vec<PathBuf>,
    /// Which version of the paths to read.
    pub source: Source,
    /// When to stop, and report the rest as skipped.
    pub deadline: Option<Instant>,
}

/// Which version of the files a scan reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The files on disk, less those that git ignores.
    Tree,
    /// All the files on disk.
    TreeWithIgnored,
    /// What the next commit would add.
    Staged,
    /// Every version that a branch, tag or other ref leads to.
    History,
}

/// How far a scan has come, for another thread to show.
#[derive(Debug, Default)]
pub struct Progress {
    /// Files or blobs listed so far.
    pub listed: AtomicU64,
    /// Those read to their end.
    pub finished: AtomicU64,
    /// Bytes read.
    pub bytes: AtomicU64,
}

impl Scan<'_> {
    /// Runs the scan. What cannot be read below a path is reported, and is not an error.
    pub fn run(&self, progress: &Progress) -> Result<Report, ScanError> {
        let targets = Target::all(self)?;
        let mut report = match self.source {
            Source::Tree | Source::TreeWithIgnored => tree::scan(self, &targets, progress),
            Source::Staged => git::scan_staged(self, &targets, progress),
            Source::History => git::scan_history(self, &targets, progress),
        }?;
        report.finish(self.baseline, progress);
        Ok(report)
    }

    fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

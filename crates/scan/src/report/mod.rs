//! What a scan found. Serialising a [`Report`] gives the JSON format.

mod sarif;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::{fmt, io};

use serde::Serialize;

use crate::content::{Outcome, Secret};
use crate::fingerprint::Fingerprints;
use crate::printable;
use crate::target::Names;
use crate::{Baseline, Progress};

/// The result of a scan. It holds no value.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    /// One for each place, ordered by path, line and column.
    pub findings: Vec<Finding>,
    /// What was not looked into, ignored files aside.
    pub skipped: Vec<Skipped>,
    /// Findings left out for a `tacita:allow` comment or the baseline.
    pub allowed: u64,
    /// Files and folders left out because git ignores them.
    pub ignored: u64,
    /// Files or blobs read.
    pub files: u64,
    /// Their total size.
    pub bytes: u64,
}

/// One secret in one place.
#[derive(Debug, Serialize)]
pub struct Finding {
    /// As reached from the path that was given.
    pub path: String,
    /// Counted from 1.
    pub line: u64,
    /// In characters, from 1.
    pub column: u64,
    /// The detection rule, or `stored`.
    pub kind: String,
    /// Names the finding in a baseline.
    pub fingerprint: String,
    /// The name of a stored secret.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// In history, the commit that brought it to this file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    #[serde(skip)]
    pub(crate) in_project: String,
    #[serde(skip)]
    pub(crate) real: PathBuf,
    #[serde(skip)]
    pub(crate) fills_file: bool,
}

/// Something that a scan did not look into.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Skipped {
    /// As reached from the path that was given.
    pub path: String,
    /// Why.
    pub reason: Reason,
}

/// Why something was skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// Links are followed only when they are named.
    Link,
    /// A FIFO, socket or device.
    NotAFile,
    /// Reading failed, or git lacks the blob.
    Unreadable,
    /// Its bytes were scanned, but it was not unpacked.
    Archive,
    /// The clone lacks its older commits.
    Shallow,
    /// Git could not say which ignored files it tracks.
    TrackedUnknown,
    /// The deadline passed first.
    OutOfTime,
}

impl Report {
    /// Takes in one file. `names` costs a scrub, so it is called only if there is something to say.
    pub(crate) fn add(
        &mut self,
        names: impl FnOnce() -> Names,
        outcome: &io::Result<Outcome>,
        commit: Option<&str>,
        mut is_wanted: impl FnMut(&Secret) -> bool,
    ) {
        let outcome = match outcome {
            Ok(outcome) if outcome.secrets.is_empty() && !outcome.is_archive => return,
            Ok(outcome) => outcome,
            Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                return self.skip(names(), Reason::OutOfTime);
            }
            Err(_) => return self.skip(names(), Reason::Unreadable),
        };
        let names = names();
        let mut fingerprints = Fingerprints::in_file(&names.in_project);
        for secret in &outcome.secrets {
            let fingerprint = fingerprints.next(&secret.basis);
            if secret.is_allowed {
                self.allowed += 1;
            } else if is_wanted(secret) {
                self.findings.push(Finding {
                    path: names.shown.clone(),
                    line: secret.line,
                    column: secret.column,
                    kind: secret.kind.clone(),
                    fingerprint,
                    name: secret.stored_as.clone(),
                    commit: commit.map(str::to_owned),
                    in_project: names.in_project.clone(),
                    real: names.real.clone(),
                    fills_file: outcome.is_mostly_secret,
                });
            }
        }
        if outcome.is_archive {
            self.skip(names, Reason::Archive);
        }
    }

    pub(crate) fn skip(&mut self, names: Names, reason: Reason) {
        self.skipped.push(Skipped { path: names.shown, reason });
    }

    /// Drops what overlapping paths found twice and what the baseline accepts, and sorts the rest.
    pub(crate) fn finish(&mut self, baseline: &Baseline, progress: &Progress) {
        let mut places = HashSet::new();
        self.findings
            .retain(|it| places.insert((it.real.clone(), it.line, it.column, it.commit.clone())));
        let found = self.findings.len();
        self.findings.retain(|finding| !baseline.accepts(finding));
        self.allowed += (found - self.findings.len()) as u64;
        self.findings.sort_by(|a, b| (&a.path, a.line, a.column).cmp(&(&b.path, b.line, b.column)));
        self.skipped.sort();
        self.skipped.dedup();
        self.files = progress.finished.load(Ordering::Relaxed);
        self.bytes = progress.bytes.load(Ordering::Relaxed);
    }
}

impl Finding {
    fn description(&self) -> String {
        let what =
            self.name.as_ref().map_or(self.kind.clone(), |name| format!("stored secret {name}"));
        match &self.commit {
            Some(commit) => format!("{what} in commit {commit:.12}"),
            None => what,
        }
    }
}

/// In the form that editors and terminals can jump to.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: {}", printable(&self.path), self.line, self.column, self.description())
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = match self.reason {
            Reason::Link => "a symbolic link",
            Reason::NotAFile => "not a regular file",
            Reason::Unreadable => "it cannot be read",
            Reason::Archive => "an archive, scanned but not unpacked",
            Reason::Shallow => "the commits that this shallow clone lacks",
            Reason::TrackedUnknown => {
                "any ignored files that git tracks, as git could not list them"
            }
            Reason::OutOfTime => "time ran out",
        };
        write!(f, "skipped {}: {reason}", printable(&self.path))
    }
}

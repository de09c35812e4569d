//! Findings that a project has accepted: a fingerprint and a path on each line.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use crate::{Finding, ScanError, fingerprint, project};

const HEADING: &str = "# Findings that `tacita scan` leaves out: a fingerprint, then a path.\n";

/// A set of accepted findings.
#[derive(Debug, Default)]
pub struct Baseline {
    /// Paths and fingerprints.
    accepted: BTreeSet<(String, String)>,
}

impl Baseline {
    /// Reads a baseline that must exist.
    pub fn read(path: &Path) -> Result<Self, ScanError> {
        let missing = || ScanError::at(path)(io::ErrorKind::NotFound.into());
        Self::parse(&project::read_text(path)?.ok_or_else(missing)?, path)
    }

    /// Reads a baseline, taking a missing file as an empty one.
    pub fn read_if_present(path: &Path) -> Result<Self, ScanError> {
        Self::parse(&project::read_text(path)?.unwrap_or_default(), path)
    }

    /// Accepts these findings too.
    pub fn accept(&mut self, findings: &[Finding]) {
        self.accepted.extend(findings.iter().map(entry));
    }

    /// Writes the baseline, sorted so that it merges well.
    pub fn write(&self, path: &Path) -> Result<(), ScanError> {
        let lines =
            self.accepted.iter().map(|(path, fingerprint)| format!("{fingerprint} {path}\n"));
        project::write(path, (HEADING.to_owned() + &lines.collect::<String>()).as_bytes())
    }

    pub(crate) fn accepts(&self, finding: &Finding) -> bool {
        self.accepted.contains(&entry(finding))
    }

    fn parse(text: &str, path: &Path) -> Result<Self, ScanError> {
        let mut accepted = BTreeSet::new();
        for (line, number) in text.lines().flat_map(|line| line.split('\r')).map(str::trim).zip(1..)
        {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let (fingerprint, file) = line
                .split_once(char::is_whitespace)
                .filter(|(fingerprint, _)| fingerprint::is_well_formed(fingerprint))
                .ok_or_else(|| ScanError::Baseline { path: path.to_owned(), line: number })?;
            accepted.insert((file.trim().to_owned(), fingerprint.to_ascii_lowercase()));
        }
        Ok(Self { accepted })
    }
}

fn entry(finding: &Finding) -> (String, String) {
    (crate::printable(&finding.in_project).trim().to_owned(), finding.fingerprint.clone())
}

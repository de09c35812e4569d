//! Scans the files on disk.

use std::collections::HashSet;
use std::fs::{self, File, FileType};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use tacita_platform::at::{self, Mode, OFlags};

use crate::content::{Content, Reader};
use crate::ignored::IgnoreRules;
use crate::project::repository_of;
use crate::{Progress, Reason, Report, Scan, ScanError, Source, Target, git, workers};

pub(crate) fn scan(
    scan: &Scan<'_>,
    targets: &[Target],
    progress: &Progress,
) -> Result<Report, ScanError> {
    let mut listing = Listing { scan, progress, files: Vec::new(), report: Report::default() };
    for target in targets {
        listing.add(target).map_err(ScanError::at(&target.real))?;
    }
    let Listing { files, mut report, .. } = listing;

    let start = || Reader::new(scan, progress);
    let outcomes = workers::map(&files, start, |reader, (_, path)| reader.scan(&mut open(path)?));
    for ((target, path), outcome) in files.iter().zip(outcomes) {
        report.add(|| target.names(scan, path), &outcome, None, |_| true);
    }
    Ok(report)
}

struct Listing<'a> {
    scan: &'a Scan<'a>,
    progress: &'a Progress,
    files: Vec<(&'a Target, PathBuf)>,
    report: Report,
}

impl<'a> Listing<'a> {
    /// Fails if the target itself cannot be read: silence about it would pass for a clean result.
    fn add(&mut self, target: &'a Target) -> io::Result<()> {
        let kind = fs::metadata(&target.real)?.file_type();
        if kind.is_dir() {
            fs::read_dir(&target.real)?;
            self.add_folder(target);
        } else {
            kind.is_file().then(|| open(&target.real)).transpose()?;
            self.add_entry(target, target.real.clone(), kind);
        }
        Ok(())
    }

    fn add_folder(&mut self, target: &'a Target) {
        let ignoring = self.scan.source == Source::Tree;
        let top = repository_of(&target.real).filter(|top| ignoring && *top != target.real);
        let rules = top.map(|top| IgnoreRules::above(&target.real, top)).unwrap_or_default();
        let mut repositories = Vec::from_iter(top.map(|_| target.real.clone()));
        let mut ignored = HashSet::new();
        let mut pending = vec![(target.real.clone(), rules)];

        while let Some((folder, mut rules)) = pending.pop() {
            if self.scan.is_out_of_time() {
                return self.skip(target, &target.real, Reason::OutOfTime);
            }
            let Ok(mut entries) = entries_of(&folder) else {
                self.skip(target, &folder, Reason::Unreadable);
                continue;
            };
            let has_git = entries.extract_if(.., |(path, _)| path.ends_with(".git")).count() > 0;
            if ignoring && has_git {
                rules = IgnoreRules::of_repository(&folder);
                repositories.push(folder.clone());
            }
            if ignoring && entries.iter().any(|(path, _)| path.ends_with(".gitignore")) {
                rules = rules.entering(&folder);
            }
            for (path, kind) in entries {
                if rules.ignores(&path, kind.is_dir()) {
                    ignored.insert(path);
                } else if kind.is_dir() {
                    pending.push((path, rules.clone()));
                } else {
                    self.add_entry(target, path, kind);
                }
            }
        }

        self.report.ignored += ignored.len() as u64;
        for folder in repositories.iter().filter(|_| !ignored.is_empty()) {
            self.add_tracked(target, folder, &ignored);
        }
    }

    /// Git does not ignore what it already tracks, and such a file is the likeliest to leak.
    fn add_tracked(&mut self, target: &'a Target, folder: &Path, ignored: &HashSet<PathBuf>) {
        let Ok(mut paths) = git::tracked(folder) else {
            return self.skip(target, folder, Reason::TrackedUnknown);
        };
        paths.retain(|path| path.ancestors().any(|path| ignored.contains(path)));
        for path in paths {
            self.report.ignored =
                self.report.ignored.saturating_sub(ignored.contains(&path).into());
            // A folder on the way may have been replaced by a link that leads out of the tree.
            let is_direct =
                path.parent().is_some_and(|up| up.canonicalize().is_ok_and(|real| real == up));
            if is_direct && let Ok(found) = fs::symlink_metadata(&path) {
                self.add_entry(target, path, found.file_type());
            }
        }
    }

    fn add_entry(&mut self, target: &'a Target, path: PathBuf, kind: FileType) {
        if kind.is_file() {
            self.progress.listed.fetch_add(1, Ordering::Relaxed);
            self.files.push((target, path));
        } else if kind.is_symlink() {
            self.skip(target, &path, Reason::Link);
        } else if !kind.is_dir() {
            self.skip(target, &path, Reason::NotAFile);
        }
    }

    fn skip(&mut self, target: &Target, path: &Path, reason: Reason) {
        self.report.skip(target.names(self.scan, path), reason);
    }
}

fn entries_of(folder: &Path) -> io::Result<Vec<(PathBuf, FileType)>> {
    fs::read_dir(folder)?
        .map(|entry| entry.and_then(|entry| Ok((entry.path(), entry.file_type()?))))
        .collect()
}

/// Neither waits nor follows, in case the file has become a FIFO or a link since it was listed.
fn open(path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(at::open(path, flags, Mode::empty())?.into())
}

impl Content for File {
    fn restart(&mut self) -> io::Result<()> {
        self.rewind()
    }
}

//! Scans staged changes and history, through the `git` program. Each blob is read once.

mod blobs;
mod changes;
pub mod hook;
mod program;

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use self::blobs::Blobs;
use self::changes::Change;
use self::program::Git;
use crate::content::{Outcome, Reader, Secret};
use crate::{Progress, Reason, Report, Scan, ScanError, Target, workers};

/// Reports the secrets that the index has and the last commit does not.
pub(crate) fn scan_staged(
    scan: &Scan<'_>,
    targets: &[Target],
    progress: &Progress,
) -> Result<Report, ScanError> {
    let mut report = Report::default();
    for target in targets {
        let (git, only) = git_for(target);
        let changes = changes::staged(git, only)?;
        let blobs = changes.iter().flat_map(|change| [Some(&change.blob), change.former.as_ref()]);
        let outcomes = scan_blobs(scan, git, blobs.flatten(), progress);
        for Change { path, blob, former, .. } in &changes {
            let mut known = Known::default();
            if let Some(Ok(former)) = former.as_ref().map(|former| &outcomes[former]) {
                // An allowed secret does not excuse a later one that lacks the comment.
                for secret in former.secrets.iter().filter(|secret| !secret.is_allowed) {
                    known.count(secret);
                }
            }
            known.next_version();
            report.add(
                || target.names(scan, path),
                &outcomes[blob],
                None,
                |secret| known.is_new(secret),
            );
        }
    }
    Ok(report)
}

/// Reports each secret of each file once, in the commit that brought it there.
pub(crate) fn scan_history(
    scan: &Scan<'_>,
    targets: &[Target],
    progress: &Progress,
) -> Result<Report, ScanError> {
    let mut report = Report::default();
    for target in targets {
        let (git, only) = git_for(target);
        if git.line(&["rev-parse", "--is-shallow-repository"])? == b"true" {
            report.skip(target.names(scan, &target.real), Reason::Shallow);
        }
        let changes = changes::committed(git, only)?;
        let outcomes = scan_blobs(scan, git, changes.iter().map(|change| &change.blob), progress);
        let mut known_by_path = HashMap::<_, Known>::new();
        for Change { path, blob, commit, .. } in &changes {
            let known = known_by_path.entry(path).or_default();
            known.next_version();
            let is_new = |secret: &Secret| known.is_new(secret);
            report.add(|| target.names(scan, path), &outcomes[blob], commit.as_deref(), is_new);
        }
    }
    Ok(report)
}

/// The files below `folder` that git tracks.
pub(crate) fn tracked(folder: &Path) -> Result<Vec<PathBuf>, ScanError> {
    let listing = Git(folder).output(&["ls-files", "-z"])?;
    let names = listing.split(|&byte| byte == 0).filter(|name| !name.is_empty());
    Ok(names.map(|name| Git(folder).path(name)).collect())
}

/// Git in the target if that is a folder. Otherwise git above it, and the one path to look at.
fn git_for(target: &Target) -> (Git<'_>, Option<&Path>) {
    let folder = target.real.ancestors().find(|folder| folder.is_dir()).unwrap_or(&target.real);
    (Git(folder), target.real.strip_prefix(folder).ok().filter(|below| *below != Path::new("")))
}

fn scan_blobs<'a>(
    scan: &Scan<'_>,
    git: Git<'_>,
    ids: impl Iterator<Item = &'a String>,
    progress: &Progress,
) -> HashMap<&'a String, io::Result<Outcome>> {
    let mut seen = HashSet::new();
    let ids: Vec<_> = ids.filter(|id| seen.insert(*id)).collect();
    progress.listed.fetch_add(ids.len() as u64, Ordering::Relaxed);
    let start = || (Reader::new(scan, progress), Blobs::new(git));
    let outcomes = workers::map(&ids, start, |(reader, blobs), id| {
        if scan.is_out_of_time() {
            return Err(io::ErrorKind::TimedOut.into());
        }
        reader.scan(&mut blobs.open(id)?)
    });
    ids.into_iter().zip(outcomes).collect()
}

/// How often each secret has stood in the earlier versions of one file.
#[derive(Default)]
struct Known {
    most: HashMap<String, usize>,
    in_this_version: HashMap<String, usize>,
}

impl Known {
    fn next_version(&mut self) {
        for (identity, count) in self.in_this_version.drain() {
            let most = self.most.entry(identity).or_default();
            *most = count.max(*most);
        }
    }

    fn is_new(&mut self, secret: &Secret) -> bool {
        self.count(secret) > self.most.get(&secret.identity).copied().unwrap_or_default()
    }

    fn count(&mut self, secret: &Secret) -> usize {
        let count = self.in_this_version.entry(secret.identity.clone()).or_default();
        *count += 1;
        *count
    }
}

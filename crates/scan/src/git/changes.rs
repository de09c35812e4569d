//! Lists the blobs that the index or the commits put at each path.

use std::path::{Path, PathBuf};

use super::Git;
use crate::ScanError;

/// Each changed file as `:MODES IDS STATUS`, then its path from the current folder.
const RAW: [&str; 6] =
    ["--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff", "--relative"];

/// A file's new version.
pub(super) struct Change {
    pub(super) path: PathBuf,
    pub(super) blob: String,
    pub(super) former: Option<String>,
    pub(super) commit: Option<String>,
}

pub(super) fn staged(git: Git<'_>, only: Option<&Path>) -> Result<Vec<Change>, ScanError> {
    // Outside a repository `git diff` turns into another command, and complains of its options.
    git.output(&["rev-parse", "--git-dir"])?;
    let output = git.command(&["diff", "--cached"]).args(RAW).arg("--").args(only).output();
    parse(git, &git.checked(output.map_err(ScanError::NoGit)?)?)
}

/// Oldest first. Of a merge, only what none of its parents had.
pub(super) fn committed(git: Git<'_>, only: Option<&Path>) -> Result<Vec<Change>, ScanError> {
    let mut list = git
        .command(&["rev-list", "--all", "--topo-order", "--reverse"])
        .spawn()
        .map_err(ScanError::NoGit)?;
    let mut compare = git.command(&["diff-tree", "--stdin", "-r", "-c", "--root"]);
    compare.args(RAW).arg("--").args(only);
    if let Some(commits) = list.stdout.take() {
        compare.stdin(commits);
    }
    let compared = compare.output();
    // This closes our end of the pipe, so that `rev-list` ends even if its reader did so early.
    drop(compare);
    let listed = list.wait_with_output().map_err(ScanError::NoGit)?;
    let changes = git.checked(compared.map_err(ScanError::NoGit)?)?;
    git.checked(listed)?;
    parse(git, &changes)
}

fn parse(git: Git<'_>, output: &[u8]) -> Result<Vec<Change>, ScanError> {
    let unexpected = || ScanError::Git("its list of changes is in an unknown form".to_owned());
    let mut fields = output.split(|&byte| byte == 0).filter(|field| !field.is_empty());
    let (mut changes, mut commit) = (Vec::new(), None);
    while let Some(field) = fields.next() {
        let field = str::from_utf8(field).map_err(|_| unexpected())?;
        if !field.starts_with(':') {
            commit = Some(field.to_owned());
            continue;
        }
        let words: Vec<_> = field.trim_start_matches(':').split(' ').collect();
        let (modes, rest) = words.split_at(words.len() / 2);
        let ([former_mode, .., mode], [former, .., blob, _], Some(path)) =
            (modes, rest, fields.next())
        else {
            return Err(unexpected());
        };
        if is_blob(mode) {
            changes.push(Change {
                path: git.path(path),
                blob: (*blob).to_owned(),
                former: is_blob(former_mode).then(|| (*former).to_owned()),
                commit: commit.clone(),
            });
        }
    }
    Ok(changes)
}

/// A file or a link, rather than a submodule or nothing.
fn is_blob(mode: &str) -> bool {
    mode.starts_with("100") || mode == "120000"
}

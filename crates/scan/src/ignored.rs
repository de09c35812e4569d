//! Git's ignore rules, folder by folder.
//!
//! The `ignore` crate matches the patterns. Its walker is not used, because it opens any
//! `.gitignore`, and so hangs on one that is a FIFO or a link to `/dev/zero`.

use std::fs;
use std::iter::successors;
use std::path::Path;
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// The rules in force in one folder, the most specific first. The default ignores nothing.
#[derive(Clone, Default)]
pub(crate) struct IgnoreRules(Option<Rc<(Gitignore, IgnoreRules)>>);

impl IgnoreRules {
    /// The rules that a repository starts from: the user's and its own `info/exclude`.
    pub(crate) fn of_repository(top: &Path) -> Self {
        let global = Self::default().with(GitignoreBuilder::new(top).build_global().0);
        global.with_file(top, ".git/info/exclude")
    }

    /// The rules that reach `folder` from the folders above it in its repository.
    pub(crate) fn above(folder: &Path, top: &Path) -> Self {
        let between: Vec<_> = folder.ancestors().skip(1).filter(|up| up.starts_with(top)).collect();
        between.into_iter().rev().fold(Self::of_repository(top), Self::entering)
    }

    /// These rules and the `.gitignore` of `folder`.
    pub(crate) fn entering(self, folder: &Path) -> Self {
        self.with_file(folder, ".gitignore")
    }

    pub(crate) fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        successors(self.0.as_deref(), |(_, outer)| outer.0.as_deref())
            .map(|(patterns, _)| patterns.matched(path, is_folder))
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
    }

    /// A rule that cannot be read is left out, so that more is scanned and never less.
    fn with_file(self, folder: &Path, name: &str) -> Self {
        let file = folder.join(name);
        if !fs::symlink_metadata(&file).is_ok_and(|found| found.is_file()) {
            return self;
        }
        let mut patterns = GitignoreBuilder::new(folder);
        let text = fs::read(file).unwrap_or_default();
        for line in String::from_utf8_lossy(&text).trim_start_matches('\u{feff}').lines() {
            let _ = patterns.add_line(None, line);
        }
        self.with(patterns.build().unwrap_or_else(|_| Gitignore::empty()))
    }

    fn with(self, patterns: Gitignore) -> Self {
        if patterns.is_empty() { self } else { Self(Some(Rc::new((patterns, self)))) }
    }
}

//! Names as a page gets them, with each stored value replaced by its placeholder.
//!
//! A page acts on what it was shown, so a masked name leads back to its file. It does so only by
//! matching a name that is there: were a placeholder ever expanded, a page could write a value into
//! a folder that someone else reads.

use std::collections::BTreeSet;

use tacita_scrub::Scrubber;

use crate::error::{DriveError, Result};
use crate::path::LONGEST_NAME;
use crate::view::View;
use crate::{Conflict, Drive, DrivePath, Entry};

/// With which a placeholder starts, even one that the limit on a name has cut short.
const SIGN: char = '{';

/// Hides stored values in names.
pub struct NameMask(Scrubber);

impl NameMask {
    /// Hides what `scrubber` finds.
    pub fn new(scrubber: Scrubber) -> Self {
        Self(scrubber.without_abbreviations())
    }

    /// A path, or a sentence about one. Each name is masked alone, so that a folder has the same
    /// name in every path.
    pub fn text(&self, text: &str) -> String {
        Vec::from_iter(text.split('/').map(|part| self.part(part))).join("/")
    }

    /// `entries`, with every path in them masked.
    pub fn entries(&self, mut entries: Vec<Entry>) -> Vec<Entry> {
        // Neighbours mostly share their folder.
        let (mut folder, mut masked_folder) = (String::new(), String::new());
        for entry in &mut entries {
            let (path, name) = (entry.path.as_str(), entry.path.name());
            let above = &path[..path.len() - name.len()];
            if above != folder {
                folder = above.to_owned();
                masked_folder = self.path(&DrivePath::part(above)).as_str().to_owned();
            }
            entry.path = DrivePath::part(&format!("{masked_folder}{}", self.name(name)));
            if let Some(Conflict::Diverged { other } | Conflict::Collides { other }) =
                &mut entry.conflict
            {
                *other = self.path(other);
            }
        }
        entries
    }

    /// `path`, which is still a path of as many names.
    pub fn path(&self, path: &DrivePath) -> DrivePath {
        let names = Vec::from_iter(path.as_str().split('/').map(|name| self.name(name)));
        DrivePath::part(&names.join("/"))
    }

    fn name(&self, name: &str) -> String {
        let mut masked = self.part(name);
        masked.truncate(masked.floor_char_boundary(LONGEST_NAME));
        masked
    }

    /// The slash in a project's label would pass for a folder's.
    fn part(&self, part: &str) -> String {
        self.0.scrub_text(part).replace('/', ":")
    }
}

impl Drive<'_> {
    /// The path that `mask` shows as `shown`. A name that stands for none is taken as it is.
    pub fn unmask(&self, shown: &DrivePath, mask: &NameMask) -> Result<DrivePath> {
        if !shown.as_str().contains(SIGN) {
            return Ok(shown.clone());
        }
        let view = self.view()?;
        shown.as_str().split('/').try_fold(DrivePath::default(), |folder, name| {
            match view.names_shown_as(name, &folder, mask)[..] {
                [] => folder.join(name),
                [meant] => folder.join(meant),
                _ => Err(DriveError::MaskedAlike(shown.clone())),
            }
        })
    }
}

impl View {
    /// What is in `folder` now goes before what was removed from it.
    fn names_shown_as(&self, shown: &str, folder: &DrivePath, mask: &NameMask) -> Vec<&str> {
        if !shown.contains(SIGN) {
            return Vec::new();
        }
        let (removed, present): (Vec<_>, Vec<_>) =
            self.under(folder).partition(|head| head.is_removed());
        let mut groups =
            [present, removed].map(|it| Vec::from_iter(it.iter().map(|&head| &head.state.path)));
        groups[0].extend(self.mounts.iter().map(|mount| &mount.at));
        let mut matches = groups.into_iter().map(|paths| {
            let names = paths.into_iter().filter_map(|path| path.below(folder)?.split('/').next());
            let names = BTreeSet::from_iter(names).into_iter();
            Vec::from_iter(names.filter(|name| mask.name(name) == shown))
        });
        matches.find(|names| !names.is_empty()).unwrap_or_default()
    }
}

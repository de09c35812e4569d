//! What differs between a snapshot and a later one, or the disk.

mod compare;

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tacita_blobs::Blobs;
use tacita_store::{Progress, Unit};
use zeroize::Zeroizing;

use self::compare::{Comparison, Item};
use crate::disk::Walk;
use crate::error::Result;
use crate::listing::Listing;
use crate::{Problem, Root, Snapshot, Snapshots, Source};

/// One entry that differs. A new time of change alone is no difference.
pub struct Change {
    /// As a restore would have it.
    pub path: PathBuf,
    /// How.
    pub difference: Difference,
    /// The content, if each side is a small file or absent.
    pub texts: Option<Texts>,
}

/// How an entry differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Difference {
    /// Only the later side has it.
    Added,
    /// Only the earlier side has it.
    Removed,
    /// In its content, target or type.
    Modified,
    /// In its mode, owner or extended attributes alone.
    Attributes,
}

/// A file's content on both sides, with any secrets in it.
pub struct Texts {
    /// The earlier.
    pub old: Zeroizing<Vec<u8>>,
    /// The later.
    pub new: Zeroizing<Vec<u8>>,
}

impl Snapshots<'_> {
    /// Gives `each` what has changed since `old`: in `new`, or else on the disk, outside the
    /// `skipped` folders. Returns what could not be read there.
    pub fn diff(
        &self,
        old: &Snapshot,
        new: Option<&Snapshot>,
        skipped: &[PathBuf],
        progress: &Progress,
        each: &mut dyn FnMut(Change),
    ) -> Result<Vec<Problem>> {
        progress.begin("Comparing", Unit::Bytes, None);
        let one_space = self.space_of(new.unwrap_or(old))? == self.space_of(old)?;
        let comparison = Comparison { time: old.time, one_space, progress };
        let (old_blobs, mut problems) = (self.blobs_of(old)?, Vec::new());
        if let Some(new) = new {
            let new_blobs = self.blobs_of(new)?;
            for (root, old, new) in pair(&old.roots, &new.roots) {
                problems.extend(comparison.run(
                    root,
                    stored(&old_blobs, old),
                    stored(&new_blobs, new),
                    each,
                )?);
            }
            return Ok(problems);
        }
        let skipped = self.identities(skipped);
        for root in &old.roots {
            let (source, mut unread) =
                (Source::new(&root.path, root.excludes.clone())?, Vec::new());
            let is_gone =
                root.path.symlink_metadata().is_err_and(|it| it.kind() == io::ErrorKind::NotFound);
            let walk = Walk::new(&source, &skipped).filter(|_| !is_gone).filter_map(|found| {
                found
                    .map(|found| Ok(Item::OnDisk(found)))
                    .map_err(|problem| unread.push(problem))
                    .ok()
            });
            problems.extend(comparison.run(root, stored(&old_blobs, Some(root)), walk, each)?);
            problems.append(&mut unread);
        }
        Ok(problems)
    }
}

fn stored<'a>(
    blobs: &'a Blobs<'a>,
    root: Option<&'a Root>,
) -> impl Iterator<Item = Result<Item<'a>>> {
    let entries = root.into_iter().flat_map(|root| Listing::new(blobs, &root.listing));
    entries.map(|entry| Ok(Item::Stored(entry?, blobs)))
}

/// Matches roots by path, and the rest by name. The first of each three is the one to name it by.
fn pair<'a>(
    old: &'a [Root],
    new: &'a [Root],
) -> Vec<(&'a Root, Option<&'a Root>, Option<&'a Root>)> {
    let mut left: BTreeMap<_, _> = old.iter().map(|root| (&root.path, root)).collect();
    let by_path = Vec::from_iter(new.iter().map(|root| (root, left.remove(&root.path))));
    let mut left: BTreeMap<_, _> = left.into_values().map(|root| (&root.name, root)).collect();
    let mut pairs = Vec::from_iter(
        by_path
            .into_iter()
            .map(|(root, old)| (root, old.or_else(|| left.remove(&root.name)), Some(root))),
    );
    pairs.extend(left.into_values().map(|root| (root, Some(root), None)));
    pairs
}

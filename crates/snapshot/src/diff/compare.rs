//! Two trees' entries, side by side.

use std::cmp::Ordering;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use jiff::Timestamp;
use tacita_blobs::{BlobError, Blobs};
use tacita_platform::at::FileType;
use tacita_store::Progress;
use zeroize::Zeroizing;

use super::{Change, Difference, Texts};
use crate::create::is_unchanged;
use crate::disk::{self, Found, extended};
use crate::entry::{Attributes, Entry, Kind, below};
use crate::error::Result;
use crate::{Cause, Problem, Root, SnapshotError, StoredFile};

/// Larger files are compared, but not handed over.
const LARGEST_TEXT: u64 = 1 << 20;

/// An entry of either side.
pub(super) enum Item<'a> {
    Stored(Entry, &'a Blobs<'a>),
    OnDisk(Found),
}

pub(super) struct Comparison<'a> {
    /// When the earlier snapshot was begun.
    pub(super) time: Timestamp,
    /// Whether both sides' content has the same ids.
    pub(super) one_space: bool,
    pub(super) progress: &'a Progress,
}

impl Comparison<'_> {
    pub(super) fn run<'a>(
        &self,
        root: &Root,
        mut olds: impl Iterator<Item = Result<Item<'a>>>,
        mut news: impl Iterator<Item = Result<Item<'a>>>,
        each: &mut dyn FnMut(Change),
    ) -> Result<Vec<Problem>> {
        let mut problems = Vec::new();
        let (mut next_old, mut next_new) = (olds.next().transpose()?, news.next().transpose()?);
        loop {
            self.progress.check()?;
            let (order, path) = match (&next_old, &next_new) {
                (Some(old), Some(new)) => (old.path().cmp(new.path()), old.path().min(new.path())),
                (Some(old), None) => (Ordering::Less, old.path()),
                (None, Some(new)) => (Ordering::Greater, new.path()),
                (None, None) => return Ok(problems),
            };
            let old = next_old.as_ref().filter(|_| order.is_le());
            let new = next_new.as_ref().filter(|_| order.is_ge());
            match self.compare(old, new) {
                Ok(None) => {}
                Ok(Some((difference, texts))) => {
                    each(Change { path: below(&root.name, path), difference, texts })
                }
                Err(SnapshotError::Blobs(BlobError::Source(error) | BlobError::Sink(error))) => {
                    problems.push(Cause::Io(error).at(below(&root.path, path)));
                }
                Err(error) => return Err(error),
            }
            if order.is_le() {
                next_old = olds.next().transpose()?;
            }
            if order.is_ge() {
                next_new = news.next().transpose()?;
            }
        }
    }

    fn compare(
        &self,
        old: Option<&Item<'_>>,
        new: Option<&Item<'_>>,
    ) -> Result<Option<(Difference, Option<Texts>)>> {
        let difference = match (old, new) {
            (Some(Item::Stored(old, blobs)), Some(new)) => {
                match self.attributes_if_same(old, blobs, new)? {
                    Some(new) => {
                        let same = Attributes { modified: old.attributes.modified, ..new }
                            == old.attributes;
                        return Ok((!same).then_some((Difference::Attributes, None)));
                    }
                    None => Difference::Modified,
                }
            }
            (Some(_), _) => Difference::Removed,
            (None, _) => Difference::Added,
        };
        let text = |item: Option<&Item<'_>>| {
            item.map_or(Ok(Some(Zeroizing::default())), |it| it.text(self.progress))
        };
        Ok(Some((difference, text(old)?.zip(text(new)?).map(|(old, new)| Texts { old, new }))))
    }

    /// Those of `new`, if it has the content of `old`.
    fn attributes_if_same(
        &self,
        old: &Entry,
        blobs: &Blobs<'_>,
        new: &Item<'_>,
    ) -> Result<Option<Attributes>> {
        let stored = |blobs, data| StoredFile { blobs, data, progress: self.progress };
        let (is_same, attributes) = match (new, old.data()) {
            (Item::Stored(new, new_blobs), data) => {
                let is_same = match data.zip(new.data()) {
                    Some((old, new))
                        if old.size() == new.size()
                            && !(self.one_space && old.holes == new.holes) =>
                    {
                        digest(&stored(blobs, old))? == digest(&stored(new_blobs, new))?
                    }
                    _ => old.kind == new.kind,
                };
                (is_same, new.attributes.clone())
            }
            (Item::OnDisk(found), _) if found.status.kind != FileType::RegularFile => {
                let new = found.describe().map_err(BlobError::Source)?;
                (old.kind == new.kind, new.attributes)
            }
            (Item::OnDisk(found), _) if is_unchanged(old, self.time, &found.status) => {
                (true, old.attributes.clone())
            }
            (Item::OnDisk(found), Some(data)) if data.size() == found.status.size => {
                let (file, mut hasher) = (open(found)?, blake3::Hasher::new());
                hasher.update_reader(&file).map_err(BlobError::Source)?;
                let extended = extended::of_open(&file).map_err(BlobError::Source)?;
                (
                    hasher.finalize() == digest(&stored(blobs, data))?,
                    found.status.attributes(extended),
                )
            }
            (Item::OnDisk(_), _) => return Ok(None),
        };
        Ok(is_same.then_some(attributes))
    }
}

impl Item<'_> {
    fn path(&self) -> &PathBuf {
        match self {
            Self::Stored(entry, _) => &entry.path,
            Self::OnDisk(found) => &found.path,
        }
    }

    fn text(&self, progress: &Progress) -> Result<Option<Zeroizing<Vec<u8>>>> {
        let mut text = Zeroizing::new(Vec::new());
        match self {
            Self::Stored(Entry { kind: Kind::File(data), .. }, blobs)
                if data.size() <= LARGEST_TEXT =>
            {
                StoredFile { blobs, data, progress }.read(&mut *text)?;
            }
            Self::OnDisk(found)
                if found.status.kind == FileType::RegularFile
                    && found.status.size <= LARGEST_TEXT =>
            {
                open(found)?
                    .take(LARGEST_TEXT + 1)
                    .read_to_end(&mut text)
                    .map_err(BlobError::Source)?;
            }
            _ => return Ok(None),
        }
        // A file that has grown past the limit may be cut inside a secret.
        Ok(Some(text).filter(|text| text.len() as u64 <= LARGEST_TEXT))
    }
}

fn open(found: &Found) -> Result<File, BlobError> {
    Ok(disk::open_file(found.folder(), &found.name).map_err(BlobError::Source)?.0)
}

fn digest(file: &StoredFile<'_>) -> Result<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    file.read(&mut hasher)?;
    Ok(hasher.finalize())
}

//! Making a snapshot: one thread walks and lists, and the others read files.

mod earlier;
mod read;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use tacita_blobs::Blobs;
use tacita_platform::at::FileType;
use tacita_store::{LogId, Progress, SpaceKind, StoreError, Unit};

use self::earlier::Earlier;
pub(crate) use self::earlier::is_unchanged;
use self::read::{Reader, Reading};
use crate::disk::{self, Found, Identity, Walk};
use crate::entry::{Entry, below};
use crate::error::Result;
use crate::listing::ListingWriter;
use crate::{Problem, Root, Snapshot, SnapshotError, Snapshots, Source, pipeline, source};

/// What to snapshot.
#[derive(Default)]
pub struct Plan<'a> {
    /// The trees.
    pub sources: Vec<Source>,
    /// Folders to pass over wherever they turn up. The home always is.
    pub skipped: Vec<PathBuf>,
    /// See [`Snapshot::label`].
    pub label: Option<String>,
    /// See [`Snapshot::automatic`]. Such a one is stored only if anything has changed.
    pub automatic: bool,
    /// Reads every file, also those that look unchanged.
    pub reread: bool,
    /// Supplies the content of files that cannot simply be read.
    pub substitute: Option<&'a dyn Substitute>,
}

/// Gives some files other content than their bytes, such as a consistent copy of a live database.
pub trait Substitute: Sync {
    /// Whether the file at `path` may be one of them. Its times then prove nothing.
    fn may_apply(&self, path: &Path) -> bool;

    /// Calls `store` with the content of `file`, or does not, to have its own bytes stored.
    fn supply(
        &self,
        path: &Path,
        file: &File,
        store: &mut dyn FnMut(&mut dyn Read),
    ) -> io::Result<()>;
}

/// A snapshot that is stored.
#[derive(Debug)]
pub struct Created {
    /// The new one, or the one before it if an automatic one found no change.
    pub snapshot: Snapshot,
    /// Whether it is the new one.
    pub is_new: bool,
    /// By how much the home grew.
    pub bytes_added: u64,
    /// What makes it partial.
    pub problems: Vec<Problem>,
}

/// The walk's and the readers' findings, in order.
enum Step<'a, T> {
    Entry(&'a Source, T),
    Problem(Problem),
    End(&'a Source),
}

#[derive(Default)]
struct Gathered {
    roots: Vec<Root>,
    files: u64,
    bytes: u64,
    problems: Vec<Problem>,
}

impl Snapshots<'_> {
    /// Stores a snapshot durably. What cannot be read is left out, and makes it partial.
    pub fn create(&self, mut plan: Plan<'_>, progress: &Progress) -> Result<Created> {
        let time = Timestamp::now();
        source::name_apart(&mut plan.sources);
        for source in &plan.sources {
            self.admit(source)?;
        }
        let space = self.store.space(SpaceKind::Snapshots, &self.name)?;
        let blobs = Blobs::open(self.store, space)?;
        // Listings get packs of their own, so that the files of a lost pack can still be named.
        let (writer, lister) = (blobs.writer(progress)?, blobs.writer(progress)?);
        let own = Vec::from_iter(self.list().iter().filter(|snapshot| {
            snapshot.device == self.store.device() && self.space_of(snapshot).ok() == Some(space)
        }));
        let newest: BTreeMap<_, _> = (own.iter().filter(|_| !plan.reread))
            .flat_map(|it| it.roots.iter().map(|root| (&root.path, (root, it.time))))
            .collect();

        progress.begin("Storing", Unit::Bytes, None);
        let skipped = self.identities(&plan.skipped);
        let steps = plan.sources.iter().flat_map(|source| {
            let mut earlier = Earlier::new(&blobs, newest.get(&source.path).copied());
            let steps = Walk::new(source, &skipped).map(move |found| match found {
                Ok(found) => Step::Entry(source, (earlier.unchanged(&found), found)),
                Err(problem) => Step::Problem(problem),
            });
            steps.chain([Step::End(source)])
        });
        let reader = Reader { writer: &writer, substitute: plan.substitute, progress };
        let Gathered { roots, files, bytes, mut problems } =
            gather(steps, &reader, ListingWriter::new(&lister))?;
        if roots.is_empty() {
            let first = problems.drain(..).next();
            return Err(first.map_or(SnapshotError::NoSnapshots, SnapshotError::NothingRead));
        }

        let snapshot = Snapshot {
            id: LogId::random().map_err(StoreError::from)?.to_string()[..16].to_owned(),
            time,
            device: self.store.device(),
            device_name: self.store.device_name().to_owned(),
            roots,
            files,
            bytes,
            skipped: problems.len() as u64,
            automatic: plan.automatic,
            label: plan.label,
        };
        let before = own.iter().rfind(|before| paths(before).eq(paths(&snapshot)));
        let same =
            before.filter(|it| (&it.roots, it.skipped) == (&snapshot.roots, snapshot.skipped));
        let same = same.filter(|_| plan.automatic);
        // Even with no change, content may have been stored anew for a pack that was lost.
        let records = Vec::from_iter(same.is_none().then(|| snapshot.to_record()));
        let bytes_added = writer.flush()? + lister.commit(records)?.bytes_added;
        let snapshot = same.map_or(snapshot, |&same| same.clone());
        Ok(Created { snapshot, is_new: same.is_none(), bytes_added, problems })
    }

    /// Refuses a source that is part of the home.
    pub fn admit(&self, source: &Source) -> Result<()> {
        let is_link = source.path.is_symlink();
        if !is_link && disk::is_within(&source.path, self.store.home().path()) {
            return Err(SnapshotError::InHome(source.path.clone()));
        }
        Ok(())
    }

    /// Those of the home and of `folders`.
    pub(crate) fn identities(&self, folders: &[PathBuf]) -> Vec<Identity> {
        let folders = folders.iter().map(PathBuf::as_path).chain([self.store.home().path()]);
        folders.filter_map(disk::identity).collect()
    }
}

fn gather<'a>(
    steps: impl Iterator<Item = Step<'a, (Option<Entry>, Found)>>,
    reader: &Reader<'_>,
    mut listing: ListingWriter<'_>,
) -> Result<Gathered> {
    let steps = steps.inspect(|step| match step {
        Step::Entry(_, (_, found)) if found.status.kind == FileType::RegularFile => {
            reader.progress.add_total(found.status.size);
        }
        _ => {}
    });
    let size = |step: &Step<'_, (Option<Entry>, Found)>| match step {
        Step::Entry(_, (None, found)) => found.status.size,
        _ => 0,
    };
    let read = |step| match step {
        Step::Entry(source, (earlier, found)) => {
            reader.read(source, &found, earlier).map(|read| Step::Entry(source, (found.path, read)))
        }
        Step::Problem(problem) => Ok(Step::Problem(problem)),
        Step::End(source) => Ok(Step::End(source)),
    };
    let (mut gathered, mut has_entries) = (Gathered::default(), false);
    pipeline::in_order(steps, size, read, |step| {
        match step? {
            Step::Entry(source, (path, Reading { entry, cause })) => {
                gathered.problems.extend(cause.map(|cause| cause.at(below(&source.path, &path))));
                let Some(entry) = entry else { return Ok(()) };
                if let Some(data) = entry.data() {
                    gathered.files += 1;
                    gathered.bytes = gathered.bytes.saturating_add(data.size());
                }
                has_entries = true;
                listing.push(&entry)?;
            }
            Step::Problem(problem) => gathered.problems.push(problem),
            Step::End(source) if std::mem::take(&mut has_entries) => gathered.roots.push(Root {
                path: source.path.clone(),
                name: source.name.clone().into(),
                excludes: source.excludes.clone(),
                listing: listing.finish()?,
            }),
            Step::End(_) => {}
        }
        Ok::<_, SnapshotError>(())
    })?;
    Ok(gathered)
}

fn paths(snapshot: &Snapshot) -> impl Iterator<Item = &PathBuf> {
    snapshot.roots.iter().map(|root| &root.path)
}

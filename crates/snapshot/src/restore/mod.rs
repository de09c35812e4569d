//! Restoring a snapshot.
//!
//! One thread reads the listing and makes folders. The others write each file whole, with its
//! attributes, under a draft's name. A last thread waits until drafts are on the disk, gives them
//! their names, and then closes their folders. So neither a kill nor a power cut leaves part of a
//! file under its name.

mod attributes;
mod draft;
mod folders;
mod naming;
mod selection;

use std::collections::HashSet;
use std::fs::{self, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;
use std::{io, mem, thread};

use tacita_blobs::Blobs;
use tacita_platform::folder;
use tacita_store::{Progress, Unit};

use self::draft::{Draft, Target};
use self::folders::{Folders, Left};
use self::naming::Naming;
use self::selection::Selection;
use crate::disk::{self, Handle, Identity, special};
use crate::error::Result;
use crate::{Problem, Snapshot, SnapshotError, Snapshots, pipeline};

/// Up to this many entries are synced one by one. For more it is quicker to sync the whole disk,
/// whatever else is waiting to be written to it.
const FEW_ENTRIES: u64 = 128;
/// The most that one such sync covers, so that the disk works while the next files are decoded.
const GROUP_STEPS: usize = 2048;
const GROUP_BYTES: u64 = 32 << 20;

/// Where and what to restore.
#[derive(Debug, Default)]
pub struct Restore {
    /// The folder that each root comes back in. It is made if need be.
    pub to: PathBuf,
    /// If not empty, only these and what they hold: each as it would lie in `to`, or as it lay.
    pub only: Vec<PathBuf>,
    /// Lets files and links that are in the way be replaced. Nothing else is ever removed.
    pub overwrite: bool,
}

impl Restore {
    /// Everything, overwriting nothing.
    pub fn to(folder: impl Into<PathBuf>) -> Self {
        Self { to: folder.into(), ..Self::default() }
    }
}

/// What a restore did. All that it counts is on the disk.
#[derive(Debug, Default)]
pub struct Restored {
    /// The number of regular files.
    pub files: u64,
    /// Their size.
    pub bytes: u64,
    /// How many entries lack an owner or extended attribute that this user or disk cannot give.
    pub simplified: u64,
    /// What is not as the snapshot has it, besides.
    pub problems: Vec<Problem>,
}

/// What all threads of one restore share.
struct Job<'a> {
    blobs: &'a Blobs<'a>,
    id: &'a str,
    restore: &'a Restore,
    destination: Handle,
    home: Option<Identity>,
    syncs_each: bool,
    simplified: AtomicU64,
    progress: &'a Progress,
}

/// One thing to do, on its way through the threads.
enum Step {
    Write(Target),
    /// A further name of something written before.
    Link(Target),
    Name(Draft),
    Close(Left),
    Report(Problem),
    Fail(SnapshotError),
}

impl Snapshots<'_> {
    /// Gives back what `cp -a` would have copied. An entry that fails does not stop the others.
    pub fn restore(
        &self,
        snapshot: &Snapshot,
        restore: &Restore,
        progress: &Progress,
    ) -> Result<Restored> {
        let home = self.store.home().path();
        if disk::is_within(&restore.to, home) {
            return Err(SnapshotError::InHome(restore.to.clone()));
        }
        let blobs = self.blobs_of(snapshot)?;
        let selection = Selection::new(&blobs, snapshot, &restore.only);
        let (entries, bytes) = selection.measure()?;
        let failed = || SnapshotError::destination(&restore.to);
        let destination = open_destination(&restore.to)
            .map_err(|error| SnapshotError::NoDestination(restore.to.clone(), error))?;
        // Two restores of one snapshot would take each other's drafts for their own.
        while let Err(TryLockError::WouldBlock) = destination.try_lock() {
            progress.pause(Duration::from_millis(100))?;
        }

        progress.begin("Restoring", Unit::Bytes, Some(bytes));
        let job = Job {
            blobs: &blobs,
            id: &snapshot.id,
            restore,
            destination,
            home: disk::identity(home),
            syncs_each: entries <= FEW_ENTRIES || !special::SYNCS_DISKS,
            simplified: AtomicU64::new(0),
            progress,
        };
        let restored = job.run(Folders::new(&job, selection.entries()).map_err(failed())?)?;
        folder::sync_open(&job.destination).map_err(failed())?;
        Ok(Restored { simplified: job.simplified.into_inner(), ..restored })
    }
}

impl Step {
    fn bytes(&self) -> u64 {
        match self {
            Self::Write(target) | Self::Name(Draft { target, .. }) => {
                target.entry.data().map_or(0, |data| data.content.len())
            }
            _ => 0,
        }
    }

    /// The folder that it keeps open.
    fn folder(&self) -> Option<&Handle> {
        match self {
            Self::Write(target) | Self::Link(target) | Self::Name(Draft { target, .. }) => {
                Some(&target.folder)
            }
            Self::Close(left) => Some(&left.handle),
            Self::Report(_) | Self::Fail(_) => None,
        }
    }
}

impl Job<'_> {
    fn run(&self, steps: impl Iterator<Item = Step>) -> Result<Restored> {
        let write = |step| match step {
            Step::Write(target) => match self.progress.check() {
                Ok(()) => Draft::write(self, target).map_or_else(Step::Report, Step::Name),
                Err(cancelled) => Step::Fail(cancelled.into()),
            },
            other => other,
        };
        thread::scope(|scope| {
            let (hand_over, groups) = crossbeam_channel::bounded(0);
            let naming = scope.spawn(|| Naming::new(self).run(groups));
            let (mut group, mut folders, mut bytes) = (Vec::new(), HashSet::new(), 0);
            // Its folders stay open until a group is named.
            let most_folders = disk::descriptors() / 8;
            let handed = pipeline::in_order(steps, Step::bytes, write, |step| {
                folders.extend(step.folder().map(Arc::as_ptr));
                bytes += step.bytes();
                let is_last = matches!(step, Step::Fail(_));
                group.push(step);
                let is_full = group.len() >= GROUP_STEPS
                    || bytes >= GROUP_BYTES
                    || folders.len() >= most_folders;
                if is_last || is_full {
                    (folders, bytes) = Default::default();
                    hand_over.send(mem::take(&mut group))?;
                }
                Ok(())
            });
            // Sending fails only once the naming thread has, and that says why.
            let _ = handed.and_then(|()| hand_over.send(group));
            drop(hand_over);
            naming.join().expect("naming does not panic")
        })
    }

    fn failed(&self, error: io::Error) -> SnapshotError {
        SnapshotError::destination(&self.restore.to)(error)
    }
}

fn open_destination(path: &Path) -> io::Result<Handle> {
    let missing = path.ancestors().take_while(|path| !path.exists()).count();
    fs::create_dir_all(path)?;
    for parent in path.ancestors().skip(1).take(missing) {
        folder::sync(parent)?;
    }
    folder::open(path).map(Arc::new)
}

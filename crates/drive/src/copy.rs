//! Copying a drive to another owner's store.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;
use std::{io, thread};

use tacita_blobs::{BlobError, Blobs, Content, Writer};
use tacita_store::{Progress, SpaceKind, Unit, Version};

use crate::error::Result;
use crate::view::Named;
use crate::{Drive, Revision, State};

impl Drive<'_> {
    /// Gives an empty drive every version of this one, with its history and conflicts. Returns how many.
    /// Shared folders become plain ones.
    pub fn copy_to(&self, other: &Drive<'_>, progress: &Progress) -> Result<u64> {
        let revisions = Vec::from_iter(self.view()?.revisions().cloned());
        let blobs = Blobs::open(other.store, other.store.space(SpaceKind::Drive, &other.name)?)?;
        let writer = blobs.writer(progress)?;

        progress.begin("Copying files", Unit::Bytes, None);
        let mut contents = HashMap::new();
        for revision in revisions.iter().filter(|it| !it.is_removed()) {
            let old = (revision.space, revision.state.content);
            if let Entry::Vacant(room) = contents.entry(old) {
                room.insert(self.copy_content(revision, &writer)?);
            }
        }

        // A record cannot name another until that one is stored.
        let mut versions = HashMap::<Named, Version>::new();
        for generation in generations(&revisions) {
            let records = generation.iter().map(|old| {
                let content = contents.get(&(old.space, old.state.content));
                let state =
                    State { content: content.copied().unwrap_or_default(), ..old.state.clone() };
                let replaces = old.replaced().filter_map(|it| versions.get(&it)).copied();
                state
                    .record(versions.get(&(old.within(), old.lineage)).copied(), replaces.collect())
            });
            let stored = writer.commit(records.collect())?.versions;
            versions.extend(generation.iter().map(|old| old.named()).zip(stored));
        }
        Ok(versions.len() as u64)
    }

    pub(crate) fn copy_content(&self, file: &Revision, to: &Writer) -> Result<Content> {
        let (mut source, mut sink) = io::pipe().map_err(BlobError::Source)?;
        thread::scope(|scope| {
            let reading = scope.spawn(move || self.read(file, &mut sink, &Progress::default()));
            let content = to.put(&mut source);
            drop(source);
            let read = reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            let content = content?;
            read.and(Ok(content))
        })
    }
}

/// Groups versions so that each comes after all that it replaces.
fn generations(revisions: &[Arc<Revision>]) -> Vec<Vec<&Revision>> {
    let mut awaited: HashMap<_, usize> = revisions.iter().map(|it| (it.named(), 0)).collect();
    let mut successors = HashMap::<Named, Vec<&Revision>>::new();
    for revision in revisions {
        let known = Vec::from_iter(revision.replaced().filter(|it| awaited.contains_key(it)));
        awaited.insert(revision.named(), known.len());
        known.into_iter().for_each(|it| successors.entry(it).or_default().push(revision));
    }
    let mut ready =
        Vec::from_iter(revisions.iter().map(Arc::as_ref).filter(|it| awaited[&it.named()] == 0));
    let mut generations = Vec::new();
    while !ready.is_empty() {
        let mut next = Vec::new();
        for successor in ready.iter().filter_map(|it| successors.get(&it.named())).flatten() {
            if *awaited.entry(successor.named()).and_modify(|count| *count -= 1).or_default() == 0 {
                next.push(*successor);
            }
        }
        generations.push(std::mem::replace(&mut ready, next));
    }
    generations
}

//! The last stage, in the listing's order: durable drafts get their names, and folders their
//! attributes.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use tacita_platform::folder;

use super::attributes::Subject;
use super::draft::{Draft, Target};
use super::folders::Left;
use super::{Job, Restored, Step};
use crate::disk::{self, Handle, Identity, Status, special};
use crate::entry::Kind;
use crate::error::Result;
use crate::{Cause, Problem};

pub(super) struct Naming<'a> {
    job: &'a Job<'a>,
    /// A folder on each disk that is written to: the first, as it hears of the most errors.
    disks: HashMap<u64, Handle>,
    /// Where each entry with several names got its first. One that changed between the reading of
    /// two names is two entries.
    first_names: HashMap<(Identity, Kind), PathBuf>,
    restored: Restored,
}

impl<'a> Naming<'a> {
    pub(super) fn new(job: &'a Job<'a>) -> Self {
        Self {
            job,
            disks: HashMap::new(),
            first_names: HashMap::new(),
            restored: Restored::default(),
        }
    }

    pub(super) fn run(mut self, groups: impl IntoIterator<Item = Vec<Step>>) -> Result<Restored> {
        let job = self.job;
        for group in groups {
            job.progress.check()?;
            self.sync_disks(&group).map_err(|error| job.failed(error))?;
            group.into_iter().try_for_each(|step| self.take(step))?;
        }
        self.sync_disks(&[]).map_err(|error| job.failed(error))?;
        Ok(self.restored)
    }

    fn sync_disks(&mut self, group: &[Step]) -> io::Result<()> {
        if self.job.syncs_each {
            return Ok(());
        }
        let mut folders = vec![&self.job.destination];
        folders.extend(group.iter().filter_map(Step::folder));
        folders.dedup_by(|a, b| Handle::ptr_eq(a, b));
        for folder in folders {
            self.disks.entry(Status::of(folder)?.identity.0).or_insert_with(|| folder.clone());
        }
        self.disks.values().try_for_each(|folder| special::sync_disk(folder))
    }

    fn take(&mut self, step: Step) -> Result<()> {
        let outcome = match step {
            Step::Name(draft) => self.name(draft),
            Step::Write(target) | Step::Link(target) => {
                self.link(target).and_then(|draft| self.name(draft))
            }
            Step::Close(left) => {
                let given = self.close(&left);
                if self.job.syncs_each {
                    folder::sync_open(&left.handle).map_err(|error| self.job.failed(error))?;
                }
                given
            }
            Step::Report(problem) => Err(problem),
            Step::Fail(error) => return Err(error),
        };
        self.restored.problems.extend(outcome.err());
        Ok(())
    }

    fn name(&mut self, mut draft: Draft) -> Result<(), Problem> {
        draft.place().map_err(|cause| draft.problem(self.job, cause))?;
        let entry = &draft.target.entry;
        if let Some(data) = entry.data() {
            self.restored.files += 1;
            self.restored.bytes = self.restored.bytes.saturating_add(data.size());
        }
        if let Some(identity) = entry.shared {
            self.first_names
                .entry((identity, entry.kind.clone()))
                .or_insert_with(|| entry.path.clone());
        }
        let flaw = draft.flaw.take();
        flaw.map_or(Ok(()), |error| Err(draft.problem(self.job, Cause::Attributes(error))))
    }

    /// A copy, if the first name failed, lies on another disk, or cannot be linked to.
    fn link(&self, target: Target) -> Result<Draft, Problem> {
        let key = target.entry.shared.map(|identity| (identity, target.entry.kind.clone()));
        let first = key.and_then(|key| self.first_names.get(&key));
        let mut draft = Draft::new(self.job, target);
        match first.map(|first| self.link_to(first, &mut draft)) {
            Some(Ok(())) => Ok(draft),
            _ => draft.written(self.job, true),
        }
    }

    fn link_to(&self, first: &Path, draft: &mut Draft) -> io::Result<()> {
        let mut names = first.iter();
        let name = names.next_back().unwrap_or_default();
        draft.link(&*names.try_fold(self.job.destination.clone(), disk::open_folder)?, name)
    }

    fn close(&self, Left { handle, path, attributes }: &Left) -> Result<(), Problem> {
        let Some(attributes) = attributes else { return Ok(()) };
        if self.job.restore.overwrite {
            special::clear_acls(handle);
        }
        let given = Subject::Open(handle).give(attributes, &self.job.simplified);
        given.map_err(|error| Cause::Attributes(error).at(self.job.restore.to.join(path)))
    }
}

//! The owner's drive and each agent's, and the mirror of an agent's memory.

mod browse;
mod mirror;
mod places;
pub(crate) mod settings;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use tacita_audit::{Decision, Event, Receipt};
use tacita_drive::{Conflict, Drive, DriveError, Entry, Existing, Fence, Fetched, Sources, Taken};
use tacita_store::Progress;

pub(crate) use self::mirror::CHORE;
pub(crate) use self::places::{Door, Sight};
use crate::protocol::{
    ChangeFiles, FetchFiles, FileChange, FilesChanged, FilesFetched, FilesSaved, ListFiles,
    ListVersions, Listing, RawPath, SaveFiles, Surroundings,
};
use crate::service::Session;
use crate::{AgentName, Failure};

/// No agent can have this name.
pub(crate) const OWNER: &str = "(owner)";

impl Session<'_> {
    pub(crate) fn save_files(
        &self,
        SaveFiles { from, to, surroundings }: SaveFiles,
        progress: &Progress,
    ) -> Result<FilesSaved, Failure> {
        let (drive, fence) = (self.drive(to.holder.as_ref())?, self.fence(&surroundings)?);
        fence.check(&from)?;
        let real = from.canonicalize().map_err(|error| cannot("read", &from, &error))?;
        fence.check(&real)?;
        let is_tree = real.is_dir();
        let sources = if is_tree {
            Sources::tree(&real, &to.path, &fence, progress)?
        } else if drive.is_folder(&to.path)? {
            Sources::file(real, to.path.join(from.file_name().unwrap_or_default())?)
        } else {
            Sources::file(real, to.path)
        };
        let taken = if self.agent().is_some() { Taken::Beside } else { Taken::NewVersion };
        let mut saved = drive.save(sources, &fence, taken, progress)?;
        if !is_tree && let Some(error) = saved.skipped.pop() {
            return Err(error.into());
        }
        Ok(FilesSaved {
            entries: saved.entries,
            unchanged: saved.unchanged,
            bytes_added: saved.bytes_added,
            problems: saved.skipped.into_iter().map(Failure::from).collect(),
        })
    }

    pub(crate) fn fetch_files(
        &self,
        FetchFiles { from, to, overwrite, surroundings }: FetchFiles,
        progress: &Progress,
    ) -> Result<FilesFetched, Failure> {
        let (drive, fence) = (self.drive(from.holder.as_ref())?, self.fence(&surroundings)?);
        let existing = if overwrite { Existing::Overwrite } else { Existing::Refuse };
        fence.check(&to)?;
        let (to, Fetched { files, bytes, problems }) =
            if from.version.is_none() && drive.is_folder(&from.path)? {
                let to = resolved(&to)?;
                let fetched = drive.fetch_tree(&from.path, &to, &fence, existing, progress)?;
                (to, fetched)
            } else {
                let file = drive.find(&from.path, from.version.as_deref())?;
                let is_into = to.is_dir() || to.as_os_str().as_encoded_bytes().ends_with(b"/");
                let to = match (to.parent(), to.file_name()) {
                    (Some(folder), Some(name)) if !is_into => resolved(folder)?.join(name),
                    _ => resolved(&to)?.join(from.path.name()),
                };
                drive.fetch(&file, &to, &fence, existing, progress)?;
                (to, Fetched { files: 1, bytes: file.state.content.len(), problems: Vec::new() })
            };
        let problems = problems.into_iter().map(Failure::from).collect();
        Ok(FilesFetched { to: RawPath(to), files, bytes, problems })
    }

    pub(crate) fn list_files(&self, ListFiles(item, scope): ListFiles) -> Result<Listing, Failure> {
        let entries = self.drive(item.holder.as_ref())?.list(&item.path, scope)?;
        let is_overview = self.holder().is_none() && item.holder.is_none() && item.path.is_top();
        let names = if is_overview { tacita_drive::names(self.store()) } else { Vec::new() };
        Ok(Listing { entries, agents: names.iter().filter_map(|it| it.parse().ok()).collect() })
    }

    pub(crate) fn list_versions(
        &self,
        ListVersions(item): ListVersions,
    ) -> Result<Vec<Entry>, Failure> {
        let versions = self.drive(item.holder.as_ref())?.versions(&item.path)?;
        Ok(versions.iter().map(|revision| Entry::of(revision)).collect())
    }

    pub(crate) fn change_files(
        &self,
        ChangeFiles(item, change): ChangeFiles,
    ) -> Result<FilesChanged, Failure> {
        let (drive, id) = (self.drive(item.holder.as_ref())?, item.version.as_deref());
        let (path, files) = match change {
            FileChange::Move(to) => match drive.mounts()?.iter().find(|it| it.at == item.path) {
                Some(mount) => self.move_shared_folder(&drive, mount, to)?,
                None => drive.rename(&item.path, id, &to)?,
            },
            FileChange::Remove { recursive: false } if drive.is_folder(&item.path)? => {
                let message = format!("{} is a folder", item.path);
                return Err(Failure::usage(message, "Pass `--recursive` to remove all in it."));
            }
            FileChange::Remove { .. } => (item.path.clone(), drive.remove(&item.path, id)?),
            FileChange::Purge => (item.path.clone(), drive.purge(&item.path)?),
            FileChange::Restore => (item.path.clone(), drive.restore(&item.path, id)?),
        };
        let conflicts = (drive.conflicts()?.into_iter())
            .filter(|(at, _)| *at == path || at.below(&path).or(path.below(at)).is_some())
            .map(|(at, conflict)| format!("{at} {conflict}"));
        Ok(FilesChanged { conflicts: conflicts.collect(), path, files })
    }

    /// The conflicts in every drive, a sentence each.
    pub(crate) fn drive_conflicts(&self) -> Result<Vec<String>, Failure> {
        self.describe_conflicts(|_| true)
    }

    /// Those that the owner has to settle. Names that merely collide may be meant so.
    pub(crate) fn drive_disputes(&self) -> Result<Vec<String>, Failure> {
        self.describe_conflicts(|conflict| !matches!(conflict, Conflict::Collides { .. }))
    }

    fn describe_conflicts(&self, counts: fn(&Conflict) -> bool) -> Result<Vec<String>, Failure> {
        let mut sentences = Vec::new();
        for name in tacita_drive::names(self.store()) {
            let whose = if name == OWNER { "your".to_owned() } else { format!("{name}'s") };
            let mut conflicts = self.drives().open(self.store(), &name).conflicts()?;
            conflicts.retain(|_, conflict| counts(conflict));
            sentences
                .extend(conflicts.iter().map(|(at, it)| format!("In {whose} drive, {at} {it}.")));
        }
        Ok(sentences)
    }

    /// The caller's own drive, or the one of `holder`.
    pub(crate) fn drive(&self, holder: Option<&AgentName>) -> Result<Drive<'_>, Failure> {
        if holder.is_some() && holder != self.agent() && holder != self.holder() {
            self.require_owner()?;
        }
        Ok(self.drives().open(
            self.store(),
            self.enrolled().or(holder).or(self.agent()).map_or(OWNER, AgentName::as_str),
        ))
    }

    /// Receipts what an agent's tool is about to do to a file, or was refused.
    pub(crate) fn record_file(
        &self,
        tool: Option<&str>,
        path: &Path,
        decision: Decision,
    ) -> Result<(), Failure> {
        let event = if decision == Decision::Refused { Event::Refusal } else { Event::Write };
        self.record(Receipt {
            tool: tool.map(str::to_owned),
            path: Some(self.scrubber()?.scrub_text(&path.to_string_lossy())),
            decision: Some(decision),
            ..Receipt::new(event)
        })
    }

    fn fence(&self, surroundings: &Surroundings) -> Result<Fence, Failure> {
        if self.agent().is_some() {
            return self.agent_fence(surroundings);
        }
        let mut fence = Fence::default();
        fence.close(self.home().path(), places::TACITA_HOME);
        Ok(fence)
    }
}

/// An absolute path with the links resolved in as much of it as exists.
pub(crate) fn resolved(path: &Path) -> Result<PathBuf, Failure> {
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Err(error), Some(above), Some(name)) if error.kind() == ErrorKind::NotFound => {
            Ok(resolved(above)?.join(name))
        }
        (real, ..) => real.map_err(|error| cannot("find", path, &error)),
    }
}

fn cannot(doing: &str, path: &Path, error: &std::io::Error) -> Failure {
    Failure::io(format_args!("{doing} {}", path.display()), error)
}

impl From<DriveError> for Failure {
    fn from(error: DriveError) -> Self {
        Self::new(error.class().into(), &error, error.next_step())
    }
}

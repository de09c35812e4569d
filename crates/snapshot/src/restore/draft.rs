//! An entry under a passing name, until it is whole.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;

use tacita_blobs::BlobError;
use tacita_platform::at::{self, AsFd, AtFlags, Errno, FileType, Mode, OFlags, RenameFlags};

use super::Job;
use super::attributes::Subject;
use crate::disk::holes::Dense;
use crate::disk::{Handle, Status, special};
use crate::entry::{Data, Entry, Kind};
use crate::{Cause, Problem};

/// An entry that is not a folder, and where it goes.
pub(super) struct Target {
    pub(super) folder: Handle,
    /// With its path from the destination.
    pub(super) entry: Entry,
    /// Whether something has its name, and is to be replaced.
    pub(super) replaces: bool,
    /// Whether the folder may hand down an ACL.
    pub(super) inherits: bool,
}

/// It is removed if it is dropped unnamed.
pub(super) struct Draft {
    pub(super) target: Target,
    name: OsString,
    is_there: bool,
    /// Why some of its attributes are missing.
    pub(super) flaw: Option<io::Error>,
}

impl Draft {
    pub(super) fn write(job: &Job<'_>, target: Target) -> Result<Self, Problem> {
        Self::new(job, target).written(job, job.syncs_each)
    }

    /// The name is the same each time, so that restoring again clears what a kill has left. It
    /// depends on the snapshot's random id, so that no entry of the snapshot has it.
    pub(super) fn new(job: &Job<'_>, target: Target) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(job.id.as_bytes()).update(target.entry.path.as_os_str().as_encoded_bytes());
        let name = format!(".tacita-draft-{:.24}", hasher.finalize().to_hex().as_str()).into();
        Self { target, name, is_there: false, flaw: None }
    }

    pub(super) fn written(mut self, job: &Job<'_>, synced: bool) -> Result<Self, Problem> {
        match self.fill(job, synced) {
            Ok(()) => Ok(self),
            Err(cause) => Err(self.problem(job, cause)),
        }
    }

    /// Makes it a further name of what `folder` has under `name`.
    pub(super) fn link(&mut self, folder: &File, name: &OsStr) -> io::Result<()> {
        self.create(|to, draft| at::linkat(folder, name, to, draft, AtFlags::empty()))
    }

    /// Gives it its real name.
    pub(super) fn place(&mut self) -> Result<(), Cause> {
        let Target { folder, entry, replaces, .. } = &self.target;
        let name = entry.path.file_name().unwrap_or_default();
        let rename = || at::renameat(folder, &self.name, folder, name);
        let keep = || at::renameat_with(folder, &self.name, folder, name, RenameFlags::NOREPLACE);
        match if *replaces { rename() } else { keep() } {
            Err(Errno::EXIST) => return Err(Cause::Collides),
            // Network disks cannot refuse by themselves.
            Err(Errno::INVAL | Errno::NOTSUP) if Status::at(folder.as_fd(), name).is_ok() => {
                return Err(Cause::Collides);
            }
            Err(Errno::INVAL | Errno::NOTSUP) => rename()?,
            renamed => renamed?,
        }
        self.is_there = false;
        Ok(())
    }

    pub(super) fn problem(&self, job: &Job<'_>, cause: Cause) -> Problem {
        cause.at(job.restore.to.join(&self.target.entry.path))
    }

    fn fill(&mut self, job: &Job<'_>, synced: bool) -> Result<(), Cause> {
        let (kind, numbers) = match self.target.entry.kind.clone() {
            Kind::File(data) => return self.fill_file(job, &data, synced),
            Kind::Symlink(target) => {
                self.create(|folder, name| at::symlinkat(&target, folder, name))?;
                (FileType::Symlink, (0, 0))
            }
            Kind::Fifo => (FileType::Fifo, (0, 0)),
            Kind::Socket => (FileType::Socket, (0, 0)),
            Kind::CharacterDevice(numbers) => (FileType::CharacterDevice, numbers),
            Kind::BlockDevice(numbers) => (FileType::BlockDevice, numbers),
            Kind::Folder => return Err(Errno::ISDIR.into()),
        };
        if kind != FileType::Symlink {
            self.create(|folder, name| special::make(folder.as_fd(), name, kind, numbers))?;
        }
        let subject = Subject::Named { folder: self.target.folder.as_fd(), name: &self.name, kind };
        self.flaw = subject.give(&self.target.entry.attributes, &job.simplified).err();
        Ok(())
    }

    fn fill_file(&mut self, job: &Job<'_>, data: &Data, synced: bool) -> Result<(), Cause> {
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let open =
            |folder: &File, name: &OsStr| at::openat(folder, name, flags, Mode::RUSR | Mode::WUSR);
        let file = File::from(self.create(open)?);
        match job.blobs.read(&data.content, &mut Dense::new(&file, &data.holes), job.progress) {
            Err(BlobError::Sink(error)) => return Err(error.into()),
            read => read.map_err(|error| Cause::Data(Box::new(error.into())))?,
        }
        if !data.holes.is_empty() {
            file.set_len(data.size())?;
        }
        if self.target.inherits {
            special::clear_acls(&file);
        }
        self.flaw = Subject::Open(&file).give(&self.target.entry.attributes, &job.simplified).err();
        if synced {
            file.sync_all()?;
        }
        Ok(())
    }

    fn create<T>(&mut self, make: impl Fn(&File, &OsStr) -> Result<T, Errno>) -> io::Result<T> {
        let folder = &*self.target.folder;
        let made = match make(folder, &self.name) {
            Err(Errno::EXIST) => {
                at::unlinkat(folder, &self.name, AtFlags::empty())?;
                make(folder, &self.name)
            }
            made => made,
        }?;
        self.is_there = true;
        Ok(made)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if self.is_there {
            let _ = at::unlinkat(&self.target.folder, &self.name, AtFlags::empty());
        }
    }
}

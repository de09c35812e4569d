//! Turning entries into steps, and making their folders on the way.

use std::collections::{HashSet, VecDeque};
use std::ffi::{OsStr, OsString};
use std::io;
use std::iter::Peekable;
use std::path::{Path, PathBuf};

use tacita_platform::at::{self, AsFd, AtFlags, Errno, FileType, Mode};

use super::draft::Target;
use super::selection::Selected;
use super::{Job, Step};
use crate::Cause;
use crate::disk::{self, Descent, Handle, Status, special};
use crate::entry::{Attributes, Entry, Kind};

pub(super) struct Folders<'a, Entries: Iterator> {
    job: &'a Job<'a>,
    /// `None` after the end.
    entries: Option<Peekable<Entries>>,
    descent: Descent<Folder>,
    /// That of the innermost folder, from the destination.
    path: PathBuf,
    /// A folder that could not be made, and so takes nothing.
    refused: Option<PathBuf>,
    written: HashSet<disk::Identity>,
    ready: VecDeque<Step>,
}

struct Folder {
    /// What it held, in byte order, unless it is new. Only these very names may be replaced: any
    /// other that turns out to be taken is one that the disk confuses with a different name.
    held: Option<Vec<OsString>>,
    /// `None` leaves it as it is.
    attributes: Option<Attributes>,
}

/// A folder that gets nothing more.
pub(super) struct Left {
    pub(super) handle: Handle,
    pub(super) path: PathBuf,
    pub(super) attributes: Option<Attributes>,
}

impl<'a, Entries: Iterator<Item = Selected<'a>>> Folders<'a, Entries> {
    pub(super) fn new(job: &'a Job<'a>, entries: Entries) -> io::Result<Self> {
        let mut descent = Descent::new();
        let held = Some(disk::names(&job.destination)?);
        descent.enter(job.destination.clone(), Folder { held, attributes: None })?;
        let (path, written, ready) = Default::default();
        Ok(Self {
            job,
            entries: Some(entries.peekable()),
            descent,
            path,
            refused: None,
            written,
            ready,
        })
    }

    /// Leaves one folder, or takes one entry. So only a few folders are open at a time.
    fn advance(&mut self) -> io::Result<()> {
        let Some(entries) = &mut self.entries else { return Ok(()) };
        let is_inside = match entries.peek() {
            Some(Ok(entry)) => entry.path.starts_with(&self.path),
            Some(Err(_)) => true,
            None => self.path.as_os_str().is_empty(),
        };
        if !is_inside && let Some((handle, Folder { attributes, .. })) = self.descent.leave()? {
            self.ready.push_back(Step::Close(Left { handle, path: self.path.clone(), attributes }));
            self.path.pop();
            return Ok(());
        }
        match entries.next() {
            Some(Ok(entry)) => self.place(entry)?,
            Some(Err((root, error))) => self.report(&root.name, Cause::Listing(error.into())),
            None => self.entries = None,
        }
        Ok(())
    }

    fn place(&mut self, entry: Entry) -> io::Result<()> {
        let parent = entry.path.parent().unwrap_or(&entry.path);
        if !self.go_to(parent)? {
            return Ok(());
        }
        let name = entry.path.file_name().unwrap_or_default();
        if entry.kind == Kind::Folder {
            return self.enter(name, Some(entry.attributes)).map(drop);
        }
        let (folder, inherits, replaces) = self.look_for(name);
        if replaces && !self.job.restore.overwrite {
            self.report(&entry.path, Cause::Exists);
            return Ok(());
        }
        let is_further = entry.shared.is_some_and(|identity| !self.written.insert(identity));
        let target = Target { folder, entry, replaces, inherits };
        self.ready.push_back(if is_further { Step::Link(target) } else { Step::Write(target) });
        Ok(())
    }

    /// Says whether `folder` is the innermost one, after making those that were on a lost page.
    fn go_to(&mut self, folder: &Path) -> io::Result<bool> {
        if self.path.as_os_str() == folder.as_os_str() {
            return Ok(true);
        }
        if self.refused.as_ref().is_some_and(|refused| folder.starts_with(refused)) {
            return Ok(false);
        }
        let missing = folder
            .strip_prefix(&self.path)
            .or(Err(io::Error::other("an entry is listed twice")))?;
        for name in missing {
            if !self.enter(name, None)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn enter(&mut self, name: &OsStr, attributes: Option<Attributes>) -> io::Result<bool> {
        let path = self.path.join(name);
        match self.make(name, attributes) {
            Ok((handle, folder)) => {
                self.descent.enter(handle, folder)?;
                self.path = path;
                Ok(true)
            }
            Err(cause) => {
                self.report(&path, cause);
                self.refused = Some(path);
                Ok(false)
            }
        }
    }

    fn make(
        &mut self,
        name: &OsStr,
        attributes: Option<Attributes>,
    ) -> Result<(Handle, Folder), Cause> {
        let (parent, inherits, exists) = self.look_for(name);
        if exists {
            if Status::at(parent.as_fd(), name)?.kind == FileType::Directory {
                return self.reopen(&parent, name, attributes);
            }
            if !self.job.restore.overwrite {
                return Err(Cause::Exists);
            }
            at::unlinkat(&parent, name, AtFlags::empty())?;
        }
        match at::mkdirat(&parent, name, Mode::RWXU) {
            Err(Errno::EXIST) => return Err(Cause::Collides),
            made => made?,
        }
        let handle = disk::open_folder(&parent, name)?;
        if inherits {
            special::clear_acls(&handle);
        }
        Ok((handle, Folder { held: None, attributes }))
    }

    fn reopen(
        &self,
        parent: &Handle,
        name: &OsStr,
        attributes: Option<Attributes>,
    ) -> Result<(Handle, Folder), Cause> {
        let handle = disk::open_folder(parent, name)?;
        let status = Status::of(&handle)?;
        if Some(status.identity) == self.job.home {
            return Err(io::Error::other("it is Tacita's own home").into());
        }
        let attributes = attributes.filter(|_| self.job.restore.overwrite);
        if attributes.is_some() {
            // It may be read-only. If it stays so, each entry in it will say.
            let mode = crate::disk::mode(status.attributes(Vec::new()).mode);
            let _ = at::fchmod(&handle, mode | Mode::RWXU);
        }
        let held = Some(disk::names(&handle)?);
        Ok((handle, Folder { held, attributes }))
    }

    /// The innermost folder, whether it was there before, and whether it held `name`.
    fn look_for(&mut self, name: &OsStr) -> (Handle, bool, bool) {
        let (handle, Folder { held, .. }) =
            self.descent.innermost().expect("the destination is never left");
        let holds =
            |held: &Vec<OsString>| held.binary_search_by(|it| it.as_os_str().cmp(name)).is_ok();
        (handle.clone(), held.is_some(), held.as_ref().is_some_and(holds))
    }

    fn report(&mut self, path: &Path, cause: Cause) {
        self.ready.push_back(Step::Report(cause.at(self.job.restore.to.join(path))));
    }
}

impl<'a, Entries: Iterator<Item = Selected<'a>>> Iterator for Folders<'a, Entries> {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        while self.ready.is_empty() && self.entries.is_some() {
            let taken = self.advance().map_err(|error| self.job.failed(error));
            if let Err(error) = taken.and_then(|()| Ok(self.job.progress.check()?)) {
                self.entries = None;
                self.ready.push_back(Step::Fail(error));
            }
        }
        self.ready.pop_front()
    }
}

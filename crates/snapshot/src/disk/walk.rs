//! A source's entries, in a listing's order.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{io, vec};

use tacita_platform::at::{self, AsFd, BorrowedFd, CWD, FileType};
use tacita_platform::name;

use super::{Descent, Handle, Identity, Status, extended, names, open_folder, special};
use crate::entry::{Attributes, Entry, Kind, below};
use crate::{Cause, Problem, Source};

/// Something on the disk.
pub(crate) struct Found {
    /// From the source.
    pub(crate) path: PathBuf,
    pub(crate) status: Status,
    /// `None` for the source itself, whose name is its whole path.
    folder: Option<Handle>,
    pub(crate) name: OsString,
    /// A folder itself, if it could be opened.
    opened: Option<Handle>,
}

/// Gives each folder before what it holds. What vanishes meanwhile is passed over.
pub(crate) struct Walk<'a> {
    source: &'a Source,
    skipped: &'a [Identity],
    descent: Descent<vec::IntoIter<OsString>>,
    /// That of the innermost folder.
    path: PathBuf,
    begun: bool,
    /// Why the folder just given could not be entered.
    closed: Option<Problem>,
}

impl<'a> Walk<'a> {
    pub(crate) fn new(source: &'a Source, skipped: &'a [Identity]) -> Self {
        let (descent, path) = (Descent::new(), PathBuf::new());
        Self { source, skipped, descent, path, begun: false, closed: None }
    }

    fn visit(&mut self, folder: Option<Handle>, name: OsString) -> Option<Result<Found, Problem>> {
        let path = if folder.is_some() { name::join(&self.path, &name) } else { PathBuf::new() };
        let status = match Status::at(or_anywhere(folder.as_ref()), &name) {
            Ok(status) => status,
            Err(error) if error.kind() == io::ErrorKind::NotFound && folder.is_some() => {
                return None;
            }
            Err(_) if self.source.leaves_out(&path, false) => return None,
            Err(error) => return Some(Err(self.problem(&path, error))),
        };
        let is_folder = status.kind == FileType::Directory;
        let is_skipped = self.skipped.contains(&status.identity);
        if is_skipped && folder.is_none() {
            return Some(Err(self.problem(&path, io::Error::other("it is a remote's folder"))));
        }
        if is_skipped || self.source.leaves_out(&path, is_folder) {
            return None;
        }
        let mut found = Found { path, status, folder, name, opened: None };
        if is_folder {
            match self.enter(&found) {
                Ok(opened) => found.opened = Some(opened),
                Err(error) if found.has_vanished(&error) => return None,
                Err(error) => self.closed = Some(self.problem(&found.path, error)),
            }
        }
        Some(Ok(found))
    }

    fn enter(&mut self, found: &Found) -> io::Result<Handle> {
        let opened = open_folder(found.folder(), &found.name)?;
        self.descent.enter(opened.clone(), names(&opened)?.into_iter())?;
        self.path.clone_from(&found.path);
        Ok(opened)
    }

    fn problem(&self, path: &Path, error: io::Error) -> Problem {
        Cause::Io(error).at(below(&self.source.path, path))
    }
}

impl Iterator for Walk<'_> {
    type Item = Result<Found, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(problem) = self.closed.take() {
            return Some(Err(problem));
        }
        if !self.begun {
            self.begun = true;
            return self.visit(None, self.source.path.clone().into());
        }
        loop {
            let (folder, names) = self.descent.innermost()?;
            if let Some(name) = names.next() {
                let folder = folder.clone();
                match self.visit(Some(folder), name) {
                    Some(visited) => return Some(visited),
                    None => continue,
                }
            }
            if let Err(error) = self.descent.leave() {
                return Some(Err(self.problem("".as_ref(), error)));
            }
            self.path.pop();
        }
    }
}

impl Found {
    pub(crate) fn folder(&self) -> BorrowedFd<'_> {
        or_anywhere(self.folder.as_ref())
    }

    /// Whether `error` only says that it is no longer part of the tree.
    pub(crate) fn has_vanished(&self, error: &io::Error) -> bool {
        error.kind() == io::ErrorKind::NotFound && self.folder.is_some()
    }

    /// The entry of anything but a regular file.
    pub(crate) fn describe(&self) -> io::Result<Entry> {
        let kind = match self.status.kind {
            FileType::Directory => Kind::Folder,
            FileType::Symlink => Kind::Symlink(at::read_link(self.folder(), &self.name)?),
            FileType::Fifo => Kind::Fifo,
            FileType::Socket => Kind::Socket,
            FileType::CharacterDevice => Kind::CharacterDevice(self.status.numbers),
            FileType::BlockDevice => Kind::BlockDevice(self.status.numbers),
            _ => return Err(io::Error::other("it is of an unknown type")),
        };
        let extended = match &self.opened {
            Some(opened) => extended::of_open(opened)?,
            None if kind == Kind::Folder => Vec::new(),
            None => special::extended(self.folder(), &self.name)?,
        };
        Ok(self.entry(kind, self.status.attributes(extended)))
    }

    pub(crate) fn entry(&self, kind: Kind, attributes: Attributes) -> Entry {
        Entry {
            path: self.path.clone(),
            kind,
            attributes,
            shared: self.status.shared(),
            stamp: None,
        }
    }
}

fn or_anywhere(folder: Option<&Handle>) -> BorrowedFd<'_> {
    folder.map_or(CWD, AsFd::as_fd)
}

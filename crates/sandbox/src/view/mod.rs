//! Which files a command sees.
//!
//! Nothing is there unless it is granted. Guards then take parts of what was granted away again. A guard never reveals
//! anything, so it is safe to put one on a path that an earlier command could have turned into a link.

mod git;
mod layout;
mod lookup;
mod programs;
mod system;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use self::lookup::Lookup;
use crate::SandboxError;

/// The files of a sandbox.
pub struct View {
    folder: PathBuf,
    user_home: PathBuf,
    grants: BTreeMap<PathBuf, Grant>,
    guards: BTreeMap<PathBuf, Guard>,
}

/// Of two for one path, the later variant wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Grant {
    Link(PathBuf),
    Shown,
    Private,
    Shared,
    Made(Vec<u8>),
}

/// Of two for one path, the later variant wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Guard {
    Pinned,
    Forbidden,
    Protected,
    /// Hidden, unless there is something better to show.
    Blanked,
    Replaced(Vec<u8>),
    Hidden,
}

impl View {
    /// The system to read, `folder` to work in, and an empty folder in the place of the user's home.
    pub fn new(folder: &Path, user_home: Option<&Path>) -> Result<Self, SandboxError> {
        let mut view = Self {
            folder: shareable(folder)?.real,
            user_home: PathBuf::from("/home/sandbox"),
            grants: BTreeMap::new(),
            guards: BTreeMap::new(),
        };
        view.add_system();
        if let Some(home) = user_home.and_then(|home| shareable(home).ok()) {
            view.user_home = view.add_links(home);
        }
        view.make_private(&view.user_home.clone());
        view.share(folder)?;
        if view.is_in_user_home() {
            view.hide_dot_files();
        }
        view.add_git_identity();
        Ok(view)
    }

    /// The working folder, with links resolved.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Whether the working folder is the user's home, which opens all of it but the dot files.
    pub fn is_in_user_home(&self) -> bool {
        self.folder == self.user_home
    }

    /// Lets the command read and change `path`, or connect to it if it is a socket.
    /// The hooks and configuration of git repositories there stay read-only.
    pub fn share(&mut self, path: &Path) -> Result<(), SandboxError> {
        let real = self.add_links(shareable(path)?);
        if self.guards.iter().any(|(at, guard)| *guard == Guard::Hidden && real.starts_with(at)) {
            return Err(unshareable(path, "it holds keys"));
        }
        self.grant(real.clone(), Grant::Shared);
        self.protect_repositories(&real);
        Ok(())
    }

    /// Lets the command read `path`, if it exists.
    pub fn show(&mut self, path: &Path) {
        if let Ok(found) = shareable(path) {
            let real = self.add_links(found);
            self.grant(real, Grant::Shown);
        }
    }

    /// Puts a read-only file at `path`, which must hold no links.
    pub fn make(&mut self, path: &Path, bytes: Vec<u8>) {
        self.grant(path.to_owned(), Grant::Made(bytes));
    }

    /// Keeps `path` as it is and where it is, if it exists.
    pub fn protect(&mut self, path: &Path) {
        self.guard(path, Guard::Protected);
    }

    /// Wherever the file at `path` could be read, `bytes` are read instead. The file itself is protected.
    pub fn replace(&mut self, path: &Path, bytes: Vec<u8>) {
        let Some(real) = path.canonicalize().ok().filter(|real| real.is_file()) else { return };
        // A command may have left the link, to have a file read for it that it cannot see.
        let is_lure = real != path && self.guards.get(&real) == Some(&Guard::Blanked);
        self.guard(path, if is_lure { Guard::Blanked } else { Guard::Replaced(bytes) });
    }

    /// Keeps `path` out of reach and in place, whatever else is shown or shared.
    pub fn hide(&mut self, path: &Path) -> Result<(), SandboxError> {
        let Ok(real) = path.canonicalize() else { return Ok(()) };
        self.guard(path, Guard::Hidden);
        match self.shared().find(|shared| shared.starts_with(&real)) {
            Some(shared) => Err(unshareable(shared, "it holds keys")),
            None => Ok(()),
        }
    }

    pub(crate) fn make_private(&mut self, path: &Path) {
        self.grant(path.to_owned(), Grant::Private);
    }

    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    pub(crate) fn user_home(&self) -> &Path {
        &self.user_home
    }

    /// Whether the command can change what is at `path`, guards aside.
    pub fn is_shared(&self, path: &Path) -> bool {
        let mut grants = path.ancestors().filter_map(|above| self.grants.get(above));
        grants.find(|grant| **grant >= Grant::Private) == Some(&Grant::Shared)
    }

    /// What is hidden, replaced or read-only, though it lies in a shared folder.
    pub fn guarded(&self) -> impl Iterator<Item = &PathBuf> {
        let guards = self.guards.iter().filter(|(_, guard)| **guard != Guard::Pinned);
        let masks =
            self.grants.iter().filter(|(_, it)| matches!(it, Grant::Private | Grant::Made(_)));
        (guards.map(|(path, _)| path).chain(masks.map(|(path, _)| path)))
            .filter(|path| self.shared().any(|folder| path.starts_with(folder)))
    }

    /// What the command can change, guards aside.
    pub fn shared(&self) -> impl Iterator<Item = &PathBuf> {
        self.grants.iter().filter(|(_, grant)| **grant == Grant::Shared).map(|(path, _)| path)
    }

    /// Keys, tokens and shell start-up files live in these.
    fn hide_dot_files(&mut self) {
        for entry in fs::read_dir(&self.user_home).into_iter().flatten().flatten() {
            let name = entry.file_name();
            if !name.as_encoded_bytes().starts_with(b".") && name != "Library" {
                continue;
            }
            match entry.path().canonicalize() {
                Ok(real) if real.is_dir() && real != self.user_home && self.is_shared(&real) => {
                    self.guard(&entry.path(), Guard::Pinned);
                    self.make_private(&real);
                }
                Ok(real) if real.is_dir() => self.guard(&entry.path(), Guard::Pinned),
                _ => self.guard(&entry.path(), Guard::Blanked),
            }
        }
    }

    /// Makes the path as it was given lead to the same place inside.
    fn add_links(&mut self, Lookup { real, links }: Lookup) -> PathBuf {
        for (link, target) in links {
            self.grant(link, Grant::Link(target));
        }
        real
    }

    fn grant(&mut self, path: PathBuf, grant: Grant) {
        keep_greater(&mut self.grants, path, grant);
    }

    fn guard(&mut self, path: &Path, guard: Guard) {
        let Ok(Lookup { real, links }) = Lookup::of(path) else { return };
        for (link, _) in links {
            keep_greater(&mut self.guards, link, Guard::Pinned);
        }
        keep_greater(&mut self.guards, real, guard);
    }
}

fn keep_greater<T: Ord>(map: &mut BTreeMap<PathBuf, T>, path: PathBuf, new: T) {
    if map.get(&path).is_none_or(|old| *old < new) {
        map.insert(path, new);
    }
}

fn shareable(path: &Path) -> Result<Lookup, SandboxError> {
    let found = Lookup::of(path).map_err(|cause| unshareable(path, cause))?;
    if system::is_the_kernels(&found.real) {
        return Err(unshareable(path, "it would open the whole machine"));
    }
    Ok(found)
}

fn unshareable(path: &Path, reason: impl ToString) -> SandboxError {
    SandboxError::Unshareable { path: path.display().to_string(), reason: reason.to_string() }
}

//! Resolves a path as the kernel does, and remembers the way.

use std::path::{self, Component, Path, PathBuf};
use std::{fs, io};

use rustix::io::Errno;

/// Linux's limit.
const MAX_LINKS: usize = 40;

pub(super) struct Lookup {
    /// Absolute, with no link in it.
    pub(super) real: PathBuf,
    /// Each link that was followed: its own real path, and its target as written.
    pub(super) links: Vec<(PathBuf, PathBuf)>,
}

impl Lookup {
    /// Fails unless the path exists.
    pub(super) fn of(path: &Path) -> io::Result<Self> {
        let mut lookup = Self { real: PathBuf::new(), links: Vec::new() };
        lookup.follow(&path::absolute(path)?)?;
        Ok(lookup)
    }

    fn follow(&mut self, path: &Path) -> io::Result<()> {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => _ = self.real.pop(),
                _ => self.real.push(component),
            }
            if fs::symlink_metadata(&self.real)?.is_symlink() {
                if self.links.len() == MAX_LINKS {
                    return Err(Errno::LOOP.into());
                }
                let target = fs::read_link(&self.real)?;
                self.links.push((self.real.clone(), target.clone()));
                self.real.pop();
                self.follow(&target)?;
            }
        }
        Ok(())
    }
}

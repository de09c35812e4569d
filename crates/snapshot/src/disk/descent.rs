//! The folders from a root down to where the work is.

use std::io;

use super::{Handle, Identity, Status, open_folder};

/// Those further up are closed, so that no depth runs out of descriptors.
const MOST_OPEN: usize = 32;

/// A stack of folders, each with a `T`.
pub(crate) struct Descent<T> {
    open: Vec<(Handle, T)>,
    closed: Vec<(Identity, T)>,
}

impl<T> Descent<T> {
    pub(crate) fn new() -> Self {
        Self { open: Vec::new(), closed: Vec::new() }
    }

    pub(crate) fn innermost(&mut self) -> Option<&mut (Handle, T)> {
        self.open.last_mut()
    }

    pub(crate) fn enter(&mut self, folder: Handle, state: T) -> io::Result<()> {
        if self.open.len() == MOST_OPEN {
            let identity = Status::of(&self.open[0].0)?.identity;
            self.closed.push((identity, self.open.remove(0).1));
        }
        self.open.push((folder, state));
        Ok(())
    }

    /// After an error there is no way back up, and the stack is empty.
    pub(crate) fn leave(&mut self) -> io::Result<Option<(Handle, T)>> {
        let Some(left) = self.open.pop() else { return Ok(None) };
        if self.open.is_empty()
            && let Some((identity, state)) = self.closed.pop()
        {
            let parent = parent_of(&left.0, identity).inspect_err(|_| self.closed.clear())?;
            self.open.push((parent, state));
        }
        Ok(Some(left))
    }
}

fn parent_of(folder: &Handle, expected: Identity) -> io::Result<Handle> {
    let parent = open_folder(folder, "..".as_ref())?;
    if Status::of(&parent)?.identity != expected {
        return Err(io::Error::other("a folder was moved meanwhile"));
    }
    Ok(parent)
}

//! A log's tree as it grows toward the tip, held to the signed head on the way.

use rusqlite::Connection;
use tacita_core::{Checkpoint, Frontier, Version};

use super::bundle::RUN;
use super::{Log, Tip};
use crate::error::Result;

pub(super) struct Growth<'a> {
    log: &'a Log<'a>,
    tree: Frontier,
    head: Option<Checkpoint>,
    /// The size at which the tree is wanted, and that tree once it has been reached.
    wanted: (u64, Frontier),
}

impl<'a> Growth<'a> {
    pub(super) fn new(
        db: &Connection,
        log: &'a Log<'a>,
        tip: &Tip,
        tree: Frontier,
        wanted: u64,
    ) -> Result<Self> {
        let is_checked = tree.size() > 0 && tree.size() >= tip.signed;
        let head = if is_checked { None } else { log.head(db, tip)? };
        Ok(Self { log, head, wanted: (wanted, tree.clone()), tree })
    }

    pub(super) fn size(&self) -> u64 {
        self.tree.size()
    }

    pub(super) fn push(&mut self, leaf: Version) -> Result<()> {
        self.tree.push(leaf);
        self.arrive()
    }

    /// Adds the next run by its root, unless the tree is needed at a size within it. Returns whether it did.
    pub(super) fn leap(&mut self, root: Version) -> Result<bool> {
        let size = self.tree.size();
        let mut stops = self.head.iter().map(Checkpoint::size).chain([self.wanted.0]);
        if !size.is_multiple_of(RUN) || stops.any(|stop| (size + 1..size + RUN).contains(&stop)) {
            return Ok(false);
        }
        // A tree of whole runs has the peaks of a tree whose leaves are the runs' roots.
        let mut runs = Frontier::from_peaks(size / RUN, self.tree.peaks())?;
        runs.push(root);
        self.tree = Frontier::from_peaks(size + RUN, runs.peaks())?;
        self.arrive().map(|()| true)
    }

    /// The tree that was wanted, if the whole is what `tip` says.
    pub(super) fn finish(self, tip: &Tip) -> Result<Frontier> {
        self.log.check_tree(tip, &self.tree).map(|()| self.wanted.1)
    }

    fn arrive(&mut self) -> Result<()> {
        if self.tree.size() == self.wanted.0 {
            self.wanted.1 = self.tree.clone();
        }
        match &self.head {
            Some(head) if head.size() == self.tree.size() && !head.covers(&self.tree) => {
                Err(self.log.damaged("its records are not those that its head signed"))
            }
            _ => Ok(()),
        }
    }
}

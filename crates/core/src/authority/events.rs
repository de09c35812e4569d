//! The control records that bring a key in or shut one out, which a server's key log publishes.

use super::{Authority, Content};
use crate::{ControlId, Fingerprint};

/// What a control record does to a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum KeyEventKind {
    /// It is the owner's.
    Root,
    /// It is given rights, for the first time or again.
    Grant,
    /// It is shut out.
    Revocation,
}

impl Authority {
    /// What the accepted record `id` does, and to whose key. `None` for any other kind of record.
    pub fn key_event(&self, id: ControlId) -> Option<(KeyEventKind, Fingerprint)> {
        if id == self.root {
            return Some((KeyEventKind::Root, self.owner()));
        }
        match &self.entries.get(&id)?.content {
            Content::Grant(keys, _) => Some((KeyEventKind::Grant, keys.fingerprint())),
            Content::Revocation(revocation) => Some((KeyEventKind::Revocation, revocation.member)),
            _ => None,
        }
    }

    /// Every accepted record's id, the root's first.
    pub fn record_ids(&self) -> impl Iterator<Item = ControlId> {
        std::iter::once(self.root).chain(self.entries.keys().copied())
    }
}

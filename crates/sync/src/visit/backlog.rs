//! Sending to an account that is full.
//!
//! A space's records go in order, each after its content, so one refusal holds back the rest of that
//! space. Other spaces need not wait: a secret may fit where a snapshot does not, and a prune makes room.

use std::collections::BTreeSet;

use tacita_store::SpaceId;

use super::Visit;
use crate::error::Result;
use crate::{Code, SyncError};

/// What the current sending found no room for.
#[derive(Default)]
pub(super) struct Backlog {
    spaces: BTreeSet<SpaceId>,
    refusal: Option<SyncError>,
}

impl Backlog {
    pub(super) fn holds(&self, space: SpaceId) -> bool {
        self.spaces.contains(&space)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.spaces.is_empty()
    }

    /// Fails as the server did, if anything was held back.
    pub(super) fn verdict(&mut self) -> Result<()> {
        self.refusal.take().map_or(Ok(()), Err)
    }
}

impl Visit<'_> {
    /// Does `work`, which writes to `space`. `None` if that space is held back, by now or before.
    pub(super) fn room_permitting<T>(
        &mut self,
        space: SpaceId,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        if self.backlog.holds(space) {
            return Ok(None);
        }
        match work(self) {
            Err(error) if error.code() == Some(Code::OverQuota) => {
                self.backlog.spaces.insert(space);
                self.backlog.refusal = Some(error);
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }
}

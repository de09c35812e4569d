//! This device's receipts alone: sending their head, and holding the home to it.
//!
//! Both may run beside a sync, so they leave its notes alone.

use std::collections::BTreeMap;

use tacita_store::{LogId, Progress, SpaceId, SpaceKind, Store};

use super::logs::Surveyed;
use super::{Visit, limits};
use crate::error::Result;
use crate::layout::{CONTROL, Contents};
use crate::memory::{Anchored, Remembered, Seen};
use crate::{Caller, Remote, Setbacks, SyncError};

/// A sync beside it can make a survey see a fault that is none.
const TRIES: usize = 3;

/// Sends this device's receipts and their head, without waiting for anything else to be sent.
pub fn anchor(store: &Store, remote: &Remote, progress: &Progress) -> Result<()> {
    let connection = remote.open(&Caller::device(store))?;
    let mut visit = Visit::new(store, remote.name(), &connection, progress)?;
    visit.seen = Seen::load(store, remote.name())?;
    let (_, mut surveyed) = visit.survey_receipts()?;
    limits::check_writing(store)?;
    surveyed.retain(|log, _| store.writes_to(*log));
    visit.check_all_received(&surveyed);
    visit.verdict()?;
    let mut heads = visit.signed_heads()?;
    heads.retain(|head| store.writes_to(head.log) && own_spaces(store).contains(&head.space));
    visit.send_control()?;
    visit.send_logs(surveyed, &heads)?;
    visit.backlog.verdict()?;
    visit.verdict()?;
    let sizes = heads.iter().map(|head| (head.log.to_string(), head.size));
    Anchored(sizes.collect()).save(store, remote.name())
}

/// Checks that the home has every receipt of this device's that is anchored on `remote`, and that
/// no sync has had to bring any back. Returns how many are anchored.
pub fn verify_anchor(store: &Store, remote: &Remote, progress: &Progress) -> Result<u64> {
    let connection = remote.open(&Caller::device(store))?;
    let mut visit = Visit::new(store, remote.name(), &connection, progress)?;
    visit.thorough = true;
    visit.greet_in_passing()?;
    let (contents, _) = visit.survey_receipts()?;
    let off = |cause| SyncError::OffAnchor { remote: remote.name().to_owned(), cause };
    let mut anchored = 0;
    for (&place @ (_, log), segments) in &contents.logs {
        let segments = visit.without_left_branch(log, segments)?;
        let Some(chain) = visit.best_chain(&segments, 0) else { continue };
        let Some((head, _)) = visit.read_chain(place, &chain, 0, |_| Ok(()))? else { continue };
        let size = head.size;
        match store.root_at(log, size)? {
            Some(root) if root == head.root => anchored += size,
            // A copy of the home goes on there, which the owner has been told.
            None if !visit.is_own_receipts(&head) => {}
            None => return Err(off(format!("the log was cut short of the {size} anchored"))),
            Some(_) => return Err(off(format!("the {size} anchored were rewritten"))),
        }
    }
    Setbacks::pending(store)?.map_or(Ok(()), Err)?;
    visit.verdict()?;
    // With no receipt yet, a finished sync is all the anchor that there can be.
    if anchored == 0 && contents.witnesses.is_empty() {
        return Err(SyncError::NoAnchor(remote.name().to_owned()));
    }
    Ok(anchored)
}

impl Visit<'_> {
    fn survey_receipts(&mut self) -> Result<(Contents, Surveyed)> {
        let mut tries = 0;
        loop {
            (self.damaged, self.faults) = Default::default();
            self.listing = self.link.list(CONTROL)?;
            self.survey_control()?;
            limits::check_reading(self.store)?;
            let spaces = own_spaces(self.store);
            for space in &spaces {
                self.listing.extend(self.link.list(&format!("{space}/"))?);
            }
            let contents = Contents::of(self.store, self.listing.values())?;
            let logs = spaces.iter().flat_map(|space| self.store.logs(*space));
            let logs: Vec<_> = logs.map(|log| log.id).collect();
            self.memory
                .logs
                .retain(|log, _| log.parse().is_ok_and(|log: LogId| logs.contains(&log)));
            let surveyed = self.survey_logs(&contents, BTreeMap::new())?;
            self.survey_key_log()?;
            tries += 1;
            if self.faults.is_empty() || tries == TRIES {
                return Ok((contents, surveyed));
            }
        }
    }

    fn verdict(&mut self) -> Result<()> {
        self.report.faults = self.faults.iter().cloned().collect();
        self.report.verdict()
    }
}

fn own_spaces(store: &Store) -> Vec<SpaceId> {
    let (device, spaces) = (store.device().to_string(), store.spaces(SpaceKind::Audit));
    spaces.into_iter().filter(|space| space.name == device).map(|space| space.id).collect()
}
